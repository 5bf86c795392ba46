"""An exercise of chapter 3."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

from mlp_course.exercises.altering import altered
from mlp_course.exercises.chapters.with_torch._models import classification_cases
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def train_in_pieces(
    model: nn.Module, x: torch.Tensor, y: torch.Tensor, size: int, lr: float, steps: int
) -> list[float]:
    optimizer = torch.optim.SGD(model.parameters(), lr)
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        total = 0.0
        for inputs, labels in zip(x.split(size), y.split(size)):
            loss = F.cross_entropy(model(inputs), labels) * len(inputs) / len(x)
            loss.backward()
            total += loss.item()
        optimizer.step()
        losses.append(total)
    return losses


def _run(answer: Answer, model: nn.Module, **inputs: Any) -> dict[str, Any]:
    rows: list[int] = []
    model.register_forward_pre_hook(lambda _, arguments: rows.append(len(arguments[0])))
    return {
        "the losses": answer(model, *inputs.values()),
        "the parameters afterwards": nn.utils.parameters_to_vector(model.parameters()),
        "whether the model saw at most `size` examples at a time": max(rows) <= inputs["size"],
    }


EXERCISE = Exercise(
    "train_in_pieces",
    train_in_pieces,
    """Here it is useful that gradients add up. Clear them once, let each piece add its share,
    and step once. A piece's mean loss must be weighted by its share of the examples, since the
    last may be short. Calling `backward` for each piece frees that piece's graph, which is
    what saves the memory. This is *gradient accumulation*.
    """,
    lambda rng: [
        {**case, "size": size, "lr": 0.3, "steps": steps}
        for case, size, steps in zip(classification_cases(rng), (3, 3, 8), (1, 5, 6))
    ],
    [
        Mistake(
            "equal_weights",
            "Your output matches giving every piece the same weight. The last one may be shorter.",
            altered(train_in_pieces, {"* len(inputs) / len(x)": "/ len(x.split(size))"}),
        ),
        Mistake(
            "summed",
            "Your output matches the sum of the pieces' mean losses. Weight each by its share "
            "of the examples.",
            altered(train_in_pieces, {" * len(inputs) / len(x)": ""}),
        ),
        Mistake(
            "gradients_pile_up",
            "Your output matches gradients that are never cleared. Clear them once per step.",
            altered(train_in_pieces, {"optimizer.zero_grad()": "pass"}),
        ),
        Mistake(
            "all_at_once",
            "Your output matches giving the model all the examples at once. The numbers are "
            "right, but no memory is saved.",
            altered(train_in_pieces, {"split(size)": "split(len(x))"}),
        ),
    ],
    run=_run,
)
