"""Run the training runs of a comparison."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from mlp_course._checks.options import count, number, require_choice
from mlp_course.experiments.comparison import METRICS, Comparison, cost, final_score
from mlp_course.loop import DivergenceError, History


def compare(
    train: Callable[..., History],
    methods: Mapping[str, Mapping[str, Any]],
    rates: Sequence[float] | Mapping[str, Sequence[float]],
    seeds: Sequence[int] = (0, 1, 2, 3, 4),
    metric: str = "val_accuracy",
) -> Comparison:
    """Choose a learning rate for each method, then train it once per seed.

    Rates are chosen with one further seed, `max(seeds) + 1`, so that the run that won the choice
    is not among those reported. A run that diverges is recorded as such.

    Args:
        train: Called as `train(lr=..., seed=..., **settings)`. It builds a new model, trains it
            with validation data in either half, and returns the history.
        methods: The `settings` of each method, under its name.
        rates: The learning rates to try: one list for all methods, or one per method.
        seeds: At least three different seeds.
        metric: What chooses the rates and is reported: `"val_accuracy"` or `"val_loss"`.
    """
    require_choice("metric", metric, [name for name in METRICS if name.startswith("val")])
    seeds = [count("Each seed", seed, minimum=0) for seed in seeds]
    if len(seeds) < 3 or len(set(seeds)) < len(seeds):
        raise ValueError(f"A spread needs at least three seeds, all different; got {seeds}.")
    grids = _grids(methods, rates)
    total = sum(len(seeds) + len(grid) * (len(grid) > 1) for grid in grids.values())

    def run(name: str, lr: float, seed: int) -> History | None:
        bar.set_description_str(name)
        try:
            history = train(lr=lr, seed=seed, **methods[name])
        except DivergenceError:
            return None
        finally:
            bar.update()
        if not isinstance(history, History):
            raise TypeError(f"train must return the history from fit, got {history!r}.")
        final_score(history, metric)  # if the metric is missing, say so after the first run
        return history

    result = Comparison(metric, seeds)
    with tqdm(total=total, file=sys.stdout, leave=False, unit="run") as bar:
        for name, grid in grids.items():
            tried = grid if len(grid) > 1 else []
            tuning = {lr: final_score(run(name, lr, max(seeds) + 1), metric) for lr in tried}
            best = int(np.argmin(cost(list(tuning.values()), metric))) if tuning else 0
            result.tuning[name], result.rates[name] = tuning, grid[best]
            result.histories[name] = [run(name, grid[best], seed) for seed in seeds]
    return result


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
