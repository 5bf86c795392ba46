"""Targets checked against, and shaped like, the outputs that they are compared with."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array

IGNORED = -100  # a label that counts in neither loss nor accuracy, as in PyTorch


def class_labels(targets: Any, shape: tuple[int, ...], dtype: Any, ignored: int = IGNORED) -> Array:
    """For logits of this `shape`: one int64 class number per row, or rows of probabilities."""
    labels, classes = np.asarray(targets), shape[-1]
    if len(shape) < 2 or classes < 2:
        raise ValueError(
            f"Choosing among classes needs outputs of shape (examples, classes) with at least two "
            f"classes, got {shape}. With one output, use binary cross entropy."
        )
    if labels.shape == shape:
        return _probability_rows(labels.astype(np.result_type(dtype, np.float32), copy=False))
    if labels.shape not in (shape[:-1], (*shape[:-1], 1)):
        raise ValueError(
            f"The outputs have shape {shape}, with the classes on the last axis. So the targets "
            f"must be class numbers of shape {shape[:-1]} or probabilities of shape {shape}, "
            f"but they have {labels.shape}. Move classes from axis 1 with transpose(1, -1)."
        )
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        bad = labels[labels != np.round(labels)][0]
        raise ValueError(f"Class labels must be whole numbers, got {bad}.")
    labels = labels.astype(np.int64, copy=False)
    if labels.view(np.uint64).max() >= classes:  # read without a sign, a negative one is huge
        outside = labels[(labels < 0) | (labels >= classes)]
        if (bad := outside[(outside != IGNORED) & (outside != ignored)]).size:
            raise ValueError(
                f"With {classes} outputs, labels run from 0 to {classes - 1}; got {bad[0]}. "
                f"To leave a label out, set it to {IGNORED}."
            )
        labels = np.where(labels == IGNORED, ignored, labels)
    return labels.reshape(shape[:-1])


def _probability_rows(rows: Array) -> Array:
    if not (rows.min() >= 0 and np.abs(rows.sum(axis=-1) - 1).max() < 1e-3):
        raise ValueError(
            "Targets in the shape of the outputs must be one-hot rows or probabilities, which are "
            "at least 0 and sum to 1. If several classes can hold at once, use sigmoid outputs."
        )
    return rows


def target_rows(labels: Any, logits: Array) -> tuple[Array, Array]:
    """The targets as rows of probabilities, and whether each row counts, with shape (..., 1).

    A class number becomes a one-hot row, and an ignored label a row of zeros.
    """
    labels = class_labels(labels, logits.shape, logits.dtype)
    if labels.shape == logits.shape:
        return labels, np.ones((*labels.shape[:-1], 1), bool)
    column = labels[..., None]
    one_hot = column == np.arange(logits.shape[-1])
    return one_hot.astype(np.promote_types(logits.dtype, np.float32)), column != IGNORED


def matching_values(targets: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Return targets of exactly this `shape`, so that (n,) against (n, 1) cannot broadcast."""
    values = np.asarray(targets, dtype=np.result_type(dtype, np.float32))
    if shape not in (values.shape, (*values.shape, 1)) and values.shape != (*shape, 1):
        raise ValueError(f"The outputs have shape {shape} but the targets have {values.shape}.")
    return values.reshape(shape)


def binary_labels(targets: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Return targets of this `shape` that are ignored or lie between 0 and 1."""
    values = matching_values(targets, shape, dtype)
    if (bad := values[~((values >= 0) & (values <= 1) | (values == IGNORED))]).size:
        raise ValueError(
            f"Yes-or-no targets must lie between 0 and 1, got {bad[0]:g}. To leave a label out, "
            f"set it to {IGNORED}."
        )
    return values
