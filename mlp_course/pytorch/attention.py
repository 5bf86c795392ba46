"""Scaled dot-product attention, and its multi-head form."""

import math

import torch
from torch import Tensor, nn

from mlp_course import sequences
from mlp_course._checks.options import number
from mlp_course._checks.sequences import require_mask, require_sequences, shared_heads
from mlp_course.generation import KeyValueCache
from mlp_course.pytorch.initializers import Initializer, initialized_linear
from mlp_course.pytorch.normalization import RMSNorm
from mlp_course.pytorch.rotary import Rotary


def causal_mask(length: int, device: torch.device | str | None = None) -> Tensor:
    """The mask that hides later positions, of shape (1, 1, length, length).

    To combine it with a padding mask, pass `device=ids.device`.
    """
    return torch.as_tensor(sequences.causal_mask(length), device=device)


def scaled_dot_product_attention(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None = None, dropout: nn.Module | None = None
) -> tuple[Tensor, Tensor]:
    """Return the output and the weights. A query that may attend to nothing gets zeros."""
    scores = q / math.sqrt(q.shape[-1]) @ k.transpose(-2, -1)  # (batch, heads, queries, keys)
    if mask is None:
        weights = scores.softmax(dim=-1)
    else:
        require_mask(mask, scores.shape)
        mask = torch.as_tensor(mask, device=scores.device)
        weights = torch.where(mask, scores, torch.finfo(scores.dtype).min).softmax(dim=-1) * mask
    return (dropout(weights) if dropout else weights) @ v, weights


class MultiHeadAttention(nn.Module):
    """Self-attention in `heads` separate subspaces, on inputs of shape (batch, length, d_model).

    After a call, `weights` holds the attention weights from before dropout, with shape
    (batch, heads, queries, keys).

    Args:
        kv_heads: Fewer heads for the keys and values, each shared by a group of query heads.
        rotary: True for rotary positions, or their base if that is not 10,000.
        qk_norm: Whether each head's queries and keys go through an RMSNorm.
        bias: Whether the four linear layers have biases.
    """

    def __init__(
        self,
        d_model: int,
        heads: int,
        dropout: float = 0.0,
        *,
        kv_heads: int | None = None,
        rotary: float | None = None,
        qk_norm: bool = False,
        bias: bool = True,
        init_method: str | Initializer = "xavier_uniform",
    ) -> None:
        super().__init__()
        self.kv_heads = shared_heads(d_model, heads, kv_heads, bool(rotary))
        self.d_model, self.heads, self.d_k = d_model, heads, d_model // heads
        d_kv = self.kv_heads * self.d_k
        self.query, self.key, self.value, self.output = (
            initialized_linear(d_model, n_out, init_method, "identity", bias)
            for n_out in (d_model, d_kv, d_kv, d_model)
        )
        self.dropout = nn.Dropout(number("dropout", dropout, "[0, 1)"))
        self.query_norm, self.key_norm = (RMSNorm(self.d_k) if qk_norm else None for _ in range(2))
        self.rotary = Rotary(10_000 if rotary is True else rotary) if rotary else None
        self.cache: KeyValueCache | None = None
        self.weights: Tensor | None = None

    def split(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (-1, self.d_k)).transpose(1, 2)  # (batch, heads, length, d_k)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        require_sequences(x.shape, self.d_model)
        q, k, v = (self.split(linear(x)) for linear in (self.query, self.key, self.value))
        heads, weights = scaled_dot_product_attention(*self.adjust(q, k, v), mask, self.dropout)
        self.weights = weights.detach()
        return self.output(heads.transpose(1, 2).flatten(2))  # (batch, length, d_model)

    def adjust(self, q: Tensor, k: Tensor, v: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Apply the options that are on. With none, nothing changes."""
        if self.query_norm and self.key_norm:
            q, k = self.query_norm(q), self.key_norm(k)
        if self.rotary:
            start = self.cache.length if self.cache else 0
            q, k = self.rotary(q, start), self.rotary(k, start)
        if self.cache:
            k, v = self.cache.extend(k, v, torch.cat)
        if (group := self.heads // self.kv_heads) > 1:  # each key head serves a group of queries
            k, v = k.repeat_interleave(group, dim=1), v.repeat_interleave(group, dim=1)
        return q, k, v
