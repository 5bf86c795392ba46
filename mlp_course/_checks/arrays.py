"""Checks on the arrays that users pass in."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mlp_course._shared.types import Array, Pair


def numeric(what: str, values: Any) -> Array:
    """Return `values` as an array of numbers with at least one row."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"The {what} must all have the same shape.") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"The {what} must be real numbers, got dtype {array.dtype}.")
    if array.ndim == 0:
        raise ValueError(f"The {what} need one row per example, got the single number {array}.")
    if array.size == 0:
        raise ValueError(f"The {what} are empty: their shape is {array.shape}.")
    return array


def finite(what: str, array: Array, dtype: DTypeLike) -> Array:
    """Return `array` in `dtype`, refusing NaN and infinity."""
    with np.errstate(over="ignore"):
        array = array.astype(dtype, copy=False)
    if not (np.isfinite(array.min()) and np.isfinite(array.max())):
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise ValueError(
            f"The {what} hold NaN or a value that is infinite in {array.dtype}, "
            f"first in example {row}."
        )
    return array


def pair(what: str, data: Any) -> Pair:
    """Return `data` as an (inputs, targets) pair of arrays of equal length."""
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise ValueError(
            f"The {what} data must be a pair (x, y) of arrays, such as mnist.train; "
            f"got {type(data).__name__}."
        )
    x, y = numeric(f"{what} inputs", data[0]), numeric(f"{what} targets", data[1])
    if len(x) != len(y):
        raise ValueError(f"The {what} data has {len(x)} inputs but {len(y)} targets.")
    return x, y
