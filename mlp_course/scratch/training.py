"""Train, score and predict with NumPy models."""

from collections.abc import Sequence
from typing import Literal

from numpy.typing import ArrayLike

from mlp_course import loop
from mlp_course._checks.layers import require_own_parameters
from mlp_course._shared.types import Array, Pair
from mlp_course.loop.options import with_shared_arguments
from mlp_course.loop.tasks import TaskName
from mlp_course.schedules import Schedule
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.losses import Loss
from mlp_course.scratch.optimizers import Optimizer
from mlp_course.scratch.runner import ScratchRunner
from mlp_course.scratch.sequential import require_distinct
from mlp_course.scratch.step import Optimizers


@with_shared_arguments
def fit(
    model: Layer,
    train: Pair,
    val: Pair | None = None,
    *,
    optimizer: Optimizer | Sequence[Optimizer],
    loss: str | Loss | None = None,
    task: TaskName | None = None,
    loss_takes: Literal["logits", "probabilities"] | None = None,
    epochs: int = 10,
    batch_size: int = 64,
    schedule: str | Schedule = "constant",
    seed: int | None = None,
    progress: bool = True,
    label_smoothing: float = 0.0,
    clip_norm: float | None = None,
    patience: int | None = None,
    monitor: Literal["val_loss", "val_accuracy"] = "val_loss",
) -> loop.History:
    """Train `model` in place by `train_step` on shuffled mini-batches, and return the history.

    Args:
        model: An `MLP`, a `Sequential` or any other layer.
        train: A pair `(x, y)`. Class labels of -100 count in neither loss nor accuracy.
        val: A pair that is scored after every epoch.
        optimizer: An optimizer, or a list of them for different parameters.
        loss: `"cross_entropy"`, `"binary_cross_entropy"`, `"mse"`, or your own function from
            outputs and targets to `(loss, gradient)`. By default, the loss of the model's last
            `fit`, or else that of the task. Cross entropies are given the logits.
    """
    options = loop.Options(
        epochs, batch_size, schedule, seed, progress, label_smoothing, clip_norm, patience, monitor
    )
    each = optimizer if isinstance(optimizer, Sequence) else [optimizer]
    runner = ScratchRunner(model, Optimizers(each, options.clip_norm))
    require_own_parameters(runner.optimizer.parameters, model.parameters())
    require_distinct(model)
    train, objective = loop.prepare(runner, "training", train, loss, task, loss_takes)
    with runner.skipping_data_gradient():
        return loop.fit(objective, train, val, options, runner.generator(options.seed))


def evaluate(
    model: Layer,
    data: Pair,
    loss: str | Loss | None = None,
    *,
    task: TaskName | None = None,
    loss_takes: Literal["logits", "probabilities"] | None = None,
) -> loop.Score:
    """The mean loss and the accuracy on a pair `(x, y)`, in evaluation mode.

    The options are as in `fit`. By default they are those of the model's last `fit`.
    """
    return loop.evaluate(ScratchRunner(model), data, loss, task, loss_takes)


def predict(model: Layer, x: ArrayLike, *, task: TaskName | None = None) -> Array:
    """Classes for a classifier and values for regression, in evaluation mode.

    The task is that of the model's last `fit`, or else the one that its softmax or sigmoid
    implies. For a model with neither, pass `task` or set `model.fitted_task`. A model with one
    output gives shape (n,).
    """
    return loop.predict(ScratchRunner(model), x, task)


def predict_proba(model: Layer, x: ArrayLike, *, task: TaskName | None = None) -> Array:
    """Class probabilities, shape (n, classes). With one output: that of class 1, shape (n,)."""
    return loop.predict_proba(ScratchRunner(model), x, task)
