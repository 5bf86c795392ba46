"""What a finished run reports: its scores beside those of simpler models, and two figures."""

import io
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mlp_course import pytorch
from mlp_course._shared.storage import write_atomically
from mlp_course._shared.types import Array, Pair
from mlp_course.data import Dataset
from mlp_course.loop import History
from mlp_course.pipeline.baselines import fit_linear
from mlp_course.pipeline.predictors import Classifier, Regressor
from mlp_course.pipeline.scores import class_scores, confusion_matrix, errors, value_scores


def answers(model: Classifier | Regressor, split: Pair) -> Pair:
    """The targets and the predictions: class numbers, or values in their own units."""
    return readable(model, split[1]), readable(model, pytorch.predict(model, split[0]))


def readable(model: Classifier | Regressor, y: Array) -> Array:
    return model.in_units(y) if isinstance(model, Regressor) else y


def measure(
    model: Classifier | Regressor, history: History, dataset: Dataset, test: bool
) -> tuple[dict[str, Any], Pair]:
    """The metrics, and the answers on the test split or, if that is withheld, on validation."""
    scores = class_scores if model.classes else value_scores
    y, predicted = answers(model, dataset.val)
    metrics = {f"val_{name}": value for name, value in scores(y, predicted).items()}
    if test:
        y, predicted = answers(model, dataset.test)
        metrics |= {f"test_{name}": value for name, value in scores(y, predicted).items()}
    if len(model.shape) == 1:
        x, known = model.scaled((dataset.test if test else dataset.val)[0]), dataset.train[1]
        linear = model.linear or fit_linear(
            model.scaled(dataset.train[0]), known, len(model.classes)
        )
        guesses = {
            "trivial": np.full(
                len(y), np.bincount(known).argmax() if model.classes else known.mean()
            ),
            "linear": pytorch.predict(
                linear, x, task="multiclass" if model.classes else "regression"
            ),
        }
        brief = class_scores if model.classes else errors
        metrics["baselines"] = {name: brief(y, readable(model, g)) for name, g in guesses.items()}
    kept = len(history.val_loss) - 1 if history.best_epoch is None else history.best_epoch
    metrics |= {"epochs_run": len(history.val_loss), "epoch_kept": kept + 1}
    if model.classes:
        counts = confusion_matrix(y, predicted, len(model.classes))
        metrics |= {"classes": list(model.classes), "confusion_matrix": counts.tolist()}
    curves = {k: v for k, v in asdict(history).items() if k.startswith(("train", "val"))}
    return metrics | {"history": curves}, (y, predicted)


def save_figures(
    folder: Path, model: Classifier | Regressor, history: History, scored: Pair
) -> None:
    """Drawn without pyplot, so that no window opens and a notebook's figures are left alone."""
    from matplotlib.figure import Figure

    from mlp_course import plots

    curves, second = (Figure(size, layout="constrained") for size in ((8, 3.4), (7, 6.4)))
    plots.curves(history, curves.subplots(1, 1 + bool(model.classes), squeeze=False)[0])
    if isinstance(model, Regressor):
        name = "predictions.png"
        plots.predictions(*scored, model.target.name, second.subplots())
    else:
        name, counts = "confusion_matrix.png", confusion_matrix(*scored, len(model.classes))
        plots.confusion(counts, model.classes, second.subplots())
    for file, figure in (("curves.png", curves), (name, second)):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # each class also has a number
            figure.savefig(png := io.BytesIO(), format="png", dpi=130)
        write_atomically(folder / file, png.getvalue())
