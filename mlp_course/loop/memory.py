"""What a model remembers of the objective that it was trained for.

The task is `model.fitted_task`, which a user may also set. The rest is `model.fitted_loss`.
"""

from dataclasses import dataclass, replace
from typing import Any

from mlp_course.loop.runner import LossFunction, Sample


@dataclass(frozen=True)
class FittedLoss:
    loss: str | LossFunction | None  # None once a function has been left behind by saving
    takes: str
    head: str | None
    width: int  # of the outputs' last axis

    def storable(self) -> "FittedLoss":
        return self if isinstance(self.loss, str) else replace(self, loss=None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A lambda must not keep a whole model from being saved."""
        return FittedLoss, tuple(vars(self.storable()).values())

    def __deepcopy__(self, memo: Any) -> "FittedLoss":
        return self


def remember(model: Any, task: str | None, loss: FittedLoss | None) -> None:
    # Through vars, or a loss that is a module would be registered as a part of the model.
    vars(model).update(fitted_task=task, fitted_loss=loss)


def recall(model: Any, sample: Sample) -> tuple[str | None, FittedLoss | None]:
    """The remembered task and loss. They lapse if the model has been given other outputs."""
    task, loss = getattr(model, "fitted_task", None), vars(model).get("fitted_loss")
    if loss and loss.width != sample.width:
        return None, None
    if loss and loss.head != sample.head:  # logits serve a classifier as well as its softmax did
        return task if task != "regression" and sample.head is None else None, None
    return task, loss


def export(model: Any) -> dict[str, Any]:
    """The memory as plain values, which can travel with the weights."""
    task, loss = getattr(model, "fitted_task", None), vars(model).get("fitted_loss")
    return {"task": task, "loss": loss and dict(vars(loss.storable()))}


def adopt(model: Any, record: dict[str, Any]) -> None:
    """Take over what `export` gave. A model's own weights, put back, leave its memory whole."""
    if record["task"] and record != export(model):
        remember(model, record["task"], record["loss"] and FittedLoss(**record["loss"]))
