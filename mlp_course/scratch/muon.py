"""Muon: momentum whose update is made nearly orthogonal."""

import math
from collections.abc import Iterable

import numpy as np

from mlp_course._checks.options import number
from mlp_course._shared.types import Array
from mlp_course.scratch.layer import Parameter
from mlp_course.scratch.optimizers import Optimizer


def orthogonalize(g: Array, steps: int = 5) -> Array:
    """Push the singular values of `g` towards 1 by Newton-Schulz iteration."""
    if g.shape[0] > g.shape[1]:
        return orthogonalize(g.T, steps).T  # work with the smaller of the two Gram matrices
    x = g / max(float(np.linalg.norm(g)), 1e-7)  # now no singular value exceeds 1
    for _ in range(steps):
        gram = x @ x.T
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
    return x


class Muon(Optimizer):
    """Muon, for weight matrices only, with Nesterov's momentum and decoupled weight decay.

    Give the other parameters to a second optimizer, and pass `fit` a list of both.
    """

    slots = 1
    decoupled = True

    def __init__(
        self,
        parameters: Iterable[Parameter],
        lr: float = 1e-3,
        momentum: float = 0.95,
        weight_decay: float = 0.1,
    ) -> None:
        super().__init__(parameters, lr, weight_decay)
        self.momentum = number("momentum", momentum, "[0, 1)")
        for p in self.parameters:
            if p.value.ndim != 2:
                raise ValueError(
                    f"Muon updates matrices only, got shape {p.value.shape}. Give such parameters "
                    "to a second optimizer and pass fit both: optimizer=[muon, adamw]."
                )

    def update(self, w: Array, g: Array, *state: Array) -> None:
        (velocity,) = state
        velocity *= self.momentum
        velocity += g
        n_out, n_in = w.shape
        scale = math.sqrt(max(1, n_out / n_in))
        w -= self.lr * scale * orthogonalize(g + self.momentum * velocity)
