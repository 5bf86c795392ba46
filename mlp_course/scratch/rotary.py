"""Rotary positions, forwards and backwards."""

import numpy as np

from mlp_course._checks.options import number
from mlp_course._shared.types import Array
from mlp_course.scratch.layer import Layer
from mlp_course.sequences import rotary_table


def rotate(x: Array, cos: Array, sin: Array) -> Array:
    """Turn each pair of features (i, i + d/2) by the angle whose cosine and sine are given."""
    half = x.shape[-1] // 2
    quarter_turn = np.concatenate([-x[..., half:], x[..., :half]], axis=-1)  # (a, b) to (-b, a)
    return x * cos + quarter_turn * sin


class Rotary(Layer):
    """Turn the vector at each position by angles in proportion to that position."""

    def __init__(self, base: float = 10_000.0) -> None:
        self.base = number("The rotary base", base, "(1, inf)")

    def forward(self, x: Array, start: int = 0) -> Array:
        self.cos, self.sin = rotary_table(start, *x.shape[-2:], self.base, x.dtype.char)
        return rotate(x, self.cos, self.sin)  # (..., length, d_k)

    def backward(self, grad: Array) -> Array:
        return rotate(grad, self.cos, -self.sin)
