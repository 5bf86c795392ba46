"""Scaled dot-product attention, and its multi-head form."""

import math

import torch
from torch import Tensor, nn

from mlp_course import sequences
from mlp_course._checks.options import number
from mlp_course._checks.sequences import require_heads, require_mask, require_sequences
from mlp_course.pytorch.initializers import initialized_linear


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
    """

    def __init__(self, d_model: int, heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        require_heads(d_model, heads)
        self.d_model, self.heads = d_model, heads
        self.query, self.key, self.value, self.output = (
            initialized_linear(d_model, d_model, "xavier_uniform", "identity") for _ in range(4)
        )
        self.dropout = nn.Dropout(number("dropout", dropout, "[0, 1)"))
        self.weights: Tensor | None = None

    def split(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (batch, heads, length, d_k)

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        require_sequences(x.shape, self.d_model)
        q, k, v = (self.split(linear(x)) for linear in (self.query, self.key, self.value))
        heads, weights = scaled_dot_product_attention(q, k, v, mask, self.dropout)
        self.weights = weights.detach()
        return self.output(heads.transpose(1, 2).flatten(2))  # (batch, length, d_model)
