"""One hidden layer as a single object, as the PyTorch half has it."""

from collections.abc import Callable

import numpy as np

from mlp_course._checks.options import choose
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.activations import ACTIVATIONS, Identity
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.initializers import Initializer, for_activation
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import make_linear
from mlp_course.scratch.normalization import NORMS


class LinearBlock(Layer):
    """One hidden layer: linear, normalization, activation, dropout. Options are as in `MLP`."""

    def __init__(
        self,
        n_in: int,
        n_out: int,
        activation: str | Callable[[], Layer] = "relu",
        norm: str | Callable[[int], Layer] | None = None,
        dropout_rate: float = 0.0,
        init_method: str | Initializer = "he",
        seed: Seed = None,
        bias: bool = True,
    ) -> None:
        rng = np.random.default_rng(seed)
        self.linear = make_linear(n_in, n_out, for_activation(init_method, activation), rng, bias)
        self.norm = Identity() if norm is None else choose("norm", norm, NORMS)(n_out)
        self.activation = choose("activation", activation, ACTIVATIONS)()
        self.dropout = Dropout(dropout_rate, rng.spawn(1)[0])

    def forward(self, x: Array) -> Array:
        return self.dropout(self.activation(self.norm(self.linear(x))))

    def backward(self, grad: Array) -> Array:
        grad = self.activation.backward(self.dropout.backward(grad))
        return self.linear.backward(self.norm.backward(grad))
