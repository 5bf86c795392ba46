"""An encoder between a table of tokens and one logit per token."""

import numpy as np

from mlp_course._shared.types import Array, Seed
from mlp_course.generation import TokenModel
from mlp_course.scratch.embeddings import Embeddings
from mlp_course.scratch.encoder import Encoder
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.linear import make_linear


class LanguageModel(TokenModel, Layer):
    """The twin of `pytorch.LanguageModel`, with a backward pass."""

    def __init__(
        self,
        vocab_size: int,
        encoder: Encoder,
        *,
        causal: bool = True,
        window: int | None = None,
        pad_id: int | None = None,
        tied: bool = False,
        seed: Seed = None,
    ) -> None:
        self.declare(causal, window, pad_id)
        d_model, rng = self.width(encoder), np.random.default_rng(seed)
        self.tokens = Embeddings(d_model, vocab_size, scale=not tied, seed=rng)
        self.encoder = encoder
        self.head = None if tied else make_linear(d_model, vocab_size, "small", rng, bias=False)

    def states(self, ids: Array) -> Array:
        """The encoder's output, of shape (batch, length, d_model)."""
        x = self.tokens(ids)
        if (positions := self.positions(ids)) is not None:
            x = x + positions.astype(x.dtype)
        return self.encoder(x, self.mask(ids))

    def logits(self, states: Array) -> Array:
        """One logit per token of the vocabulary, for each of the `states`."""
        self.last_states = states
        return self.head(states) if self.head else states @ self.tokens.table.value.T

    def forward(self, ids: Array) -> Array:
        return self.logits(self.states(ids))

    def backward(self, grad: Array) -> Array:
        table = self.tokens.table
        grad_states = self.head.backward(grad) if self.head else grad @ table.value
        grad_ids = self.tokens.backward(self.encoder.backward(grad_states))
        if not self.head:  # the table is used twice, so its two gradients add
            table.grad += np.tensordot(grad, self.last_states, ([0, 1], [0, 1]))
        return grad_ids

    def next_logits(self, ids: Array) -> Array:
        return self.logits(self.states(ids[None])[0, -1:])[0]
