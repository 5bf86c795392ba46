"""One step of training, as `fit` takes it."""

from collections.abc import Sequence

from mlp_course._shared.types import Array
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.losses import Loss
from mlp_course.scratch.optimizers import Optimizer, clip_grad_norm


class Optimizers:
    """Several optimizers that step as one, after clipping their gradients if that is asked for."""

    def __init__(self, optimizers: Sequence[Optimizer], clip_norm: float | None) -> None:
        for optimizer in optimizers:
            if not all(hasattr(optimizer, name) for name in ("parameters", "lr", "step")):
                raise TypeError(f"Expected a scratch.Optimizer, got {optimizer!r}.")
        self.each, self.clip_norm = optimizers, clip_norm
        self.parameters = [p for optimizer in optimizers for p in optimizer.parameters]

    def step(self) -> None:
        if self.clip_norm is not None:
            clip_grad_norm(self.parameters, self.clip_norm)
        for optimizer in self.each:
            optimizer.step()


def train_step(
    model: Layer, optimizer: Optimizer | Optimizers, loss: Loss, x: Array, y: Array
) -> tuple[float, Array]:
    """Learn from one batch. Return the loss and the outputs from before the update."""
    outputs = model(x)
    value, grad = loss(outputs, y)
    model.backward(grad)
    optimizer.step()
    return value, outputs
