"""Targets checked against, and shaped like, the outputs that they are compared with."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array


def class_labels(targets: Any, shape: tuple[int, ...]) -> Array:
    """Return one int64 class number for each row of logits of this `shape`."""
    labels, classes = np.asarray(targets), shape[-1]
    if len(shape) < 2 or classes < 2:
        raise ValueError(
            f"Cross entropy needs logits of shape (examples, classes) with at least two classes, "
            f"got {shape}. With one output, use binary cross entropy."
        )
    if labels.shape not in (shape[:-1], (*shape[:-1], 1)):
        raise ValueError(
            f"Expected one class number per example, shape {shape[:-1]}, got {labels.shape}. "
            "Convert one-hot rows with y.argmax(axis=-1)."
        )
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        bad = labels[labels != np.round(labels)][0]
        raise ValueError(f"Class labels must be whole numbers, got {bad}.")
    if labels.min() < 0 or labels.max() >= classes:
        bad = labels.min() if labels.min() < 0 else labels.max()
        raise ValueError(f"With {classes} outputs, labels run from 0 to {classes - 1}; got {bad}.")
    return labels.astype(np.int64, copy=False).reshape(shape[:-1])


def matching_values(targets: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Return targets of exactly this `shape`, so that (n,) against (n, 1) cannot broadcast."""
    values = np.asarray(targets, dtype=np.result_type(dtype, np.float32))
    if shape not in (values.shape, (*values.shape, 1)) and values.shape != (*shape, 1):
        raise ValueError(f"The outputs have shape {shape} but the targets have {values.shape}.")
    return values.reshape(shape)


def binary_labels(targets: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Return targets of this `shape` that all lie between 0 and 1."""
    values = matching_values(targets, shape, dtype)
    if not 0 <= values.min() <= values.max() <= 1:
        raise ValueError(
            f"Binary cross entropy needs targets between 0 and 1, got values from "
            f"{values.min():g} to {values.max():g}."
        )
    return values
