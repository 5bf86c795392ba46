"""Layers in a row."""

import textwrap

from mlp_course._shared.types import Array
from mlp_course.scratch.layer import Layer


def require_distinct(model: Layer) -> None:
    parts = [id(part) for _, part in model.walk()]
    if len(set(parts)) < len(parts):
        raise ValueError(
            "The same layer or parameter appears twice. Each remembers one input and one "
            "gradient, so create a new one for every position."
        )


class Sequential(Layer):
    """Feed each layer's output to the next. The list is available as `layers`."""

    def __init__(self, *layers: Layer) -> None:
        for layer in layers:
            if not isinstance(layer, Layer):
                raise TypeError(
                    f"Sequential takes instances of scratch.Layer, one per argument, as in "
                    f"Sequential(Linear(2, 8), ReLU()); got {layer!r}."
                )
        self.layers = list(layers)
        require_distinct(self)

    def forward(self, x: Array) -> Array:
        for layer in self.layers:
            x = layer(x)
        return x

    def backward(self, grad: Array) -> Array:
        for layer in reversed(self.layers):
            grad = layer.backward(grad)
        return grad

    def __repr__(self) -> str:
        inner = textwrap.indent("".join(f"{layer!r},\n" for layer in self.layers), "    ")
        return f"{type(self).__name__}(\n{inner})"
