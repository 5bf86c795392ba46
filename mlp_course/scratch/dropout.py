"""Inverted dropout."""

import numpy as np

from mlp_course._checks.options import number
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.layer import Layer


class Dropout(Layer):
    """In training, zero each entry with probability `rate` and scale up the others."""

    def __init__(self, rate: float, seed: Seed = None) -> None:
        self.rate = number("The dropout rate", rate, "[0, 1)")
        self.rng = np.random.default_rng(seed)

    def forward(self, x: Array) -> Array:
        if not (self.training and self.rate):
            return x
        kept = self.rng.random(x.shape, dtype=np.float32) >= self.rate
        scale = np.result_type(x, np.float32).type(1 / (1 - self.rate))
        self.mask = kept * scale  # 0 or 1 / (1 - rate), so its mean is 1
        return x * self.mask

    def backward(self, grad: Array) -> Array:
        return grad * self.mask if self.training and self.rate else grad

    def __repr__(self) -> str:
        return f"Dropout({self.rate})"
