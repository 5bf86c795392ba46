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


class Seen(NamedTuple):
    """What `evaluate` needs to tell a run's training data from new data."""

    keys: Array  # of the training and validation examples
    tested: Array  # if copies were split up, the test rows' keys `by_position`; otherwise empty

    @classmethod
    def of(cls, keys: Array, rows: dict[str, Array], split_copies: bool) -> "Seen":
        test = rows.get("test", np.zeros(0, int))
        return cls(np.delete(keys, test), by_position(keys)[test if split_copies else test[:0]])

    def is_new(self, parts: list[Examples]) -> Array:
        """In the very file that was split, its test rows count as new even if they have copies."""
        new = ~np.isin(np.concatenate([part.keys for part in parts]), self.keys)
        places = np.concatenate([by_position(part.keys) for part in parts])
        return new | np.isin(places, self.tested) if np.isin(self.tested, places).all() else new
