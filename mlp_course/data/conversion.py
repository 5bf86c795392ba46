"""Bring a user's arrays into the layout, scale and types that the models take."""

from pathlib import Path

import numpy as np

from mlp_course._checks.arrays import finite, numeric
from mlp_course._shared.types import Array


def arranged(x: Array, what: str) -> Array:
    """A table as (n, features), and images as (n, height, width) or (n, 3, height, width)."""
    x = numeric(what, x)
    if x.ndim == 4 and x.shape[-1] in (1, 3) and x.shape[1] not in (1, 3):
        x = x.transpose(0, 3, 1, 2)
    if x.ndim == 4 and x.shape[1] == 1:
        x = x[:, 0]
    return x[:, None] if x.ndim == 1 else x


def is_images(x: Array) -> bool:
    return x.ndim == 3 or (x.ndim == 4 and x.shape[1] == 3)


def holds_bytes(x: Array) -> bool:
    """Whether `x` is images whose pixels are whole numbers up to 255, in whatever dtype."""
    if not (is_images(x) and x.min() >= 0 and 1 < x.max() <= 255):
        return False
    return x.dtype.kind != "f" or bool((x == np.round(x)).all())


def as_float32(x: Array, what: str, from_bytes: bool) -> Array:
    if from_bytes:
        return np.divide(x, 255, dtype=np.float32, order="C")
    rounded = np.ascontiguousarray(finite(what, x, np.float32))
    if x.ndim == 2 and x.itemsize > 4:
        lost = np.abs(rounded - x).max(axis=0) > 0.01 * x.std(axis=0)
        if (lost := lost & (np.ptp(x, axis=0) > 0) & (len(x) > 10)).any():
            raise ValueError(
                f"Column {lost.argmax()} of the {what} varies too little for its size to survive "
                "in float32. Subtract a constant from it first."
            )
    return rounded


def as_labels(y: Array, source: Path) -> Array:
    y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if y.ndim != 1:
        raise ValueError(f"{source} needs one label per example, but y has shape {y.shape}.")
    if y.dtype.kind == "f":
        if not (np.isfinite(y) & (y == np.round(y))).all():
            raise ValueError(f"The labels in {source} must be classes, not fractions or NaN.")
        return y.astype(np.int64)
    return np.char.decode(y, "utf-8") if y.dtype.kind == "S" else y
