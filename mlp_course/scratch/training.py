"""Train, score and predict with NumPy models."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlp_course import loop
from mlp_course._checks.layers import require_own_parameters
from mlp_course._shared.types import Array, Pair, Seed
from mlp_course.scratch.activations import LogSoftmax, Sigmoid, Softmax
from mlp_course.scratch.layer import Layer, Parameter
from mlp_course.scratch.linear import Flatten, Linear
from mlp_course.scratch.losses import LOSSES, Loss, smoothed_cross_entropy
from mlp_course.scratch.optimizers import Optimizer, clip_grad_norm
from mlp_course.scratch.sequential import Sequential, require_distinct

HEADS: dict[type, str] = {Softmax: "softmax", LogSoftmax: "log_softmax", Sigmoid: "sigmoid"}


def fit(
    model: Layer,
    train: Pair,
    val: Pair | None = None,
    *,
    optimizer: Optimizer | Sequence[Optimizer],
    loss: str | Loss | None = None,
    **options: Any,
) -> loop.History:
    """Train `model` in place on shuffled mini-batches, and return the history.

    Args:
        model: An `MLP`, a `Sequential` or any other layer.
        train: A pair `(x, y)`.
        val: A pair that is scored after every epoch.
        optimizer: An optimizer, or a list of them for different parameters.
        loss: `"cross_entropy"`, `"binary_cross_entropy"`, `"mse"`, or your own function from
            the model's output and the targets to `(loss, gradient)`. By default the last
            activation and the type of the targets decide. Cross entropies are given the logits.
        **options: `epochs`, `batch_size`, `schedule`, `seed`, `progress`, `label_smoothing`,
            `clip_norm`, `patience` and `monitor`, as `Options` describes them.
    """
    settings = loop.Options.from_keywords(**options)
    runner = ScratchRunner(model, optimizer if isinstance(optimizer, Sequence) else [optimizer])
    require_own_parameters(runner.trained, model.parameters())
    require_distinct(model)
    return loop.fit(runner, train, val, loss, settings, runner.generator(settings.seed))


def evaluate(model: Layer, data: Pair, loss: str | Loss | None = None) -> loop.Score:
    """The mean loss and the accuracy on a pair `(x, y)`, in evaluation mode.

    By default the loss is the one that `fit` last used. A loss of your own must be passed again.
    """
    return loop.evaluate(ScratchRunner(model), data, loss)


def predict(model: Layer, x: ArrayLike) -> Array:
    """Classes for a classifier and values for regression, in evaluation mode.

    A model is a classifier if `fit` trained it as one or, before any `fit`, if it ends in
    softmax or sigmoid. A model with one output gives shape (n,).
    """
    return loop.predict(ScratchRunner(model), x)


def predict_proba(model: Layer, x: ArrayLike) -> Array:
    """Class probabilities, shape (n, classes). With one output: that of class 1, shape (n,)."""
    return loop.predict_proba(ScratchRunner(model), x)


def chain(model: Layer) -> list[Layer]:
    """The layers that `model` runs in a row, with nested Sequentials opened up."""
    kind = type(model)
    plain = (kind.forward, kind.backward) == (Sequential.forward, Sequential.backward)
    if isinstance(model, Sequential) and plain:
        return [inner for layer in model.layers for inner in chain(layer)]
    return [model]


class ScratchRunner(loop.Runner):
    """Connects a NumPy model to the shared loop."""

    losses = LOSSES

    def __init__(self, model: Layer, optimizers: Sequence[Optimizer] = ()) -> None:
        if not isinstance(model, Layer):
            raise TypeError(f"Expected a scratch.Layer, got {type(model).__name__}.")
        self.model, self.optimizers = model, optimizers
        for optimizer in optimizers:
            if not all(hasattr(optimizer, name) for name in ("parameters", "lr", "step")):
                raise TypeError(f"Expected a scratch.Optimizer, got {optimizer!r}.")
        self.trained = [p for optimizer in optimizers for p in optimizer.parameters]
        parts = [model, *(part for _, part in model.walk())]
        dtypes = (part.value.dtype for part in parts if isinstance(part, Parameter))
        self.dtype = next(dtypes, np.dtype(np.float32))
        self.takes_ids = any(isinstance(part, Layer) and part.takes_ids for part in parts)
        layers = chain(model)
        self.head = HEADS.get(type(layers[-1]), "identity")
        self.whole, self.body = layers, layers if self.head == "identity" else layers[:-1]
        self.first = next((i for i, l in enumerate(layers) if type(l) is not Flatten), 0)

    @property
    def rates(self) -> list[dict[str, Any]]:
        return [vars(optimizer) for optimizer in self.optimizers]

    def generator(self, seed: Seed) -> np.random.Generator:
        """The generator for `seed`; without one, the model's own stream if it has one."""
        return np.random.default_rng(getattr(self.model, "rng", None) if seed is None else seed)

    def loss_name(self, loss: Loss) -> str:
        function = loss.func if isinstance(loss, partial) else loss
        if function is smoothed_cross_entropy:
            return "cross_entropy"
        return next((name for name, known in LOSSES.items() if known is function), "custom")

    def smoothed(self, label_smoothing: float) -> Loss:
        return partial(smoothed_cross_entropy, label_smoothing=label_smoothing)

    def mode(self, training: bool) -> AbstractContextManager[None]:
        return self.model.mode(training)

    def forward(self, x: Array, logits: bool) -> Array:
        for layer in self.body if logits else self.whole:
            x = layer(x)
        return x

    def loss_value(self, loss: Loss, outputs: Array, y: Array) -> float:
        return float(loss(outputs, y)[0])

    def gradients(self, x: Array, y: Array, loss: Loss, logits: bool) -> tuple[float, Array]:
        outputs = self.forward(x, logits)
        result = loss(outputs, y)
        if not isinstance(result, tuple) or np.shape(result[-1]) != outputs.shape:
            raise ValueError("A loss must return (value, gradient), shaped like the outputs.")
        value, grad = result
        first, *others = (self.body if logits else self.whole)[self.first :]
        for layer in reversed(others):
            grad = layer.backward(grad)
        # Nobody uses the gradient of the data, and it would be the largest product of all.
        if isinstance(first, Linear) and type(first).backward is Linear.backward:
            first.parameter_gradients(grad)
        else:
            first.backward(grad)
        return float(value), outputs

    def update(self, clip_norm: float | None) -> None:
        if clip_norm is not None:
            clip_grad_norm(self.trained, clip_norm)
        for optimizer in self.optimizers:
            optimizer.step()

    def state(self) -> dict[str, Array]:
        return {name: array.copy() for name, array in self.model.state().items()}

    def load_state(self, state: dict[str, Array]) -> None:
        for name, array in self.model.state().items():
            array[...] = state[name]
