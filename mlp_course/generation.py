"""What the language models of both halves share: their masks, the cache, and writing text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlp_course._checks.options import count, number
from mlp_course._shared.modes import modes_restored
from mlp_course._shared.types import Array, Seed
from mlp_course.sequences import causal_mask, padding_mask, sinusoids


class KeyValueCache:
    """The keys and values that one attention layer has computed for the tokens so far."""

    def __init__(self) -> None:
        self.keys: Any = None  # (batch, kv_heads, length, d_k)
        self.values: Any = None

    @property
    def length(self) -> int:
        return 0 if self.keys is None else self.keys.shape[2]

    def extend(self, k: Any, v: Any, join: Callable[..., Any]) -> tuple[Any, Any]:
        """Add those of the new tokens, and return all. `join` is the library's concatenation."""
        if self.length:
            k, v = join([self.keys, k], 2), join([self.values, v], 2)
        self.keys, self.values = k, v
        return k, v


def sample(logits: Array, temperature: float, top_k: int | None, rng: np.random.Generator) -> int:
    """Draw one token. A temperature of 0 always takes the most probable."""
    if temperature == 0:
        return int(logits.argmax())
    allowed = np.argsort(-logits, kind="stable")[:top_k] if top_k else np.arange(len(logits))
    weights = np.exp((logits[allowed].astype(float) - logits.max()) / temperature)
    return int(rng.choice(allowed, p=weights / weights.sum()))


class TokenModel:
    """The part of a `LanguageModel` that is the same in both halves."""

    encoder: Any

    def declare(self, causal: bool, window: int | None, pad_id: int | None) -> None:
        if window is not None and not causal:
            raise ValueError(
                "A window limits how far back a causal model sees, so it needs causal."
            )
        self.causal, self.pad_id = causal, pad_id
        self.window = None if window is None else count("window", window)

    @staticmethod
    def width(encoder: Any) -> int:
        if not hasattr(encoder, "layers"):
            raise TypeError(f"Expected an Encoder, as build_encoder makes it; got {encoder!r}.")
        return encoder.layers[0].d_model

    def past(self) -> int:
        """How many tokens the caches hold."""
        cache = getattr(self.encoder.layers[0].attention, "cache", None)
        return cache.length if cache else 0

    def positions(self, ids: Any) -> Array | None:
        if ids.ndim != 2:
            raise ValueError(f"Expected ids of shape (batch, length), got {tuple(ids.shape)}.")
        if getattr(self.encoder.layers[0].attention, "rotary", None):
            return None
        past = self.past()
        return sinusoids(past + ids.shape[1], self.width(self.encoder))[past:]

    def mask(self, ids: Any) -> Array | None:
        mask, length = None, ids.shape[1]
        if self.causal and (length > 1 or self.window):
            mask = causal_mask(length, past=self.past(), window=self.window)
        if self.pad_id is None:
            return mask
        return padding_mask(ids, self.pad_id) & (True if mask is None else mask)

    @contextmanager
    def caching(self) -> Iterator[None]:
        """Within this block, each call continues the sequence of the calls before it."""
        if not self.causal or self.pad_id is not None:
            raise ValueError("Only a causal model without a pad_id can continue a sequence.")
        for layer in self.encoder.layers:
            layer.attention.cache = KeyValueCache()
        try:
            yield
        finally:
            for layer in self.encoder.layers:
                layer.attention.cache = None

    def next_logits(self, ids: Array) -> Array:
        """The logits of the token that follows one sequence, as a NumPy array."""
        raise NotImplementedError

    def generate(
        self,
        prompt: ArrayLike,
        tokens: int,
        *,
        temperature: float = 1.0,
        top_k: int | None = None,
        stop: int | None = None,
        seed: Seed = None,
        cache: bool = True,
    ) -> list[int]:
        """Continue a list of ids by up to this many `tokens`, and return the new ones.

        The model runs in evaluation mode. It ends before the token `stop`. Without the `cache`,
        it reads the whole text again for each token, and writes the same.
        """
        ids, rng = np.asarray(prompt), np.random.default_rng(seed)
        if ids.ndim != 1 or not ids.size:
            raise ValueError(
                "The prompt must be a list of one or more token ids. Encode text first."
            )
        temperature = number("temperature", temperature)
        top_k, written = None if top_k is None else count("top_k", top_k), []
        stop = None if stop is None else count("stop, a token id,", stop, minimum=0)
        if not self.causal:
            raise ValueError("Only a causal model can generate: this one has seen what came next.")
        with modes_restored(self.encoder), self.caching() if cache else nullcontext():
            self.encoder.eval()
            for _ in range(count("tokens", tokens, minimum=0)):
                token = sample(self.next_logits(ids[self.past() :]), temperature, top_k, rng)
                if token == stop:
                    break
                ids = np.append(ids, token)
                written.append(token)
        return written
