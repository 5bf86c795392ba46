"""From a data set to a saved classifier, and from a file to a prediction."""

from typing import TYPE_CHECKING

from mlp_course._shared.lazy import on_first_use
from mlp_course.pipeline.recipes import RECIPES, Recipe, default_recipe

if TYPE_CHECKING:
    from mlp_course.pipeline.classifier import Classifier, Prediction
    from mlp_course.pipeline.report import confusion_matrix, wilson_interval
    from mlp_course.pipeline.training import Result, fit_recipe, train

# These need torch, which `mlp-course --help` should not wait for.
__getattr__ = on_first_use(
    __name__,
    {
        "classifier": ["Classifier", "Prediction"],
        "report": ["confusion_matrix", "wilson_interval"],
        "training": ["Result", "fit_recipe", "train"],
    },
)

__all__ = [
    "train",
    "Result",
    "fit_recipe",
    "Recipe",
    "RECIPES",
    "default_recipe",
    "Classifier",
    "Prediction",
    "confusion_matrix",
    "wilson_interval",
]
