"""What the encoders of both halves share: the table of positions, and masks."""

from typing import Any, TypeVar

import numpy as np

from mlp_course._checks.options import count
from mlp_course._shared.types import Array

T = TypeVar("T", bound=Any)  # a NumPy array or a torch tensor


def sinusoids(length: int, d_model: int) -> Array:
    """Row t encodes position t: sines in the even columns and cosines in the odd ones."""
    column = np.arange(d_model)
    frequency = 10_000.0 ** (-2 * (column // 2) / d_model)  # shared by each pair of columns
    angle = np.arange(length)[:, None] * frequency  # (length, d_model)
    return np.where(column % 2 == 0, np.sin(angle), np.cos(angle))


def padding_mask(ids: T, pad_id: int = 0) -> T:
    """The mask that hides padding as a key, of shape (batch, 1, 1, length)."""
    if getattr(ids, "ndim", None) != 2:
        raise ValueError("padding_mask needs an array of token ids with shape (batch, length).")
    return (ids != pad_id)[:, None, None, :]


def causal_mask(length: int) -> Array:
    """The mask that hides later positions, of shape (1, 1, length, length)."""
    return np.tri(count("length", length), dtype=bool)[None, None]
