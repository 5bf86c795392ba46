"""Numbers for characters or words, and sequences of them as arrays."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mlp_course._checks.options import count
from mlp_course._checks.targets import IGNORED
from mlp_course._shared.types import Array, Pair, Seed


class Vocabulary:
    """The `special` tokens and then the commonest of `tokens`, up to `size` in all.

    Any other token is encoded as `unknown`, which must be one of the special ones.

    Attributes:
        tokens: The token of each id.
        ids: The id of each token.
    """

    def __init__(
        self,
        tokens: Iterable[str],
        size: int | None = None,
        special: Sequence[str] = ("[PAD]", "[UNK]", "[MASK]"),
        unknown: str = "[UNK]",
    ) -> None:
        if unknown not in special:
            raise ValueError(f"The token for unknown ones, {unknown!r}, must be among the special.")
        common = [token for token, _ in Counter(tokens).most_common() if token not in special]
        size = None if size is None else count("size", size, minimum=len(special) + 1)
        self.tokens = [*special, *common][:size]
        self.ids = {token: i for i, token in enumerate(self.tokens)}
        self.unknown = self.ids[unknown]

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Iterable[str]) -> Array:
        """The ids of a text's characters, or of a list of words."""
        return np.fromiter((self.ids.get(token, self.unknown) for token in tokens), np.int64)

    def decode(self, ids: Iterable[int], separator: str = "") -> str:
        return separator.join(self.tokens[i] for i in ids)


def padded(rows: Sequence[ArrayLike], fill: int = 0) -> Array:
    """Rows of ids or labels as one array. Fill ids with the padding id, and labels with -100."""
    arrays = [np.asarray(row, np.int64) for row in rows]
    longest = max(map(len, arrays))
    return np.array([np.pad(row, (0, longest - len(row)), constant_values=fill) for row in arrays])


def windows(ids: Array, length: int, n: int | None = None, seed: Seed = None) -> Pair:
    """Stretches of `length` tokens, and for each position the token that comes next.

    With `n`, that many are cut at random places. Otherwise they lie side by side, so that every
    token but the first is a label once, and the last is filled up with labels of -100.
    """
    if count("length", length) >= len(ids) and (n is not None or len(ids) < 2):
        raise ValueError(f"A text of {len(ids):,} tokens is too short for windows of {length}.")
    if n is None:
        spare = (0, -(len(ids) - 1) % length)
        x, y = np.pad(ids[:-1], spare), np.pad(ids[1:], spare, constant_values=IGNORED)
        return x.reshape(-1, length), y.reshape(-1, length)
    starts = np.random.default_rng(seed).integers(len(ids) - length, size=(count("n", n), 1))
    places = starts + np.arange(length)
    return ids[places], ids[places + 1]
