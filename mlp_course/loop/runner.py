"""What the shared loop needs to know about a model from either half."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from mlp_course._checks.arrays import finite, numeric
from mlp_course._shared.types import Array

LossFunction = Callable[..., Any]


class Runner(ABC):
    """Runs one model on NumPy batches. `logits=True` stops before the model's `head`."""

    model: Any
    head: str  # the final "softmax", "log_softmax" or "sigmoid"; otherwise "identity"
    dtype: np.dtype[Any]
    takes_ids = False  # whether integer inputs are token ids, which must stay integers
    losses: Mapping[str, LossFunction]

    def inputs(self, what: str, x: Any) -> Array:
        array = numeric(f"{what} inputs", x)
        if self.takes_ids and array.dtype.kind in "iu":
            return array.astype(np.int64, copy=False)
        return finite(f"{what} inputs", array, self.dtype)

    @property
    @abstractmethod
    def rates(self) -> list[dict[str, Any]]:
        """One live dictionary per learning rate, which it holds under "lr"."""

    @abstractmethod
    def loss_name(self, loss: LossFunction) -> str:
        """The key in `losses` of which `loss` is a variant, or else "nll" or "custom"."""

    @abstractmethod
    def smoothed(self, label_smoothing: float) -> LossFunction:
        """Cross entropy with label smoothing."""

    @abstractmethod
    def mode(self, training: bool) -> AbstractContextManager[None]:
        """Switch the model to training or evaluation, and back on leaving."""

    @abstractmethod
    def forward(self, x: Array, logits: bool) -> Array:
        """The model's outputs for one batch."""

    @abstractmethod
    def loss_value(self, loss: LossFunction, outputs: Array, y: Array) -> float:
        """The loss of outputs that `forward` returned."""

    @abstractmethod
    def gradients(
        self, x: Array, y: Array, loss: LossFunction, logits: bool
    ) -> tuple[float, Array]:
        """Run the forward and backward passes. Return the loss and the outputs."""

    @abstractmethod
    def update(self, clip_norm: float | None) -> None:
        """Let the optimizers take one step."""

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """A copy of the model's parameters and running statistics."""

    @abstractmethod
    def load_state(self, state: dict[str, Array]) -> None:
        """Put back what `state` returned."""
