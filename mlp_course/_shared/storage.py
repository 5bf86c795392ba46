"""Files that are written whole or not at all, carry a format version, and hold no code."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from mlp_course._shared.fingerprints import fingerprint
from mlp_course._shared.types import Array

FORMAT_VERSION = 2


def write_atomically(path: Path, contents: bytes) -> None:
    """Write beside `path` and then rename, so that a crash leaves the old file or the new one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if partial.exists():
            partial.unlink()


def _replace(source: Path, target: Path) -> None:
    """Windows refuses a rename while a virus scanner has either file open, so try for a while."""
    for pause in (0.01, 0.05, 0.2, 0.5, 1, 2):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def write_json(path: Path, record: Mapping[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2, ensure_ascii=False)
    write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))


def read_json(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}.") from error
    _require_version(path, record)
    return record


def write_arrays(
    path: Path, kind: str, arrays: Mapping[str, Array], record: Mapping[str, Any]
) -> None:
    """Store named arrays and a JSON record as one safetensors file, with a checksum of both."""
    tensors = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **record})
    metadata = {"mlp_course": text, "checksum": _checksum(tensors, text)}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_arrays(path: Path, kind: str) -> tuple[dict[str, Array], dict[str, Any]]:
    if not path.is_file():
        raise FileNotFoundError(f"There is no {kind} at {path}.")
    try:
        contents = path.read_bytes()  # safetensors itself opens only names that are valid UTF-8
        arrays = safetensors.numpy.load(contents)
        header = json.loads(contents[8 : 8 + int.from_bytes(contents[:8], "little")])
        metadata = header.get("__metadata__", {})
        record = json.loads(text := metadata.get("mlp_course", "{}"))
    except (safetensors.SafetensorError, ValueError, TypeError, KeyError) as error:
        raise ValueError(f"{path} is damaged, or is not a {kind}: {error}.") from error
    _require_version(path, record)
    if metadata.get("checksum") != _checksum(arrays, text):
        raise ValueError(f"{path} is damaged: its contents do not match its checksum.")
    if record["kind"] != kind:
        raise ValueError(f"{path} holds a {record['kind']}, not a {kind}.")
    return arrays, record


def require_same(what: str, stored: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    """Refuse to resume with anything changed, and name what did."""
    given = json.loads(json.dumps(given))
    changes = [
        f"{name} was {stored.get(name)} and is now {given.get(name)}"
        for name in {**stored, **given}
        if stored.get(name) != given.get(name)
    ]
    if changes:
        raise ValueError(f"Cannot resume {what}: {'; '.join(changes)}.")


def _checksum(arrays: Mapping[str, Array], text: str) -> str:
    names = sorted(arrays)
    label = np.frombuffer("".join([text, *names]).encode(), np.uint8)
    return fingerprint(label, *(arrays[name] for name in names))


def _require_version(path: Path, record: Any) -> None:
    if not isinstance(record, dict) or "format_version" not in record:
        raise ValueError(f"{path} was not written by mlp-course.")
    if record["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"{path} has format version {record['format_version']}, and this mlp-course reads "
            f"versions up to {FORMAT_VERSION}. Update the package."
        )
