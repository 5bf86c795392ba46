"""What PyTorch's losses declare, and how each is given outputs and targets."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from mlp_course._checks.targets import IGNORED
from mlp_course.loop.declaring import already_probabilities
from mlp_course.loop.runner import KnownLoss
from mlp_course.pytorch.heads import last_operation

Loss = Callable[[Tensor, Tensor], Tensor]

LOSSES: dict[str, Loss] = {
    "cross_entropy": F.cross_entropy,
    "binary_cross_entropy": F.binary_cross_entropy_with_logits,
    "mse": F.mse_loss,
}
KNOWN: list[tuple[tuple[object, ...], str, str | None, str]] = [  # forms, name, task, input
    ((F.cross_entropy, nn.CrossEntropyLoss), "cross_entropy", "multiclass", "logits"),
    ((F.nll_loss, nn.NLLLoss), "custom", "multiclass", "log-probabilities"),
    (
        (F.binary_cross_entropy_with_logits, nn.BCEWithLogitsLoss),
        "binary_cross_entropy",
        "binary",
        "logits",
    ),
    ((F.binary_cross_entropy, nn.BCELoss), "custom", "binary", "probabilities"),
    ((F.mse_loss, nn.MSELoss), "mse", None, "values"),
    ((F.l1_loss, nn.L1Loss, F.huber_loss, nn.HuberLoss), "custom", None, "values"),
    ((F.smooth_l1_loss, nn.SmoothL1Loss), "custom", None, "values"),
]


def form_and_settings(loss: Any) -> tuple[Any, dict[str, Any]]:
    """The class or function behind `loss`, and the options that it was given."""
    if isinstance(loss, partial):
        return loss.func, loss.keywords
    if isinstance(loss, nn.Module):
        return type(loss), vars(loss) | dict(loss.named_buffers())
    return loss, {}


def recognize(loss: Loss) -> KnownLoss:
    if isinstance(loss, type):
        raise ValueError(f"Pass the loss as an object: {loss.__name__}(), with the brackets.")
    form, settings = form_and_settings(loss)
    if settings.get("reduction", "mean") not in ("mean", "batchmean"):
        raise ValueError("The loss must be a mean over the batch: use reduction='mean'.")
    ignored = settings.get("ignore_index", IGNORED)
    for forms, name, task, takes in KNOWN:
        if form in forms:
            plain = name in LOSSES and ignored == IGNORED
            plain &= all(settings.get(key) is None for key in ("weight", "pos_weight"))
            plain &= not settings.get("label_smoothing")
            weights = settings.get("weight") if task == "multiclass" else None
            weights = None if weights is None else weights.numpy(force=True)
            function = partial(by_row if task == "multiclass" else by_entry, loss) if task else loss
            return KnownLoss(function, name, task, takes, ignored, plain, weights)
    return KnownLoss(partial(checked, loss), ignored=ignored)


def by_row(loss: Loss, outputs: Tensor, y: Tensor) -> Tensor:
    """PyTorch looks for the classes on axis 1, and we keep them on the last."""
    if last_operation(outputs)[0] == "Softmax":  # as in a model that adds it only in training
        raise already_probabilities("softmax")
    if outputs.ndim == 2:
        return loss(outputs, y)
    return loss(outputs.flatten(0, -2), y.flatten(0, outputs.ndim - 2))


def by_entry(loss: Loss, outputs: Tensor, y: Tensor) -> Tensor:
    """PyTorch's binary losses cannot leave labels out by themselves."""
    counted = y != IGNORED
    if counted.all():
        return loss(outputs, y)
    unreduced: Any = partial(loss, reduction="none")  # type: ignore[call-arg]
    if isinstance(loss, nn.Module):
        unreduced = copy.copy(loss)
        unreduced.reduction = "none"
    return unreduced(outputs, y * counted)[counted].mean()


def checked(loss: Loss, outputs: Tensor, y: Tensor) -> Tensor:
    value = loss(outputs, y)
    if not isinstance(value, Tensor) or value.numel() != 1:
        raise ValueError("A loss must return a tensor that holds one number, the batch's mean.")
    return value
