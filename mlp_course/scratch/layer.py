"""The contract that every layer keeps."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from mlp_course._shared.modes import modes_restored
from mlp_course._shared.types import Array


class Parameter:
    """A trainable array, `value`, and the gradient of the loss with respect to it, `grad`."""

    def __init__(self, value: ArrayLike) -> None:
        array = np.asarray(value)
        self.value: Array = array.astype(np.result_type(array, np.float32), order="C")
        self.grad: Array = np.zeros(
            self.value.shape, self.value.dtype
        )  # takes no memory until it is used

    def __repr__(self) -> str:
        return f"Parameter(shape={self.value.shape}, dtype={self.value.dtype})"


class Layer:
    """Base class of all layers. A subclass writes `forward` and `backward`.

    Parameters and inner layers are found by looking through the layer's attributes, including
    lists, tuples and dictionaries. Calling a layer checks the input and runs `forward`.
    """

    training = True
    takes_ids = False  # whether the input is token ids, which must stay integers
    buffers: tuple[str, ...] = ()  # attributes that are saved with the weights but not trained
    transient: tuple[str, ...] = ()  # attributes that forward rebuilds from the layer's parts

    def forward(self, x: Array) -> Array:
        """Return the output for a batch, and remember what `backward` will need."""
        raise NotImplementedError(f"{type(self).__name__} has no forward method yet.")

    def backward(self, grad: Array) -> Array:
        """Turn dL/d(output) into dL/d(input), and overwrite each parameter's `grad`."""
        raise NotImplementedError(f"{type(self).__name__} has no backward method yet.")

    def check_input(self, x: Array) -> None:
        """Raise if `x` does not suit this layer."""

    def __call__(self, x: Array, *more: Any, **named: Any) -> Array:
        x = np.asarray(x)
        self.check_input(x)
        return self.forward(x, *more, **named)

    def walk(self, prefix: str = "") -> Iterator[tuple[str, "Layer | Parameter"]]:
        """Yield every parameter and inner layer, at any depth, with its dotted name."""
        for name, value in vars(self).items():
            if isinstance(value, _WORTH_A_LOOK) and name not in self.transient:
                yield from _walk(prefix + name, value)

    def modules(self) -> list["Layer"]:
        """This layer and all the layers inside it."""
        return [self, *(item for _, item in self.walk() if isinstance(item, Layer))]

    def named_parameters(self) -> dict[str, Parameter]:
        """Every parameter under its dotted name, such as `layers.1.weight`."""
        return {name: item for name, item in self.walk() if isinstance(item, Parameter)}

    def parameters(self) -> list[Parameter]:
        """Every parameter, in the order of declaration."""
        return list(self.named_parameters().values())

    def state(self) -> dict[str, Array]:
        """The live arrays of all parameters and buffers. Copy them to keep a snapshot."""
        layers = {"": self} | {f"{n}.": item for n, item in self.walk() if isinstance(item, Layer)}
        state = {}
        for prefix, layer in layers.items():
            for name, item in vars(layer).items():
                if name in layer.buffers:
                    state[prefix + name] = item
                for path, p in _walk(prefix + name, item, enter_layers=False):
                    if isinstance(p, Parameter):
                        state[path] = p.value
        return state

    def train(self, training: bool = True) -> Self:
        """Put this layer and those inside it in training mode."""
        for layer in self.modules():
            layer.training = training
        return self

    def eval(self) -> Self:
        """Put this layer and those inside it in evaluation mode."""
        return self.train(False)

    @contextmanager
    def mode(self, training: bool) -> Iterator[None]:
        """Switch mode for the length of a `with` block."""
        with modes_restored(self):
            self.train(training)
            yield

    def astype(self, dtype: DTypeLike) -> Self:
        """Return an independent copy with its parameters and buffers in `dtype`."""
        twin = copy.deepcopy(self)
        for p in twin.parameters():
            p.value, p.grad = p.value.astype(dtype), np.zeros(p.value.shape, dtype)
        for layer in twin.modules():
            for name in layer.buffers:
                setattr(layer, name, getattr(layer, name).astype(dtype))
        return twin

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def _walk(
    name: str, value: Any, enter_layers: bool = True
) -> Iterator[tuple[str, Layer | Parameter]]:
    if isinstance(value, Parameter):
        yield name, value
    elif isinstance(value, Layer):
        yield name, value
        if enter_layers:
            yield from value.walk(f"{name}.")
    elif isinstance(value, _CONTAINERS):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, _WORTH_A_LOOK):
                yield from _walk(f"{name}.{key}", item, enter_layers)


_CONTAINERS = (list, tuple, dict)
_WORTH_A_LOOK = (Layer, Parameter, *_CONTAINERS)
