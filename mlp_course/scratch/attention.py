"""Scaled dot-product attention and its multi-head form, forwards and backwards."""

import math
from typing import Any

import numpy as np

from mlp_course._checks.sequences import require_mask, require_sequences, shared_heads
from mlp_course._shared.types import Array, Seed
from mlp_course.generation import KeyValueCache
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.initializers import Initializer
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import make_linear
from mlp_course.scratch.normalization import RMSNorm
from mlp_course.scratch.rotary import Rotary


def attention_weights(q: Array, k: Array, mask: Array | None = None) -> Array:
    """softmax(q k^T / sqrt(d_k)). A query that may attend to nothing gets zeros."""
    scores = q / math.sqrt(q.shape[-1]) @ k.mT  # (batch, heads, queries, keys)
    sees_any: Any = True
    if mask is not None:
        require_mask(mask, scores.shape)
        if not (mask := np.asarray(mask)).all():
            np.copyto(scores, np.finfo(scores.dtype).min / 2, where=~mask)
        sees_any = mask.any(axis=-1, keepdims=True)
    scores -= scores.max(axis=-1, keepdims=True)  # softmax in place: this is the largest array
    weights = np.exp(scores, out=scores)
    weights *= sees_any / weights.sum(axis=-1, keepdims=True)
    return weights


class MultiHeadAttention(Layer):
    """Self-attention, as in `pytorch.MultiHeadAttention`. After a call, see `weights`."""

    def __init__(
        self,
        d_model: int,
        heads: int,
        dropout: float = 0.0,
        seed: Seed = None,
        *,
        kv_heads: int | None = None,
        rotary: float | None = None,
        qk_norm: bool = False,
        bias: bool = True,
        init_method: str | Initializer = "xavier_uniform",
    ) -> None:
        self.kv_heads = shared_heads(d_model, heads, kv_heads, bool(rotary))
        self.d_model, self.heads, self.d_k = d_model, heads, d_model // heads
        rng, d_kv = np.random.default_rng(seed), self.kv_heads * self.d_k
        self.query, self.key, self.value, self.output = (
            make_linear(d_model, n_out, init_method, rng, bias)
            for n_out in (d_model, d_kv, d_kv, d_model)
        )
        self.dropout = Dropout(dropout, rng.spawn(1)[0])
        self.query_norm, self.key_norm = (RMSNorm(self.d_k) if qk_norm else None for _ in range(2))
        self.rotary = Rotary(10_000 if rotary is True else rotary) if rotary else None
        self.cache: KeyValueCache | None = None

    def split(self, x: Array) -> Array:
        return x.reshape(*x.shape[:2], -1, self.d_k).swapaxes(1, 2)  # (batch, heads, length, d_k)

    def merge(self, x: Array) -> Array:
        return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)  # (batch, length, d_model)

    def forward(self, x: Array, mask: Array | None = None) -> Array:
        q, k, v = (self.split(f(x)) for f in (self.query, self.key, self.value))
        self.q, self.k, self.v = self.adjust(q, k, v)
        self.weights = attention_weights(self.q, self.k, mask)
        self.dropped = self.dropout(self.weights)
        return self.output(self.merge(self.dropped @ self.v))

    def backward(self, grad: Array) -> Array:
        grad = self.split(self.output.backward(grad))
        grad_v = self.dropped.mT @ grad
        grad_p, p = self.dropout.backward(grad @ self.v.mT), self.weights
        grad_s = p * (grad_p - (grad_p * p).sum(-1, keepdims=True)) / math.sqrt(self.q.shape[-1])
        grads = self.adjust_backward(grad_s @ self.k, grad_s.mT @ self.q, grad_v)
        grad_q, grad_k, grad_v = map(self.merge, grads)
        return self.query.backward(grad_q) + self.key.backward(grad_k) + self.value.backward(grad_v)

    def adjust(self, q: Array, k: Array, v: Array) -> tuple[Array, Array, Array]:
        """Apply the options that are on. With none, nothing changes."""
        if self.query_norm and self.key_norm:
            q, k = self.query_norm(q), self.key_norm(k)
        if self.rotary:
            start = self.cache.length if self.cache else 0
            q, k = self.rotary(q, start), self.rotary(k, start)
        if self.cache:
            k, v = self.cache.extend(k, v, np.concatenate)
        if (group := self.heads // self.kv_heads) > 1:  # each key head serves a group of queries
            k, v = k.repeat(group, axis=1), v.repeat(group, axis=1)
        return q, k, v

    def adjust_backward(self, q: Array, k: Array, v: Array) -> tuple[Array, Array, Array]:
        """Carry the gradients of the queries, keys and values back through `adjust`."""
        if k.shape[2] != q.shape[2]:
            raise ValueError("There is no backward pass through cached keys and values.")
        if self.heads > self.kv_heads:  # what was used several times gets the sum
            k, v = (g.reshape(len(g), self.kv_heads, -1, *g.shape[2:]).sum(axis=2) for g in (k, v))
        if self.rotary:
            q, k = self.rotary.backward(q), self.rotary.backward(k)
        if self.query_norm and self.key_norm:
            q, k = self.query_norm.backward(q), self.key_norm.backward(k)
        return q, k, v

    def check_input(self, x: Array) -> None:
        require_sequences(x.shape, self.d_model)
