"""An exercise of chapter 8."""

from typing import Any

import numpy as np
import torch

from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def rates_used(optimizer: torch.optim.Optimizer, epochs: int, batches: int) -> list[float]:
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=epochs * batches)
    rates = []
    for _ in range(epochs):
        for _ in range(batches):
            rates.append(optimizer.param_groups[0]["lr"])
            optimizer.step()
            scheduler.step()
    return rates


def _run(answer: Answer, lr: float, epochs: int, batches: int) -> dict[str, Any]:
    weight = torch.zeros(())
    optimizer = torch.optim.SGD([weight], lr=lr)
    # The gradient is set at each step, so that an answer may call `zero_grad`.
    optimizer.register_step_pre_hook(lambda *_: setattr(weight, "grad", -torch.ones(())))
    return {
        "the rates": np.array([float(rate) for rate in answer(optimizer, epochs, batches)]),
        "the sum of the rates with which `optimizer.step()` was called": weight,
    }


def _follow_cosine(optimizer: torch.optim.Optimizer, steps: np.ndarray, total: int) -> np.ndarray:
    rates = optimizer.param_groups[0]["lr"] * (1 + np.cos(np.pi * steps / total)) / 2
    for rate in rates:
        optimizer.param_groups[0]["lr"] = rate
        optimizer.step()
    return rates


EXERCISE = Exercise(
    "rates_used",
    rates_used,
    """A scheduler knows nothing of epochs or batches. It counts calls of its `step`, so `T_max`
    must be the number of calls. Past `T_max` the cosine climbs again, with no error.
    """,
    lambda rng: [
        {"lr": 1.0, "epochs": 2, "batches": 3},
        {"lr": 0.3, "epochs": 3, "batches": 5},
        {"lr": 0.07, "epochs": 7, "batches": 6},
        {"lr": round(rng.uniform(0.1, 0.9), 3), "epochs": 3, "batches": int(rng.integers(8, 14))},
    ],
    [
        Mistake(
            "once_per_epoch",
            "Your output matches one scheduler step per epoch. "
            "That works, but the task asks for one per batch.",
            lambda sgd, epochs, n: _follow_cosine(sgd, np.arange(epochs * n) // n, epochs),
        ),
        Mistake(
            "zero_too_early",
            "Your output matches a rate of zero for the last batch, which wastes it. "
            "Reach zero one step later.",
            lambda sgd, epochs, n: _follow_cosine(sgd, np.arange(epochs * n), epochs * n - 1),
        ),
        Mistake(
            "one_epoch",
            "Your output matches `T_max` set to the batches of one epoch. "
            "It must cover the whole run.",
            lambda sgd, epochs, n: _follow_cosine(sgd, np.arange(epochs * n), n),
        ),
    ],
    starter=lambda sgd, epochs, n: _follow_cosine(sgd, np.arange(epochs * n), epochs),
    run=_run,
)
