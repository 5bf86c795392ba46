import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

from mlp_course.experiments import compare
from mlp_course.loop import DivergenceError, History

plt.switch_backend("agg")


def made_up(lr, seed, best=0.1, bonus=0.0, noise=0.0):
    if lr > 5:
        raise DivergenceError("made up", History())
    score = 0.8 + 0.02 * seed + bonus + noise * (-1) ** seed - 0.1 * abs(np.log10(lr / best))
    return History(train_loss=[1, 1], val_loss=[1, 1 - score], val_accuracy=[0.1, score])


@pytest.mark.parametrize("metric", ["val_accuracy", "val_loss"])
def test_each_method_gets_its_own_rate(metric):
    methods = {"a": {}, "b": {"best": 0.01, "bonus": 0.01}}
    result = compare(made_up, methods, [10, 0.01, 0.1, 1], metric=metric)
    assert result.rates == {"a": 0.1, "b": 0.01}
    assert result.gap("a", "b").winner == result.gap("b", "a").winner == "b"
    assert "0.01*" in repr(result) and "84.00 ± 3.16 %" in repr(result)


def test_gap_is_the_paired_t_interval():
    result = compare(made_up, {"a": {}, "b": {"noise": 0.01}}, [0.1])
    gap = result.gap("a", "b")
    interval = stats.ttest_rel(result.scores("a"), result.scores("b")).confidence_interval()
    assert (gap.mean - gap.margin, gap.mean + gap.margin) == pytest.approx(tuple(interval))
    assert gap.winner is None
    assert "within the noise" in repr(gap)


def test_diverged_runs_are_shown_and_never_averaged_away():
    result = compare(made_up, {"a": {}, "b": {}}, {"a": [0.1, 10], "b": [10]})
    assert "5 of 5 diverged" in repr(result)
    assert np.isnan(result.mean("b"))
    assert result.gap("a", "b").winner is None
    assert result.plot().get_legend_handles_labels()[1] == ["a", "b (5 diverged)"]
    assert result.plot_rates().get_xlim()[1] > 10
    plt.close("all")


def test_real_runs_and_a_separate_tuning_seed(half, points):
    seen = []

    def train(lr, seed, sizes):
        seen.append(seed)
        return half.fit(half.mlp(sizes, seed=seed), points, points, lr, seed=seed, epochs=60)

    methods = {"linear": {"sizes": [2, 3]}, "deep": {"sizes": [2, 32, 32, 3]}}
    assert compare(train, methods, [0.01, 0.3]).gap("deep", "linear").winner == "deep"
    assert seen == [5, 5, 0, 1, 2, 3, 4] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seeds": [0, 1]}, "three seeds"),
        ({"seeds": [0, 1, 1]}, "all different"),
        ({"rates": {"other": [0.1]}}, "no learning rate"),
        ({"metric": "train_loss"}, "Choose from: val_accuracy, val_loss"),
        ({"train": lambda lr, seed: History()}, "Pass validation data"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ValueError, match=message):
        compare(**({"train": made_up, "methods": {"a": {}}, "rates": [0.1]} | options))
