"""Say whose work each file is."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from mlp_course.classroom import outline

PLATFORMS = [
    re.compile(r"(?P<name>.+_\d+)_assignsubmission_"),  # Moodle
    re.compile(r".+_(?P<name>[^_]+)_attempt_\d{4}(-\d\d){5}"),  # Blackboard
    re.compile(r"(?P<name>[^_]+)(_LATE|_late)?(?P<id>_\d{3,})_\d{3,}_"),  # Canvas
]


def visible_files(folder: Path) -> list[Path]:
    """Without Jupyter's checkpoints, a Mac's leftovers and virtual environments."""
    found = []
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "__")) and not (path / "pyvenv.cfg").exists():
            found += visible_files(path) if path.is_dir() and not path.is_symlink() else [path]
    return [path for path in found if path.is_file()]


def owner(path: Path) -> str:
    """The student whom a name in the folder of submissions stands for. Empty if it names nobody."""
    for pattern in PLATFORMS:
        if found := pattern.match(path.name):
            return found["name"] + found.groupdict().get("id", "")
    if path.is_dir():
        return path.name
    ours = "|".join(["mynet", "START", *(notebook.path.stem for notebook in outline.notebooks())])
    found = re.match(rf"(.*?)[ _.-]*({ours})", path.name)
    return found[1] if found else ""


def by_student(folder: Path) -> dict[str, list[Path]]:
    """Each student's files, from a folder per student or from one flat download."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. If it is a zip file, unpack it first.")
    students: dict[str, list[Path]] = defaultdict(list)
    nobodys = []
    for path in sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__"))):
        if student := unicodedata.normalize("NFC", owner(path)):
            students[student] += visible_files(path) if path.is_dir() else [path]
        elif path.suffix.lower() in (".ipynb", ".py", ".zip"):
            nobodys.append(path.name)
    if nobodys:
        raise ValueError(
            f"It is not clear who handed in {', '.join(nobodys[:5])}. Put each student's files "
            "into a folder with their name, or start each file's name with it, as in "
            "NAME_01_math.ipynb."
        )
    if not students:
        raise ValueError(f"There are no submissions in {folder}.")
    return dict(sorted(students.items()))
