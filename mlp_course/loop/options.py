"""The keyword options that both `fit` functions take."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from mlp_course._checks.options import choose, count, number, require_choice
from mlp_course.schedules import SCHEDULES, Schedule

F = TypeVar("F", bound=Callable[..., Any])

SHARED_ARGUMENTS = """\
        task: `"multiclass"`, `"binary"` or `"regression"`. Needed only where the loss, the
            model's last activation and the type of the targets leave it open.
        loss_takes: For your own loss on a model that ends in softmax or sigmoid: `"logits"` or
            `"probabilities"`.
        epochs: The number of passes over the training data.
        batch_size: Examples per step. A single example left over joins the last batch.
        schedule: A name from `schedules`, or a function `(step, total) -> factor`. Each step
            uses the optimizer's rate times the factor. The rate is put back afterwards.
        seed: Fixes the order of the examples and, in PyTorch, the dropout masks. Without it,
            `scratch.MLP` continues from its own seed and PyTorch from `torch.manual_seed`.
        progress: Whether to show a progress bar. Setting `TQDM_DISABLE=1` also hides it.
        label_smoothing: The share of each target that is spread evenly over all classes.
        clip_norm: If given, gradients are scaled down to at most this joint length.
        patience: If given, stop after this many epochs without improvement, and keep the
            weights of the best epoch. Needs validation data.
        monitor: What `patience` watches: `"val_loss"` or `"val_accuracy"`.

    The model trains in training mode and is left in the mode that it had. To freeze one layer,
    such as a BatchNorm, put the model in training mode and then that layer in evaluation mode.
    A loss of your own gets class numbers as they are, with any -100, and other targets in the
    shape of the outputs: (n, 1) for one output, which it should not squeeze on one side only.
"""


def with_shared_arguments(fit: F) -> F:
    """Complete a docstring that ends in a list of arguments, so that Shift-Tab shows them all."""
    fit.__doc__ = f"{inspect.getdoc(fit)}\n{textwrap.dedent(SHARED_ARGUMENTS)}"
    return fit


@dataclass
class Options:
    """The options that steer the loop, checked. `scratch.fit` describes each."""

    epochs: int = 10
    batch_size: int = 64
    schedule: str | Schedule = "constant"
    seed: int | None = None
    progress: bool = True
    label_smoothing: float = 0.0
    clip_norm: float | None = None
    patience: int | None = None
    monitor: str = "val_loss"

    def __post_init__(self) -> None:
        self.epochs = count("epochs", self.epochs)
        self.batch_size = count("batch_size", self.batch_size)
        self.factor: Schedule = choose("schedule", self.schedule, SCHEDULES)
        self.label_smoothing = number("label_smoothing", self.label_smoothing, "[0, 1)")
        require_choice("monitor", self.monitor, ("val_loss", "val_accuracy"))
        if self.patience is None and self.monitor != "val_loss":
            raise ValueError("monitor says what patience watches, so it needs patience too.")
        if self.seed is not None:
            self.seed = count("seed", self.seed, minimum=0)
        if self.clip_norm is not None:
            self.clip_norm = number("clip_norm", self.clip_norm, "(0, inf)")
        if self.patience is not None:
            self.patience = count("patience", self.patience)
