"""Constructors and initializers, in both halves."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from mlp_course import bridge, scratch


def linear_outputs(model, sizes, x, activation="relu"):
    """The output of each linear layer, computed by a NumPy twin."""
    twin = scratch.MLP(sizes, [activation] * (len(sizes) - 1))
    bridge.copy_weights(model, twin)
    outputs = []
    for layer in twin.layers:
        x = layer(x)
        if isinstance(layer, scratch.Linear):
            outputs.append(x)
    return outputs


@pytest.mark.parametrize("sizes", [[2, 3], [2, 4, 3]])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"init_method": "typo"}, "Unknown init_method 'typo'. Choose from: .*he.*lsuv"),
        ({"dropout_rate": 1.5}, r"dropout_rate must be a number in \[0, 1\)"),
        ({"dropout_rate": 1}, "dropout_rate"),
        ({"norm": "group"}, "Choose from: batch, layer"),
        ({"last": "ReLu"}, "Unknown activation"),
        ({"init_method": "lsuv"}, "pass init_batch"),
        ({"init_batch": np.eye(2)}, "only used by"),
    ],
)
def test_bad_options_fail_in_the_constructor(half, sizes, options, message):
    with pytest.raises(ValueError, match=message):
        half.mlp(sizes, **options)


def test_bad_sizes(half):
    with pytest.raises(ValueError, match="at least 1"):
        half.mlp([2, 0, 3])
    with pytest.raises(ValueError, match="always 1"):
        half.mlp([2, 1], last="softmax")


def test_transposed_images_are_flattened(half, rng):
    images = torch.tensor(rng.random((3, 4, 5)), dtype=torch.float32).transpose(1, 2)
    model = half.mlp([20, 2])
    with torch.no_grad():
        assert_array_equal(model(images), model(images.contiguous().view(3, 20)))


@pytest.mark.parametrize(
    ("method", "std"),
    [
        ("small", 0.01),
        ("lecun", 0.1),
        ("xavier", 0.0447),
        ("xavier_uniform", 0.0447),
        ("he", 0.1414),
        ("orthogonal", 1 / 30),
        ("pytorch_default", 0.0577),
    ],
)
def test_scale_of_100_to_900(half, method, std):
    weight, bias = half.weights(half.mlp([100, 900], init_method=method))
    assert weight.shape == (900, 100)
    assert weight.std() == pytest.approx(std, rel=0.01)
    assert not bias.any()


def test_orthogonal_carries_a_signal_through_30_relu_layers(half, rng):
    model = half.mlp([128] * 31, init_method="orthogonal")
    weight = half.weights(model)[0]
    assert_allclose(weight @ weight.T, 2 * np.eye(128), atol=1e-5)
    assert 0.1 < model.predict(rng.normal(size=(64, 128)), task="regression").std() < 10


@pytest.mark.parametrize("activation", ["relu", "tanh", "gelu"])
def test_lsuv_gives_30_layers_unit_variance(half, mnist, activation):
    sizes, batch = [784, *[64] * 29, 10], mnist.train[0][:128]
    model = half.mlp(sizes, activation, init_method="lsuv", init_batch=batch, dropout_rate=0.5)
    outputs = linear_outputs(model, sizes, batch, activation)
    assert_allclose([(z.mean(), z.std()) for z in outputs], [(0, 1)] * 30, atol=1e-3)
    gram = (weight := half.weights(model)[2]) @ weight.T
    assert_allclose(gram / gram[0, 0], np.eye(64), atol=1e-4)
    assert model.training


def test_lsuv_targets(half, rng):
    model, batch = half.mlp([4, 8, 3]), rng.normal(size=(50, 4))
    half.lsuv_init(model, batch, target_std=0.5, target_mean=2, seed=0)
    outputs = linear_outputs(model, [4, 8, 3], batch)
    assert_allclose([(z.mean(), z.std()) for z in outputs], [(2, 0.5)] * 2, atol=1e-3)


@pytest.mark.parametrize("constant", [True, False])
def test_failed_lsuv_leaves_the_model_as_it_was(half, rng, constant):
    model, x = half.mlp([4, 8, 3]), rng.normal(size=(9, 4))
    before = model.predict(x, task="regression")
    with pytest.raises(ValueError, match="LSUV"):
        # A mean of -100 silences every ReLU, so the second layer fails after the first has changed.
        half.lsuv_init(model, np.ones((9, 4)) if constant else x, target_mean=-100)
    assert model.training
    assert_array_equal(model.predict(x, task="regression"), before)
