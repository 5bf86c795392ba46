"""What is learned is declared, in both halves."""

import copy
import inspect
import pickle

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from numpy.testing import assert_allclose, assert_array_equal

from mlp_course import bridge, data, loop, pytorch, scratch


def own_cross_entropy(half):
    return lambda z, y: (scratch.cross_entropy if half.is_numpy else F.cross_entropy)(z, y)


def test_an_own_loss_must_say_what_it_takes_from_a_softmax(half):
    model, pair = half.with_weights([[5], [0]], "softmax"), ([[1]], [0])
    with pytest.raises(ValueError, match="loss_takes='logits'"):
        half.evaluate(model, pair, own_cross_entropy(half))
    score = half.evaluate(model, pair, own_cross_entropy(half), loss_takes="logits")
    assert score.loss == pytest.approx(0.0067, abs=1e-4)


def test_an_own_loss_with_integer_targets_must_say_its_task(half, points):
    model = half.mlp([2, 3])
    with pytest.raises(ValueError, match="Pass task="):
        half.fit(model, points, loss=own_cross_entropy(half))
    history = half.fit(model, points, points, loss=own_cross_entropy(half), task="multiclass")
    assert half.evaluate(model, points) == (history.val_loss[-1], history.val_accuracy[-1])


@pytest.mark.parametrize("last", ["softmax", "identity"])
@pytest.mark.parametrize("dtype", [float, int, bool])
def test_one_hot_labels_train_as_class_numbers_do(half, points, last, dtype):
    x, y = points
    plain, one_hot = (
        half.fit(half.mlp([2, 3], last=last), pair, pair, loss="cross_entropy")
        for pair in (points, (x, np.eye(3, dtype=dtype)[y]))
    )
    assert_allclose(plain.val_loss, one_hot.val_loss, rtol=1e-5)
    assert plain.val_accuracy == one_hot.val_accuracy


def test_one_fraction_cannot_change_what_predict_means(half, rng):
    x, y = rng.normal(size=(50, 2)), np.append(rng.integers(2, size=49), 0.5)
    with pytest.raises(ValueError, match="not all the targets are 0 or 1"):
        half.fit(half.mlp([2, 1], last="sigmoid"), (x, y))
    with pytest.raises(ValueError, match="all the targets are 0.0 or 1.0"):
        half.fit(half.mlp([2, 1], last="sigmoid"), (x, y.round()), loss="mse")
    for targets in (y, y.round()):
        for task, kind in [("binary", "i"), ("regression", "f")]:
            for loss in (None, "mse", "binary_cross_entropy"):
                model = half.mlp([2, 1], last="sigmoid")
                half.fit(model, (x, targets), task=task, loss=loss, epochs=1)
                assert model.predict(x).dtype.kind == kind


def test_several_sigmoids_get_no_credit_for_always_saying_no(half):
    model = half.with_weights(-np.ones((10, 10)), "sigmoid")
    assert half.evaluate(model, (np.eye(10), np.eye(10))).accuracy == 0
    model = half.with_weights(2 * np.eye(10) - 1, "sigmoid")
    assert half.evaluate(model, (np.eye(10), np.eye(10))).accuracy == 1


@pytest.mark.parametrize(("n_out", "last"), [(3, "identity"), (3, "softmax"), (1, "sigmoid")])
def test_ignored_labels_are_as_if_absent(half, points, n_out, last):
    x, y = points[0], points[1] % max(n_out, 2)
    kept = np.arange(len(y)) % 4 > 0
    options = {"batch_size": len(y), "label_smoothing": 0.1 * (n_out > 1)}
    marked, removed = (
        half.fit(half.mlp([2, 8, n_out], last=last), pair, pair, **options)
        for pair in ((x, np.where(kept, y, -100)), (x[kept], y[kept]))
    )
    for name in ("train_loss", "val_loss", "train_accuracy", "val_accuracy"):
        assert_allclose(getattr(marked, name), getattr(removed, name), rtol=1e-5)


def test_batches_without_labels_are_skipped(half, points):
    y = np.where(np.arange(150) < 3, points[1], -100)
    history = half.fit(half.mlp([2, 3]), (points[0], y), batch_size=5, epochs=2)
    assert np.isfinite(history.train_loss).all()
    assert 2 <= np.isfinite(history.step_loss).sum() <= 6
    with pytest.raises(ValueError, match="All the training labels are ignored"):
        half.fit(half.mlp([2, 3]), (points[0], np.full(150, -100)))


def test_validation_sequences_of_another_length(half):
    short, long = (data.reversals(64, n, seed=0)[0] for n in (4, 9))
    pairs = [(ids, np.where(ids, ids, -100)) for ids in (short, long)]
    model = half.module.Embeddings(10, 10)
    assert half.fit(model, *pairs, lr=1, epochs=50).val_accuracy[-1] == 1


def test_copied_weights_keep_their_meaning_and_bare_ones_ask_for_it(half, points):
    x, y = points[0], (points[1] > 0).astype(float)
    trained, fresh = half.mlp([2, 8, 1]), half.mlp([2, 8, 1], seed=1)
    half.fit(trained, (x, y), task="binary")
    for ask in (lambda: fresh.predict(x), lambda: half.evaluate(fresh, (x, y))):
        with pytest.raises(ValueError, match="Pass task="):
            ask()
    bridge.copy_weights(trained, fresh)
    for twin in (fresh, copy.deepcopy(trained), pickle.loads(pickle.dumps(trained))):
        assert_array_equal(twin.predict(x), trained.predict(x))
        assert half.evaluate(twin, (x, y)) == half.evaluate(trained, (x, y))


def test_a_second_fit_continues_the_objective_unless_told_otherwise(half, points):
    model, pair = half.mlp([2, 1]), (points[0], (points[1] > 0).astype(float))
    half.fit(model, pair, task="binary")
    assert half.fit(model, pair).train_accuracy
    assert not half.fit(model, pair, loss="mse").train_accuracy
    assert model.predict(points[0]).dtype.kind == "f"


def test_an_own_loss_does_not_stop_a_model_from_being_saved(half, points):
    model = half.mlp([2, 3])
    half.fit(model, points, loss=own_cross_entropy(half), task="multiclass")
    twin = pickle.loads(pickle.dumps(model))
    assert_array_equal(twin.predict(points[0]), model.predict(points[0]))
    with pytest.raises(ValueError, match="Pass it as loss="):
        half.evaluate(twin, points)
    assert half.evaluate(twin, points, own_cross_entropy(half)) == half.evaluate(model, points)


@pytest.mark.parametrize("frozen", [True, False])
def test_a_batchnorm_in_evaluation_mode_stays_frozen(half, points, frozen):
    model = half.mlp([2, 4, 3], norm="batch")
    (norm,) = (layer for layer in model.modules() if hasattr(layer, "running_mean"))
    norm.train(not frozen)
    half.fit(model, points, points)
    assert norm.training != frozen
    assert bool(norm.running_mean.any()) != frozen


@pytest.mark.parametrize(
    ("owner", "method"),
    [
        (scratch.Sequential, "forward"),
        (scratch.Sequential, "backward"),
        (scratch.Linear, "backward"),
        (pytorch.MLP, "forward"),
    ],
)
def test_fit_runs_the_real_passes(owner, method, points, monkeypatch):
    half = pytorch if owner is pytorch.MLP else scratch
    model, optimizer = (
        (net := pytorch.MLP(2, [], 3, "relu", "softmax"), torch.optim.SGD(net.parameters(), 0.1))
        if half is pytorch
        else (net := scratch.MLP([2, 3], ["softmax"]), scratch.SGD(net.parameters(), 0.1))
    )
    real, callers = getattr(owner, method), []

    def watched(self, *arguments):
        callers.append({frame.function for frame in inspect.stack(0)})
        return real(self, *arguments)

    monkeypatch.setattr(owner, method, watched)
    history = half.fit(model, points, optimizer=optimizer, epochs=1)
    assert sum("train_step" in names for names in callers) == len(history.step_loss)


def test_every_option_is_a_documented_keyword(half):
    keywords = inspect.signature(half.module.fit).parameters
    assert all(f"    {name}: " in half.module.fit.__doc__ for name in keywords)
    for name, default in vars(loop.Options()).items():
        assert name == "factor" or keywords[name].default == default
