"""Connect a NumPy model to the shared loop."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from mlp_course._shared.types import Array, Seed
from mlp_course.loop.runner import KnownLoss, Runner, Sample
from mlp_course.scratch import losses
from mlp_course.scratch.activations import LogSoftmax, Sigmoid, Softmax
from mlp_course.scratch.layer import Layer, Parameter
from mlp_course.scratch.linear import Flatten, Linear
from mlp_course.scratch.sequential import Sequential
from mlp_course.scratch.step import Optimizers, train_step

HEADS: dict[object, str] = {
    Softmax.forward: "softmax",
    LogSoftmax.forward: "log_softmax",
    Sigmoid.forward: "sigmoid",
}
KNOWN: dict[object, tuple[str, str | None, str]] = {  # name, task, and what the loss takes
    losses.cross_entropy: ("cross_entropy", "multiclass", "logits"),
    losses.smoothed_cross_entropy: ("cross_entropy", "multiclass", "logits"),
    losses.binary_cross_entropy: ("binary_cross_entropy", "binary", "logits"),
    losses.mse: ("mse", None, "values"),
}


@contextmanager
def overriding(layer: Layer, **attributes: Any) -> Iterator[None]:
    """For the length of a block, give one layer other attributes or methods than its class has."""
    before = {name: vars(layer)[name] for name in attributes if name in vars(layer)}
    vars(layer).update(attributes)
    try:
        yield
    finally:
        for name in attributes:
            vars(layer).pop(name, None)
        vars(layer).update(before)


def chain(model: Layer) -> list[Layer]:
    """The layers that `model` runs in a row, with nested Sequentials opened up."""
    kind = type(model)
    plain = (kind.forward, kind.backward) == (Sequential.forward, Sequential.backward)
    if isinstance(model, Sequential) and plain:
        return [inner for layer in model.layers for inner in chain(layer)]
    return [model]


def checked_loss(loss: losses.Loss, outputs: Array, y: Array) -> tuple[float, Array]:
    result = loss(outputs, y)
    if not isinstance(result, tuple) or np.shape(result[-1]) != outputs.shape:
        raise ValueError("A loss must return (value, gradient), shaped like the outputs.")
    return float(result[0]), result[1]


class ScratchRunner(Runner):
    losses = losses.LOSSES

    def __init__(self, model: Layer, optimizer: Optimizers | None = None) -> None:
        if not isinstance(model, Layer):
            raise TypeError(f"Expected a scratch.Layer, got {type(model).__name__}.")
        self.model, self.optimizer = model, optimizer or Optimizers([], None)
        parts = [model, *(part for _, part in model.walk())]
        self.modules = [part for part in parts if isinstance(part, Layer)]
        dtypes = (part.value.dtype for part in parts if isinstance(part, Parameter))
        self.dtype = next(dtypes, np.dtype(np.float32))
        self.takes_ids = any(module.takes_ids for module in self.modules)

    @property
    def rates(self) -> list[dict[str, Any]]:
        return [vars(optimizer) for optimizer in self.optimizer.each]

    def generator(self, seed: Seed) -> np.random.Generator:
        """The generator for `seed`; without one, the model's own stream if it has one."""
        return np.random.default_rng(getattr(self.model, "rng", None) if seed is None else seed)

    @contextmanager
    def skipping_data_gradient(self) -> Iterator[None]:
        """Nobody uses the gradient of the data, and it would be the largest product of all."""
        first = next((layer for layer in chain(self.model) if type(layer) is not Flatten), None)
        with ExitStack() as stack:
            if type(first) is Linear:
                stack.enter_context(overriding(first, reads_data=True))
            yield

    def recognize(self, loss: Any) -> KnownLoss:
        function = loss.func if isinstance(loss, partial) else loss
        found = next((facts for known, facts in KNOWN.items() if known is function), None)
        if not found:
            return KnownLoss(partial(checked_loss, loss))
        return KnownLoss(loss, *found, plain=loss is self.losses[found[0]])

    def smoothed(self, label_smoothing: float) -> Any:
        return partial(losses.smoothed_cross_entropy, label_smoothing=label_smoothing)

    def sample(self, x: Array) -> Sample:
        outputs = self.forward(x)
        for layer in self.modules:
            head, y = HEADS.get(type(layer).forward), vars(layer).get("y")
            if head and y is not None and np.may_share_memory(y, outputs):
                whole_rows = outputs.shape[-1] == y.shape[-1] and outputs.ndim > 1
                if whole_rows or head != "log_softmax":  # one column of a softmax is a sigmoid
                    head = head if whole_rows else "sigmoid"
                    return Sample(outputs, head, layer if y is outputs else None)
        return Sample(outputs)

    def ends_linear(self, x: Array) -> bool:
        results = []

        def recording(layer: Linear, x: Array) -> Array:
            results.append(type(layer).forward(layer, x))
            return results[-1]

        with ExitStack() as stack:
            for layer in self.modules:
                if isinstance(layer, Linear):
                    stack.enter_context(overriding(layer, forward=partial(recording, layer)))
            outputs = self.forward(x)
        return any(np.may_share_memory(outputs, z) for z in results)

    def returning_logits(self, head: Layer) -> AbstractContextManager[None]:
        return overriding(head, forward=lambda z: z, backward=lambda grad: grad)

    def forward(self, x: Array) -> Array:
        outputs = self.model(x)
        if not isinstance(outputs, np.ndarray):
            raise ValueError(f"The model must return one array, got {type(outputs).__name__}.")
        return outputs

    def loss_value(self, loss: Any, outputs: Array, y: Array) -> float:
        return float(loss(outputs, y)[0])

    def step(self, loss: Any, x: Array, y: Array) -> tuple[float, Array]:
        return train_step(self.model, self.optimizer, loss, x, y)

    def state(self) -> dict[str, Array]:
        return {name: array.copy() for name, array in self.model.state().items()}

    def load_state(self, state: dict[str, Array]) -> None:
        for name, array in self.model.state().items():
            array[...] = state[name]
