"""Scores and predictions, computed in evaluation mode and in batches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from mlp_course._shared.types import Array, Pair
from mlp_course.loop.objective import Objective, prepare, task_of
from mlp_course.loop.runner import LossFunction, Runner

BATCH_SIZE = 512  # large enough for fast products, small enough to keep activations small


class Score(NamedTuple):
    """The mean loss over a data set, and the accuracy (None for regression)."""

    loss: float
    accuracy: float | None


def chunks(array: Array) -> Iterator[Array]:
    return (array[start : start + BATCH_SIZE] for start in range(0, len(array), BATCH_SIZE))


def score(runner: Runner, data: Pair, objective: Objective) -> Score:
    loss = accuracy = 0.0
    with runner.mode(training=False):
        for x, y in zip(chunks(data[0]), chunks(data[1])):
            outputs = runner.forward(x, objective.on_logits)
            loss += len(x) * runner.loss_value(objective.loss, outputs, y)
            accuracy += len(x) * objective.accuracy(outputs, y)
    n = len(data[0])
    return Score(loss / n, None if objective.task == "regression" else accuracy / n)


def evaluate(runner: Runner, data: Any, loss: str | LossFunction | None) -> Score:
    loss = loss or getattr(runner.model, "fitted_loss", None)
    if loss == "custom":
        raise ValueError("This model was trained with a loss of your own. Pass it as loss=.")
    return score(runner, *prepare(runner, "evaluation", data, loss))


def outputs_for(runner: Runner, x: Any, logits: bool) -> Array:
    with runner.mode(training=False):
        parts = [runner.forward(part, logits) for part in chunks(runner.inputs("prediction", x))]
    outputs = np.concatenate(parts)
    if np.isnan(outputs).any():
        raise ValueError("The model's outputs hold NaN. If its training diverged, build it anew.")
    return outputs[..., 0] if outputs.ndim > 1 and outputs.shape[-1] == 1 else outputs


def predict(runner: Runner, x: Any) -> Array:
    task = task_of(runner)
    outputs = outputs_for(runner, x, logits=task != "regression")
    if task == "regression":
        return outputs
    return outputs.argmax(-1) if task == "multiclass" else (outputs > 0).astype(np.int64)


def predict_proba(runner: Runner, x: Any) -> Array:
    task = task_of(runner)
    if task == "regression":
        raise ValueError(
            "This model predicts values, so it has no probabilities. A classifier ends in softmax "
            "or sigmoid, or has been through fit with a cross entropy."
        )
    logits = outputs_for(runner, x, logits=True)
    if task == "binary":
        return scipy.special.expit(logits)
    return scipy.special.softmax(logits, axis=-1)
