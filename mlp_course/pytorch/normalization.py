"""The normalization layers written out as modules. Autograd supplies their backward passes."""

import torch
from torch import Tensor, nn

from mlp_course._checks.layers import (
    require_batch,
    require_features,
    require_trailing,
    trailing_shape,
)
from mlp_course._checks.options import count, number


class BatchNorm1d(nn.Module):
    """`nn.BatchNorm1d` by hand, for inputs of shape (batch, features)."""

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, features: int, eps: float = 1e-5, momentum: float = 0.1) -> None:
        super().__init__()
        self.features = count("features", features)
        self.eps = number("eps", eps, "(0, inf)")
        self.momentum = number("momentum", momentum, "[0, 1]")
        self.weight = nn.Parameter(torch.ones(features))
        self.bias = nn.Parameter(torch.zeros(features))
        self.register_buffer("running_mean", torch.zeros(features))
        self.register_buffer("running_var", torch.ones(features))

    def forward(self, x: Tensor) -> Tensor:
        require_batch(x.shape, self.features, self.training)
        if self.training:
            mean = x.mean(dim=0)  # (features,)
            var = ((x - mean) ** 2).mean(dim=0)
            with torch.no_grad():  # the running statistics are no part of the graph
                unbiased = var * (len(x) / (len(x) - 1))
                self.running_mean += self.momentum * (mean - self.running_mean)
                self.running_var += self.momentum * (unbiased - self.running_var)
        else:
            mean, var = self.running_mean, self.running_var
        return self.weight * (x - mean) / torch.sqrt(var + self.eps) + self.bias


class LayerNorm(nn.Module):
    """`nn.LayerNorm` by hand: standardize each example over trailing axes of this `shape`."""

    def __init__(self, shape: int | tuple[int, ...], eps: float = 1e-5) -> None:
        super().__init__()
        self.shape = trailing_shape(shape)
        self.axes = tuple(range(-len(self.shape), 0))
        self.eps = number("eps", eps, "(0, inf)")
        self.weight = nn.Parameter(torch.ones(self.shape))
        self.bias = nn.Parameter(torch.zeros(self.shape))

    def forward(self, x: Tensor) -> Tensor:
        require_trailing(x.shape, self.shape)
        centred = x - x.mean(self.axes, keepdim=True)
        var = (centred**2).mean(self.axes, keepdim=True)
        return self.weight * (centred * torch.rsqrt(var + self.eps)) + self.bias


class RMSNorm(nn.Module):
    """`nn.RMSNorm` by hand: divide each vector by its root mean square, then scale it."""

    def __init__(self, features: int, eps: float = 1e-5) -> None:
        super().__init__()
        self.features, self.eps = count("features", features), number("eps", eps, "(0, inf)")
        self.weight = nn.Parameter(torch.ones(features))

    def forward(self, x: Tensor) -> Tensor:
        require_features("RMSNorm", self.features, tuple(x.shape))
        return self.weight * (x * torch.rsqrt((x * x).mean(-1, keepdim=True) + self.eps))
