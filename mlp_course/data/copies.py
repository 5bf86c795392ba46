"""Recognize an example when it comes again."""

import hashlib
from typing import NamedTuple

import numpy as np

from mlp_course._shared.types import Array


class Examples(NamedTuple):
    x: Array  # prepared inputs
    y: Array  # class names, or values in their own units
    keys: Array


def example_keys(x: Array) -> Array:
    """A 64-bit checksum of each example."""
    rows = np.ascontiguousarray(x).reshape(len(x), -1)
    return np.frombuffer(b"".join([hashlib.sha256(row).digest()[:8] for row in rows]), "<u8")


def by_position(keys: Array) -> Array:
    """Keys under which equal examples in different rows are different observations."""
    return keys + np.arange(len(keys), dtype=np.uint64)
