"""The results of a comparison, and what can be concluded from them."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from mlp_course._checks.options import require_choice
from mlp_course._shared.console import printable
from mlp_course._shared.types import Array
from mlp_course.experiments.tuning import METRICS, Runs, cost, final_score

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Gap:
    """The mean over seeds of `a`'s score minus `b`'s, with a 95% paired t interval.

    The interval is `mean ± margin`, and both are NaN if a run diverged. It covers the choice of
    seed, for this data and these settings. It is widened until it also covers the gap to each
    rate that came close for the method that is behind. `tuned_on` names the measure that chose
    the rates, if that is not `metric`; then there is no verdict.
    """

    a: str
    b: str
    metric: str
    mean: float
    margin: float
    tuned_on: str | None = None

    @property
    def winner(self) -> str | None:
        """The better method, or None unless the whole interval lies on one side of 0."""
        if self.tuned_on or not abs(self.mean) > self.margin:
            return None
        return self.a if cost(self.mean, self.metric) < 0 else self.b

    def __repr__(self) -> str:
        if math.isnan(self.mean):
            return printable(f"{self.a} − {self.b}: undefined, because a run diverged")
        digits = decimals(self.mean, self.margin)
        size = f"{self.mean:+.{digits}f} ± {self.margin:.{digits}f} in loss"
        if self.metric.endswith("accuracy"):
            size = f"{100 * self.mean:+.2f} ± {100 * self.margin:.2f} points"
        verdict = f"{self.winner} is better" if self.winner else "within the noise"
        if self.tuned_on:
            verdict = (
                f"no verdict: the rates suit {self.tuned_on}, so use tuned_on({self.metric!r})"
            )
        return printable(f"{self.a} − {self.b}: {size}, {verdict}")


def decimals(*losses: float) -> int:
    """Three places, or as many as it takes to show two digits of the largest."""
    return max(3, 1 - math.floor(math.log10(max(map(abs, losses)) or 1)))


def t_margin(differences: Array) -> float:
    n = len(differences)
    return scipy.special.stdtrit(n - 1, 0.975) * differences.std(ddof=1) / math.sqrt(n)


class Comparison:
    """What `compare` measured. It prints as a table of means and standard deviations.

    Attributes:
        metric: The score that chose the rates.
        seeds: The seeds of the reported runs.
        rates: The learning rate chosen for each method.
        tuning: For each method, the score at each rate that was tried.
        histories: For each method, one history per seed, or None where the run diverged.
        rivals: For each method, the scores by seed at each other rate that came close.
    """

    def __init__(self, runs: Runs, metric: str) -> None:
        require_choice("metric", metric, [name for name in METRICS if name.startswith("val")])
        self._runs, self.metric, self.seeds, tuned = runs, metric, runs.seeds, runs.tune(metric)
        self.rates = {name: method.rate for name, method in tuned.items()}
        self.tuning = {name: method.tried for name, method in tuned.items()}
        self.histories = {name: method.histories for name, method in tuned.items()}
        self.rivals = {name: method.rivals for name, method in tuned.items()}

    def tuned_on(self, metric: str) -> "Comparison":
        """The same comparison with rates chosen for another measure. It trains what is missing."""
        return Comparison(self._runs, metric)

    def scores(self, method: str, metric: str | None = None) -> Array:
        """One final score per seed. NaN marks a run that diverged."""
        require_choice("method", method, self.histories)
        return np.array([final_score(h, metric or self.metric) for h in self.histories[method]])

    def mean(self, method: str, metric: str | None = None) -> float:
        """The mean of `scores`."""
        return float(self.scores(method, metric).mean())

    def gap(self, a: str, b: str, metric: str | None = None) -> Gap:
        """Subtract `b`'s score from `a`'s seed by seed, and say whether the gap beats the noise."""
        metric = metric or self.metric
        differences = self.scores(a, metric) - self.scores(b, metric)
        mean, margin = float(differences.mean()), t_margin(differences)
        if metric != self.metric:
            was_tuned = self.tuning[a] or self.tuning[b]
            return Gap(a, b, metric, mean, float(margin), self.metric if was_tuned else None)
        ahead, behind = (a, b) if cost(mean, metric) < 0 else (b, a)
        for rival in self.rivals[behind].values():
            if not math.isnan(mean + rival.mean()):
                lead = cost(rival, metric) - cost(self.scores(ahead), metric)
                margin = max(margin, abs(mean) - lead.mean() + t_margin(lead))
        return Gap(a, b, metric, mean, float(margin))

    def plot(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Each method's mean by epoch, in a band from its lowest seed to its highest."""
        from mlp_course.plots.comparisons import bands

        require_choice("metric", metric or self.metric, METRICS)
        return bands(self.histories, metric or self.metric, ax)

    def plot_rates(self, ax: "Axes | None" = None) -> "Axes":
        """Each method's score at every rate that was tried. A cross marks divergence."""
        from mlp_course.plots.comparisons import rate_curves

        return rate_curves(self.tuning, self.metric, ax)

    def _cell(self, method: str) -> str:
        scores = self.scores(method)
        if diverged := np.isnan(scores).sum():
            return f"{diverged} of {len(scores)} diverged"
        if self.metric.endswith("accuracy"):
            return f"{100 * scores.mean():.2f} ± {100 * scores.std(ddof=1):.2f} %"
        digits = decimals(scores.mean())
        return f"{scores.mean():.{digits}f} ± {scores.std(ddof=1):.{digits}f}"

    def __repr__(self) -> str:
        rows = [["method", "rate", self.metric]]
        edges = False
        for name, rate in self.rates.items():
            tried = list(self.tuning[name])
            edge = rate in tried[:1] + tried[-1:]
            edges |= edge
            rows.append([name, f"{rate:g}" + "*" * edge, self._cell(name)])
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines.append(f"Mean ± standard deviation over {len(self.seeds)} seeds.")
        if edges:
            lines.append("* At an end of the rates tried, so a better one may lie beyond.")
        return printable("\n".join(lines))
