"""Text to token ids."""

from collections.abc import Sequence

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.pretrained.files import MINILM, Source, locate


class Tokenizer:
    """A model's own tokenizer, given a folder or a name on the hub. It never truncates."""

    def __init__(self, source: Source = MINILM) -> None:
        path = locate(source)["tokenizer.json"]
        import tokenizers

        try:
            self.backend = tokenizers.Tokenizer.from_file(str(path))
        except Exception as error:  # the library raises nothing more specific
            raise ValueError(f"{path} is not a tokenizer file: {error}.") from error
        # MiniLM's file asks for every text to be cut or padded to 128 tokens.
        self.backend.no_truncation()
        self.backend.enable_padding(pad_id=self.backend.token_to_id("[PAD]") or 0)

    def __call__(self, sentences: Sequence[str]) -> Array:
        """The ids of a list of sentences, shape (batch, length), padded to the longest."""
        if isinstance(sentences, str) or not len(sentences):
            raise ValueError("Pass a list of one or more sentences, as in tokenizer([sentence]).")
        return np.array([e.ids for e in self.backend.encode_batch(list(sentences))], np.int64)

    def pieces(self, sentence: str) -> list[str]:
        """The tokens of one sentence, as text."""
        return self.backend.encode(sentence).tokens
