"""The two kinds of saved model, and opening them."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from mlp_course import pytorch
from mlp_course._shared.storage import read_arrays
from mlp_course._shared.types import Array
from mlp_course.data.preparation import Preparation
from mlp_course.pipeline.model import Model
from mlp_course.pipeline.recipes import Recipe

MODEL_FILE = "model.safetensors"


class Prediction(NamedTuple):
    """The most probable class, and the probability that the model gives it."""

    label: str
    confidence: float


class Classifier(Model):
    """A `Model` with one logit per class.

    Args:
        recipe: The architecture and the distortions.
        shape: The shape of one example.
        classes: The name of each output.
        preparation: A data set's `preparation`, or the name of one for pictures:
            `"handwriting"` (or `"digit"`) as in MNIST, `"object"` (or `"garment"`) as in
            Fashion-MNIST, `"resize"`, or `"none"` if pictures are to be refused.
    """

    fitted_task = "multiclass"

    def __init__(
        self,
        recipe: Recipe,
        shape: Sequence[int],
        classes: Sequence[str],
        preparation: str | Preparation,
    ) -> None:
        if isinstance(preparation, str):
            preparation = Preparation.named(preparation, tuple(shape))
        super().__init__(recipe, preparation, tuple(classes))

    def classify(self, source: Any, **dialect: str) -> list[Prediction]:
        """One prediction for each example that `read` finds."""
        p = pytorch.predict_proba(self, self.read(source, **dialect))
        best = zip(p.argmax(axis=1).tolist(), p.max(axis=1).tolist())
        return [Prediction(self.classes[label], confidence) for label, confidence in best]

    def predict(self, source: Any, **dialect: str) -> Array:
        """The name of the class of each example that `read` finds."""
        return np.array(self.classes)[pytorch.predict(self, self.read(source, **dialect))]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Classifier":
        """As `pipeline.load`, for a classifier."""
        if not isinstance(model := load(path), Classifier):
            raise ValueError(f"The model in {path} predicts values. Open it with pipeline.load.")
        return model


class Regressor(Model):
    """A `Model` of one column of a table. Its output is standardized, and `predict` undoes that."""

    fitted_task = "regression"

    def __init__(self, recipe: Recipe, preparation: Preparation) -> None:
        if preparation.target is None:
            raise ValueError("Regression needs the preparation of a table with a target.")
        super().__init__(recipe, preparation, ())
        self.target = preparation.target

    def in_units(self, standardized: Array) -> Array:
        return standardized.astype(float) * self.target.std + self.target.mean

    def predict(self, source: Any, **dialect: str) -> Array:
        """The value for each row of a CSV file or a DataFrame, in the target's own units."""
        return self.in_units(pytorch.predict(self, self.read(source, **dialect)))


def build(recipe: Recipe, steps: Preparation, classes: Sequence[str]) -> Classifier | Regressor:
    return Classifier(recipe, steps.shape, classes, steps) if classes else Regressor(recipe, steps)


def load(path: str | os.PathLike[str]) -> Classifier | Regressor:
    """Read a model file, or the one in a run's folder. It comes in evaluation mode."""
    path = Path(path).expanduser()
    arrays, record = read_arrays(path / MODEL_FILE if path.is_dir() else path, "model")
    if record["format_version"] == 1:
        steps = Preparation.named(record["preparation"], tuple(record["shape"]))
        if steps.pictures != "none":
            steps = replace(steps, scale="unknown", top=float(arrays["mean"] + 2 * arrays["std"]))
    else:
        steps = Preparation.from_record(record["steps"])
    model = build(Recipe(**record["recipe"]), steps, record["classes"])
    model.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return model.eval()
