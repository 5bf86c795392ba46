"""The results of a comparison, and what can be concluded from them."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike

from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array
from mlp_course.loop import History

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METRICS = ("val_accuracy", "val_loss", "train_accuracy", "train_loss")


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


@dataclass(frozen=True, repr=False)
class Gap:
    """The mean over seeds of `a`'s score minus `b`'s, with a 95% paired t interval.

    The interval covers the choice of seed only, for this data and these settings. It is
    `mean ± margin`, and both are NaN if a run diverged.
    """

    a: str
    b: str
    metric: str
    mean: float
    margin: float

    @property
    def winner(self) -> str | None:
        """The better method, or None unless the whole interval lies on one side of 0."""
        if not abs(self.mean) > self.margin:
            return None
        return self.a if cost(self.mean, self.metric) < 0 else self.b

    def __repr__(self) -> str:
        if math.isnan(self.mean):
            return f"{self.a} − {self.b}: undefined, because a run diverged"
        size = f"{self.mean:+.3f} ± {self.margin:.3f} in loss"
        if self.metric.endswith("accuracy"):
            size = f"{100 * self.mean:+.2f} ± {100 * self.margin:.2f} points"
        verdict = f"{self.winner} is better" if self.winner else "within the noise"
        return f"{self.a} − {self.b}: {size}, {verdict}"


@dataclass(repr=False)
class Comparison:
    """What `compare` measured. It prints as a table of means and standard deviations.

    Attributes:
        metric: The score that chose the rates.
        seeds: The seeds of the reported runs.
        rates: The learning rate chosen for each method.
        tuning: For each method, the score at each rate that was tried.
        histories: For each method, one history per seed, or None where the run diverged.
    """

    metric: str
    seeds: list[int]
    rates: dict[str, float] = field(default_factory=dict)
    tuning: dict[str, dict[float, float]] = field(default_factory=dict)
    histories: dict[str, list[History | None]] = field(default_factory=dict)

    def scores(self, method: str, metric: str | None = None) -> Array:
        """One final score per seed. NaN marks a run that diverged."""
        require_choice("method", method, self.histories)
        return np.array([final_score(h, metric or self.metric) for h in self.histories[method]])

    def mean(self, method: str, metric: str | None = None) -> float:
        """The mean of `scores`."""
        return float(self.scores(method, metric).mean())

    def gap(self, a: str, b: str, metric: str | None = None) -> Gap:
        """Subtract `b`'s score from `a`'s seed by seed, and say whether the gap beats the noise."""
        differences = self.scores(a, metric) - self.scores(b, metric)
        n = len(differences)
        margin = scipy.special.stdtrit(n - 1, 0.975) * differences.std(ddof=1) / math.sqrt(n)
        return Gap(a, b, metric or self.metric, float(differences.mean()), float(margin))

    def plot(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Each method's mean by epoch, in a band from its lowest seed to its highest."""
        from mlp_course.plots.comparisons import bands

        require_choice("metric", metric or self.metric, METRICS)
        return bands(self.histories, metric or self.metric, ax)

    def plot_rates(self, ax: "Axes | None" = None) -> "Axes":
        """Each method's score at every rate that was tried. A cross marks divergence."""
        from mlp_course.plots.comparisons import rate_curves

        return rate_curves(self.tuning, self.metric, ax)

    def _cell(self, method: str, metric: str) -> str:
        scores = self.scores(method, metric)
        if diverged := np.isnan(scores).sum():
            return f"{diverged} of {len(scores)} diverged"
        if metric.endswith("accuracy"):
            return f"{100 * scores.mean():.2f} ± {100 * scores.std(ddof=1):.2f} %"
        return f"{scores.mean():.3f} ± {scores.std(ddof=1):.3f}"

    def __repr__(self) -> str:
        runs = [h for histories in self.histories.values() for h in histories if h]
        metrics = (
            ["val_accuracy", "val_loss"] if all(h.val_accuracy for h in runs) else ["val_loss"]
        )
        rows = [["method", "rate", *metrics]]
        edges = False
        for name, rate in self.rates.items():
            tried = list(self.tuning[name])
            edge = rate in tried[:1] + tried[-1:]
            edges |= edge
            rows.append([name, f"{rate:g}" + "*" * edge, *(self._cell(name, m) for m in metrics)])
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines.append(f"Mean ± standard deviation over {len(self.seeds)} seeds.")
        if edges:
            lines.append("* At an end of the rates tried, so a better one may lie beyond.")
        return "\n".join(lines)
