"""From a data set to a saved model, and from a file to a prediction."""

from typing import TYPE_CHECKING

from mlp_course._shared.lazy import on_first_use
from mlp_course.pipeline.recipes import RECIPES, Recipe, default_recipe

if TYPE_CHECKING:
    from mlp_course.pipeline.evaluation import evaluate
    from mlp_course.pipeline.model import Model
    from mlp_course.pipeline.predictors import Classifier, Prediction, Regressor, load
    from mlp_course.pipeline.scores import confusion_matrix, wilson_interval
    from mlp_course.pipeline.training import Result, fit_recipe, train

# These need torch, which `mlp-course --help` should not wait for.
__getattr__ = on_first_use(
    __name__,
    {
        "evaluation": ["evaluate"],
        "model": ["Model"],
        "predictors": ["Classifier", "Prediction", "Regressor", "load"],
        "scores": ["confusion_matrix", "wilson_interval"],
        "training": ["Result", "fit_recipe", "train"],
    },
)

__all__ = [
    "train",
    "evaluate",
    "load",
    "Result",
    "fit_recipe",
    "Recipe",
    "RECIPES",
    "default_recipe",
    "Model",
    "Classifier",
    "Regressor",
    "Prediction",
    "confusion_matrix",
    "wilson_interval",
]
