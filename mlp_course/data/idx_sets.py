"""Find the IDX files that make up one data set."""

import re
from pathlib import Path

from mlp_course._shared.types import Pair
from mlp_course.data.folders import is_stray
from mlp_course.data.idx import read_idx

IDX_NAME = re.compile(r"(.*?)(train|t10k|test)[-_](images|labels)[-._]idx\d[-_]ubyte(\.gz)?", re.I)
Files = dict[tuple[str, str], Path]  # by split, and by "images" or "labels"


def home_of(path: Path) -> Path:
    """Some unpackers put each file in a folder of its own name."""
    return path.parent.parent if IDX_NAME.fullmatch(path.parent.name) else path.parent


def find_idx_files(source: Path) -> Files:
    """The one set up to two folders below a folder, or the set to which a file belongs."""
    named = IDX_NAME.fullmatch(source.name)
    if not (named or source.is_dir()):
        return {}
    root, sets = home_of(source) if named else source, dict[tuple[Path, str], Files]()
    for path in sorted(p for depth in ("*", "*/*", "*/*/*") for p in root.glob(depth)):
        match = IDX_NAME.fullmatch(path.name)
        if match and path.is_file() and not is_stray(path, root):
            split = "train" if match[2].lower() == "train" else "test"
            files = sets.setdefault((home_of(path), match[1]), {})
            files.setdefault((split, match[3].lower()), path)  # unpacked sorts before packed
    if named:
        return sets.get((root, named[1]), {})
    if len(sets) > 1:
        choices = ", ".join(str(files[max(files)]) for files in sets.values())
        raise ValueError(
            f"{root} holds several data sets. Any file stands for its set. Choose one: {choices}"
        )
    return next(iter(sets.values()), {})


def is_emnist(files: Files) -> bool:
    return any(path.name.lower().startswith("emnist") for path in files.values())


def read_idx_files(files: Files, transposed: bool) -> dict[str, Pair]:
    splits = {}
    for (split, kind), path in files.items():
        other = "labels" if kind == "images" else "images"
        if (split, other) not in files:
            raise ValueError(f"{path} has no file of {other} beside it.")
        if kind == "images":
            x = read_idx(path)
            splits[split] = x.mT if transposed else x, read_idx(files[split, other])
    return splits
