"""Read off what is to be learned from what was declared.

In order of precedence: `task=`, the loss, the model's last `fit`, its head, and the type and shape
of the targets. The values in the data can lead to a refusal, but never to another meaning.
"""

import numpy as np

from mlp_course._checks.targets import IGNORED
from mlp_course._shared.types import Array
from mlp_course.loop.runner import KnownLoss, Sample
from mlp_course.loop.tasks import TASKS

TASK_OF_HEAD = {"softmax": "multiclass", "log_softmax": "multiclass", "sigmoid": "binary"}
SCALE_OF_HEAD = {
    "softmax": "probabilities",
    "log_softmax": "log-probabilities",
    "sigmoid": "probabilities",
}


def ambiguous(what: str) -> ValueError:
    return ValueError(
        f"{what}, so the task is ambiguous. Pass task='multiclass' to choose one of several "
        "classes, task='binary' to answer yes or no, or task='regression' to predict values."
    )


def task_of_loss(loss: KnownLoss | None, head: str | None) -> str | None:
    if loss is None or (loss.takes == "probabilities" and head == "softmax"):
        return None
    return "regression" if loss.takes == "values" and head is None else loss.task


def task_of_data(sample: Sample, y: Array, loss: KnownLoss | None, training: bool) -> str:
    """The task when only the head and the targets can tell, by chapter 2's table."""
    floats, takes = y.dtype.kind == "f", loss.takes if loss else None
    own_loss = loss is not None and takes is None
    yes_or_no = floats and bool(np.isin(y, (0, 1, IGNORED)).all())
    if sample.head == "sigmoid" and floats:
        if takes == "values" and yes_or_no:
            raise ambiguous("The loss is one for regression, but all the targets are 0.0 or 1.0")
        if takes != "values" and not yes_or_no:
            raise ambiguous("The model ends in sigmoid, but not all the targets are 0 or 1")
        return "regression" if takes == "values" else "binary"
    if sample.head:
        return TASK_OF_HEAD[sample.head]
    if floats:
        if yes_or_no and y.min() == IGNORED and not loss:
            raise ambiguous(f"All the targets are 0.0, 1.0 or {IGNORED}")
        if own_loss and yes_or_no:
            raise ambiguous("The loss is your own, and all the targets are 0.0 or 1.0")
        if not (training or loss) and (yes_or_no or 0 <= y.min() <= y.max() <= 1):
            raise ambiguous("This model has not been through fit, and the targets lie in [0, 1]")
        return "regression"
    if own_loss:
        raise ambiguous("The loss is your own, and the targets are integers")
    if y[0].size != sample.outputs[0].size:
        return "multiclass"
    if y.dtype.kind == "b" and (sample.outputs.ndim == 1 or sample.outputs.shape[-1] == 1):
        return "binary"
    raise ambiguous("There is one integer target for each linear output")


def require_agreement(task: str, head: str | None, loss: KnownLoss | None = None) -> None:
    """Refuse a task, a head and a loss that contradict each other."""
    implied, of_loss = TASK_OF_HEAD.get(head or ""), task_of_loss(loss, head)
    if implied and (task not in (implied, "regression") or of_loss not in (None, implied)):
        raise ValueError(
            f"A {head} output goes with loss={TASKS[implied].loss!r} and task={implied!r}. "
            "Change the last activation, or leave out the loss or task that contradicts it."
        )
    if head == "log_softmax" and task != "regression" and loss and loss.takes == "values":
        raise ValueError("This loss would compare log-probabilities with labels. Use softmax.")
    if of_loss not in (None, task) and not (task == "regression" and implied):
        raise ValueError(
            f"With linear outputs, this loss goes with task={of_loss!r}, and not with {task!r}. "
            "Leave the loss out, or end the model in softmax or sigmoid."
        )


def loss_input(task: str, head: str | None, loss: KnownLoss, loss_takes: str | None) -> str:
    """What the loss is to be given: logits, probabilities, log-probabilities or values."""
    if loss.takes:
        if loss_takes not in (None, loss.takes):
            raise ValueError(f"This loss takes {loss.takes}, so leave loss_takes out.")
        return loss.takes
    if loss_takes:
        return loss_takes
    if task == "regression":
        return "values"
    if head in ("softmax", "sigmoid"):
        raise ValueError(
            f"The model ends in {head}, so say what your loss should be given. Pass "
            f"loss_takes='logits' for the input of the {head}, or loss_takes='probabilities' "
            "for its output."
        )
    return "log-probabilities" if head else "logits"


def require_scale(sample: Sample, takes: str) -> None:
    """Refuse a loss whose input the model cannot supply."""
    outputs, head = sample.outputs, sample.head
    if takes == "logits" and head in ("softmax", "sigmoid") and sample.layer is None:
        raise already_probabilities(head)
    if takes == "probabilities" and not 0 <= outputs.min() <= outputs.max() <= 1:
        raise ValueError("This loss needs probabilities. End the model in sigmoid or softmax.")
    if takes == "log-probabilities" and not sum_to_one(np.exp(np.minimum(outputs, 1))):
        raise ValueError("NLLLoss needs log-probabilities. End the model in log_softmax.")


def already_probabilities(head: str) -> ValueError:
    return ValueError(
        f"The model's outputs are already probabilities, and reading them as logits would apply "
        f"{head} to them a second time. Make the model return logits, or make the library's "
        f"{head} layer its very last step, or use a loss on probabilities: nn.BCELoss(), or "
        "your own with loss_takes='probabilities'."
    )


def sum_to_one(rows: Array) -> bool:
    return bool(np.abs(rows.sum(axis=-1) - 1).max() < 1e-4)
