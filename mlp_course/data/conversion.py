"""Bring a user's arrays into the layout and types that the models take."""

from pathlib import Path

import numpy as np

from mlp_course._checks.arrays import finite, numeric
from mlp_course._shared.types import Array, Pair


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


def is_whole(x: Array) -> bool:
    return x.dtype.kind != "f" or all(
        (part == part.round()).all() for part in np.array_split(x, 64)
    )


def require_precision(x: Array, what: str) -> None:
    """Refuse a training table with a column that rounding to float32 would flatten."""
    rounded = finite(what, x, np.float32) if x.ndim == 2 else None
    if rounded is not None and x.itemsize > 4 and len(x) > 10:
        lost = (np.abs(rounded - x).max(axis=0) > 0.01 * x.std(axis=0)) & (np.ptp(x, axis=0) > 0)
        if lost.any():
            raise ValueError(
                f"Column {lost.argmax()} of the {what} varies too little for its size to survive "
                "in float32. Subtract a constant from it first."
            )


def as_labels(y: Array, source: Path) -> Array:
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    elif y.ndim == 2 and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)
    if y.ndim != 1:
        raise ValueError(
            f"{source} needs one label or one-hot row per example, but y is {y.shape}."
        )
    if y.dtype.kind == "f":
        if not (np.isfinite(y) & (y == np.round(y))).all():
            raise ValueError(
                f"The labels in {source} must be classes, not fractions or NaN. For regression, "
                "give a table with --target."
            )
        return y.astype(np.int64)
    return np.char.decode(y, "utf-8", "backslashreplace") if y.dtype.kind == "S" else y


def tidied(parts: dict[str, Pair], source: Path) -> dict[str, Pair]:
    result = {}
    for name, (x, y) in parts.items():
        x, y = result[name] = arranged(x, f"{name} inputs in {source}"), as_labels(y, source)
        if len(x) != len(y):
            raise ValueError(f"{source} has {len(x)} {name} inputs but {len(y)} labels.")
    return result
