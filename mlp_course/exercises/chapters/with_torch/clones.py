"""An exercise of chapter 11."""

import copy
from functools import partial
from typing import Any

import numpy as np
from torch import nn

from mlp_course.exercises.chapters.with_torch._models import linear
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def clones(module: nn.Module, N: int) -> nn.ModuleList:
    return nn.ModuleList([copy.deepcopy(module) for _ in range(N)])


def _case(rng: np.random.Generator, n_in: int, n_out: int, N: int) -> dict[str, Any]:
    return {"module": nn.Sequential(linear(rng, n_in, n_out), nn.BatchNorm1d(n_out)), "N": N}


def _addresses(module: nn.Module) -> set[int]:
    return {tensor.data_ptr() for tensor in module.state_dict().values()}


def _run(answer: Answer, module: nn.Module, N: int) -> dict[str, Any]:
    start = copy.deepcopy(module.state_dict())
    holder: Any = nn.Module()
    holder.layers = answer(module, N)
    copies, registered = list(holder.layers), _addresses(holder)
    return {
        "the number of copies": len(copies),
        "the number of separate modules among them": len({id(c) for c in copies}),
        "the number of separate tensors that a model would register": len(registered),
        "the number of tensors shared with the original": len(registered & _addresses(module)),
        "whether every copy starts equal to the original": all(
            c.state_dict()[name].equal(tensor) for c in copies for name, tensor in start.items()
        ),
    }


def _shared(copier: Answer, module: nn.Module, N: int) -> nn.ModuleList:
    return nn.ModuleList([copier(module)] * N)


EXERCISE = Exercise(
    "clones",
    clones,
    """The broken version listed one module `N` times. Each copy needs its own `deepcopy`, since
    `copy.copy` makes a new module around the same tensors. Counting parameters catches both.
    """,
    lambda rng: [
        {"module": linear(rng, 2, 2), "N": 2},
        _case(rng, 7, 5, N=3),
        _case(rng, 8, 9, N=6),
    ],
    [
        Mistake(
            "one_copy",
            "Your output matches one copy that is listed `N` times. Copy inside the loop.",
            partial(_shared, copy.deepcopy),
        ),
        Mistake(
            "shallow",
            "Your output matches `copy.copy`, which makes new modules around the same tensors. "
            "Use `copy.deepcopy`.",
            lambda module, N: nn.ModuleList([copy.copy(module) for _ in range(N)]),
        ),
        Mistake(
            "original_included",
            "Your output matches a list that includes the original. Make all `N` of them copies.",
            lambda module, N: nn.ModuleList([module, *clones(module, N - 1)]),
        ),
        Mistake(
            "plain_list",
            "Your output matches copies in a plain list, which a model would not register. "
            "Keep the `nn.ModuleList`.",
            lambda module, N: list(clones(module, N)),
        ),
    ],
    starter=partial(_shared, lambda module: module),
    run=_run,
)
