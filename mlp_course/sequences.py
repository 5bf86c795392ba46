"""What the encoders of both halves share: the tables of positions, and masks."""

from functools import lru_cache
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


def causal_mask(length: int, *, past: int = 0, window: int | None = None) -> Array:
    """The mask that hides later positions, of shape (1, 1, length, past + length).

    The queries come after `past` cached tokens. With a `window`, each sees only that many keys.
    """
    behind = past + np.arange(count("length", length))[:, None] - np.arange(past + length)
    return ((behind >= 0) & (behind < (window or past + length)))[None, None]


@lru_cache(maxsize=8)  # every layer asks for the same one
def rotary_table(start: int, length: int, d_k: int, base: float, dtype: str) -> tuple[Array, Array]:
    """The cosine and sine of each feature's angle at each position, both (length, d_k)."""
    frequency = base ** (-2 * np.arange(d_k // 2) / d_k)
    angle = np.arange(start, start + length)[:, None] * np.tile(frequency, 2)
    return np.cos(angle).astype(dtype), np.sin(angle).astype(dtype)
