"""Loss functions. Each returns the mean loss and its gradient with respect to the first input.

The cross entropies leave labels of -100 out of the mean.
"""

from collections.abc import Callable

import numpy as np

from mlp_course._checks.targets import IGNORED, binary_labels, matching_values, target_rows
from mlp_course._shared.types import Array
from mlp_course.scratch.activations import log_softmax, sigmoid

Loss = Callable[[Array, Array], tuple[float, Array]]


def cross_entropy(logits: Array, labels: Array) -> tuple[float, Array]:
    """The mean of -log softmax(logits)[label], for logits of shape (n, classes)."""
    target, counted = target_rows(labels, logits)  # (n, classes) and (n, 1)
    n = max(1, int(np.count_nonzero(counted)))
    log_p, present = log_softmax(logits), target > 0
    loss = -(target[present] @ log_p[present]) / n
    return float(loss), (counted * np.exp(log_p) - target) / n


def smoothed_cross_entropy(
    logits: Array, labels: Array, label_smoothing: float
) -> tuple[float, Array]:
    """Cross entropy against targets that spread `label_smoothing` evenly over all classes."""
    target, counted = target_rows(labels, logits)
    target = counted * ((1 - label_smoothing) * target + label_smoothing / logits.shape[-1])
    n = max(1, int(np.count_nonzero(counted)))
    log_p = log_softmax(logits)
    loss = -(target * log_p).sum() / n
    return float(loss), (counted * np.exp(log_p) - target) / n


def binary_cross_entropy(logits: Array, targets: Array) -> tuple[float, Array]:
    """The mean of -y log p - (1 - y) log(1 - p), where p = sigmoid(logits)."""
    y = binary_labels(targets, logits.shape, logits.dtype)
    counted = y != IGNORED
    n = max(1, int(np.count_nonzero(counted)))
    loss = (np.logaddexp(0, logits) - y * logits)[counted].sum() / n
    return float(loss), counted * (sigmoid(logits) - y) / n


def mse(outputs: Array, targets: Array) -> tuple[float, Array]:
    """The squared error, averaged over all examples and all outputs."""
    error = outputs - matching_values(targets, outputs.shape, outputs.dtype)
    return float(np.mean(error**2)), 2 * error / error.size


LOSSES: dict[str, Loss] = {
    "cross_entropy": cross_entropy,
    "binary_cross_entropy": binary_cross_entropy,
    "mse": mse,
}
