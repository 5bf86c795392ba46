"""A run's folder, which belongs to that run alone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mlp_course._shared.storage import read_json, require_same, write_json
from mlp_course.data.reading import DIALECT, Reading
from mlp_course.pipeline.recipes import Recipe

RUN_FILE = "run.json"


def stored_run(folder: Path, resume: bool) -> dict[str, Any] | None:
    """The record of the run to resume, or None if the folder is free. Anything else is refused."""
    if (folder / RUN_FILE).exists():
        if not resume:
            raise FileExistsError(
                f"{folder} already holds a run. Use --resume, or choose another folder."
            )
        return read_json(folder / RUN_FILE)
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file, not a folder.")
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty and holds no run. Choose another folder.")
    return None


def compared(record: dict[str, Any]) -> dict[str, Any]:
    """What must be the same for a run to go on. Format 1 lacks some options, which had defaults."""
    reading = asdict(Reading(**record.get("reading", {})))
    reading = {name: value for name, value in reading.items() if name not in (*DIALECT, "task")}
    return json.loads(json.dumps(record["data"] | reading | asdict(Recipe(**record["recipe"]))))


@contextmanager
def claimed(folder: Path, record: dict[str, Any], resume: bool) -> Iterator[dict[str, Any]]:
    """Hold the folder for a run with these settings, and yield the record that it was begun with.

    The operating system releases the lock if the process dies.
    """
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise FileExistsError(f"Another run is using {folder} right now.") from error
    except OSError as error:
        raise OSError(f"Cannot write to {folder}: {error.strerror}.") from error
    try:
        stored = stored_run(folder, resume)
        if stored:
            require_same(str(folder), compared(stored), compared(record))
        else:
            write_json(folder / RUN_FILE, record)
        for leftover in folder.glob(".*.partial"):  # from a run that was killed while writing
            leftover.unlink()
        yield stored or record
    finally:
        lock.release()
