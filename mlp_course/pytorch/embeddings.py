"""From token ids to vectors that know their position."""

import math

from torch import Tensor, nn

from mlp_course._checks.options import count, number
from mlp_course._checks.sequences import require_ids, require_sequences
from mlp_course.sequences import sinusoids


class Embeddings(nn.Module):
    """Look up a learned vector for each token id and, if `scale`, multiply it by sqrt(d_model).

    The table starts with variance 1 / d_model, so that the scaled vectors have variance 1.
    """

    def __init__(self, d_model: int, vocab_size: int, scale: bool = True) -> None:
        super().__init__()
        self.table = nn.Embedding(count("vocab_size", vocab_size), count("d_model", d_model))
        self.table.weight.data /= math.sqrt(d_model)
        self.factor = math.sqrt(d_model) if scale else 1.0

    def forward(self, ids: Tensor) -> Tensor:
        require_ids(ids, self.table.num_embeddings)
        return self.table(ids.long()) * self.factor  # (batch, length, d_model)


class PositionalEncoding(nn.Module):
    """Add fixed sinusoids to sequences of up to `max_len` vectors, then apply dropout."""

    def __init__(self, d_model: int, dropout: float = 0.0, max_len: int = 512) -> None:
        super().__init__()
        self.d_model, self.max_len = count("d_model", d_model), count("max_len", max_len)
        self.table = sinusoids(max_len, d_model)  # kept in float64, and rounded to suit each input
        self.dropout = nn.Dropout(number("dropout", dropout, "[0, 1)"))

    def forward(self, x: Tensor) -> Tensor:
        require_sequences(x.shape, self.d_model, self.max_len)
        return self.dropout(x + x.new_tensor(self.table[: x.shape[1]]))
