"""What both halves know about the scale of initial weights: gains, and the LSUV rule."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from mlp_course._checks.options import count, number

T = TypeVar("T", bound=Any)  # a NumPy array or a torch tensor

# As torch.nn.init.calculate_gain has them. It has none for GELU and SiLU, which borrow ReLU's.
GAINS = {
    "relu": math.sqrt(2),
    "leaky_relu": math.sqrt(2 / (1 + 0.01**2)),
    "gelu": math.sqrt(2),
    "silu": math.sqrt(2),
    "tanh": 5 / 3,
}


def gain_of(activation: object) -> float:
    """The gain for orthogonal weights in front of the named activation; 1 for any other."""
    return GAINS.get(str(activation), 1.0)


def wants_lsuv(init_method: object, init_batch: object) -> bool:
    """Whether an MLP should run LSUV. The method and its batch must be given together."""
    if init_method == "lsuv" and init_batch is None:
        raise ValueError("init_method='lsuv' measures real data: pass init_batch=x_train[:256].")
    if init_method != "lsuv" and init_batch is not None:
        raise ValueError("init_batch is only used by init_method='lsuv'.")
    return init_method == "lsuv"


@dataclass
class UnitVariance:
    """LSUV's rule for one layer."""

    target_std: float
    target_mean: float
    max_iter: int
    tol: float

    def __post_init__(self) -> None:
        self.target_std = number("target_std", self.target_std, "(0, inf)")
        self.target_mean = number("target_mean", self.target_mean, "(-inf, inf)")
        self.max_iter = count("max_iter", self.max_iter)
        self.tol = number("tol", self.tol, "(0, inf)")

    def rescale(self, weight: T, bias: T | None, output: Callable[[], T]) -> T:
        """Adjust `weight` and `bias` in place until `output()` is on target, and return it."""
        for _ in range(self.max_iter + 1):
            z = output()
            mean = float(z.mean())
            std = float(((z - mean) ** 2).mean()) ** 0.5
            if not 0 < std < math.inf:
                raise ValueError(f"LSUV cannot rescale an output whose deviation is {std}.")
            shift = 0.0 if bias is None else self.target_mean - mean
            if abs(std - self.target_std) < self.tol and abs(shift) < self.tol:
                return z
            weight *= self.target_std / std
            if bias is not None:
                bias[...] = (bias - mean) * (self.target_std / std) + self.target_mean
        raise ValueError(f"LSUV did not come within tol={self.tol} in {self.max_iter} rounds.")


def require_variety(batch: Any) -> None:
    if len(batch) < 2 or bool((batch == batch[0]).all()):
        raise ValueError("LSUV needs a batch of examples that differ; this one is constant.")
