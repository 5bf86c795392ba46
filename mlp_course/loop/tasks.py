"""The three tasks. Each checks its own targets, makes its own decisions and counts the right ones.

`scale` says what a model's outputs are: logits, probabilities, log-probabilities or values.
"""

from typing import Any, Literal

import numpy as np

from mlp_course._checks.targets import IGNORED, binary_labels, class_labels, matching_values
from mlp_course._shared.types import Array

TaskName = Literal["multiclass", "binary", "regression"]


class Regression:
    """Predict values. There are no classes, so there is no accuracy."""

    name, loss = "regression", "mse"

    def targets(self, y: Array, shape: tuple[int, ...], dtype: Any, ignored: int) -> Array:
        return matching_values(y, shape, dtype)

    def decide(self, outputs: Array, scale: str) -> Array:
        return outputs

    def probabilities(self, outputs: Array, scale: str) -> Array:
        raise ValueError("This model predicts values, so it has no probabilities. Use predict.")

    def tally(self, outputs: Array, scale: str, y: Array, ignored: int) -> tuple[int, int]:
        return 0, 0


class Multiclass:
    """Choose one of the classes on the last axis."""

    name, loss = "multiclass", "cross_entropy"

    def targets(self, y: Array, shape: tuple[int, ...], dtype: Any, ignored: int) -> Array:
        return class_labels(y, shape, dtype, ignored)

    def decide(self, outputs: Array, scale: str) -> Array:
        return outputs.argmax(axis=-1)

    def probabilities(self, outputs: Array, scale: str) -> Array:
        if scale == "probabilities":
            return outputs
        e = np.exp(outputs - outputs.max(axis=-1, keepdims=True))
        return e / e.sum(axis=-1, keepdims=True)

    def tally(self, outputs: Array, scale: str, y: Array, ignored: int) -> tuple[int, int]:
        """How many decisions are right, and how many count."""
        if y.shape == outputs.shape:
            y, ignored = y.argmax(axis=-1), IGNORED
        counted = y != ignored
        right = (self.decide(outputs, scale) == y) & counted
        return int(np.count_nonzero(right)), int(np.count_nonzero(counted))


class Binary:
    """Answer yes or no with each output."""

    name, loss = "binary", "binary_cross_entropy"

    def targets(self, y: Array, shape: tuple[int, ...], dtype: Any, ignored: int) -> Array:
        return binary_labels(y, shape, dtype)

    def decide(self, outputs: Array, scale: str) -> Array:
        return (outputs > (0.5 if scale == "probabilities" else 0)).astype(np.int64)

    def probabilities(self, outputs: Array, scale: str) -> Array:
        return outputs if scale == "probabilities" else np.exp(-np.logaddexp(0, -outputs))

    def tally(self, outputs: Array, scale: str, y: Array, ignored: int) -> tuple[int, int]:
        """With several outputs on the last axis, a row is right only if all of them are.

        Counted one by one, answering no to everything would score 90% on ten rare labels.
        """
        width = y.shape[-1] if y.ndim > 1 else 1
        counted = (y != IGNORED).reshape(-1, width)
        wrong = (self.decide(outputs, scale) != (y > 0.5)).reshape(-1, width) & counted
        rows = int(np.count_nonzero(counted.any(axis=1)))
        return rows - int(np.count_nonzero(wrong.any(axis=1))), rows


Task = Multiclass | Binary | Regression
TASKS: dict[str, Task] = {task.name: task for task in (Multiclass(), Binary(), Regression())}
