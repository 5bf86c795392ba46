"""The multilayer perceptron as an `nn.Module`."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from torch import Tensor, nn

from mlp_course._checks.layers import require_features, require_softmax_width
from mlp_course._checks.options import choose, count, number
from mlp_course._shared.scaling import wants_lsuv
from mlp_course._shared.types import Array
from mlp_course.loop import memory
from mlp_course.loop.tasks import TaskName
from mlp_course.pytorch.initializers import INITIALIZERS, Initializer, initialized_linear
from mlp_course.pytorch.lsuv import lsuv_init
from mlp_course.pytorch.state import seeded
from mlp_course.pytorch.training import predict, predict_proba

Activation = str | Callable[[], nn.Module]
Norm = str | Callable[[int], nn.Module] | None

ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "leaky_relu": nn.LeakyReLU,
    "sigmoid": nn.Sigmoid,
    "tanh": nn.Tanh,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "identity": nn.Identity,
    "softmax": partial(nn.Softmax, dim=-1),
    "log_softmax": partial(nn.LogSoftmax, dim=-1),
}
NORMS: dict[str, Callable[[int], nn.Module]] = {"batch": nn.BatchNorm1d, "layer": nn.LayerNorm}


def make_activation(activation: Activation) -> nn.Module:
    if isinstance(activation, nn.Module):
        raise ValueError("Give the activation as a name or a class, as in nn.ReLU, without ().")
    return choose("activation", activation, ACTIVATIONS)()


class LinearBlock(nn.Module):
    """One hidden layer: linear, normalization, activation, dropout. Options are as in `MLP`."""

    def __init__(
        self,
        n_in: int,
        n_out: int,
        activation: Activation = "relu",
        norm: Norm = None,
        dropout_rate: float = 0.0,
        init_method: str | Initializer = "he",
        bias: bool = True,
    ) -> None:
        super().__init__()
        n_in, n_out = count("n_in", n_in), count("n_out", n_out)
        rate = number("dropout_rate", dropout_rate, "[0, 1)")
        self.linear = initialized_linear(n_in, n_out, init_method, activation, bias)
        self.norm = nn.Identity() if norm is None else choose("norm", norm, NORMS)(n_out)
        self.activation = make_activation(activation)
        self.dropout = nn.Dropout(rate) if rate else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return self.dropout(self.activation(self.norm(self.linear(x))))


def _save_objective(model: nn.Module, state: Any, prefix: str, metadata: dict[str, Any]) -> None:
    """A `state_dict` has metadata beside its tensors, which `torch.save` keeps."""
    metadata["objective"] = memory.export(model)


def _load_objective(model: Any, state: Any, prefix: str, metadata: Any, *more: Any) -> None:
    """The task goes with the output layer. Other weights that come without a task have none."""
    given, own = state.get(f"{prefix}output.weight"), model.output.weight
    if given is None or given.shape != own.shape:
        return
    if "objective" in metadata:
        memory.adopt(model, metadata["objective"])
    elif "fitted_loss" in vars(model) and not given.to(own).equal(own):
        memory.remember(model, None, None)


class MLP(nn.Module):
    """One `LinearBlock` per hidden layer and a linear output, on inputs that are flattened first.

    Args:
        n_in: The number of input features.
        hidden: The width of each hidden layer. It may be empty.
        n_out: The number of outputs.
        activation: For the hidden layers: a name that `scratch.MLP` takes, or a module class.
        output_activation: Usually `"identity"`, `"softmax"`, `"log_softmax"` or `"sigmoid"`.
        norm: None, `"batch"`, `"layer"`, or a function from a width to a module.
        dropout_rate: The probability of zeroing a hidden unit in training.
        init_method: A name that `scratch.MLP` takes, or a function that fills a weight tensor in
            place. Biases start at zero.
        seed: Fixes the weights. Without it they follow `torch.manual_seed`.
        init_batch: The inputs that `"lsuv"` measures.
    """

    def __init__(
        self,
        n_in: int,
        hidden: Sequence[int],
        n_out: int,
        activation: Activation = "relu",
        output_activation: Activation = "identity",
        norm: Norm = None,
        dropout_rate: float = 0.0,
        init_method: str | Initializer = "he",
        seed: int | None = None,
        init_batch: Any = None,
    ) -> None:
        super().__init__()
        if not isinstance(hidden, Sequence):
            raise ValueError(f"hidden must be a list of widths, such as [128]; got {hidden!r}.")
        self.n_in, n_out = count("n_in", n_in), count("n_out", n_out)
        widths = [n_in, *(count("Each of hidden", width) for width in hidden)]
        require_softmax_width(output_activation, n_out)
        choose("init_method", init_method, INITIALIZERS | {"lsuv": INITIALIZERS["lecun"]})
        lsuv = wants_lsuv(init_method, init_batch)
        init = "lecun" if lsuv else init_method
        block = partial(
            LinearBlock,
            activation=activation,
            norm=norm,
            dropout_rate=dropout_rate,
            init_method=init,
        )
        self.register_state_dict_post_hook(_save_objective)
        self.register_load_state_dict_pre_hook(_load_objective)
        with seeded(seed):
            if not hidden:
                block(1, 1)  # so that a bad option is refused even though no block uses it
            self.blocks = nn.Sequential(*(block(a, b) for a, b in pairwise(widths)))
            self.output = initialized_linear(widths[-1], n_out, init, output_activation)
            self.output_activation = make_activation(output_activation)
            if lsuv:
                lsuv_init(self, init_batch)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "output" and "fitted_loss" in vars(self):  # a new output layer has no task yet
            memory.remember(self, None, None)
        super().__setattr__(name, value)

    def logits(self, x: Tensor) -> Tensor:
        """The output before the last activation."""
        x = x.reshape(len(x), -1)  # (batch, n_in)
        require_features("MLP", self.n_in, tuple(x.shape))
        return self.output(self.blocks(x))  # (batch, n_out)

    def forward(self, x: Tensor) -> Tensor:
        return self.output_activation(self.logits(x))

    def predict(self, x: Any, *, task: TaskName | None = None) -> Array:
        """Classes, or values for regression. See `pytorch.predict`."""
        return predict(self, x, task=task)

    def predict_proba(self, x: Any, *, task: TaskName | None = None) -> Array:
        """Class probabilities. See `pytorch.predict_proba`."""
        return predict_proba(self, x, task=task)
