"""Train, score and predict with any `nn.Module`."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.optim import Optimizer

from mlp_course import loop
from mlp_course._checks.layers import require_own_parameters
from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array
from mlp_course.pytorch.checkpoints import CheckpointFile
from mlp_course.pytorch.state import mode, seeded

Loss = Callable[[Tensor, Tensor], Tensor]


def cross_entropy(logits: Tensor, labels: Tensor, label_smoothing: float = 0.0) -> Tensor:
    """`F.cross_entropy` with the classes on the last axis, however many axes there are."""
    return F.cross_entropy(logits.flatten(0, -2), labels.flatten(), label_smoothing=label_smoothing)


LOSSES: dict[str, Loss] = {
    "cross_entropy": cross_entropy,
    "binary_cross_entropy": F.binary_cross_entropy_with_logits,
    "mse": F.mse_loss,
}
LOSS_NAMES: dict[object, str] = {function: name for name, function in LOSSES.items()} | {
    F.cross_entropy: "cross_entropy",
    nn.CrossEntropyLoss: "cross_entropy",
    nn.BCEWithLogitsLoss: "binary_cross_entropy",
    nn.MSELoss: "mse",
    nn.NLLLoss: "nll",
    F.nll_loss: "nll",
}
HEADS: dict[type, str] = {
    nn.Softmax: "softmax",
    nn.LogSoftmax: "log_softmax",
    nn.Sigmoid: "sigmoid",
}


def fit(
    model: nn.Module,
    train: tuple[Any, Any],
    val: tuple[Any, Any] | None = None,
    *,
    optimizer: Optimizer | Sequence[Optimizer],
    loss: str | Loss | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **options: Any,
) -> loop.History:
    """Train `model` in place on shuffled mini-batches, and return the history.

    Args:
        model: Any module. Batches are moved to its device and given its dtype.
        train: A pair `(x, y)` of arrays or tensors.
        val: A pair that is scored after every epoch.
        optimizer: One from `torch.optim`, or a list of them for different parameters.
        loss: `"cross_entropy"`, `"binary_cross_entropy"`, `"mse"`, a loss from `torch.nn`, or
            your own function from the model's output and the targets to a mean loss. The default
            is as in `scratch.fit`. These names, and PyTorch's own losses on logits, are given
            the logits, even if our `MLP` or an `nn.Sequential` ends in softmax or sigmoid.
        checkpoint: A file that is rewritten after every epoch. If it exists, the run continues
            from it, and other data, options or layers are an error (the settings inside a loss
            object are not compared). On the same CPU with the same number of threads, the result
            is exactly that of an unbroken run.
        **options: `epochs`, `batch_size`, `schedule`, `seed`, `progress`, `label_smoothing`,
            `clip_norm`, `patience` and `monitor`, as `Options` describes them.
    """
    settings = loop.Options.from_keywords(**options)
    runner = TorchRunner(model, optimizer if isinstance(optimizer, Sequence) else [optimizer])
    require_own_parameters(runner.trained, list(model.parameters()))
    store = CheckpointFile(checkpoint, model, runner.optimizers) if checkpoint else None
    seed = int(torch.randint(2**62, ())) if settings.seed is None else settings.seed
    with seeded(settings.seed, runner.device), torch.enable_grad():
        rng = np.random.default_rng(seed)
        return loop.fit(runner, to_numpy(train), to_numpy(val), loss, settings, rng, store)


def evaluate(model: nn.Module, data: tuple[Any, Any], loss: str | Loss | None = None) -> loop.Score:
    """The mean loss and the accuracy on a pair `(x, y)`, in evaluation mode.

    By default the loss is the one that `fit` last used. A loss of your own must be passed again.
    """
    return loop.evaluate(TorchRunner(model), to_numpy(data), loss)


def predict(model: nn.Module, x: Any) -> Array:
    """Classes or values as a NumPy array, in evaluation mode, as in `scratch.predict`.

    A model with linear outputs that has not been through `fit` gives those outputs. To have them
    read as logits, set `model.fitted_task` to `"multiclass"` or `"binary"`.
    """
    return loop.predict(TorchRunner(model), to_numpy(x))


def predict_proba(model: nn.Module, x: Any) -> Array:
    """Class probabilities as a NumPy array, as in `scratch.predict_proba`."""
    return loop.predict_proba(TorchRunner(model), to_numpy(x))


def to_numpy(data: Any) -> Any:
    """Turn a tensor, or the tensors of a pair, into arrays. Anything else passes through."""
    if isinstance(data, tuple | list) and len(data) == 2:
        return tuple(to_numpy(part) for part in data)
    return data.numpy(force=True) if isinstance(data, Tensor) else data


def split_head(model: nn.Module) -> tuple[Callable[[Tensor], Tensor], str]:
    """A function that gives the model's logits, and the name of the activation after them."""
    head = HEADS.get(type(getattr(model, "output_activation", None)))
    if head and callable(logits := getattr(model, "logits", None)):
        return logits, head
    if isinstance(model, nn.Sequential) and type(model).forward is nn.Sequential.forward:
        *front, last = model
        if type(last) in HEADS:
            return nn.Sequential(*front), HEADS[type(last)]
        inner, head = split_head(last)
        if head != "identity":
            body = nn.Sequential(*front)
            return lambda x: inner(body(x)), head
    return model, "identity"


class TorchRunner(loop.Runner):
    """Connects a module to the shared loop."""

    losses = LOSSES

    def __init__(self, model: nn.Module, optimizers: Sequence[Optimizer] = ()) -> None:
        if not isinstance(model, nn.Module):
            raise TypeError(f"Expected an nn.Module, got {type(model).__name__}.")
        self.model, self.optimizers = model, optimizers
        for optimizer in optimizers:
            if not isinstance(optimizer, Optimizer):
                raise TypeError(f"Expected a torch.optim.Optimizer, got {optimizer!r}.")
        self.trained = [p for group in self.rates for p in group["params"]]
        sample = next(model.parameters(), torch.zeros(()))
        dtype = str(sample.dtype).removeprefix("torch.")
        require_choice("model dtype", dtype, ("float32", "float64"))
        self.device, self.dtype = sample.device, np.dtype(dtype)
        self.takes_ids = any(isinstance(m, nn.Embedding | nn.EmbeddingBag) for m in model.modules())
        self.body, self.head = split_head(model)

    @property
    def rates(self) -> list[dict[str, Any]]:
        return [group for optimizer in self.optimizers for group in optimizer.param_groups]

    def loss_name(self, loss: Loss) -> str:
        function = loss.func if isinstance(loss, partial) else loss
        key = type(function) if isinstance(function, nn.Module) else function
        if getattr(function, "reduction", "mean") != "mean":
            raise ValueError("The loss must be a mean over the batch: use reduction='mean'.")
        return LOSS_NAMES.get(key, "custom")

    def smoothed(self, label_smoothing: float) -> Loss:
        return partial(cross_entropy, label_smoothing=label_smoothing)

    def mode(self, training: bool) -> AbstractContextManager[None]:
        return mode(self.model, training)

    def tensor(self, array: Array) -> Tensor:
        """A copy on the model's device, which a layer that works in place is free to change."""
        return torch.from_numpy(array.copy()).to(self.device)

    @torch.no_grad()
    def forward(self, x: Array, logits: bool) -> Array:
        return (self.body if logits else self.model)(self.tensor(x)).numpy(force=True)

    @torch.no_grad()
    def loss_value(self, loss: Loss, outputs: Array, y: Array) -> float:
        return loss(self.tensor(outputs), self.tensor(y)).item()

    def gradients(self, x: Array, y: Array, loss: Loss, logits: bool) -> tuple[float, Array]:
        for p in self.trained:
            p.grad = None  # what optimizer.zero_grad() does
        outputs = (self.body if logits else self.model)(torch.from_numpy(x).to(self.device))
        value = loss(outputs, torch.from_numpy(y).to(self.device))
        value.backward()
        return value.item(), outputs.numpy(force=True)

    def update(self, clip_norm: float | None) -> None:
        if clip_norm is not None:
            nn.utils.clip_grad_norm_(self.trained, clip_norm)
        for optimizer in self.optimizers:
            optimizer.step()

    def state(self) -> dict[str, Array]:
        return {name: t.numpy(force=True).copy() for name, t in self.model.state_dict().items()}

    def load_state(self, state: dict[str, Array]) -> None:
        self.model.load_state_dict({name: torch.from_numpy(a) for name, a in state.items()})
