"""Read a folder of IDX files, or a folder with one subfolder of images per class."""

import re
import unicodedata
from pathlib import Path

import numpy as np

from mlp_course._shared.types import Pair
from mlp_course.data.idx import read_idx
from mlp_course.data.images import IMAGE_SUFFIXES, as_array, has_colour, open_image, resized
from mlp_course.data.splitting import SPLIT_NAMES

IDX_NAME = re.compile(r"(.*?)(train|t10k|test)[-_](images|labels)[-._]idx\d[-_]ubyte(\.gz)?", re.I)
SIDE = 28  # images are resized to SIDE by SIDE, unless all have one size of at most MAX_SIDE
MAX_SIDE = 64
MAX_IMAGES = 100_000


def is_stray(path: Path, root: Path) -> bool:
    """Whether `path` is, or lies in, something that an operating system left behind."""
    return any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)


def find_idx_files(root: Path) -> dict[tuple[str, str], Path]:
    """The IDX files up to two folders down, by split and by "images" or "labels"."""
    found: dict[tuple[str, str], Path] = {}
    sets = set()
    for path in sorted(p for depth in ("*", "*/*", "*/*/*") for p in root.glob(depth)):
        match = IDX_NAME.fullmatch(path.name)
        if match and path.is_file() and not is_stray(path, root):
            split = "train" if match[2].lower() == "train" else "test"
            found.setdefault((split, match[3].lower()), path)  # unpacked sorts before packed
            # Some unpackers put each file in a folder of its own name.
            home = path.parent.parent if IDX_NAME.fullmatch(path.parent.name) else path.parent
            sets.add(str(home / match[1]))
    if len(sets) > 1:
        raise ValueError(f"{root} holds several data sets. Choose one: {', '.join(sorted(sets))}.")
    return found


def read_idx_files(files: dict[tuple[str, str], Path]) -> dict[str, Pair]:
    splits = {}
    for (split, kind), path in files.items():
        other = "labels" if kind == "images" else "images"
        if (split, other) not in files:
            raise ValueError(f"{path} has no file of {other} beside it.")
        if kind == "images":
            splits[split] = read_idx(path), read_idx(files[split, other])
    return splits


def subfolders(root: Path) -> list[Path]:
    """Those that hold data. A training run's results may lie among them, and do not count."""
    folders = (path for path in root.iterdir() if path.is_dir() and not is_stray(path, root))
    return sorted(f for f in folders if not any(f.glob("**/run.json")) or data_files(f))


def data_files(folder: Path) -> list[Path]:
    """All files below `folder`, less stray ones and the results of training runs."""
    runs = {path.parent for path in folder.glob("**/run.json")}
    paths = (path for path in sorted(folder.rglob("*")) if path.parent not in runs)
    return [path for path in paths if path.is_file() and not is_stray(path, folder)]


def split_folders(root: Path) -> dict[str, Path]:
    """The folder of each split, such as `train` or `test_set`, or else `root` for training."""
    named = []
    for folder in subfolders(root):
        words = re.split(r"[\W_]+", folder.name.lower())
        named.append((next((SPLIT_NAMES[w] for w in words if w in SPLIT_NAMES), ""), folder))
    parts = dict(named)
    if "train" in parts and subfolders(parts["train"]):
        if "" in parts or len(parts) < len(named):
            raise ValueError(f"Beside its training folder, {root} may hold one val and one test.")
        return parts
    inner = {tuple(sub.name for sub in subfolders(folder)) for _, folder in named}
    if len(inner) == 1 and len(names := inner.pop()) > 1:
        raise ValueError(
            f"Every folder in {root} holds the same subfolders ({', '.join(names[:5])}), so it is "
            "unclear which are the classes. Arrange them as train/CLASS and test/CLASS."
        )
    return {"train": root}


def image_files(folder: Path) -> list[Path]:
    files = data_files(folder)
    images = [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
    if files and not images:
        raise ValueError(f"The class folder {folder} holds no image that can be read.")
    return images


def read_image_folder(root: Path) -> dict[str, Pair]:
    """Read `root/CLASS/...`, or `root/train/CLASS/...` with `val` and `test` beside it."""
    listing = [
        (split, unicodedata.normalize("NFC", folder.name), path)
        for split, part in split_folders(root).items()
        for folder in subfolders(part)
        for path in image_files(folder)
    ]
    if not listing:
        raise ValueError(f"{root} holds neither IDX files nor subfolders of images.")
    if len(listing) > MAX_IMAGES:
        raise ValueError(f"{root} holds {len(listing):,} images; the limit is {MAX_IMAGES:,}.")

    # Prediction resizes a file in one step from its own size, so training must do the same.
    images, sizes = [], set()
    for _, _, path in listing:
        image = open_image(path)
        sizes.add(image.size)
        images.append(image if max(image.size) <= MAX_SIDE else resized(image, SIDE, SIDE))
    keep = len(sizes) == 1 and max(max(sizes)) <= MAX_SIDE
    width, height = images[0].size if keep else (SIDE, SIDE)
    shape = (3, height, width) if any(map(has_colour, images)) else (height, width)
    x = np.stack([as_array(image, shape) for image in images])
    names, labels = (np.array([row[i] for row in listing]) for i in (0, 1))
    return {str(split): (x[names == split], labels[names == split]) for split in np.unique(names)}
