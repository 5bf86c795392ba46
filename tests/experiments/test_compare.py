import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

from mlp_course.experiments import Gap, compare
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
    assert "0.01*" in repr(result)
    assert ("84.00 ± 3.16 %" if metric == "val_accuracy" else "0.160 ± 0.032") in repr(result)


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


def noisy(lr, seed, stream, bonus=0.0, best=0.1):
    """Neighbouring rates are about one deviation apart, so one tuning run often picks badly."""
    noise = np.random.default_rng([seed, stream, round(1e4 * lr)]).normal(0, 0.01)
    score = 0.8 + bonus + noise - 0.012 * abs(np.log(lr / best))
    return History(val_loss=[1 - score], val_accuracy=[score])


@pytest.mark.parametrize(
    ("other", "low", "high"),
    [({}, 0.01, 0.06), ({"best": 0.3}, 0.01, 0.06), ({"bonus": 0.04}, 0.85, 1)],
)
def test_how_often_there_is_a_winner(other, low, high):
    """Equally good methods get one at most about 5% of the time, and a real lead is found."""
    pairs = ({"a": {"stream": 2 * k}, "b": {"stream": 2 * k + 1} | other} for k in range(1000))
    winners = [compare(noisy, pair, [0.03, 0.1, 0.3]).gap("a", "b").winner for pair in pairs]
    assert low < np.mean([winner is not None for winner in winners]) <= high


def test_a_verdict_needs_rates_that_were_tuned_on_its_measure():
    calls = []

    def train(lr, seed, best):
        calls.append((lr, seed, best))
        return History(val_loss=[lr + 1e-4 * seed], val_accuracy=[0.9 - abs(lr - best)])

    by_loss = compare(
        train, {"a": {"best": 0.1}, "b": {"best": 0.3}}, [0.1, 0.3], metric="val_loss"
    )
    unfair = by_loss.gap("a", "b", "val_accuracy")
    assert unfair.mean == pytest.approx(0.2) and unfair.winner is None
    assert "tuned_on('val_accuracy')" in repr(unfair) and "val_accuracy" not in repr(by_loss)
    by_accuracy = by_loss.tuned_on("val_accuracy")
    assert by_accuracy.rates == {"a": 0.1, "b": 0.3} and by_accuracy.gap("a", "b").mean == 0
    assert len(calls) == len(set(calls))


def test_small_losses_keep_their_digits():
    assert "-0.00020 ± 0.00001" in repr(Gap("a", "b", "val_loss", -2e-4, 1e-5))
