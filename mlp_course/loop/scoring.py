"""Scores and predictions, computed in evaluation mode and in batches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array, Pair
from mlp_course.loop import declaring
from mlp_course.loop.memory import recall
from mlp_course.loop.objective import SAMPLE_SIZE, Objective, may_be_probabilities, prepare
from mlp_course.loop.runner import LossFunction, Runner
from mlp_course.loop.tasks import TASKS, Task

BATCH_SIZE = 512  # large enough for fast products, small enough to keep activations small
BATCH_TOKENS = 8192  # each token of a sequence has activations and outputs of its own


class Score(NamedTuple):
    """The mean loss over a data set, and the accuracy (None for regression)."""

    loss: float
    accuracy: float | None


class Totals:
    """Sums over batches, from which the means over all their labels follow."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.loss, self.weight, self.right, self.counted = objective, 0.0, 0.0, 0, 0

    def add(self, loss: float, weight: float, outputs: Array, y: Array) -> None:
        right, counted = self.objective.tally(outputs, y)
        self.loss, self.weight = self.loss + weight * loss, self.weight + weight
        self.right, self.counted = self.right + right, self.counted + counted

    def means(self) -> Score:
        return Score(self.loss / self.weight, self.right / self.counted if self.counted else None)


def chunks(x: Array) -> Iterator[slice]:
    """The rows of each batch. Inputs that are still integers here are token ids."""
    tokens = x[0].size if x.dtype.kind == "i" else 1
    size = min(BATCH_SIZE, max(1, BATCH_TOKENS // tokens))
    return (slice(start, start + size) for start in range(0, len(x), size))


def score(objective: Objective, data: Pair) -> Score:
    """Call this within `objective.outputs()`."""
    runner, totals = objective.runner, Totals(objective)
    with runner.mode(training=False):
        parts: Any = ((runner.forward(data[0][rows]), data[1][rows]) for rows in chunks(data[0]))
        if objective.loss.takes is None:  # only a known loss can be put together from pieces
            parts = [(np.concatenate([outputs for outputs, _ in parts]), data[1])]
        for outputs, y in parts:
            if weight := objective.weight(y):
                loss = runner.loss_value(objective.loss.function, outputs, y)
                totals.add(loss, weight, outputs, y)
    return totals.means()


def evaluate(
    runner: Runner,
    data: Any,
    loss: str | LossFunction | None,
    task: str | None,
    loss_takes: str | None,
) -> Score:
    data, objective = prepare(runner, "evaluation", data, loss, task, loss_takes)
    with objective.outputs():
        result = score(objective, data)
    if np.isnan(result.loss):
        raise ValueError("The loss is NaN. If the model's training diverged, build it anew.")
    return result


def read_outputs(runner: Runner, x: Any, task: str | None) -> tuple[Task, Array, str]:
    """The task, the model's outputs, and whether those are logits or probabilities."""
    x = runner.inputs("prediction", x)
    with runner.mode(training=False):
        outputs, head, _ = sample = runner.sample(x[:SAMPLE_SIZE])
        fitted_task, fitted = recall(runner.model, sample)
        task = task or fitted_task or declaring.TASK_OF_HEAD.get(head or "")
        if task is None:
            raise declaring.ambiguous("This model has linear outputs and has not been through fit")
        require_choice("task", task, TASKS)
        declaring.require_agreement(task, head)
        if len(x) > SAMPLE_SIZE:
            outputs = np.concatenate([runner.forward(x[rows]) for rows in chunks(x)])
    if np.isnan(outputs).any():
        raise ValueError("The model's outputs hold NaN. If its training diverged, build it anew.")
    if task == "multiclass" and (outputs.ndim < 2 or outputs.shape[-1] < 2):
        raise ValueError("With one output there are no classes to choose from. Use task='binary'.")
    if not (head or fitted) and may_be_probabilities(runner, task, x, outputs):
        raise ValueError(
            "The model's outputs look like probabilities, but it does not end in the library's "
            "softmax or sigmoid. Make it do so, or make it return logits."
        )
    scale = declaring.SCALE_OF_HEAD[head] if head else fitted.takes if fitted else "logits"
    single = outputs.ndim > 1 and outputs.shape[-1] == 1
    return TASKS[task], outputs[..., 0] if single else outputs, scale


def predict(runner: Runner, x: Any, task: str | None) -> Array:
    chosen, outputs, scale = read_outputs(runner, x, task)
    return chosen.decide(outputs, scale)


def predict_proba(runner: Runner, x: Any, task: str | None) -> Array:
    chosen, outputs, scale = read_outputs(runner, x, task)
    return chosen.probabilities(outputs, scale)
