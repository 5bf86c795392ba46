"""Checks on what the layers and optimizers of both halves are given."""

from collections.abc import Sequence
from typing import Any

from mlp_course._checks.options import count


def trailing_shape(shape: int | Sequence[int]) -> tuple[int, ...]:
    lengths = shape if isinstance(shape, Sequence) and shape else [shape]
    return tuple(count("Each length in LayerNorm's shape", length) for length in lengths)


def require_trailing(shape: Sequence[int], trailing: tuple[int, ...]) -> None:
    if tuple(shape[-len(trailing) :]) != trailing:
        raise ValueError(f"LayerNorm expects a shape that ends in {trailing}, got {tuple(shape)}.")


def require_batch(shape: Sequence[int], features: int, training: bool) -> None:
    if tuple(shape[1:]) != (features,):
        raise ValueError(
            f"This BatchNorm expects shape (batch, {features}), got {tuple(shape)}. For "
            "(batch, features, length), swap the last two axes and merge the first two."
        )
    if training and shape[0] < 2:
        raise ValueError(
            "BatchNorm needs at least two examples per batch in training. Raise the batch size, "
            "switch to evaluation mode, or use LayerNorm."
        )


def require_features(layer: str, expected: int, shape: tuple[int, ...]) -> None:
    """Refuse an input whose last axis is not `expected` long."""
    if not shape or shape[-1] != expected:
        raise ValueError(
            f"{layer} expects {expected} features per example, got an input of shape {shape}. "
            "Rows are examples, so pass a single example as x[None]."
        )


def require_softmax_width(activation: object, width: int) -> None:
    if width == 1 and activation in ("softmax", "log_softmax"):
        raise ValueError("Softmax of one output is always 1. Use 'sigmoid', or two outputs.")


def require_own_parameters(optimized: list[Any], owned: list[Any]) -> None:
    """Refuse optimizers that would update some other model, or one parameter twice."""
    ids = [id(p) for p in optimized]
    if not set(ids) & {id(p) for p in owned}:
        raise ValueError(
            "The optimizer holds none of this model's parameters. After building a model, "
            "build a new optimizer from model.parameters()."
        )
    if len(set(ids)) < len(ids):
        raise ValueError("Two optimizers hold the same parameter, so it would be updated twice.")
