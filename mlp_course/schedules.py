"""Learning-rate schedules, for both halves.

A schedule is a function `(step, total) -> factor`. `fit` calls it before every step, counting
from 0 to `total - 1`, and multiplies the optimizer's learning rate by the factor.
"""

import math
from collections.abc import Callable

from mlp_course._checks.options import choose, count, number

Schedule = Callable[[int, int], float]


def constant(step: int, total: int) -> float:
    """Keep the rate as it is."""
    return 1.0


def linear(step: int, total: int) -> float:
    """Fall in a straight line from 1 towards 0."""
    return 1 - step / total


def cosine(step: int, total: int) -> float:
    """Fall from 1 towards 0 along half a cosine wave."""
    return (1 + math.cos(math.pi * step / total)) / 2


SCHEDULES: dict[str, Schedule] = {"constant": constant, "linear": linear, "cosine": cosine}


def step_decay(every: int, gamma: float = 0.1) -> Schedule:
    """Make a schedule that multiplies the rate by `gamma` after every `every` steps."""
    every, gamma = count("every", every), number("gamma", gamma, "(0, 1]")
    return lambda step, total: gamma ** (step // every)


def warmup(steps: int, then: str | Schedule = constant) -> Schedule:
    """Make a schedule that climbs for `steps` steps, then runs all of `then` in what is left."""
    steps, after = count("steps", steps, minimum=0), choose("schedule", then, SCHEDULES)

    def schedule(step: int, total: int) -> float:
        if step < steps:
            return (step + 1) / (steps + 1)  # above 0 at step 0, so no step is wasted
        return after(step - steps, max(total - steps, 1))

    return schedule


def warmup_stable_decay(steps: int, decay: float = 0.2) -> Schedule:
    """Make a schedule that warms up, holds, and falls linearly in the last `decay` of the run."""
    decay = number("decay", decay, "(0, 1]")
    return warmup(steps, lambda step, total: min(1.0, linear(step, total) / decay))
