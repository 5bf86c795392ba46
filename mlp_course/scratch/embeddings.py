"""From token ids to vectors that know their position."""

import math

import numpy as np

from mlp_course._checks.options import count
from mlp_course._checks.sequences import require_ids, require_sequences
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.dropout import Dropout
from mlp_course.scratch.layer import Layer, Parameter
from mlp_course.sequences import sinusoids


class Embeddings(Layer):
    """Look up a learned vector for each token id, as `pytorch.Embeddings` does."""

    takes_ids = True

    def __init__(
        self, d_model: int, vocab_size: int, scale: bool = True, seed: Seed = None
    ) -> None:
        shape = count("vocab_size", vocab_size), count("d_model", d_model)
        draws = np.random.default_rng(seed).standard_normal(shape, np.float32)
        self.table = Parameter(draws / math.sqrt(d_model))
        self.factor = math.sqrt(d_model) if scale else 1.0

    def forward(self, ids: Array) -> Array:
        self.ids = ids
        return self.table.value[ids] * self.factor  # (batch, length, d_model)

    def backward(self, grad: Array) -> Array:
        self.table.grad[...] = 0
        np.add.at(self.table.grad, self.ids, grad * self.factor)  # adds once per occurrence
        return np.zeros(self.ids.shape, grad.dtype)  # an id cannot be nudged

    def check_input(self, x: Array) -> None:
        require_ids(x, len(self.table.value))


class PositionalEncoding(Layer):
    """Add fixed sinusoids to sequences of up to `max_len` vectors, then apply dropout."""

    def __init__(
        self, d_model: int, dropout: float = 0.0, max_len: int = 512, seed: Seed = None
    ) -> None:
        self.table = sinusoids(count("max_len", max_len), count("d_model", d_model))
        self.dropout = Dropout(dropout, seed)

    def forward(self, x: Array) -> Array:
        return self.dropout(x + self.table[: x.shape[1]].astype(np.result_type(x, np.float32)))

    def backward(self, grad: Array) -> Array:
        return self.dropout.backward(grad)

    def check_input(self, x: Array) -> None:
        require_sequences(x.shape, self.table.shape[1], len(self.table))
