"""Text to token ids."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlp_course._checks.options import count
from mlp_course._checks.targets import IGNORED
from mlp_course._shared.types import Array
from mlp_course.pretrained.files import MINILM, Source, locate

Sentence = str | Sequence[str]  # a text, or its words


class Encoded(NamedTuple):
    """A batch of sentences as tokens. Each array has shape (batch, length).

    Attributes:
        ids: The token ids.
        real: False at padding.
        words: The number of the word that each token is a piece of, counting from 0. It is -1 at
            padding and at tokens such as `[CLS]`.
    """

    ids: Array
    real: Array
    words: Array

    def labels(self, word_labels: Sequence[Sequence[int]]) -> Array:
        """Put each word's label on its first piece. All other tokens get -100, and do not count."""
        if len(word_labels) != len(self.ids):
            raise ValueError(
                f"There are {len(self.ids)} sentences but {len(word_labels)} label lists."
            )
        result = np.full(self.ids.shape, IGNORED)
        for row, (words, labels) in enumerate(zip(self.words, word_labels)):
            if words.max() >= len(labels):
                raise ValueError(f"Sentence {row} has more words than its {len(labels)} labels.")
            first = (words >= 0) & (np.diff(words, prepend=-1) != 0)
            result[row, first] = np.asarray(labels, np.int64)[words[first]]
        return result


class Tokenizer:
    """A model's own tokenizer, given a folder or a name on the hub.

    Attributes:
        pad_id: The id that fills short sentences up. It is not 0 in every model.
    """

    def __init__(self, source: Source = MINILM) -> None:
        files = locate(source)
        import tokenizers

        try:
            self.backend = tokenizers.Tokenizer.from_file(str(files["tokenizer.json"]))
        except Exception as error:  # the library raises nothing more specific
            raise ValueError(f"{files['tokenizer.json']} is not a tokenizer: {error}.") from error
        # The tokenizer's word comes first, since some configurations name the wrong id.
        named = [(self.backend.padding or {}).get("pad_id")]
        named += [self.backend.token_to_id(token) for token in ("[PAD]", "<pad>")]
        named += [json.loads(files["config.json"].read_bytes()).get("pad_token_id")]
        if all(pad_id is None for pad_id in named):
            raise ValueError(f"The files of {source} do not say which token is padding.")
        self.pad_id: int = next(pad_id for pad_id in named if pad_id is not None)
        # MiniLM's file asks for every text to be cut or padded to 128 tokens.
        self.backend.no_truncation()
        self.backend.enable_padding(pad_id=self.pad_id)

    def __call__(self, sentences: Sequence[Sentence], max_len: int | None = None) -> Array:
        """The `ids` that `encode` gives."""
        return self.encode(sentences, max_len).ids

    def encode(self, sentences: Sequence[Sentence], max_len: int | None = None) -> Encoded:
        """Tokenize a list of texts, or of lists of words, and pad them to the longest.

        With `max_len`, a longer sentence is cut to that many tokens, and keeps its special ones.
        """
        if isinstance(sentences, str) or not len(sentences):
            raise ValueError("Pass a list of one or more sentences, as in tokenizer([sentence]).")
        split = not isinstance(next(iter(sentences)), str)
        if max_len is not None:
            special = self.backend.num_special_tokens_to_add(is_pair=False)
            self.backend.enable_truncation(count("max_len", max_len, minimum=special + 1))
        try:
            batch = self.backend.encode_batch(list(sentences), is_pretokenized=split)
        except TypeError as error:
            raise ValueError(
                "The sentences must all be texts, or all be lists of words."
            ) from error
        finally:
            self.backend.no_truncation()
        return Encoded(
            np.array([e.ids for e in batch], np.int64),
            np.array([e.attention_mask for e in batch], bool),
            np.array([[-1 if w is None else w for w in e.word_ids] for e in batch], np.int64),
        )

    def pieces(self, sentence: str) -> list[str]:
        """The tokens of one sentence, as text."""
        return self.backend.encode(sentence).tokens

    def decode(self, ids: Sequence[int]) -> str:
        """The text of a list of ids, without its special tokens."""
        return self.backend.decode([int(i) for i in ids])
