"""Scores, and how far they can be trusted."""

import math
from typing import Any

import numpy as np

from mlp_course._shared.types import Array

RESAMPLES = 1000


def wilson_interval(right: int, n: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval for a true accuracy, given `right` answers out of `n`."""
    p = right / n
    centre = p + z**2 / (2 * n)
    half_width = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    return (centre - half_width) / (1 + z**2 / n), (centre + half_width) / (1 + z**2 / n)


def confusion_matrix(y: Array, predicted: Array, classes: int) -> Array:
    """Entry (i, j) counts the examples of class i that were predicted as j."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def class_scores(y: Array, predicted: Array) -> dict[str, Any]:
    right, n = int(np.sum(y == predicted)), len(y)
    interval = np.clip(wilson_interval(right, n), 0, 1).tolist()
    return {"accuracy": right / n, "interval": interval, "examples": n}


def errors(y: Array, predicted: Array) -> dict[str, Any]:
    """The root mean square and mean absolute errors, and R², which needs targets that differ."""
    square = float(np.mean((predicted - y) ** 2))
    r2 = 1 - square / float(y.var()) if np.ptp(y) else None
    return {"rmse": math.sqrt(square), "mae": float(np.mean(np.abs(predicted - y))), "r2": r2}


def value_scores(y: Array, predicted: Array) -> dict[str, Any]:
    """`errors` with 95% bootstrap intervals: their spread over test sets redrawn from this one."""
    rng, n, centred = np.random.default_rng(0), len(y), y - y.mean()
    terms = np.stack([(predicted - y) ** 2, centred, centred**2])
    draws = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    square, mean, second = np.transpose([terms @ counts / n for counts in draws])
    varied = (variance := second - mean**2) > 1e-9 * second
    r2 = 1 - square[varied] / variance[varied]
    return errors(y, predicted) | {
        "rmse_interval": np.quantile(np.sqrt(square), (0.025, 0.975)).tolist(),
        "r2_interval": np.quantile(r2, (0.025, 0.975)).tolist() if r2.size else None,
        "examples": n,
    }
