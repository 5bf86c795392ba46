"""Made-up data, for tasks whose answers can be drawn or checked by eye."""

import numpy as np

from mlp_course._checks.options import count, number
from mlp_course._shared.types import Pair, Seed


def spirals(n: int = 300, classes: int = 3, noise: float = 0.04, seed: Seed = None) -> Pair:
    """Return `n` points on interleaved spiral arms, shape (n, 2), and the arm of each."""
    rng = np.random.default_rng(seed)
    y = np.arange(count("n", n), dtype=np.int64) % count("classes", classes)
    radius = rng.uniform(0.1, 1, n)
    angle = 2 * np.pi * (radius + y / classes)
    x = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return rng.normal(x, number("noise", noise)).astype(np.float32), y


def reversals(n: int, max_len: int = 8, symbols: int = 9, seed: Seed = None) -> Pair:
    """Return `n` sequences of 2 to `max_len` tokens, and each one reversed.

    Tokens run from 1 to `symbols`. Both arrays have shape (n, max_len) and end in padding, 0.
    """
    rng, position = np.random.default_rng(seed), np.arange(count("max_len", max_len, minimum=2))
    length = rng.integers(2, max_len + 1, (count("n", n), 1))
    real = position < length
    x = rng.integers(1, count("symbols", symbols) + 1, real.shape) * real
    return x, np.take_along_axis(x, np.where(real, length - 1 - position, position), axis=1)
