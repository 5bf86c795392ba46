"""An exercise of chapter 3."""

from typing import Any

import torch
from torch import nn

from mlp_course.exercises.chapters.with_torch._models import SIZES, classifier, inputs
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


class Ensemble(nn.Module):
    def __init__(self, members: list[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        probabilities = [member(x).softmax(dim=1) for member in self.members]
        return torch.stack(probabilities).mean(dim=0)


def _run(answer: Answer, members: list[nn.Module], x: torch.Tensor) -> dict[str, Any]:
    parameters = [p for member in members for p in member.parameters()]
    model = answer(members)
    output = model(x)
    if getattr(output, "requires_grad", False):
        output.square().sum().backward()
    found = {id(p) for p in model.parameters()}
    return {
        "the output": output,
        "the number of the members' tensors in `parameters()`": sum(
            id(p) in found for p in parameters
        ),
        "the number of the members' tensors that `backward` reaches": sum(
            p.grad is not None for p in parameters
        ),
    }


class _Unregistered(Ensemble):
    def __init__(self, members: list[nn.Module]) -> None:
        nn.Module.__init__(self)
        vars(self)["members"] = members


class _MeanOfLogits(Ensemble):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.stack([member(x) for member in self.members]).mean(dim=0).softmax(dim=1)


class _NoSoftmax(Ensemble):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.stack([member(x) for member in self.members]).mean(dim=0)


class _Detached(Ensemble):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return super().forward(x).detach()


EXERCISE = Exercise(
    "ensemble",
    Ensemble,
    """A module finds its children among its attributes, and does not look inside a Python list.
    With a plain list the output is right, but `parameters()` is empty and `eval()`, `to()` and
    `state_dict()` all miss the members. `nn.ModuleList` registers them.
    """,
    lambda rng: [
        {
            "members": [classifier(rng, features, classes) for _ in range(count)],
            "x": inputs(rng, n, features),
        }
        for count, (n, features, classes) in zip((2, 10, 3), SIZES)
    ],
    [
        Mistake(
            "plain_list",
            "Your output matches members that are kept in a plain list, where `nn.Module` does not "
            "look. Use `nn.ModuleList`.",
            _Unregistered,
        ),
        Mistake(
            "softmax_of_mean",
            "Your output matches the softmax of the mean logits. Average the probabilities.",
            _MeanOfLogits,
        ),
        Mistake(
            "no_softmax",
            "Your output matches the mean of the logits. "
            "Turn each member's logits into probabilities first.",
            _NoSoftmax,
        ),
        Mistake(
            "detached",
            "Your output has the right values, but no gradient reaches the members, so the "
            "ensemble cannot be trained. Leave out `detach`, `no_grad` and NumPy.",
            _Detached,
        ),
    ],
    run=_run,
)
