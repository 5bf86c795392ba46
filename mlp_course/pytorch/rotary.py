"""Rotary positions."""

import torch
from torch import Tensor, nn

from mlp_course._checks.options import number
from mlp_course.sequences import rotary_table


class Rotary(nn.Module):
    """Turn each pair of features (i, i + d/2) by an angle in proportion to the position."""

    def __init__(self, base: float = 10_000.0) -> None:
        super().__init__()
        self.base = number("The rotary base", base, "(1, inf)")

    def forward(self, x: Tensor, start: int = 0) -> Tensor:
        cos, sin = map(x.new_tensor, rotary_table(start, *x.shape[-2:], self.base, "d"))
        a, b = x.chunk(2, dim=-1)
        return x * cos + torch.cat([-b, a], dim=-1) * sin  # (..., length, d_k)
