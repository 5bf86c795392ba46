"""Tables with default settings: scores beside scikit-learn's, and growth with size."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, Ridge

from mlp_course import data, pipeline

SHUFFLES = 8


def small() -> None:
    """Each shuffle of the rows gives other splits. The linear model gets the same ones."""
    for name in ("wine", "breast_cancer", "diabetes"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        regression, scores, start = name == "diabetes", [], time.perf_counter()
        options = {"target": "target", "task": "regression" if regression else "classification"}
        for seed in range(SHUFFLES):
            rows = frame.sample(frac=1, random_state=seed)
            with tempfile.TemporaryDirectory() as folder:
                metrics = pipeline.train(rows, folder, progress=False, **options).metrics
            splits, measure = data.load(rows, **options), "r2" if regression else "accuracy"
            peer = (Ridge() if regression else LogisticRegression()).fit(*splits.train)
            ours, baseline = metrics[f"test_{measure}"], metrics["baselines"]["linear"][measure]
            scores.append((ours, baseline, peer.score(*splits.test)))
        ours, baseline, peer = np.transpose(scores)
        margin = stats.t.ppf(0.975, SHUFFLES - 1) * stats.sem(ours - peer)
        print(
            f"{name}, {measure}: ours {ours.mean():.3f}, our baseline {baseline.mean():.3f}, "
            f"scikit-learn {peer.mean():.3f}, gap {np.mean(ours - peer):+.3f} ± {margin:.3f}, "
            f"{(time.perf_counter() - start) / SHUFFLES:.1f} s a run"
        )


def large() -> None:
    """Twelve columns of numbers, one with gaps, and three of text. Linux reports the peak."""
    program = """
import sys, time
from mlp_course.cli import main
start = time.perf_counter()
main(sys.argv[1:])
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if "VmHWM" in line)
seconds = time.perf_counter() - start
print(f"{sys.argv[1]}: {seconds:.1f} s, peak {peak / 1e3:.0f} MB", file=sys.stderr)
"""
    rng = np.random.default_rng(0)
    for n in (100_000, 1_000_000):
        frame = pd.DataFrame(rng.normal(size=(n, 12)).round(4)).add_prefix("x")
        frame["y"] = frame.x0 * frame.x1 + frame.x2 + rng.normal(0, 0.3, n)
        frame.loc[::20, "x3"] = np.nan
        for name in "abc":
            frame[name] = rng.choice(list("pqrstuvw"), n)
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(file := Path(folder, "t.csv"), index=False)
            print(f"{n:,} rows", flush=True)
            run = Path(folder, "run")
            for words in (["train", file, "--target", "y", "--out", run], ["predict", run, file]):
                subprocess.run([sys.executable, "-c", program, *words], stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    for section in sys.argv[1:] or ["small", "large"]:
        {"small": small, "large": large}[section]()
