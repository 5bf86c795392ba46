"""Checks on token ids, masks and the sizes of an encoder."""

from collections.abc import Sequence
from typing import Any

from mlp_course._checks.options import count


def require_mask(mask: Any, scores: Sequence[int]) -> None:
    """Refuse any mask whose meaning would have to be guessed."""
    if not str(getattr(mask, "dtype", None)).endswith("bool"):
        raise ValueError(
            "A mask must be a boolean array in which True means 'may attend'. Convert a mask of "
            "ones and zeros with mask == 1, and an additive mask of 0 and -inf with mask == 0."
        )
    if mask.ndim != 4 or len(scores) != 4:
        raise ValueError(
            f"A mask and its scores need four axes, (batch, heads, queries, keys); got "
            f"{tuple(mask.shape)} and {tuple(scores)}. Use mask[:, None, None, :] for "
            "(batch, keys), mask[None, None] for (queries, keys), and mask[:, None] for "
            "(batch, queries, keys)."
        )
    if any(length not in (1, full) for length, full in zip(mask.shape, scores)):
        raise ValueError(
            f"A mask of shape {tuple(mask.shape)} does not broadcast to (batch, heads, queries, "
            f"keys) = {tuple(scores)}."
        )


def require_heads(d_model: int, heads: int) -> None:
    if count("d_model", d_model) % count("heads", heads):
        divisors = ", ".join(str(h) for h in range(1, d_model + 1) if d_model % h == 0)
        raise ValueError(
            f"heads={heads} does not divide d_model={d_model}. Choose from: {divisors}."
        )


def require_ids(ids: Any, vocab_size: int) -> None:
    if "int" not in str(ids.dtype):
        raise ValueError(f"Token ids must be integers, got {ids.dtype}.")
    if 0 in ids.shape:
        raise ValueError(f"The token ids are empty: their shape is {tuple(ids.shape)}.")
    low, high = int(ids.min()), int(ids.max())
    if low < 0 or high >= vocab_size:
        raise ValueError(
            f"Token ids run from 0 to {vocab_size - 1}; got {low if low < 0 else high}."
        )


def require_sequences(shape: Sequence[int], d_model: int, max_len: int | None = None) -> None:
    if len(shape) != 3 or shape[2] != d_model or 0 in shape:
        raise ValueError(f"Expected shape (batch, length, {d_model}), got {tuple(shape)}.")
    if max_len is not None and shape[1] > max_len:
        raise ValueError(
            f"A sequence of {shape[1]} tokens is longer than max_len={max_len}. A tokenizer "
            f"cuts texts if it is given max_len={max_len}."
        )


def require_widths(d_model: int, **sublayers: object) -> None:
    for name, sublayer in sublayers.items():
        if (width := getattr(sublayer, "d_model", d_model)) != d_model:
            raise ValueError(f"The layer has d_model={d_model}, but its {name} has {width}.")


def shared_heads(d_model: int, heads: int, kv_heads: int | None, rotary: bool) -> int:
    """Check the options of an attention layer, and return its number of key heads."""
    require_heads(d_model, heads)
    if kv_heads is not None and heads % count("kv_heads", kv_heads):
        raise ValueError(f"kv_heads={kv_heads} must divide heads={heads}.")
    if rotary and d_model // heads % 2:
        raise ValueError(
            f"Rotary positions turn pairs, but a head has {d_model // heads} features."
        )
    return kv_heads or heads
