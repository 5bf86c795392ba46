"""Scaled dot-product attention and its multi-head form, forwards and backwards."""

import math

import numpy as np

from mlp_course._checks.sequences import require_heads, require_mask, require_sequences
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.activations import softmax
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import Linear


def attention_weights(q: Array, k: Array, mask: Array | None = None) -> Array:
    """softmax(q k^T / sqrt(d_k)). A query that may attend to nothing gets zeros."""
    scores = q @ k.mT / math.sqrt(q.shape[-1])  # (batch, heads, queries, keys)
    if mask is None:
        return softmax(scores)
    require_mask(mask, scores.shape)
    return softmax(np.where(mask, scores, np.finfo(scores.dtype).min / 2)) * np.asarray(mask)


class MultiHeadAttention(Layer):
    """Self-attention, as in `pytorch.MultiHeadAttention`. After a call, see `weights`."""

    def __init__(self, d_model: int, heads: int, dropout: float = 0.0, seed: Seed = None) -> None:
        require_heads(d_model, heads)
        self.d_model, self.heads, rng = d_model, heads, np.random.default_rng(seed)
        self.query, self.key, self.value, self.output = (
            Linear(d_model, d_model, "xavier_uniform", rng) for _ in range(4)
        )
        self.dropout = Dropout(dropout, rng.spawn(1)[0])

    def split(self, x: Array) -> Array:
        return x.reshape(*x.shape[:2], self.heads, -1).swapaxes(1, 2)  # (batch, heads, length, d_k)

    def merge(self, x: Array) -> Array:
        return x.swapaxes(1, 2).reshape(len(x), -1, self.d_model)  # (batch, length, d_model)

    def forward(self, x: Array, mask: Array | None = None) -> Array:
        self.q, self.k, self.v = (self.split(f(x)) for f in (self.query, self.key, self.value))
        self.weights = attention_weights(self.q, self.k, mask)
        self.dropped = self.dropout(self.weights)
        return self.output(self.merge(self.dropped @ self.v))

    def backward(self, grad: Array) -> Array:
        grad = self.split(self.output.backward(grad))
        grad_v = self.dropped.mT @ grad
        grad_p, p = self.dropout.backward(grad @ self.v.mT), self.weights
        grad_s = p * (grad_p - (grad_p * p).sum(-1, keepdims=True)) / math.sqrt(self.q.shape[-1])
        return (
            self.query.backward(self.merge(grad_s @ self.k))
            + self.key.backward(self.merge(grad_s.mT @ self.q))
            + self.value.backward(self.merge(grad_v))
        )

    def check_input(self, x: Array) -> None:
        require_sequences(x.shape, self.d_model)
