"""The Transformer encoder. Each level only assembles the one below."""

import copy
from typing import Any

from torch import Tensor, nn

from mlp_course._checks.options import choose, count, number
from mlp_course._checks.sequences import require_widths
from mlp_course.pytorch.attention import MultiHeadAttention
from mlp_course.pytorch.initializers import Initializer, initialized_linear
from mlp_course.pytorch.mlp import Activation, LinearBlock
from mlp_course.pytorch.normalization import LayerNorm, RMSNorm
from mlp_course.pytorch.state import seeded

NORMS: dict[str, type[LayerNorm] | type[RMSNorm]] = {"layer": LayerNorm, "rms": RMSNorm}


class FeedForward(nn.Module):
    """An MLP with one hidden layer of width `d_ff`, applied to each position separately.

    With `activation="swiglu"`, the hidden layer uses SiLU and multiplies a second one, `up`.
    """

    def __init__(
        self,
        d_model: int,
        d_ff: int,
        dropout: float = 0.0,
        activation: Activation = "relu",
        *,
        bias: bool = True,
        init_method: str | Initializer = "xavier_uniform",
    ) -> None:
        super().__init__()
        self.d_model, gated = d_model, activation == "swiglu"
        activation = "silu" if gated else activation
        self.hidden = LinearBlock(d_model, d_ff, activation, None, dropout, init_method, bias)
        self.up = initialized_linear(d_model, d_ff, init_method, None, bias) if gated else None
        self.output = initialized_linear(d_ff, d_model, init_method, None, bias)

    def forward(self, x: Tensor) -> Tensor:
        if self.up is None:
            return self.output(self.hidden(x))
        return self.output(self.hidden(x) * self.up(x))


class EncoderLayer(nn.Module):
    """Attention and a feed-forward network, each with a residual connection and a LayerNorm.

    With `norm_first` each sublayer reads a normalized input (pre-norm). Otherwise each sum is
    normalized (post-norm). `dropout` acts on the sublayers' outputs.
    `norm` is `"layer"` or `"rms"`.
    """

    def __init__(
        self,
        d_model: int,
        attention: nn.Module,
        feed_forward: nn.Module,
        dropout: float = 0.0,
        norm_first: bool = True,
        eps: float = 1e-5,
        *,
        norm: str = "layer",
    ) -> None:
        super().__init__()
        make_norm = choose("norm", norm, NORMS)
        require_widths(d_model, attention=attention, feed_forward=feed_forward)
        self.d_model, self.norm_first = d_model, norm_first
        self.attention, self.norm1 = attention, make_norm(d_model, eps)
        self.feed_forward, self.norm2 = feed_forward, make_norm(d_model, eps)
        self.dropout = nn.Dropout(number("dropout", dropout, "[0, 1)"))

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        if self.norm_first:
            x = x + self.dropout(self.attention(self.norm1(x), mask))
            return x + self.dropout(self.feed_forward(self.norm2(x)))
        x = self.norm1(x + self.dropout(self.attention(x, mask)))
        return self.norm2(x + self.dropout(self.feed_forward(x)))


def clones(module: nn.Module, N: int) -> nn.ModuleList:
    """`N` copies that start with the same values and share no storage."""
    return nn.ModuleList(copy.deepcopy(module) for _ in range(count("N", N)))


class Encoder(nn.Module):
    """`N` copies of `layer` in a row, and then one more norm unless `final_norm` is False."""

    def __init__(self, layer: EncoderLayer, N: int, final_norm: bool = True) -> None:
        super().__init__()
        self.layers = clones(layer, N)
        self.norm = (
            type(layer.norm1)(layer.d_model, layer.norm1.eps) if final_norm else nn.Identity()
        )

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        for layer in self.layers:
            x = layer(x, mask)
        return self.norm(x)


def build_encoder(
    d_model: int,
    heads: int,
    d_ff: int,
    N: int,
    dropout: float = 0.0,
    activation: Activation = "relu",
    norm_first: bool = True,
    final_norm: bool = True,
    eps: float = 1e-5,
    seed: int | None = None,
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

    def new_layer() -> EncoderLayer:
        attention = MultiHeadAttention(d_model, heads, dropout, **options)
        feed_forward = FeedForward(d_model, d_ff, dropout, activation, **linear)
        return EncoderLayer(d_model, attention, feed_forward, dropout, norm_first, eps, norm=norm)

    with seeded(seed):
        encoder = Encoder(new_layer(), 1, final_norm)
        encoder.layers.extend(new_layer() for _ in range(count("N", N) - 1))
    return encoder
