"""Loss functions. Each returns the mean loss and its gradient with respect to the first input."""

from collections.abc import Callable

import numpy as np

from mlp_course._checks.targets import binary_labels, class_labels, matching_values
from mlp_course._shared.types import Array
from mlp_course.scratch.activations import log_softmax, sigmoid

Loss = Callable[[Array, Array], tuple[float, Array]]


def cross_entropy(logits: Array, labels: Array) -> tuple[float, Array]:
    """The mean of -log softmax(logits)[label], for logits of shape (n, classes)."""
    labels = class_labels(labels, logits.shape)
    one_hot = labels[..., None] == np.arange(logits.shape[-1])
    log_p = log_softmax(logits)
    loss = -log_p[one_hot].sum() / labels.size
    return float(loss), (np.exp(log_p) - one_hot) / labels.size


def smoothed_cross_entropy(
    logits: Array, labels: Array, label_smoothing: float
) -> tuple[float, Array]:
    """Cross entropy against targets that spread `label_smoothing` evenly over all classes."""
    labels, classes = class_labels(labels, logits.shape), logits.shape[-1]
    one_hot = (labels[..., None] == np.arange(classes)).astype(logits.dtype)
    target = (1 - label_smoothing) * one_hot + label_smoothing / classes
    log_p = log_softmax(logits)
    loss = -(target * log_p).sum() / labels.size
    return float(loss), (np.exp(log_p) - target) / labels.size


def binary_cross_entropy(logits: Array, targets: Array) -> tuple[float, Array]:
    """The mean of -y log p - (1 - y) log(1 - p), where p = sigmoid(logits)."""
    y = binary_labels(targets, logits.shape, logits.dtype)
    loss = np.mean(np.logaddexp(0, logits) - y * logits)
    return float(loss), (sigmoid(logits) - y) / y.size


def mse(outputs: Array, targets: Array) -> tuple[float, Array]:
    """The squared error, averaged over all examples and all outputs."""
    error = outputs - matching_values(targets, outputs.shape, outputs.dtype)
    return float(np.mean(error**2)), 2 * error / error.size


LOSSES: dict[str, Loss] = {
    "cross_entropy": cross_entropy,
    "binary_cross_entropy": binary_cross_entropy,
    "mse": mse,
}
