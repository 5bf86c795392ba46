"""One entry point for every kind of data."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlp_course._shared.types import Pair
from mlp_course.data import bundled
from mlp_course.data.assembly import assemble
from mlp_course.data.conversion import require_precision, tidied
from mlp_course.data.dataset import Dataset
from mlp_course.data.folders import read_pictures
from mlp_course.data.idx_sets import find_idx_files, is_emnist, read_idx_files
from mlp_course.data.npz import read_npz
from mlp_course.data.preparation import Preparation
from mlp_course.data.reading import Reading

NAMES = (*bundled.SETS, "fashion-mnist")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".ods")


def load(source: Any, **options: Any) -> Dataset:
    """Load a named data set, or your own from a path or a pandas DataFrame.

    `"mnist"` (50,000, 10,000 and 10,000 examples) and `"fashion-mnist-small"` (10,000, 2,000 and
    2,000) come with the package. `"fashion-mnist"` has the sizes of MNIST and is downloaded once.
    Their images are float32 of shape (n, 28, 28) in [0, 1], their labels are int64, and their
    validation examples are the last ones of the training file.

    A path may be a CSV file, a folder of IDX files, an `.npz` file with `x` and `y`, or a folder
    with one subfolder of images per class. The `options` are the fields of `Reading`, such as
    `target` for a table. The book's page on your own data gives the details.
    """
    return load_as(source, Reading.of(**options))


def load_as(source: Any, reading: Reading, format_1: bool = False) -> Dataset:
    """With `format_1`, the data comes out as it did for the runs of that format."""
    if is_table(source, reading):
        from mlp_course.data.tables.loading import load_table  # pandas is slow to import

        if reading.prepare:
            raise ValueError("--prepare is for pictures, and this is a table.")
        return load_table(source, reading)
    if (
        replace(reading, prepare="", split_copies=False, task="") != Reading()
        or reading.task == "regression"
    ):
        raise ValueError(f"Options for columns and regression need a table, and {source} is none.")
    if isinstance(source, str) and source in NAMES:
        pictures = reading.prepare or ("handwriting" if source == "mnist" else "object")
        return replace(load_named(source), preparation=Preparation.named(pictures, (28, 28)))
    path = existing(source)
    if parts := read_arrays(path, format_1):
        if "train" not in parts:
            raise ValueError(f"{path} holds no training data.")
        x, emnist = parts["train"][0], is_emnist(find_idx_files(path)) and not format_1
        require_precision(x, f"train inputs in {path}")
        preparation = Preparation.fitted(x, reading.prepare)
        if emnist and not reading.prepare and x.shape[1:] == (28, 28):
            preparation = Preparation.fitted(x, "handwriting")
    else:
        parts, preparation = read_pictures(path, reading.prepare or "resize", format_1)
    return assemble(parts, preparation, path, reading.split_copies or format_1)


def is_table(source: Any, reading: Reading) -> bool:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "columns"):
            raise TypeError(f"Expected a name, a path or a DataFrame, got {type(source).__name__}.")
        return True
    path = Path(source).expanduser()
    other = path.suffix.lower() in (".npz", ".npy")
    return path.is_file() and (
        path.suffix.lower() in TABLE_SUFFIXES or bool(reading.target and not other)
    )


def load_named(name: str) -> Dataset:
    if name == "fashion-mnist":
        from mlp_course.data.download import fashion_mnist_folder  # urllib is slow to import

        return bundled.read_set(fashion_mnist_folder(), bundled.CLOTHES, 10_000)
    entry = bundled.SETS[name]
    return bundled.read_set(bundled.FILES / name, entry.classes, entry.val_size)


def existing(source: str | os.PathLike[str]) -> Path:
    if not (path := Path(source).expanduser()).exists():
        raise ValueError(f"{str(source)!r} is no file or folder, nor one of: {', '.join(NAMES)}.")
    return path


def read_arrays(path: Path, format_1: bool = False) -> dict[str, Pair]:
    """The splits in IDX files or an `.npz` file. There are none in a folder of pictures."""
    if files := find_idx_files(path):
        return tidied(read_idx_files(files, is_emnist(files) and not format_1), path)
    return tidied(read_npz(path), path) if path.is_file() else {}
