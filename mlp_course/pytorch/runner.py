"""Connect a PyTorch module to the shared loop."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array
from mlp_course.loop.runner import KnownLoss, Runner, Sample
from mlp_course.pytorch import heads
from mlp_course.pytorch.losses import LOSSES, Loss, recognize
from mlp_course.pytorch.step import Optimizers, train_step


def to_numpy(data: Any) -> Any:
    """Turn a tensor, or the tensors of a pair, into arrays. Anything else passes through."""
    if isinstance(data, tuple | list) and len(data) == 2:
        return tuple(to_numpy(part) for part in data)
    return data.numpy(force=True) if isinstance(data, Tensor) else data


class TorchRunner(Runner):
    losses = LOSSES

    def __init__(self, model: nn.Module, optimizer: Optimizers | None = None) -> None:
        if not isinstance(model, nn.Module):
            raise TypeError(f"Expected an nn.Module, got {type(model).__name__}.")
        self.model, self.optimizer = model, optimizer or Optimizers([], None)
        self.modules = list(model.modules())
        first = next(model.parameters(), None)
        dtype = "float32" if first is None else str(first.dtype).removeprefix("torch.")
        require_choice("model dtype", dtype, ("float32", "float64"))
        self.device = torch.device("cpu") if first is None else first.device
        self.dtype = np.dtype(dtype)
        self.takes_ids = any(isinstance(m, (nn.Embedding, nn.EmbeddingBag)) for m in self.modules)

    @property
    def rates(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizer.each for group in optimizer.param_groups]

    def switch(self, training: bool) -> None:
        if all(type(m).train is nn.Module.train and "training" in vars(m) for m in self.modules):
            super().switch(training)  # the same, without nn.Module's slow __setattr__
        else:
            self.model.train(training)

    def recognize(self, loss: Loss) -> KnownLoss:
        return recognize(loss)

    def smoothed(self, label_smoothing: float) -> Loss:
        return recognize(partial(F.cross_entropy, label_smoothing=label_smoothing)).function

    def tensor(self, array: Array) -> Tensor:
        """A copy on the model's device, which a layer that works in place is free to change."""
        return torch.from_numpy(array.copy()).to(self.device)

    def recorded(self, x: Array) -> Tensor:
        """The outputs with their graph, even if all the parameters are frozen."""
        with torch.inference_mode(False), torch.enable_grad():
            outputs = self.model(self.tensor(x))
            if not isinstance(outputs, Tensor):
                raise ValueError(f"The model must return one tensor, got {type(outputs).__name__}.")
            if outputs.grad_fn is None and x.dtype.kind == "f":
                return self.model(self.tensor(x).requires_grad_().clone())
            return outputs

    def sample(self, x: Array) -> Sample:
        with heads.watching([m for m in self.modules if isinstance(m, heads.LAYERS)]) as latest:
            outputs = self.recorded(x)
        layer, _, result = latest
        head = heads.head_of(outputs)
        if outputs.grad_fn is None and result is outputs:  # a frozen model of token ids
            head = heads.head_of(layer(latest[1].detach().requires_grad_()))
        return Sample(
            outputs.numpy(force=True), head, layer if head and result is outputs else None
        )

    def ends_linear(self, x: Array) -> bool:
        return heads.last_operation(self.recorded(x))[0] in heads.LINEAR

    def returning_logits(self, head: nn.Module) -> AbstractContextManager[None]:
        return heads.returning_logits(self.model, head)

    @torch.no_grad()
    def forward(self, x: Array) -> Array:
        return self.model(self.tensor(x)).numpy(force=True)

    @torch.no_grad()
    def loss_value(self, loss: Loss, outputs: Array, y: Array) -> float:
        return loss(self.tensor(outputs), self.tensor(y)).item()

    def step(self, loss: Loss, x: Array, y: Array) -> tuple[float, Array]:
        inputs, targets = torch.from_numpy(x).to(self.device), torch.from_numpy(y).to(self.device)
        value, outputs = train_step(self.model, self.optimizer, loss, inputs, targets)
        return value, outputs.numpy(force=True)

    def state(self) -> dict[str, Array]:
        return {name: t.numpy(force=True).copy() for name, t in self.model.state_dict().items()}

    def load_state(self, state: dict[str, Array]) -> None:
        for name, tensor in self.model.state_dict().items():
            tensor.copy_(torch.from_numpy(state[name]))
