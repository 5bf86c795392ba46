"""The multilayer perceptron, assembled from layers."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from mlp_course._checks.layers import require_softmax_width
from mlp_course._checks.options import choose, count, number
from mlp_course._shared.scaling import wants_lsuv
from mlp_course._shared.types import Array, Seed
from mlp_course.loop.tasks import TaskName
from mlp_course.scratch.activations import ACTIVATIONS
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.initializers import INITIALIZERS, Initializer, for_activation
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import Flatten, Linear
from mlp_course.scratch.lsuv import lsuv_init
from mlp_course.scratch.normalization import NORMS
from mlp_course.scratch.sequential import Sequential
from mlp_course.scratch.training import predict, predict_proba


class MLP(Sequential):
    """Linear layers, each followed by an activation, on inputs that are flattened first.

    A hidden layer runs linear, normalization, activation, dropout. The last one runs linear and
    activation only.

    Args:
        sizes: The widths of the input, of each hidden layer and of the output.
        activations: One per linear layer: `"relu"`, `"leaky_relu"`, `"sigmoid"`, `"tanh"`,
            `"gelu"`, `"silu"`, `"identity"`, `"softmax"`, `"log_softmax"`, or a layer class.
        init_method: A name from `scratch.initializers`, `"lsuv"`, or a function
            `(n_out, n_in, rng)`. `"orthogonal"` takes its gain from the layer's activation.
        dropout_rate: The probability of zeroing a hidden unit in training.
        norm: None, `"batch"`, `"layer"`, or a function from a width to a layer.
        seed: Fixes the weights, the dropout masks and the order in which `fit` takes examples.
        dtype: float32 for training, or float64 for checking gradients.
        init_batch: The inputs that `"lsuv"` measures.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        activations: Sequence[str | Callable[[], Layer]],
        init_method: str | Initializer = "he",
        dropout_rate: float = 0.0,
        norm: str | Callable[[int], Layer] | None = None,
        seed: Seed = None,
        dtype: DTypeLike = np.float32,
        init_batch: Array | None = None,
    ) -> None:
        _check_layout(sizes, activations)
        dropout_rate = number("dropout_rate", dropout_rate, "[0, 1)")
        lsuv = wants_lsuv(init_method, init_batch)
        choose("init_method", init_method, INITIALIZERS | {"lsuv": INITIALIZERS["lecun"]})
        make_norm = None if norm is None else choose("norm", norm, NORMS)
        # Separate streams, so that adding dropout changes neither the weights nor the batches.
        weights_rng, dropout_rng, self.rng = np.random.default_rng(seed).spawn(3)

        layers: list[Layer] = [Flatten()]
        for i, (n_in, n_out, activation) in enumerate(zip(sizes, sizes[1:], activations)):
            hidden = i < len(activations) - 1
            draw = "lecun" if lsuv else for_activation(init_method, activation)
            layers.append(Linear(n_in, n_out, draw, weights_rng, dtype))
            if hidden and make_norm:
                layers.append(make_norm(n_out).astype(dtype))
            layers.append(choose("activation", activation, ACTIVATIONS)().astype(dtype))
            if hidden and dropout_rate:
                layers.append(Dropout(dropout_rate, dropout_rng))
        super().__init__(*layers)
        if lsuv:
            lsuv_init(self, np.asarray(init_batch), seed=weights_rng)

    def logits(self, x: Array) -> Array:
        """The output before the last activation, in the model's current mode."""
        return Sequential(*self.layers[:-1])(x)

    def predict(self, x: ArrayLike, *, task: TaskName | None = None) -> Array:
        """Classes, or values for regression. See `scratch.predict`."""
        return predict(self, x, task=task)

    def predict_proba(self, x: ArrayLike, *, task: TaskName | None = None) -> Array:
        """Class probabilities. See `scratch.predict_proba`."""
        return predict_proba(self, x, task=task)


def _check_layout(sizes: Sequence[int], activations: Sequence[object]) -> None:
    if len(sizes) < 2:
        raise ValueError(f"sizes needs an input width and an output width, got {list(sizes)}.")
    for size in sizes:
        count("Each of sizes", size)
    if isinstance(activations, str) or len(activations) != len(sizes) - 1:
        raise ValueError(
            f"sizes {list(sizes)} make {len(sizes) - 1} linear layers, so activations must be a "
            f"list of {len(sizes) - 1}; got {activations!r}."
        )
    if any(isinstance(activation, Layer) for activation in activations):
        raise ValueError("Give each activation as a name or a class, as in ReLU, without ().")
    require_softmax_width(activations[-1], sizes[-1])
