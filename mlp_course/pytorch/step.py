"""One step of training, as `fit` takes it."""

import inspect
from collections.abc import Sequence

from torch import Tensor, nn
from torch.optim import Optimizer

from mlp_course.pytorch.losses import Loss


class Optimizers:
    """Several optimizers that step as one, after clipping their gradients if that is asked for."""

    def __init__(self, optimizers: Sequence[Optimizer], clip_norm: float | None) -> None:
        for optimizer in optimizers:
            if not isinstance(optimizer, Optimizer):
                raise TypeError(f"Expected a torch.optim.Optimizer, got {optimizer!r}.")
            closure = inspect.signature(type(optimizer).step).parameters.get("closure")
            if closure and closure.default is closure.empty:
                raise ValueError(
                    f"{type(optimizer).__name__} evaluates the loss several times per step, which "
                    "fit does not do. Use another optimizer, or call optimizer.step(closure) in "
                    "a loop of your own."
                )
        self.each, self.clip_norm = optimizers, clip_norm
        self.parameters = [p for o in optimizers for g in o.param_groups for p in g["params"]]

    def zero_grad(self) -> None:
        for p in self.parameters:
            p.grad = None

    def step(self) -> None:
        if self.clip_norm is not None:
            nn.utils.clip_grad_norm_(self.parameters, self.clip_norm)
        for optimizer in self.each:
            optimizer.step()


def train_step(
    model: nn.Module, optimizer: Optimizer | Optimizers, loss: Loss, x: Tensor, y: Tensor
) -> tuple[float, Tensor]:
    """Learn from one batch. Return the loss and the outputs from before the update."""
    optimizer.zero_grad()
    outputs = model(x)
    value = loss(outputs, y)
    value.backward()
    optimizer.step()
    return value.item(), outputs
