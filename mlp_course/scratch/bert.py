"""BERT: three embedding tables in front of a post-norm encoder."""

import numpy as np

from mlp_course._checks.sequences import require_sequences
from mlp_course._shared.bert_config import BertConfig
from mlp_course._shared.types import Array
from mlp_course.scratch.embeddings import Embeddings
from mlp_course.scratch.encoder import build_encoder
from mlp_course.scratch.layer import Layer
from mlp_course.scratch.normalization import LayerNorm
from mlp_course.sequences import padding_mask


class Bert(Layer):
    """The twin of `pytorch.Bert`, with a backward pass."""

    def __init__(self, config: BertConfig) -> None:
        self.config = config
        self.tokens, self.positions, self.types = (
            Embeddings(config.d_model, rows, scale=False)
            for rows in (config.vocab_size, config.max_len, config.token_types)
        )
        self.norm = LayerNorm(config.d_model, config.eps)
        self.encoder = build_encoder(**config.encoder_options())

    def forward(self, ids: Array, mask: Array | None = None, types: Array | None = None) -> Array:
        x = self.tokens(ids)
        require_sequences(x.shape, self.config.d_model, self.config.max_len)
        x += self.positions(np.arange(ids.shape[1]))
        x += self.types(np.broadcast_to(0 if types is None else types, ids.shape))
        mask = padding_mask(ids, self.config.pad_id) if mask is None else mask
        return self.encoder(self.norm(x), mask)

    def backward(self, grad: Array) -> Array:
        grad = self.norm.backward(self.encoder.backward(grad))
        self.positions.backward(grad.sum(axis=0))
        self.types.backward(grad)
        return self.tokens.backward(grad)
