"""What the shared loop needs to know about a model from either half."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlp_course._checks.arrays import finite, numeric
from mlp_course._checks.targets import IGNORED
from mlp_course._shared.types import Array

LossFunction = Callable[..., Any]


class Sample(NamedTuple):
    """A model's outputs for a few real examples, and the operation that made them."""

    outputs: Array
    head: str | None = None  # "softmax", "log_softmax" or "sigmoid"
    layer: Any = None  # the head, if it is a layer whose input can be had

    @property
    def width(self) -> int:
        """The number of outputs per example or, in a sequence, per position."""
        return self.outputs.shape[-1] if self.outputs.ndim > 1 else 1


@dataclass(frozen=True)
class KnownLoss:
    """A loss function, and what it declares. Nothing is known of a learner's own."""

    function: LossFunction
    name: str = "custom"  # or the key in `Runner.losses` of which it is a variant
    task: str | None = None
    takes: str | None = None  # "logits", "probabilities", "log-probabilities" or "values"
    ignored: int = IGNORED
    plain: bool = False  # whether `name` says all that there is to say about it
    class_weights: Array | None = None


class Runner(ABC):
    """Runs one model on NumPy batches."""

    model: Any
    modules: list[Any]  # the model and all the layers in it
    dtype: np.dtype[Any]
    takes_ids = False  # whether integer inputs are token ids, which must stay integers
    losses: Mapping[str, LossFunction]

    def inputs(self, what: str, x: Any) -> Array:
        array = numeric(f"{what} inputs", x)
        if self.takes_ids and array.dtype.kind in "iu":
            return array.astype(np.int64, copy=False)
        return finite(f"{what} inputs", array, self.dtype)

    @contextmanager
    def mode(self, training: bool) -> Iterator[None]:
        """Switch to training or evaluation, and back on leaving.

        A layer in evaluation mode inside a model in training mode is frozen, and stays so.
        """
        before = [module.training for module in self.modules]
        self.switch(training)
        for module, was_training in zip(self.modules, before):
            if before[0] and not was_training:
                vars(module)["training"] = False
        try:
            yield
        finally:
            for module, was_training in zip(self.modules, before):
                vars(module)["training"] = was_training

    def switch(self, training: bool) -> None:
        for module in self.modules:
            vars(module)["training"] = training

    @property
    @abstractmethod
    def rates(self) -> list[dict[str, Any]]:
        """One live dictionary per learning rate, which it holds under "lr"."""

    @abstractmethod
    def recognize(self, loss: LossFunction) -> KnownLoss:
        """What `loss` declares, and a function that takes outputs and targets as `fit` has them."""

    @abstractmethod
    def smoothed(self, label_smoothing: float) -> LossFunction:
        """Cross entropy with label smoothing."""

    @abstractmethod
    def sample(self, x: Array) -> Sample:
        """Run the model on a few examples, and see which operation came last."""

    @abstractmethod
    def ends_linear(self, x: Array) -> bool:
        """Whether the last operation on these examples is a linear layer."""

    @abstractmethod
    def returning_logits(self, head: Any) -> AbstractContextManager[None]:
        """Within this block, calling the model gives the input of its last layer, `head`."""

    @abstractmethod
    def forward(self, x: Array) -> Array:
        """The model's outputs for one batch."""

    @abstractmethod
    def loss_value(self, loss: LossFunction, outputs: Array, y: Array) -> float:
        """The loss of outputs that `forward` returned."""

    @abstractmethod
    def step(self, loss: LossFunction, x: Array, y: Array) -> tuple[float, Array]:
        """Take one step of training. Return the loss and the outputs."""

    @abstractmethod
    def state(self) -> dict[str, Array]:
        """A copy of the model's parameters and running statistics."""

    @abstractmethod
    def load_state(self, state: dict[str, Array]) -> None:
        """Put back what `state` returned."""
