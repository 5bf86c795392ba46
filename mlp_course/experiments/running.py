"""Run the training runs of a comparison."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mlp_course._checks.options import count, number
from mlp_course.experiments.comparison import Comparison
from mlp_course.experiments.tuning import Runs
from mlp_course.loop import History


def compare(
    train: Callable[..., History],
    methods: Mapping[str, Mapping[str, Any]],
    rates: Sequence[float] | Mapping[str, Sequence[float]],
    seeds: Sequence[int] = (0, 1, 2, 3, 4),
    metric: str = "val_accuracy",
) -> Comparison:
    """Choose a learning rate for each method, then train it once per seed.

    Rates are chosen with one further seed, `max(seeds) + 1`, so that the run that won the choice
    is not among those reported. One run can choose badly, so up to two rates that came close are
    trained with all the seeds too, and a verdict must hold against them as well. A run that
    diverges is recorded as such.

    Args:
        train: Called as `train(lr=..., seed=..., **settings)`. It builds a new model, trains it
            with validation data in either half, and returns the history.
        methods: The `settings` of each method, under its name.
        rates: The learning rates to try: one list for all methods, or one per method.
        seeds: At least three different seeds.
        metric: What chooses the rates and is reported: `"val_accuracy"` or `"val_loss"`.
    """
    seeds = [count("Each seed", seed, minimum=0) for seed in seeds]
    if len(seeds) < 3 or len(set(seeds)) < len(seeds):
        raise ValueError(f"A spread needs at least three seeds, all different; got {seeds}.")
    grids = _grids(methods, rates)
    settings = {name: dict(options) for name, options in methods.items()}
    return Comparison(Runs(train, settings, grids, seeds), metric)


def _grids(
    methods: Mapping[str, Mapping[str, Any]],
    rates: Sequence[float] | Mapping[str, Sequence[float]],
) -> dict[str, list[float]]:
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError("methods must be a dictionary such as {'plain': {}, 'wide': {'n': 512}}.")
    grids = {}
    for name, settings in methods.items():
        if not isinstance(settings, Mapping):
            raise ValueError(f"The settings of {name!r} must be a dictionary, got {settings!r}.")
        given = rates.get(name, []) if isinstance(rates, Mapping) else rates
        grids[name] = sorted({number("Each rate", lr, "(0, inf)") for lr in np.ravel(given)})
        if not grids[name]:
            raise ValueError(f"There is no learning rate to try for {name!r}.")
    return grids
