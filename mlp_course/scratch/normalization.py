"""BatchNorm and LayerNorm, which are one computation along different axes, and RMSNorm."""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from mlp_course._checks.layers import (
    require_batch,
    require_features,
    require_trailing,
    trailing_shape,
)
from mlp_course._checks.options import count, number
from mlp_course._shared.types import Array
from mlp_course.scratch.layer import Layer, Parameter


def normalize_backward(grad: Array, x_hat: Array, std: Array, axis: int | tuple[int, ...]) -> Array:
    """Turn dL/dx_hat into dL/dx, where x_hat = (x - mean) / std along `axis`."""
    through_mean = grad.mean(axis, keepdims=True)
    through_std = x_hat * (grad * x_hat).mean(axis, keepdims=True)
    return (grad - through_mean - through_std) / std


class BatchNorm(Layer):
    """Standardize each feature over the batch, then scale by `weight` and shift by `bias`.

    The input has shape (batch, features). Evaluation uses running statistics, each of which
    moves a share `momentum` of the way to the batch's value at every training step.
    """

    buffers = ("running_mean", "running_var")

    def __init__(
        self, features: int, eps: float = 1e-5, momentum: float = 0.1, dtype: DTypeLike = np.float32
    ) -> None:
        self.features = count("features", features)
        self.eps = number("eps", eps, "(0, inf)")
        self.momentum = number("momentum", momentum, "[0, 1]")
        self.weight = Parameter(np.ones(features, dtype))
        self.bias = Parameter(np.zeros(features, dtype))
        self.running_mean: Array = np.zeros(features, dtype)
        self.running_var: Array = np.ones(features, dtype)

    def forward(self, x: Array) -> Array:
        mean = x.mean(axis=0) if self.training else self.running_mean  # (features,)
        centred = x - mean
        var = (centred**2).mean(axis=0) if self.training else self.running_var
        if self.training:
            unbiased = var * (len(x) / (len(x) - 1))
            self.running_mean += self.momentum * (mean - self.running_mean)
            self.running_var += self.momentum * (unbiased - self.running_var)
        self.std = np.sqrt(var + self.eps)
        self.x_hat = centred / self.std
        return self.weight.value * self.x_hat + self.bias.value

    def backward(self, grad: Array) -> Array:
        self.weight.grad = (grad * self.x_hat).sum(axis=0)
        self.bias.grad = grad.sum(axis=0)
        grad_x_hat = grad * self.weight.value
        if not self.training:  # the statistics are constants
            return grad_x_hat / self.std
        return normalize_backward(grad_x_hat, self.x_hat, self.std, axis=0)

    def check_input(self, x: Array) -> None:
        require_batch(x.shape, self.features, self.training)

    def __repr__(self) -> str:
        return f"BatchNorm({self.features})"


class LayerNorm(Layer):
    """Standardize each example over its trailing axes of this `shape`, then scale and shift."""

    def __init__(
        self, shape: int | tuple[int, ...], eps: float = 1e-5, dtype: DTypeLike = np.float32
    ) -> None:
        self.shape = trailing_shape(shape)
        self.axes = tuple(range(-len(self.shape), 0))
        self.eps = number("eps", eps, "(0, inf)")
        self.weight = Parameter(np.ones(self.shape, dtype))
        self.bias = Parameter(np.zeros(self.shape, dtype))

    def forward(self, x: Array) -> Array:
        centred = x - x.mean(self.axes, keepdims=True)
        self.std = np.sqrt((centred**2).mean(self.axes, keepdims=True) + self.eps)
        self.x_hat = centred / self.std
        return self.weight.value * self.x_hat + self.bias.value

    def backward(self, grad: Array) -> Array:
        self.weight.grad = (grad * self.x_hat).reshape(-1, *self.shape).sum(axis=0)
        self.bias.grad = grad.reshape(-1, *self.shape).sum(axis=0)
        return normalize_backward(grad * self.weight.value, self.x_hat, self.std, self.axes)

    def check_input(self, x: Array) -> None:
        require_trailing(x.shape, self.shape)

    def __repr__(self) -> str:
        return f"LayerNorm({', '.join(map(str, self.shape))})"


class RMSNorm(Layer):
    """Divide each vector of `features` by its root mean square, then scale it by `weight`."""

    def __init__(self, features: int, eps: float = 1e-5, dtype: DTypeLike = np.float32) -> None:
        self.features, self.eps = count("features", features), number("eps", eps, "(0, inf)")
        self.weight = Parameter(np.ones(features, dtype))

    def forward(self, x: Array) -> Array:
        self.rms = np.sqrt(np.vecdot(x, x)[..., None] / self.features + self.eps)
        self.x_hat = x / self.rms
        return self.weight.value * self.x_hat

    def backward(self, grad: Array) -> Array:
        self.weight.grad = (grad * self.x_hat).reshape(-1, self.features).sum(axis=0)
        g = grad * self.weight.value
        along_x = np.vecdot(g, self.x_hat)[..., None] / self.features
        return (g - self.x_hat * along_x) / self.rms

    def check_input(self, x: Array) -> None:
        require_features("RMSNorm", self.features, x.shape)

    def __repr__(self) -> str:
        return f"RMSNorm({self.features})"


NORMS: dict[str, Callable[[int], Layer]] = {"batch": BatchNorm, "layer": LayerNorm}
