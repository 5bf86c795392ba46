"""Choose each method's learning rate, and find the rates that might have been better."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array
from mlp_course.loop import DivergenceError, History

METRICS = ("val_accuracy", "val_loss", "train_accuracy", "train_loss")
CLOSE = 2.0  # standard deviations within which a rate's one run counts as having come close
RIVALS = 2


def final_score(history: History | None, metric: str) -> float:
    """The score of the epoch whose weights were kept, or NaN for a run that diverged."""
    require_choice("metric", metric, METRICS)
    if history is None:
        return math.nan
    if not (values := getattr(history, metric)):
        raise ValueError(
            f"The run has no {metric}. Pass validation data to fit, and for regression use "
            "metric='val_loss'."
        )
    return float(values[-1 if history.best_epoch is None else history.best_epoch])


def cost(scores: ArrayLike, metric: str) -> Array:
    """Scores turned so that lower is better, with diverged runs last."""
    sign = -1 if metric.endswith("accuracy") else 1
    return np.nan_to_num(sign * np.asarray(scores, dtype=float), nan=np.inf)


class Tuned(NamedTuple):
    rate: float
    tried: dict[float, float]  # the score of the tuning run at each rate
    histories: list[History | None]  # one per seed, at the chosen rate
    rivals: dict[float, Array]  # one score per seed, at each rate that came close


@dataclass
class Runs:
    """Trains on demand, and never the same run twice."""

    train: Callable[..., History]
    methods: dict[str, dict[str, Any]]
    grids: dict[str, list[float]]
    seeds: list[int]
    done: dict[tuple[str, float, int], History | None] = field(default_factory=dict)

    def history(self, name: str, lr: float, seed: int) -> History | None:
        if (name, lr, seed) not in self.done:
            try:
                history = self.train(lr=lr, seed=seed, **self.methods[name])
                if not isinstance(history, History):
                    raise TypeError(f"train must return the history from fit, got {history!r}.")
                self.done[name, lr, seed] = history
            except DivergenceError:
                self.done[name, lr, seed] = None
        return self.done[name, lr, seed]

    def tune(self, metric: str) -> dict[str, Tuned]:
        total = sum(len(self.seeds) + len(grid) * (len(grid) > 1) for grid in self.grids.values())
        with tqdm(total=total, file=sys.stdout, leave=False, unit="run") as bar:
            return {name: self._tune_one(name, metric, bar) for name in self.grids}

    def _tune_one(self, name: str, metric: str, bar: "tqdm[Any]") -> Tuned:
        def score(lr: float, seed: int) -> float:
            value = final_score(self.history(name, lr, seed), metric)
            bar.update()
            return value

        bar.set_description_str(name)
        grid = self.grids[name]
        tried = {lr: score(lr, max(self.seeds) + 1) for lr in grid if len(grid) > 1}
        rate, *others = sorted(tried, key=lambda lr: float(cost(tried[lr], metric))) or grid
        scores = np.array([score(rate, seed) for seed in self.seeds])
        reach = cost(scores.mean(), metric) + CLOSE * scores.std(ddof=1)
        close = [lr for lr in others[:RIVALS] if cost(tried[lr], metric) < reach]
        bar.total = (bar.total or 0) + len(close) * len(self.seeds)
        rivals = {lr: np.array([score(lr, seed) for seed in self.seeds]) for lr in close}
        return Tuned(rate, tried, [self.history(name, rate, seed) for seed in self.seeds], rivals)
