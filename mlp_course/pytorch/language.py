"""An encoder between a table of tokens and one logit per token."""

import torch
from torch import Tensor, nn

from mlp_course._shared.types import Array
from mlp_course.generation import TokenModel
from mlp_course.pytorch.embeddings import Embeddings
from mlp_course.pytorch.encoder import Encoder
from mlp_course.pytorch.initializers import initialized_linear
from mlp_course.pytorch.state import seeded


class LanguageModel(TokenModel, nn.Module):
    """Maps token ids (batch, length) to logits (batch, length, vocab_size).

    It adds sinusoids to the tokens, unless the encoder has rotary positions.

    Args:
        vocab_size: The number of different tokens.
        encoder: The stack, as `build_encoder` makes it.
        causal: Whether a position sees only itself and earlier ones, as generation needs.
        window: If given, it sees only this many of them. Set it to the length of the training
            sequences to read and write longer ones with rotary positions.
        pad_id: A token that no position may attend to.
        tied: Whether the table of tokens also serves as the output layer's weights.
        seed: Fixes the table and the output layer.
    """

    def __init__(
        self,
        vocab_size: int,
        encoder: Encoder,
        *,
        causal: bool = True,
        window: int | None = None,
        pad_id: int | None = None,
        tied: bool = False,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self.declare(causal, window, pad_id)
        d_model = self.width(encoder)
        with seeded(seed):
            self.tokens = Embeddings(d_model, vocab_size, scale=not tied)
            self.encoder = encoder
            self.head = (
                None if tied else initialized_linear(d_model, vocab_size, "small", None, False)
            )

    def states(self, ids: Tensor) -> Tensor:
        """The encoder's output, of shape (batch, length, d_model)."""
        x = self.tokens(ids)
        if (positions := self.positions(ids)) is not None:
            x = x + x.new_tensor(positions)
        mask = self.mask(ids.numpy(force=True) if self.pad_id is not None else ids)
        return self.encoder(x, None if mask is None else torch.as_tensor(mask, device=x.device))

    def logits(self, states: Tensor) -> Tensor:
        """One logit per token of the vocabulary, for each of the `states`."""
        return self.head(states) if self.head else states @ self.tokens.table.weight.T

    def forward(self, ids: Tensor) -> Tensor:
        return self.logits(self.states(ids))

    @torch.no_grad()
    def next_logits(self, ids: Array) -> Array:
        batch = torch.tensor(ids[None], device=self.tokens.table.weight.device)
        return self.logits(self.states(batch)[0, -1]).numpy(force=True)
