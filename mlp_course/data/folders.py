"""Read a folder with one subfolder of pictures per class."""

import mimetypes
import os
import re
import sys
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from tqdm import tqdm

from mlp_course._shared.types import Array, Pair
from mlp_course.data.images import IMAGE_SUFFIXES, as_bytes, has_colour, open_image, resized
from mlp_course.data.notes import note
from mlp_course.data.preparation import Preparation
from mlp_course.data.splitting import SPLIT_NAMES

SIDE = 28  # images are resized to SIDE by SIDE, unless all have one size of at most MAX_SIDE
MAX_SIDE = 64
MAX_IMAGES = 100_000
LAYOUT = "Put the pictures in one subfolder per class, as CLASS/, or train/CLASS/ and test/CLASS/."


class Entry(NamedTuple):
    split: str
    label: str
    path: Path


def is_stray(path: Path, root: Path) -> bool:
    """Whether `path` is, or lies in, something that an operating system left behind."""
    return any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)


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
        words = re.split(r"[\W\d_]+", folder.name.lower())
        named.append((next((SPLIT_NAMES[w] for w in words if w in SPLIT_NAMES), ""), folder))
    parts = dict(named)
    if "train" in parts and subfolders(parts["train"]):
        if "" in parts or len(parts) < len(named):
            raise ValueError(f"Beside its training folder, {root} may hold one val and one test.")
        return parts
    if len(parts.keys() - {""}) > 1:
        raise ValueError(f"The folders in {root} name splits, and not classes. {LAYOUT}")
    if len(named) == 1 and len(subfolders(only := named[0][1])) > 1:
        raise ValueError(f"{root} holds only one folder. If the classes are in there, give {only}.")
    inner = {tuple(sub.name for sub in subfolders(folder)) for _, folder in named}
    if len(inner) == 1 and len(names := inner.pop()) > 1:
        raise ValueError(
            f"Every folder in {root} holds the same subfolders ({', '.join(names[:5])}), so it is "
            f"unclear which are the classes. {LAYOUT}"
        )
    return {"train": root}


def image_files(folder: Path) -> list[Path]:
    files = data_files(folder)
    images = [path for path in files if path.suffix.lower() in IMAGE_SUFFIXES]
    if files and not images:
        raise ValueError(f"The class folder {folder} holds no image that can be read.")
    return images


def class_name(folder: Path) -> str:
    """Bytes that are not UTF-8, as from an old archive, are spelled out as escapes."""
    return unicodedata.normalize("NFC", os.fsencode(folder.name).decode(errors="backslashreplace"))


def list_pictures(root: Path) -> list[Entry]:
    listing = [
        Entry(split, class_name(folder), path)
        for split, part in split_folders(root).items()
        for folder in subfolders(part)
        for path in image_files(folder)
    ]
    if not listing:
        raise ValueError(f"{root} holds neither IDX files nor subfolders of images. {LAYOUT}")
    if len(listing) > MAX_IMAGES:
        raise ValueError(f"{root} holds {len(listing):,} images; the limit is {MAX_IMAGES:,}.")
    if passed := sorted(set(possible_pictures(root)) - {entry.path for entry in listing}):
        note(
            f"Passed over {len(passed):,} files that may be pictures, such as {passed[0]}. They "
            "are outside the class folders, hidden, behind a link or of an unknown kind."
        )
    return listing


def possible_pictures(root: Path) -> list[Path]:
    """Every file below `root` that is neither a system's litter nor known to be something else."""
    found, visited = [], set()
    for home, folders, names in os.walk(root, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        if (real := os.path.realpath(home)) in visited:
            folders.clear()
        elif "run.json" not in names:
            for name in names:
                kind = mimetypes.guess_type(name)[0] or "image"
                litter = name.startswith(("._", ".DS_", ".git")) or name.endswith((".db", ".ini"))
                found += [Path(home, name)] * (kind.startswith("image") and not litter)
        visited.add(real)
    return found


def progress(listing: list[Entry]) -> "tqdm[Entry]":
    return tqdm(listing, "reading", file=sys.stdout, leave=False, delay=2)


def read_pictures(root: Path, pictures: str, format_1: bool) -> tuple[dict[str, Pair], Preparation]:
    """Read `root/CLASS/...`, or `root/train/CLASS/...` with `val` and `test` beside it."""
    listing, colour = list_pictures(root), False
    if pictures == "resize":
        x = resize_all(listing, format_1)
        preparation = Preparation.named(pictures, x.shape[1:])
    else:
        if pictures == "object":
            colour = any(has_colour(resized(open_image(e.path), SIDE, SIDE)) for e in listing)
        preparation = Preparation.named(pictures, (3,) * colour + (SIDE, SIDE))
        x = np.empty((len(listing), *preparation.shape), np.uint8)
        for row, entry in zip(x, progress(listing)):
            row[...] = np.round(255 * preparation.picture(entry.path))
    splits, labels = np.array([e.split for e in listing]), np.array([e.label for e in listing])
    return {str(s): (x[splits == s], labels[splits == s]) for s in np.unique(splits)}, preparation


def resize_all(listing: list[Entry], format_1: bool) -> Array:
    """Prediction resizes a file in one step from its own size, so training must do the same."""
    small, sizes, colour = [], set(), False
    for entry in progress(listing):
        image = open_image(entry.path, format_1)
        sizes.add(image.size)
        keep = len(sizes) == 1 and max(image.size) <= MAX_SIDE
        colour = colour or has_colour(
            image if max(image.size) <= MAX_SIDE else resized(image, SIDE, SIDE)
        )
        small.append(np.asarray(image if keep else resized(image, SIDE, SIDE)))
    shape = (3,) * colour + (small[0].shape[:2] if keep else (SIDE, SIDE))
    x = np.empty((len(small), *shape), np.uint8)
    for row in x[::-1]:
        row[...] = as_bytes(Image.fromarray(small.pop()), shape)
    return x
