"""A task and a loss, bound to one model."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlp_course._checks.arrays import finite, pair
from mlp_course._checks.options import choose, require_choice
from mlp_course._shared.types import Array, Pair
from mlp_course.loop import declaring
from mlp_course.loop.memory import FittedLoss, recall
from mlp_course.loop.runner import KnownLoss, LossFunction, Runner, Sample
from mlp_course.loop.tasks import TASKS, Task

SAMPLE_SIZE = 8


@dataclass(frozen=True)
class Objective:
    runner: Runner
    task: Task
    loss: KnownLoss
    fitted: FittedLoss  # what the model will remember
    head_layer: Any  # the last layer, if the loss is given its input

    def outputs(self) -> AbstractContextManager[None]:
        """Within this block, the model returns what the loss takes."""
        if self.head_layer is None:
            return nullcontext()
        return self.runner.returning_logits(self.head_layer)

    def tally(self, outputs: Array, y: Array) -> tuple[int, int]:
        """How many decisions are right, and how many count."""
        scale = "probabilities" if self.fitted.takes == "values" else self.fitted.takes
        return self.task.tally(outputs, scale, y, self.loss.ignored)

    def weight(self, y: Array) -> float:
        """What the loss divides its sum by, up to a constant. Means are combined with this."""
        if self.task.name == "regression" and not self.loss.task:
            return y.size
        counted = y != self.loss.ignored
        if y.dtype.kind == "f":
            return y.size if self.task.name == "multiclass" else int(np.count_nonzero(counted))
        if self.loss.class_weights is None:
            return int(np.count_nonzero(counted))
        return float(self.loss.class_weights[y[counted]].sum())

    def split(self, what: str, data: Pair, sample: Sample) -> Pair:
        """The split, with its targets checked and in the shape and type that the loss expects."""
        (x, y), dtype = data, self.runner.dtype
        shape, floats = (len(y), *sample.outputs.shape[1:]), finite(f"{what} targets", y, dtype)
        if self.task.name == "regression" and not self.loss.takes and y.size != np.prod(shape):
            return x, floats if y.dtype.kind == "f" else y  # only the learner's loss can read these
        entrywise = self.loss.takes in ("values", "probabilities")
        checker = TASKS[declaring.task_of_loss(self.loss, sample.head) or self.task.name]
        y = checker.targets(y, shape, dtype, self.loss.ignored)
        if self.task.name == "multiclass" and entrywise and y.shape != shape:
            raise ValueError("This loss needs one-hot rows. Make them with np.eye(classes)[y].")
        if self.loss.takes == "probabilities":  # whatever the task, BCELoss takes only these
            y = TASKS["binary"].targets(y, shape, dtype, self.loss.ignored)
        if self.loss.takes == "log-probabilities" and y.shape == shape:
            raise ValueError("NLLLoss needs class numbers. Make them with y.argmax(axis=-1).")
        if self.task.name == "binary" and self.loss.takes in ("values", None) and y.min() < 0:
            raise ValueError("This loss cannot leave labels out. Use binary cross entropy.")
        if not self.weight(y):
            raise ValueError(f"All the {what} labels are ignored, or have a class weight of 0.")
        return x, y


def take_sample(runner: Runner, x: Array) -> Sample:
    with runner.mode(training=False):
        sample = runner.sample(x[:SAMPLE_SIZE])
    if sample.outputs.shape[:1] != x[:SAMPLE_SIZE].shape[:1]:
        raise ValueError(
            f"The model must return one row per example, but for {len(x[:SAMPLE_SIZE])} examples "
            f"it returned shape {sample.outputs.shape}."
        )
    return sample


def read_split(runner: Runner, what: str, data: Any) -> tuple[Pair, Sample]:
    x, y = pair(what, data)
    x = runner.inputs(what, x)
    finite(f"{what} targets", y, runner.dtype)
    return (x, y), take_sample(runner, x)


def prepare(
    runner: Runner,
    what: str,
    data: Any,
    loss: str | LossFunction | None,
    task: str | None,
    loss_takes: str | None,
) -> tuple[Pair, Objective]:
    """Check one split, and find the objective that has been declared for it."""
    if task is not None:
        require_choice("task", task, TASKS)
    if loss_takes is not None:
        require_choice("loss_takes", loss_takes, ("logits", "probabilities"))
    (x, y), sample = read_split(runner, what, data)
    head, declared = sample.head, task is not None
    fitted_task, fitted = recall(runner.model, sample)
    if fitted and task in (None, fitted_task) and loss in (None, fitted.loss):
        if fitted.loss is None:
            raise ValueError(
                "This model was trained with a loss of your own, which does not travel with its "
                "weights. Pass it as loss=."
            )
        loss, task, loss_takes = fitted.loss, fitted_task, loss_takes or fitted.takes

    known = None if loss is None else runner.recognize(choose("loss", loss, runner.losses))
    task = task or declaring.task_of_loss(known, head) or fitted_task
    task = task or declaring.task_of_data(sample, y, known, training=what == "training")
    require_choice("task", task, TASKS)
    loss = TASKS[task].loss if loss is None else loss
    known = known or runner.recognize(runner.losses[str(loss)])
    declaring.require_agreement(task, head, known)
    takes = declaring.loss_input(task, head, known, loss_takes)
    declaring.require_scale(sample, takes)
    unsure = takes == "logits" and head is None and not loss_takes
    if unsure and may_be_probabilities(runner, task, x, sample.outputs):
        error = declaring.already_probabilities("sigmoid" if task == "binary" else "softmax")
        raise ValueError(f"{error} If they are logits after all, pass loss_takes='logits'.")

    if known.class_weights is not None and len(known.class_weights) != sample.width:
        raise ValueError(
            f"There are {len(known.class_weights)} class weights for {sample.width} outputs."
        )
    remembered = FittedLoss(known.name if known.plain else loss, takes, head, sample.width)
    layer = sample.layer if takes == "logits" else None
    objective = Objective(runner, TASKS[task], known, remembered, layer)
    try:
        return objective.split(what, (x, y), sample), objective
    except ValueError as error:
        if declared:
            raise
        raise ValueError(f"{error} The task was taken to be {task!r}; task= changes it.") from None


def may_be_probabilities(runner: Runner, task: str, x: Array, outputs: Array) -> bool:
    """Whether outputs look like the work of a softmax or sigmoid of the learner's own."""
    if task == "regression" or not 0 <= outputs.min() <= outputs.max() <= 1:
        return False
    with runner.mode(training=False):
        linear = runner.ends_linear(x[:SAMPLE_SIZE])
    return not linear and (task == "binary" or declaring.sum_to_one(outputs))
