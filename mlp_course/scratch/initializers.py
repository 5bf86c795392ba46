"""Ways to draw a weight matrix of shape (n_out, n_in). A function's name is its `init_method`."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from mlp_course._shared.scaling import gain_of
from mlp_course._shared.types import Array

Initializer = Callable[[int, int, Generator], Array]


def small(n_out: int, n_in: int, rng: Generator) -> Array:
    """Normal with standard deviation 0.01, whatever the size of the layer."""
    return rng.normal(0, 0.01, (n_out, n_in))


def lecun(n_out: int, n_in: int, rng: Generator) -> Array:
    """Normal with variance 1 / n_in, which keeps the forward signal of a linear network."""
    return rng.normal(0, math.sqrt(1 / n_in), (n_out, n_in))


def xavier(n_out: int, n_in: int, rng: Generator) -> Array:
    """Normal with variance 2 / (n_in + n_out), a compromise between forward and backward."""
    return rng.normal(0, math.sqrt(2 / (n_in + n_out)), (n_out, n_in))


def xavier_uniform(n_out: int, n_in: int, rng: Generator) -> Array:
    """Uniform with the same variance as `xavier`."""
    bound = math.sqrt(6 / (n_in + n_out))
    return rng.uniform(-bound, bound, (n_out, n_in))


def he(n_out: int, n_in: int, rng: Generator) -> Array:
    """Normal with variance 2 / n_in, which makes up for the half that ReLU discards."""
    return rng.normal(0, math.sqrt(2 / n_in), (n_out, n_in))


def orthogonal(n_out: int, n_in: int, rng: Generator, gain: float = 1.0) -> Array:
    """Orthonormal rows (or columns, if there are fewer of those), times `gain`."""
    q, r = np.linalg.qr(rng.standard_normal((max(n_out, n_in), min(n_out, n_in))))
    q *= np.sign(np.diag(r))  # undo QR's sign convention, so that no direction is favoured
    return gain * (q if n_out >= n_in else q.T)


def pytorch_default(n_out: int, n_in: int, rng: Generator) -> Array:
    """Uniform with variance 1 / (3 n_in), as `nn.Linear` draws its weights."""
    bound = 1 / math.sqrt(n_in)
    return rng.uniform(-bound, bound, (n_out, n_in))


INITIALIZERS: dict[str, Initializer] = {
    "small": small,
    "lecun": lecun,
    "xavier": xavier,
    "xavier_uniform": xavier_uniform,
    "he": he,
    "orthogonal": orthogonal,
    "pytorch_default": pytorch_default,
}


def for_activation(init_method: str | Initializer, activation: object) -> str | Initializer:
    """`init_method`, except that `"orthogonal"` is given the gain of the named activation."""
    if init_method == "orthogonal":
        return partial(orthogonal, gain=gain_of(activation))
    return init_method
