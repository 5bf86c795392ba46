"""The Transformer encoder, with its backward pass. Options are as in the PyTorch half."""

import copy
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mlp_course._checks.options import choose, count
from mlp_course._checks.sequences import require_widths
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.activations import Identity
from mlp_course.scratch.attention import MultiHeadAttention
from mlp_course.scratch.block import LinearBlock
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.initializers import Initializer
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import make_linear
from mlp_course.scratch.normalization import LayerNorm, RMSNorm

L = TypeVar("L", bound=Layer)
NORMS: dict[str, type[LayerNorm] | type[RMSNorm]] = {"layer": LayerNorm, "rms": RMSNorm}


class FeedForward(Layer):
    """An MLP with one hidden layer of width `d_ff`, applied to each position separately.

    With `activation="swiglu"`, the hidden layer uses SiLU and multiplies a second one, `up`.
    """

    def __init__(
        self,
        d_model: int,
        d_ff: int,
        dropout: float = 0.0,
        activation: str | Callable[[], Layer] = "relu",
        seed: Seed = None,
        *,
        bias: bool = True,
        init_method: str | Initializer = "xavier_uniform",
    ) -> None:
        self.d_model, rng, gated = d_model, np.random.default_rng(seed), activation == "swiglu"
        activation = "silu" if gated else activation
        self.hidden = LinearBlock(d_model, d_ff, activation, None, dropout, init_method, rng, bias)
        self.up = make_linear(d_model, d_ff, init_method, rng, bias) if gated else None
        self.output = make_linear(d_ff, d_model, init_method, rng, bias)

    def forward(self, x: Array) -> Array:
        if self.up is None:
            return self.output(self.hidden(x))
        self.gate, self.signal = self.hidden(x), self.up(x)  # both (..., d_ff)
        return self.output(self.gate * self.signal)

    def backward(self, grad: Array) -> Array:
        grad = self.output.backward(grad)
        if self.up is None:
            return self.hidden.backward(grad)
        return self.hidden.backward(grad * self.signal) + self.up.backward(grad * self.gate)


class Residual(Layer):
    """Add a sublayer's output to its input. The LayerNorm comes first, or after the sum."""

    def __init__(self, sublayer: Layer, norm: Layer, dropout: Layer, norm_first: bool) -> None:
        self.sublayer, self.norm, self.dropout = sublayer, norm, dropout
        self.norm_first = norm_first

    def forward(self, x: Array, *mask: Array | None) -> Array:
        if self.norm_first:
            return x + self.dropout(self.sublayer(self.norm(x), *mask))
        return self.norm(x + self.dropout(self.sublayer(x, *mask)))

    def backward(self, grad: Array) -> Array:
        if self.norm_first:
            return grad + self.norm.backward(self.sublayer.backward(self.dropout.backward(grad)))
        grad = self.norm.backward(grad)
        return grad + self.sublayer.backward(self.dropout.backward(grad))


class EncoderLayer(Layer):
    """Attention and a feed-forward network, each inside a `Residual`."""

    transient = ("first", "second")

    def __init__(
        self,
        d_model: int,
        attention: Layer,
        feed_forward: Layer,
        dropout: float = 0.0,
        norm_first: bool = True,
        eps: float = 1e-5,
        seed: Seed = None,
        *,
        norm: str = "layer",
    ) -> None:
        make_norm = choose("norm", norm, NORMS)
        require_widths(d_model, attention=attention, feed_forward=feed_forward)
        self.d_model, self.norm_first = d_model, norm_first
        self.attention, self.norm1 = attention, make_norm(d_model, eps)
        self.feed_forward, self.norm2 = feed_forward, make_norm(d_model, eps)
        self.dropout = Dropout(dropout, np.random.default_rng(seed).spawn(1)[0])

    def forward(self, x: Array, mask: Array | None = None) -> Array:
        drop1, drop2 = copy.copy(self.dropout), copy.copy(self.dropout)  # each keeps its own mask
        self.first = Residual(self.attention, self.norm1, drop1, self.norm_first)
        self.second = Residual(self.feed_forward, self.norm2, drop2, self.norm_first)
        return self.second(self.first(x, mask))

    def backward(self, grad: Array) -> Array:
        return self.first.backward(self.second.backward(grad))


def clones(layer: L, N: int) -> list[L]:
    """`N` copies that start with the same values, share no storage and drop different units."""
    copies = [copy.deepcopy(layer) for _ in range(count("N", N))]
    for twin in copies:
        for original, inner in zip(layer.modules(), twin.modules()):
            for name, value in vars(original).items():
                if isinstance(value, np.random.Generator):
                    setattr(inner, name, value.spawn(1)[0])
    return copies


class Encoder(Layer):
    """`N` copies of `layer` in a row, and then one more norm unless `final_norm` is False."""

    def __init__(self, layer: EncoderLayer, N: int, final_norm: bool = True) -> None:
        self.layers = clones(layer, N)
        dtype = layer.parameters()[0].value.dtype
        self.norm = (
            type(layer.norm1)(layer.d_model, layer.norm1.eps, dtype) if final_norm else Identity()
        )

    def forward(self, x: Array, mask: Array | None = None) -> Array:
        for layer in self.layers:
            x = layer(x, mask)
        return self.norm(x)

    def backward(self, grad: Array) -> Array:
        grad = self.norm.backward(grad)
        for layer in reversed(self.layers):
            grad = layer.backward(grad)
        return grad


def build_encoder(
    d_model: int,
    heads: int,
    d_ff: int,
    N: int,
    dropout: float = 0.0,
    activation: str | Callable[[], Layer] = "relu",
    norm_first: bool = True,
    final_norm: bool = True,
    eps: float = 1e-5,
    seed: Seed = None,
    *,
    norm: str = "layer",
    kv_heads: int | None = None,
    rotary: float | None = None,
    qk_norm: bool = False,
    bias: bool = True,
    init_method: str | Initializer = "xavier_uniform",
) -> Encoder:
    """An `Encoder` in which each layer has its own random weights, fixed by `seed`.

    The defaults give the layer of 2017, with pre-norm. Today's has `norm="rms"`,
    `activation="swiglu"`, `rotary=True` and `bias=False`. `MultiHeadAttention` describes the rest.
    """
    linear: dict[str, Any] = {"bias": bias, "init_method": init_method}
    options: dict[str, Any] = {"kv_heads": kv_heads, "rotary": rotary, "qk_norm": qk_norm} | linear
    layers = [
        EncoderLayer(
            d_model,
            MultiHeadAttention(d_model, heads, dropout, rng, **options),
            FeedForward(d_model, d_ff, dropout, activation, rng, **linear),
            dropout,
            norm_first,
            eps,
            rng,
            norm=norm,
        )
        for rng in np.random.default_rng(seed).spawn(count("N", N))
    ]
    encoder = Encoder(layers[0], 1, final_norm)
    encoder.layers = layers
    return encoder
