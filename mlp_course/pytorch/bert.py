"""BERT: three embedding tables in front of a post-norm encoder."""

import torch
from torch import Tensor, nn

from mlp_course._checks.sequences import require_sequences
from mlp_course._shared.bert_config import BertConfig
from mlp_course.pytorch.embeddings import Embeddings
from mlp_course.pytorch.encoder import build_encoder
from mlp_course.pytorch.normalization import LayerNorm
from mlp_course.sequences import padding_mask


class Bert(nn.Module):
    """Maps token ids (batch, length) to hidden states (batch, length, d_model), with no dropout.

    By default the mask hides padding, and every token has type 0.
    """

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.config = config
        self.tokens, self.positions, self.types = (
            Embeddings(config.d_model, rows, scale=False)
            for rows in (config.vocab_size, config.max_len, config.token_types)
        )
        self.norm = LayerNorm(config.d_model, config.eps)
        self.encoder = build_encoder(**config.encoder_options())

    def forward(
        self, ids: Tensor, mask: Tensor | None = None, types: Tensor | None = None
    ) -> Tensor:
        x = self.tokens(ids)
        require_sequences(x.shape, self.config.d_model, self.config.max_len)
        x = x + self.positions(torch.arange(ids.shape[1], device=ids.device))
        x = x + self.types(torch.zeros_like(ids) if types is None else types)
        mask = padding_mask(ids, self.config.pad_id) if mask is None else mask
        return self.encoder(self.norm(x), mask)
