"""Activation functions and their backward passes."""

import math
from collections.abc import Callable

import numpy as np

from mlp_course._checks.options import number
from mlp_course._shared.types import Array
from mlp_course.scratch.gaussian import normal_cdf
from mlp_course.scratch.layer import Layer


def sigmoid(z: Array) -> Array:
    """Squash each entry into (0, 1)."""
    with np.errstate(over="ignore"):  # exp(-z) may overflow to inf, and 1 / inf is the right 0
        return 1 / (1 + np.exp(-z))


def softmax(z: Array) -> Array:
    """Turn each row of logits into probabilities."""
    e = np.exp(z - z.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def log_softmax(z: Array) -> Array:
    """The logarithm of `softmax(z)`, computed without forming a tiny probability."""
    shifted = z - z.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


class Identity(Layer):
    """Pass the input on unchanged."""

    def forward(self, x: Array) -> Array:
        return x

    def backward(self, grad: Array) -> Array:
        return grad


class ReLU(Layer):
    """Replace negative entries with zero."""

    def forward(self, x: Array) -> Array:
        self.x = x
        return np.maximum(x, 0)

    def backward(self, grad: Array) -> Array:
        return grad * (self.x > 0)


class LeakyReLU(Layer):
    """Multiply negative entries by a small `slope`."""

    def __init__(self, slope: float = 0.01) -> None:
        self.slope = number("slope", slope, "[0, 1]")

    def forward(self, x: Array) -> Array:
        self.x = x
        return np.maximum(x, self.slope * x)

    def backward(self, grad: Array) -> Array:
        return grad * np.maximum(self.x > 0, self.slope, dtype=grad.dtype)  # 1 or the slope


class Sigmoid(Layer):
    """Squash each entry into (0, 1)."""

    def forward(self, x: Array) -> Array:
        self.y = sigmoid(x)
        return self.y

    def backward(self, grad: Array) -> Array:
        return grad * self.y * (1 - self.y)


class Tanh(Layer):
    """Squash each entry into (-1, 1)."""

    def forward(self, x: Array) -> Array:
        self.y = np.tanh(x)
        return self.y

    def backward(self, grad: Array) -> Array:
        return grad * (1 - self.y**2)


class GELU(Layer):
    """Multiply x by the probability that a standard normal variable is below x."""

    def forward(self, x: Array) -> Array:
        self.x, self.cdf = x, normal_cdf(x)
        return x * self.cdf

    def backward(self, grad: Array) -> Array:
        density = np.exp(-(self.x**2) / 2) / math.sqrt(2 * math.pi)
        return grad * (self.cdf + self.x * density)


class SiLU(Layer):
    """Multiply x by sigmoid(x)."""

    def forward(self, x: Array) -> Array:
        self.x, self.gate = x, sigmoid(x)
        return x * self.gate

    def backward(self, grad: Array) -> Array:
        return grad * self.gate * (1 + self.x * (1 - self.gate))


class Softmax(Layer):
    """Turn each row into probabilities."""

    def forward(self, x: Array) -> Array:
        self.y = softmax(x)
        return self.y

    def backward(self, grad: Array) -> Array:
        return self.y * (grad - (grad * self.y).sum(axis=-1, keepdims=True))


class LogSoftmax(Layer):
    """Turn each row into log-probabilities."""

    def forward(self, x: Array) -> Array:
        self.y = log_softmax(x)
        return self.y

    def backward(self, grad: Array) -> Array:
        return grad - np.exp(self.y) * grad.sum(axis=-1, keepdims=True)


ACTIVATIONS: dict[str, Callable[[], Layer]] = {
    "relu": ReLU,
    "leaky_relu": LeakyReLU,
    "sigmoid": Sigmoid,
    "tanh": Tanh,
    "gelu": GELU,
    "silu": SiLU,
    "identity": Identity,
    "softmax": Softmax,
    "log_softmax": LogSoftmax,
}
