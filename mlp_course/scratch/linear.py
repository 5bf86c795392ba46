"""The linear layer, and the reshaping that feeds images to it."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mlp_course._checks.layers import require_features
from mlp_course._checks.options import choose, count, require_choice
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.initializers import INITIALIZERS, Initializer
from mlp_course.scratch.layer import Layer, Parameter


class Linear(Layer):
    """Compute `x @ weight.T + bias` along the last axis, with `weight` of shape (n_out, n_in).

    `init_method` is a name from `scratch.initializers`, or a function `(n_out, n_in, rng)` that
    returns the weights. The bias starts at zero.
    """

    reads_data = False  # `fit` sets this on a first layer, whose input needs no gradient

    def __init__(
        self,
        n_in: int,
        n_out: int,
        init_method: str | Initializer = "he",
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
    ) -> None:
        self.n_in, self.n_out = count("n_in", n_in), count("n_out", n_out)
        require_choice("dtype", np.dtype(dtype).name, ("float32", "float64"))
        draw = choose("init_method", init_method, INITIALIZERS)
        weight = np.asarray(draw(n_out, n_in, np.random.default_rng(seed)), dtype)
        if weight.shape != (n_out, n_in):
            raise ValueError(f"The initializer gave shape {weight.shape}, not {(n_out, n_in)}.")
        self.weight = Parameter(weight)
        self.bias = Parameter(np.zeros(n_out, dtype))

    def forward(self, x: Array) -> Array:
        self.x = x.reshape(-1, self.n_in)  # (rows, n_in)
        z = self.x @ self.weight.value.T  # (rows, n_out)
        z += self.bias.value
        return z.reshape(*x.shape[:-1], self.n_out)

    def backward(self, grad: Array) -> Array:
        self.parameter_gradients(grad)
        if self.reads_data:
            return np.broadcast_to(0, (*grad.shape[:-1], self.n_in))
        grad_x = grad.reshape(-1, self.n_out) @ self.weight.value  # (rows, n_in)
        return grad_x.reshape(*grad.shape[:-1], self.n_in)

    def parameter_gradients(self, grad: Array) -> None:
        delta = grad.reshape(-1, self.n_out)  # (rows, n_out)
        np.matmul(delta.T, self.x, out=self.weight.grad)  # (n_out, n_in)
        delta.sum(axis=0, out=self.bias.grad)  # (n_out,)

    def check_input(self, x: Array) -> None:
        require_features("Linear", self.n_in, x.shape)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.n_in}, {self.n_out})"


class Flatten(Layer):
    """Keep the first axis and merge all the others: (n, 28, 28) becomes (n, 784)."""

    def forward(self, x: Array) -> Array:
        self.shape = x.shape
        return x.reshape(len(x), -1)

    def backward(self, grad: Array) -> Array:
        return grad.reshape(self.shape)


class Projection(Linear):
    """A `Linear` layer without a bias."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        del self.bias

    def forward(self, x: Array) -> Array:
        self.x = x.reshape(-1, self.n_in)
        return (self.x @ self.weight.value.T).reshape(*x.shape[:-1], self.n_out)

    def parameter_gradients(self, grad: Array) -> None:
        np.matmul(grad.reshape(-1, self.n_out).T, self.x, out=self.weight.grad)


def make_linear(
    n_in: int, n_out: int, init_method: str | Initializer, seed: Seed, bias: bool
) -> Linear:
    return (Linear if bias else Projection)(n_in, n_out, init_method, seed)
