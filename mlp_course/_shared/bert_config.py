"""The sizes of a BERT model, for both halves."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class BertConfig:
    """The sizes of a BERT model."""

    d_model: int
    heads: int
    d_ff: int
    N: int
    vocab_size: int
    max_len: int = 512
    token_types: int = 2
    eps: float = 1e-12
    pad_id: int = 0

    def encoder_options(self) -> dict[str, Any]:
        """What `build_encoder` needs to make BERT's variant of the encoder."""
        sizes = {"d_model": self.d_model, "heads": self.heads, "d_ff": self.d_ff, "N": self.N}
        style = {"activation": "gelu", "norm_first": False, "final_norm": False, "eps": self.eps}
        return sizes | style
