"""Results as lines of text, for the command line."""

import math
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any


def field(text: str) -> str:
    """Text that cannot break a line, a column or the terminal: a tab becomes `\\t`."""
    if text.isprintable():
        return text
    breaking = ("Cc", "Zl", "Zp")
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in breaking else c for c in text)


def decimals(spread: float, digits: int) -> int:
    """The decimal places that show this many digits of `spread`."""
    return max(0, digits - 1 - math.floor(math.log10(spread or 1)))


def score_line(title: str, scores: Mapping[str, Any]) -> str:
    if "accuracy" in scores:
        low, high = scores["interval"]
        return f"{title} accuracy {scores['accuracy']:.2%} (95% interval {low:.2%} to {high:.2%})."
    places = decimals(scores["rmse"], 4)
    rmse, mae, low, high = (
        f"{value:.{places}f}" for value in (scores["rmse"], scores["mae"], *scores["rmse_interval"])
    )
    line = f"{title} RMSE {rmse} (95% interval {low} to {high}), mean absolute error {mae}"
    if scores["r2"] is None:
        return f"{line}."
    return "{}, R² {:.3f} ({:.3f} to {:.3f}).".format(line, scores["r2"], *scores["r2_interval"])


def run_lines(metrics: Mapping[str, Any]) -> Iterator[str]:
    yield f"Kept epoch {metrics['epoch_kept']} of {metrics['epochs_run']}."
    for title, prefix in (("Validation", "val_"), ("Test", "test_")):
        if scores := {
            k.removeprefix(prefix): v for k, v in metrics.items() if k.startswith(prefix)
        }:
            yield score_line(title, scores)
    for kind, scores in metrics.get("baselines", {}).items():
        if "accuracy" in scores:
            name = "always the commonest class" if kind == "trivial" else "logistic regression"
            result = f"accuracy {scores['accuracy']:.2%}"
        else:
            name = "always the mean" if kind == "trivial" else "ridge regression"
            result = f"RMSE {scores['rmse']:.{decimals(scores['rmse'], 4)}f}"
            result += "" if scores["r2"] is None else f", R² {scores['r2']:.3f}"
        yield f"  The {kind} baseline, {name}: {result}."
    if "test_examples" not in metrics:
        yield "The test score is withheld. When you have chosen, run: mlp-course evaluate DIR DATA"
