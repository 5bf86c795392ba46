"""Train, score and predict with any `nn.Module`."""

import os
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from mlp_course import loop
from mlp_course._checks.layers import require_own_parameters
from mlp_course._shared.types import Array
from mlp_course.loop.options import with_shared_arguments
from mlp_course.loop.tasks import TaskName
from mlp_course.pytorch.checkpoints import CheckpointFile
from mlp_course.pytorch.losses import Loss
from mlp_course.pytorch.runner import TorchRunner, to_numpy
from mlp_course.pytorch.state import seeded
from mlp_course.pytorch.step import Optimizers
from mlp_course.schedules import Schedule


@with_shared_arguments
def fit(
    model: nn.Module,
    train: tuple[Any, Any],
    val: tuple[Any, Any] | None = None,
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
    checkpoint: str | os.PathLike[str] | None = None,
) -> loop.History:
    """Train `model` in place by `train_step` on shuffled mini-batches, and return the history.

    Args:
        model: Any module, with any classes on the last axis of its output. Batches are moved to
            its device and given its dtype.
        train: A pair `(x, y)` of arrays or tensors. Class labels of -100, or of the loss's
            `ignore_index`, count in neither loss nor accuracy.
        val: A pair that is scored after every epoch.
        optimizer: One from `torch.optim` other than LBFGS, or a list of them for different
            parameters.
        loss: `"cross_entropy"`, `"binary_cross_entropy"`, `"mse"`, a loss from `torch.nn`, or
            your own function from outputs and targets to a mean loss. By default, the loss of
            the model's last `fit`, or else that of the task. A loss on logits is given the input
            of a final `nn.Softmax` or `nn.Sigmoid`.
        checkpoint: A file that is rewritten after every epoch. If it exists, the run continues
            from it, and other data, options, layers or losses are an error. On the same CPU with
            the same number of threads, the result is exactly that of an unbroken run.
    """
    options = loop.Options(
        epochs, batch_size, schedule, seed, progress, label_smoothing, clip_norm, patience, monitor
    )
    each = optimizer if isinstance(optimizer, Sequence) else [optimizer]
    runner = TorchRunner(model, Optimizers(each, options.clip_norm))
    require_own_parameters(runner.optimizer.parameters, list(model.parameters()))
    rng = np.random.default_rng(int(torch.randint(2**62, ())) if seed is None else seed)
    with seeded(options.seed, runner.device), torch.enable_grad():
        train, objective = loop.prepare(runner, "training", to_numpy(train), loss, task, loss_takes)
        store = CheckpointFile(checkpoint, model, each) if checkpoint else None
        return loop.fit(objective, train, to_numpy(val), options, rng, store)


def evaluate(
    model: nn.Module,
    data: tuple[Any, Any],
    loss: str | Loss | None = None,
    *,
    task: TaskName | None = None,
    loss_takes: Literal["logits", "probabilities"] | None = None,
) -> loop.Score:
    """The mean loss and the accuracy on a pair `(x, y)`, in evaluation mode.

    The options are as in `fit`. By default they are those of the model's last `fit`.
    """
    return loop.evaluate(TorchRunner(model), to_numpy(data), loss, task, loss_takes)


def predict(model: nn.Module, x: Any, *, task: TaskName | None = None) -> Array:
    """Classes or values as a NumPy array, in evaluation mode, as in `scratch.predict`.

    Our `MLP` keeps its task in its `state_dict`. After loading weights in any other way, pass
    `task` or set `model.fitted_task`, unless a final softmax or sigmoid implies the right one.
    """
    return loop.predict(TorchRunner(model), to_numpy(x), task)


def predict_proba(model: nn.Module, x: Any, *, task: TaskName | None = None) -> Array:
    """Class probabilities as a NumPy array, as in `scratch.predict_proba`."""
    return loop.predict_proba(TorchRunner(model), to_numpy(x), task)
