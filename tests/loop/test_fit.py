"""`fit` and prediction, in both halves."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlp_course import data, schedules
from mlp_course.loop import DivergenceError


@pytest.mark.parametrize("last", ["softmax", "log_softmax", "identity"])
def test_learns_classes(half, points, last):
    model = half.mlp([2, 32, 32, 3], last=last)
    history = half.fit(model, points, points, lr=0.2, epochs=150, batch_size=25, schedule="linear")
    assert (model.predict(points[0]) == points[1]).mean() == history.val_accuracy[-1] > 0.95
    assert_allclose(model.predict_proba(points[0]).sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("last", "loss"), [("sigmoid", None), ("identity", "binary_cross_entropy"), ("sigmoid", "mse")]
)
def test_learns_two_classes(half, rng, last, loss):
    x = rng.normal(size=(200, 2))
    y = x[:, 0] > x[:, 1]
    model = half.mlp([2, 8, 1], last=last)
    history = half.fit(model, (x, y), (x, y), lr=0.5, epochs=40, loss=loss)
    assert (model.predict(x) == y).mean() == history.val_accuracy[-1] > 0.95
    assert half.evaluate(model, (x, y)).accuracy == history.val_accuracy[-1]


@pytest.mark.parametrize("shape", [(200,), (200, 1), (200, 3)])
def test_learns_values(half, rng, shape):
    x = rng.normal(size=(200, 3))
    y = 2 * x[:, : np.prod(shape) // 200].reshape(shape) + 1
    model = half.mlp([3, y.size // 200])
    history = half.fit(model, (x, y), epochs=60)
    assert_allclose(model.predict(x), y.squeeze(), atol=1e-2)
    assert history.train_accuracy == history.val_loss == []
    with pytest.raises(ValueError, match="no probabilities"):
        model.predict_proba(x)


def test_one_sigmoid_output_predicts_both_classes(half):
    assert_array_equal(half.with_weights([[10]], "sigmoid").predict([-1, 1]), [0, 1])
    assert_array_equal(half.with_weights([[10]]).predict([-1, 1], task="regression"), [-10, 10])


def test_targets_do_not_broadcast(half):
    x = np.arange(4.0)
    assert half.evaluate(half.with_weights([[1]]), (x[:, None], x)).loss == 0


@pytest.mark.parametrize("last", ["softmax", "log_softmax", "identity"])
def test_cross_entropy_is_given_logits(half, last):
    perfect = half.with_weights(100 * np.eye(10), last)
    assert half.evaluate(perfect, (np.eye(10), np.arange(10))).loss == 0
    assert half.evaluate(half.with_weights([[1000], [0]], last), ([[1]], [1])).loss == 1000


@pytest.mark.parametrize("losses", [[0, 0, 9], [0, 0, 0, 0, 0, 36]])
def test_epoch_loss_counts_each_example_once(half, losses):
    train = np.ones((len(losses), 1)), np.sqrt(losses)
    for seed in range(4):
        options = {"epochs": 1, "batch_size": len(losses) * 2 // 3, "seed": seed}
        history = half.fit(half.with_weights([[0]]), train, lr=0, **options)
        assert history.train_loss == [pytest.approx(np.mean(losses))]


@pytest.mark.parametrize("batch_size", [1, 10])
def test_weight_decay_ignores_batch_size_and_stays_out_of_the_loss(half, batch_size):
    model, train = half.with_weights([[1]]), (np.zeros((batch_size, 1)), np.zeros(batch_size))
    optimizer = half.optimizer(model, lr=0.25, weight_decay=1)
    history = half.fit(model, train, optimizer=optimizer, epochs=1, batch_size=batch_size)
    assert half.weights(model)[0] == 0.75
    assert history.train_loss == [0]


def test_adamw_decay_is_decoupled(half):
    model = half.with_weights([[1]])
    optimizer = half.optimizer(model, "AdamW", lr=0.1, weight_decay=0.1)
    half.fit(model, (np.zeros((2, 1)), np.zeros(2)), optimizer=optimizer, epochs=1)
    assert half.weights(model)[0].item() == pytest.approx(0.99)


@pytest.mark.parametrize("training", [True, False])
def test_dropout_is_on_in_training_and_off_in_prediction(half, points, training):
    model = half.mlp([2, 32, 3], last="softmax", dropout_rate=0.5).train(training)
    assert_array_equal(model.predict_proba(points[0]), model.predict_proba(points[0]))
    history = half.fit(model, points, points, lr=0, epochs=3)
    assert np.abs(np.diff(history.train_loss)).min() > 1e-4
    assert len(set(history.val_loss)) == 1
    assert all(layer.training == training for layer in model.modules())


def test_a_seed_fixes_the_run_and_the_data_is_left_alone(half, points):
    def run(seed):
        model = half.mlp([2, 8, 3], dropout_rate=0.2)
        return half.fit(model, points, seed=seed, epochs=2).step_loss

    for array in points:
        array.flags.writeable = False
    assert run(1) == run(1) != run(2)


def test_schedule_sets_every_step_and_the_rate_is_put_back(half, points):
    model = half.mlp([2, 3])
    optimizer = half.optimizer(model, lr=0.6)
    for _ in range(2):
        history = half.fit(model, points, optimizer=optimizer, epochs=2, schedule=schedules.linear)
        assert_allclose(history.step_lr, [0.6, 0.5, 0.4, 0.3, 0.2, 0.1])
    before = half.weights(model)
    half.fit(model, points, optimizer=optimizer, schedule=lambda step, total: 0)
    assert_array_equal(before[0], half.weights(model)[0])


@pytest.mark.parametrize("n", [65, 513])
def test_batchnorm_with_one_example_left_over(half, n):
    x, y = data.spirals(n, seed=0)
    model = half.mlp([2, 8, 3], norm="batch")
    history = half.fit(model, (x, y), (x, y), batch_size=64)
    assert history.train_loss[-1] < history.train_loss[0]
    assert history.val_accuracy[-1] == pytest.approx((model.predict(x) == y).mean())


@pytest.mark.parametrize("monitor", ["val_loss", "val_accuracy"])
def test_early_stopping_restores_the_best_weights(half, points, monitor):
    val = points[0], (points[1] + 1) % 3  # gets worse as training succeeds
    model = half.mlp([2, 32, 3], norm="batch")
    history = half.fit(model, points, val, epochs=50, patience=3, monitor=monitor)
    best = np.argmin(history.val_loss) if monitor == "val_loss" else np.argmax(history.val_accuracy)
    assert history.best_epoch == best == len(history.val_loss) - 4
    assert half.evaluate(model, val).loss == history.val_loss[best] != history.val_loss[-1]


X, Y = np.ones((4, 2)), np.array([0, 1, 2, 0])


@pytest.mark.parametrize("split", ["training", "validation"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ((X[:0], Y[:0]), "empty"),
        ((X * [1, np.nan], Y), "inputs hold NaN"),
        ((X * 1e60, Y), "infinite in float32"),
        ((X, Y * np.nan), "targets hold NaN"),
        ((X, Y[:3]), "4 inputs but 3 targets"),
        ((X, Y + 1), "from 0 to 2; got 3"),
        ((X, Y - 1), "from 0 to 2; got -1"),
        ((X, Y + 0.5), "whole numbers"),
        ((X, 1 - np.eye(3)[Y]), "sum to 1"),
        ((X, list("abca")), "real numbers"),
        (([[1, 2], [3]], [0, 1]), "same shape"),
        ((np.ones((4, 5)), Y), "expects 2 features"),
        (X, r"pair \(x, y\)"),
    ],
)
def test_bad_data_stops_before_any_training(half, split, bad, message):
    model = half.mlp([2, 3], last="softmax")
    before = half.weights(model)
    with pytest.raises(ValueError, match=message):
        half.fit(model, *((bad,) if split == "training" else ((X, Y), bad)))
    assert_array_equal(before[0], half.weights(model)[0])


@pytest.mark.parametrize(
    ("sizes", "last", "options", "message"),
    [
        ([2, 1], "identity", {}, "ambiguous"),
        ([2, 1], "sigmoid", {}, "between 0 and 1"),
        ([2, 3], "sigmoid", {"loss": "cross_entropy"}, "goes with loss='binary"),
        ([2, 3], "identity", {"loss": "mse"}, r"shape \(4, 3\) but the targets"),
        ([2, 3], "identity", {"loss": "hinge"}, "Choose from: cross_entropy"),
        ([2, 3], "identity", {"task": "classes"}, "Choose from: multiclass"),
        ([2, 3], "softmax", {"task": "binary"}, "and task='multiclass'"),
        ([2, 3], "identity", {"epochs": 0}, "epochs must be"),
        ([2, 3], "identity", {"batch_size": 2.5}, "batch_size must be"),
        ([2, 3], "identity", {"patience": 2}, "needs validation data"),
        ([2, 3], "identity", {"schedule": lambda step, total: -1}, "schedule gave -1"),
        ([2, 1], "identity", {"loss": "mse", "label_smoothing": 0.1}, "only with"),
    ],
)
def test_bad_options(half, sizes, last, options, message):
    with pytest.raises(ValueError, match=message):
        half.fit(half.mlp(sizes, last=last), (X, Y), **options)


def test_the_optimizer_of_another_model_is_refused(half):
    stale = half.optimizer(half.mlp([2, 3]), lr=0.1)
    with pytest.raises(ValueError, match="none of this model's parameters"):
        half.fit(half.mlp([2, 3]), (X, Y), optimizer=stale)


@pytest.mark.parametrize("regression", [True, False])
def test_divergence_is_reported(half, points, regression):
    model = half.mlp([2, 16, 16, 1 if regression else 3]).eval()
    with pytest.raises(DivergenceError, match="lower the learning rate"):
        half.fit(model, (points[0], points[0][:, 0] if regression else points[1]), lr=1e3)
    assert not model.training


def test_one_huge_target_is_not_divergence(half):
    y = np.append(np.zeros(99), 1e5)
    history = half.fit(half.mlp([1, 1]), (np.ones(100), y), lr=1e-3, batch_size=4, epochs=2)
    assert len(history.train_loss) == 2


def test_progress_bar_shows_unless_turned_off():
    program = (
        "from mlp_course import data, scratch; m = scratch.MLP([2, 3], ['softmax']);"
        "scratch.fit(m, data.spirals(), optimizer=scratch.SGD(m.parameters(), 0.1), progress={})"
    )
    env = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    shown, hidden = (
        subprocess.check_output([sys.executable, "-c", program.format(flag)], env=env)
        for flag in (True, False)
    )
    assert b"0% |" in shown
    assert hidden == b""
