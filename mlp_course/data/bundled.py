"""The data sets that ship inside the package. Their credits are in files/CREDITS.md."""

import gzip
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Pair
from mlp_course.data.dataset import Dataset
from mlp_course.data.idx import packed_or_not, read_idx

FILES = Path(__file__).parent / "files"
PENGUINS = FILES / "penguins.csv"
DIGITS = tuple("0123456789")
CLOTHES = (
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
)


class Entry(NamedTuple):
    classes: tuple[str, ...]
    val_size: int  # taken from the end of the training file
    torchvision_name: str


SETS = {
    "mnist": Entry(DIGITS, 10_000, "MNIST"),
    "fashion-mnist-small": Entry(CLOTHES, 2_000, "FashionMNIST"),
}


def read_split(folder: Path, prefix: str) -> Pair:
    images = read_idx(packed_or_not(folder / f"{prefix}-images-idx3-ubyte.gz"))
    labels = read_idx(packed_or_not(folder / f"{prefix}-labels-idx1-ubyte.gz"))
    return np.divide(images, 255, dtype=np.float32), labels.astype(np.int64)


def read_set(folder: Path, classes: tuple[str, ...], val_size: int) -> Dataset:
    x, y = read_split(folder, "train")
    cut = len(x) - val_size
    return Dataset((x[:cut], y[:cut]), (x[cut:], y[cut:]), read_split(folder, "t10k"), classes)


def unpack(name: str, root: str | os.PathLike[str]) -> None:
    """Write a bundled set under `root`, where `torchvision.datasets` looks for its files.

    A file that is already there with other contents is left alone, and is an error.
    """
    require_choice("data set", name, SETS)
    folder = Path(root, SETS[name].torchvision_name, "raw").expanduser()
    files = {folder / p.stem: gzip.decompress(p.read_bytes()) for p in (FILES / name).glob("*.gz")}
    for path, contents in files.items():
        if path.exists() and path.read_bytes() != contents:
            raise FileExistsError(f"{path} exists and holds other data. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, contents in files.items():
        path.write_bytes(contents)
