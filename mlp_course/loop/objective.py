"""Decide, from a model's last activation and the targets, what is being learned and how."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlp_course._checks.arrays import finite, pair
from mlp_course._checks.options import choose
from mlp_course._checks.targets import binary_labels, class_labels, matching_values
from mlp_course._shared.types import Array, Pair
from mlp_course.loop.runner import LossFunction, Runner

TASK_OF_HEAD = {"softmax": "multiclass", "log_softmax": "multiclass", "sigmoid": "binary"}
LOSS_OF_TASK = {
    "multiclass": "cross_entropy",
    "binary": "binary_cross_entropy",
    "regression": "mse",
}


@dataclass(frozen=True)
class Objective:
    """A loss, and the task that it trains the model for."""

    loss: LossFunction
    name: str  # "cross_entropy", "binary_cross_entropy", "mse" or "custom"
    task: str  # "multiclass", "binary" or "regression"
    head: str
    shape: tuple[int, ...]  # of the output for one example

    @property
    def on_logits(self) -> bool:
        return self.name.endswith("cross_entropy")

    def targets(self, what: str, y: Array, dtype: np.dtype[Any]) -> Array:
        """Check `y` and give it the shape and type that the loss expects."""
        shape = (len(y), *self.shape)
        floats = finite(f"{what} targets", y, dtype)
        if self.name == "binary_cross_entropy":
            return binary_labels(floats, shape, dtype)
        if self.name == "custom" and y.size != np.prod(shape) and y.dtype.kind == "f":
            return floats  # the learner's loss alone knows how these relate to the outputs
        if self.name == "cross_entropy" or (self.name == "custom" and y.size != np.prod(shape)):
            return class_labels(y, shape)
        return matching_values(floats, shape, dtype)

    def accuracy(self, outputs: Array, y: Array) -> float:
        """The share of right decisions. NaN for regression, which makes none."""
        if self.task == "regression":
            return np.nan
        if self.task == "binary":
            threshold = 0.5 if self.head == "sigmoid" and not self.on_logits else 0.0
            right = (outputs > threshold) == (y > 0.5)
        else:
            right = outputs.argmax(-1) == (y.argmax(-1) if y.shape == outputs.shape else y)
        return int(np.count_nonzero(right)) / right.size


def task_of(runner: Runner) -> str:
    """The task that `fit` last trained the model for, or else the one that its head implies."""
    return getattr(runner.model, "fitted_task", None) or TASK_OF_HEAD.get(runner.head, "regression")


def choose_objective(runner: Runner, data: Pair, loss: str | LossFunction | None) -> Objective:
    x, y = data
    with runner.mode(training=False):
        sample = runner.forward(x[np.arange(min(len(x), 8))], logits=True)
    width = sample.shape[-1] if sample.ndim > 1 else 1
    whole = y.dtype.kind != "f"

    function = choose("loss", loss or default_loss(runner.head, whole, width), runner.losses)
    name = runner.loss_name(function)
    task = TASK_OF_HEAD.get(runner.head, "regression")
    if name.endswith("cross_entropy"):
        task = "multiclass" if name == "cross_entropy" else "binary"
        require_logits(runner, name, task, x, sample)
    elif name == "nll":
        probabilities = np.exp(np.minimum(sample, 1)).sum(-1)
        if runner.head != "log_softmax" and not np.allclose(probabilities, 1, atol=1e-4):
            raise ValueError("NLLLoss needs log-probabilities. End the model in log_softmax.")
        name, task = "custom", "multiclass"
    elif task == "binary" and not np.isin(y, (0, 1)).all():
        task = "regression"  # a sigmoid that only keeps predicted values inside (0, 1)
    elif name == "custom" and whole and y.size * width == len(y) * sample[0].size and width > 1:
        task = "multiclass"
    return Objective(function, name, task, runner.head, sample.shape[1:])


def default_loss(head: str, whole_targets: bool, width: int) -> str:
    if head in TASK_OF_HEAD:
        return LOSS_OF_TASK[TASK_OF_HEAD[head]]
    if whole_targets and width == 1:
        raise ValueError(
            "Integer targets with one linear output are ambiguous. Pass loss='mse' to predict "
            "their values, or loss='binary_cross_entropy' if they are the classes 0 and 1."
        )
    return "cross_entropy" if whole_targets else "mse"


def require_logits(runner: Runner, name: str, task: str, x: Array, sample: Array) -> None:
    """Refuse a cross entropy that would be handed something other than logits."""
    head = runner.head
    if TASK_OF_HEAD.get(head, task) != task:
        fitting = LOSS_OF_TASK[TASK_OF_HEAD[head]]
        raise ValueError(f"A {head} output goes with loss={fitting!r}, not {name!r}.")
    if task == "multiclass" and sample.min() > 0 and np.allclose(sample.sum(-1), 1, 1e-5, 0):
        raise ValueError(
            "The model's outputs are already probabilities, and cross entropy would apply softmax "
            "to them a second time. Make the model return logits."
        )
    if task == "binary" and head == "identity" and ends_in_sigmoid(runner, x, sample):
        raise ValueError(
            "The model's outputs are already probabilities, and binary cross entropy would "
            "apply sigmoid to them a second time. Make the model return logits."
        )


def ends_in_sigmoid(runner: Runner, x: Array, sample: Array) -> bool:
    """Whether even huge inputs only drive the outputs to the ends of [0, 1]."""
    if x.dtype.kind != "f" or not 0 < sample.min() <= sample.max() < 1:
        return False
    with runner.mode(training=False), np.errstate(all="ignore"):
        far = runner.forward(np.concatenate([1e4 * x[:8], -1e4 * x[:8]]), logits=True)
    return bool(0 <= far.min() <= far.max() <= 1 and (far.min() < 1e-6 or far.max() > 1 - 1e-6))


def prepare(
    runner: Runner, what: str, data: Any, loss: str | LossFunction | Objective | None
) -> tuple[Pair, Objective]:
    """Check one split, and choose the objective unless `loss` is one already."""
    x, y = pair(what, data)
    x = runner.inputs(what, x)
    objective = loss if isinstance(loss, Objective) else choose_objective(runner, (x, y), loss)
    return (x, objective.targets(what, y, runner.dtype)), objective
