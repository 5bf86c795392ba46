"""An exercise of chapter 13."""

import copy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from mlp_course.exercises.chapters.with_torch._models import inputs, linear
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def linear_output_stds(model: nn.Module, x: torch.Tensor) -> list[float]:
    stds: list[float] = []
    hooks = [
        layer.register_forward_hook(lambda layer, args, z: stds.append(z.std().item()))
        for layer in model.modules()
        if isinstance(layer, nn.Linear)
    ]
    model(x)
    for hook in hooks:
        hook.remove()
    return stds


def _cases(rng: np.random.Generator) -> list[dict[str, object]]:
    def block(n_in: int, n_out: int) -> nn.Sequential:
        return nn.Sequential(linear(rng, n_in, n_out), nn.ReLU(inplace=True))

    return [
        {"model": block(3, 13).append(linear(rng, 13, 5)), "x": inputs(rng, 7, 3)},
        {
            "model": nn.Sequential(block(6, 11), block(11, 8), linear(rng, 8, 10)),
            "x": inputs(rng, 9, 6),
        },
    ]


def _run(answer: Answer, model: nn.Sequential, x: torch.Tensor) -> dict[str, Any]:
    def settings() -> list[object]:
        return [repr(model), *(layer.training for layer in model.modules())]

    before, own = settings(), model[-1].register_forward_hook(lambda *args: None).id
    stds = np.array([float(std) for std in answer(model, x)])
    hooks = {hook for layer in model.modules() for hook in layer._forward_hooks}
    return {
        "the result": stds,
        "the number of your hooks that are left on the model": len(hooks - {own}),
        "whether a hook that the model already had is still there": own in hooks,
        "whether the model's layers and its mode are as they were": settings() == before,
    }


def _probe(
    model: nn.Module, x: torch.Tensor, in_time: bool = True, tidy: bool = True, correction: int = 1
) -> list[float]:
    outputs = []
    model = copy.deepcopy(model) if tidy else model
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            layer.register_forward_hook(
                lambda _, args, z: outputs.append(z.clone() if in_time else z)
            )
    model(x)
    return [z.std(correction=correction).item() for z in outputs]


def _clears_all_hooks(model: nn.Module, x: torch.Tensor) -> list[float]:
    for layer in model.modules():
        layer._forward_hooks.clear()
    return linear_output_stds(model, x)


EXERCISE = Exercise(
    "linear_output_stds",
    linear_output_stds,
    """Measure inside the hook, before a later layer can overwrite the tensor, or keep a clone.
    And a hook stays until its handle's `remove` is called, so every call of the broken version
    slowed the model down and kept more tensors alive.
    """,
    _cases,
    [
        Mistake(
            "measured_too_late",
            "Your output matches outputs that are measured after an in-place ReLU changed them. "
            "One fault is left.",
            partial(_probe, in_time=False),
        ),
        Mistake(
            "hooks_left",
            "Your output matches hooks that are never removed. One fault is left.",
            partial(_probe, tidy=False),
        ),
        Mistake(
            "all_hooks_cleared",
            "Your output matches removing every hook, including one that the model already had. "
            "Remove only your own, through their handles.",
            _clears_all_hooks,
        ),
    ],
    also_right=[partial(_probe, correction=0)],  # NumPy's deviation
    starter=partial(_probe, in_time=False, tidy=False),
    run=_run,
)
