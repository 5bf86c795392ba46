"""Read NumPy's own files, without unpickling anything."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from mlp_course._shared.types import Array, Pair
from mlp_course.data.idx import MAX_BYTES
from mlp_course.data.splitting import SPLIT_NAMES


def read_numpy_file(path: Path, wanted: set[str]) -> dict[str, Array]:
    """The `wanted` arrays of an `.npz` file, under lower-case names. An `.npy` file holds `x`."""
    if path.suffix.lower() not in (".npz", ".npy"):
        raise ValueError(f"{path} is not an .npz or .csv file. For images, give their folder.")
    try:
        if path.suffix.lower() == ".npy":
            return {"x": np.load(path, mmap_mode="r", allow_pickle=False)}
        with zipfile.ZipFile(path) as archive:
            members = {m.filename.lower().removesuffix(".npy"): m for m in archive.infolist()}
            if sum(member.file_size for member in members.values()) > MAX_BYTES:
                raise ValueError("it unpacks to more than the limit of 2 GiB")
            if not wanted & set(members):
                raise ValueError(f"it has no array named x, only: {', '.join(members)}")
            return {
                name: np.lib.format.read_array(archive.open(members[name]), allow_pickle=False)
                for name in wanted & set(members)
            }
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        advice = " Save x.astype(float) and y.astype(str)." if "Object arrays" in str(error) else ""
        raise ValueError(f"Cannot read {path}: {str(error).rstrip('.')}.{advice}") from error


def read_npz(path: Path) -> dict[str, Pair]:
    """The splits in a file with `x` and `y`, `x_train` and `y_train`, or MedMNIST's names."""
    names = {("x", "y"): "train"}
    for word, split in SPLIT_NAMES.items():
        for pattern in ("x_{} y_{}", "{}_x {}_y", "{}_images {}_labels"):
            x, y = pattern.format(word, word).split()
            names[x, y] = split
    arrays, splits = read_numpy_file(path, {name for pair in names for name in pair}), {}
    for (x, y), split in names.items():
        if (x in arrays) != (y in arrays):
            present, absent = (x, y) if x in arrays else (y, x)
            raise ValueError(f"{path} has {present} but no {absent}. Use np.savez(path, x=x, y=y).")
        if x in arrays:
            if split in splits:
                raise ValueError(f"{path} has two {split} splits. Keep one of them.")
            splits[split] = arrays[x], arrays[y]
    return splits
