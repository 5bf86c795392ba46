"""An exercise of chapter 3."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from mlp_course.exercises.chapters.with_torch._models import classifier, inputs
from mlp_course.exercises.exercise import Answer, Exercise, Mistake
from mlp_course.pytorch.state import seeded


def predict_classes(model: nn.Module, x: torch.Tensor) -> torch.Tensor:
    was_training = model.training
    model.eval()
    with torch.no_grad():
        classes = model(x).argmax(dim=1)
    model.train(was_training)
    return classes


def _cases(rng: np.random.Generator) -> list[dict[str, object]]:
    return [
        {
            "model": classifier(rng, features, classes).insert(2, nn.Dropout(0.8)),
            "training": training,
            "x": inputs(rng, n, features),
        }
        for n, features, classes in [(7, 3, 5), (41, 6, 9)]
        for training in (True, False)
    ]


def _run(predict: Answer, model: nn.Module, training: bool, x: torch.Tensor) -> dict[str, Any]:
    with seeded(0):
        classes = predict(model.train(training), x)
    modes = np.array([module.training for module in model.modules()])
    return {"the result": classes, "the `training` flag of each module afterwards": modes}


def _predict_and_set_flag(model: nn.Module, x: torch.Tensor) -> torch.Tensor:
    was_training, classes = model.training, _predict_then(False, model, x)
    model.training = was_training
    return classes


def _predict_then(mode: bool, model: nn.Module, x: torch.Tensor) -> torch.Tensor:
    return predict_classes(model.train(mode), x)


EXERCISE = Exercise(
    "predict_classes",
    predict_classes,
    """`eval()` turns dropout off, and `no_grad()` only saves the work of recording a graph.
    Restoring the mode that you found lets the function be called in the middle of training and
    after it. The largest logit is the largest probability, so softmax is not needed.
    """,
    _cases,
    [
        Mistake(
            "left_in_eval",
            "Your output matches a model that is left in evaluation mode, so that later training "
            "has no dropout. Put back the mode that you found.",
            partial(_predict_then, False),
        ),
        Mistake(
            "left_in_training",
            "Your output matches a model that is always left in training mode. "
            "Put back the mode that you found.",
            partial(_predict_then, True),
        ),
        Mistake(
            "flag_assigned",
            "Your output matches assigning `model.training`, which misses the layers inside. "
            "Call `model.train(flag)`.",
            _predict_and_set_flag,
        ),
        Mistake(
            "dropout_on",
            "Your output matches predictions made with dropout on. "
            "`no_grad()` does not turn it off, but `eval()` does.",
            lambda model, x: model(x).argmax(dim=1),
        ),
    ],
    run=_run,
)
