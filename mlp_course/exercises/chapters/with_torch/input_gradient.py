"""An exercise of chapter 3."""

import torch
import torch.nn.functional as F
from torch import nn

from mlp_course.exercises.chapters.with_torch._models import classification_cases
from mlp_course.exercises.exercise import Exercise, Mistake


def input_gradient(model: nn.Module, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    x = x.clone().requires_grad_()
    loss = F.cross_entropy(model(x), y)
    return torch.autograd.grad(loss, x)[0]


EXERCISE = Exercise(
    "input_gradient",
    input_gradient,
    """Autograd treats the input like any other tensor once it requires a gradient. The clone
    leaves the caller's tensor alone. Calling `loss.backward()` and returning `x.grad` is also
    right, but it adds to the parameters' `grad` on the way.
    """,
    classification_cases,
    [
        Mistake(
            "summed",
            "Your output matches the gradient of the summed loss. "
            "The task asks for the mean, which `F.cross_entropy` takes by default.",
            lambda model, x, y: input_gradient(model, x, y) * len(x),
        ),
        Mistake(
            "softmax_twice",
            "Your output matches softmax applied twice. `F.cross_entropy` takes logits.",
            lambda model, x, y: input_gradient(nn.Sequential(model, nn.Softmax(1)), x, y),
        ),
    ],
)
