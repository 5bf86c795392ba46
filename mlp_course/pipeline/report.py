"""What a finished run reports: scores, their uncertainty, and two figures."""

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mlp_course import pytorch
from mlp_course._shared.storage import write_atomically
from mlp_course._shared.types import Array, Pair
from mlp_course.loop import History
from mlp_course.pipeline.classifier import Classifier


def wilson_interval(right: int, n: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval for a true accuracy, given `right` answers out of `n`."""
    p = right / n
    centre = p + z**2 / (2 * n)
    half_width = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2))
    return (centre - half_width) / (1 + z**2 / n), (centre + half_width) / (1 + z**2 / n)


def confusion_matrix(y: Array, predicted: Array, classes: int) -> Array:
    """Entry (i, j) counts the examples of class i that were predicted as j."""
    return np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)


def measure(model: Classifier, history: History, test: Pair) -> dict[str, Any]:
    counts = confusion_matrix(test[1], pytorch.predict(model, test[0]), len(model.classes))
    right, n = int(counts.trace()), len(test[1])
    kept = len(history.val_loss) - 1 if history.best_epoch is None else history.best_epoch
    return {
        "test_accuracy": right / n,
        "test_interval": np.clip(wilson_interval(right, n), 0, 1).tolist(),
        "test_examples": n,
        "val_accuracy": history.val_accuracy[kept],
        "epochs_run": len(history.val_loss),
        "epoch_kept": kept + 1,
        "classes": list(model.classes),
        "confusion_matrix": counts.tolist(),
        "history": {k: v for k, v in asdict(history).items() if k.startswith(("train", "val"))},
    }


def save_figures(folder: Path, history: History, counts: Array, classes: Sequence[str]) -> None:
    """Drawn without pyplot, so that no window opens and a notebook's figures are left alone."""
    from matplotlib.figure import Figure

    from mlp_course import plots

    curves, confusion = (Figure(size, layout="constrained") for size in ((8, 3.4), (7, 6.4)))
    plots.curves(history, curves.subplots(1, 2))
    plots.confusion(counts, classes, confusion.subplots())
    for name, figure in (("curves.png", curves), ("confusion_matrix.png", confusion)):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # each class also has a number
            figure.savefig(png := io.BytesIO(), format="png", dpi=130)
        write_atomically(folder / name, png.getvalue())
