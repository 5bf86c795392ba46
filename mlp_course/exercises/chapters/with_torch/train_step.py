"""An exercise of chapter 3."""

from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

from mlp_course.exercises.chapters.with_torch._models import classification_cases
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def train_step(
    model: nn.Module, optimizer: torch.optim.Optimizer, x: torch.Tensor, y: torch.Tensor
) -> float:
    optimizer.zero_grad()
    loss = F.cross_entropy(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def _run(step: Answer, model: nn.Module, x: torch.Tensor, y: torch.Tensor) -> dict[str, Any]:
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.3)
    results = {}
    for loss, parameters in [
        ("the loss from the first call", "the parameters after the first call"),
        ("the loss from the second call", "the parameters after the second call"),
    ]:
        results[loss] = step(model, optimizer, x, y)
        results[parameters] = nn.utils.parameters_to_vector(model.parameters())
    return results


def _faulty_step(model: Any, optimizer: Any, x: Any, y: Any, clear: bool, twice: bool) -> float:
    if clear:
        optimizer.zero_grad()
    loss = F.cross_entropy(model(x).softmax(dim=1) if twice else model(x), y)
    loss.backward()
    optimizer.step()
    return loss.item()


def _loss_after(model: Any, optimizer: Any, x: Any, y: Any) -> float:
    train_step(model, optimizer, x, y)
    return F.cross_entropy(model(x), y).item()


EXERCISE = Exercise(
    "train_step",
    train_step,
    """There were two faults. `F.cross_entropy` applies log-softmax itself, so it must be given
    logits. And `backward` adds to `grad`, so without `zero_grad` each step used the sum of
    all gradients so far. The first step is unaffected, so a test needs at least two.
    """,
    classification_cases,
    [
        Mistake(
            "gradients_pile_up",
            "Your output matches gradients that pile up from one call to the next. "
            "One fault is left.",
            partial(_faulty_step, clear=False, twice=False),
        ),
        Mistake(
            "softmax_twice",
            "Your output matches softmax applied twice, once by you and once by the loss. "
            "One fault is left.",
            partial(_faulty_step, clear=True, twice=True),
        ),
        Mistake(
            "no_update",
            "Your output matches a model that never changes. "
            "Clear the gradients before `backward`, and call `step` after it.",
            lambda model, optimizer, x, y: F.cross_entropy(model(x), y).item(),
        ),
        Mistake(
            "loss_after_step",
            "Your output matches the loss after the step. Return the one from before it.",
            _loss_after,
        ),
    ],
    starter=partial(_faulty_step, clear=False, twice=True),
    run=_run,
)
