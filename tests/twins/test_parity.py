"""The NumPy half against PyTorch, in float64."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from mlp_course import bridge, pytorch, scratch
from mlp_course.pytorch.losses import LOSSES as TORCH_LOSSES
from mlp_course.pytorch.mlp import ACTIVATIONS as TORCH_ACTIVATIONS
from mlp_course.scratch.activations import ACTIVATIONS
from mlp_course.scratch.losses import LOSSES

EXACT = {"rtol": 0, "atol": 1e-10}
seeds = st.integers(0, 2**32)


def twins(sizes, hidden, last, norm=None, seed=0):
    activations = [hidden] * (len(sizes) - 2) + [last]
    model = scratch.MLP(sizes, activations, norm=norm, seed=seed, dtype=np.float64)
    net = pytorch.MLP(sizes[0], sizes[1:-1], sizes[-1], hidden, last, norm).double()
    bridge.copy_weights(model, net)
    return model, net


def assert_same_passes(layer, module, x, rng):
    tensor = torch.tensor(x, requires_grad=True)
    output, expected = layer(x), module(tensor)
    upstream = rng.normal(size=output.shape)
    module.zero_grad()
    expected.backward(torch.tensor(upstream))
    assert_allclose(output, expected.detach(), **EXACT)
    assert_allclose(layer.backward(upstream), tensor.grad, **EXACT)
    for p, q in zip(layer.parameters(), module.parameters(), strict=True):
        assert_allclose(p.grad, q.grad, **EXACT)


def test_both_halves_have_the_same_activations():
    assert list(ACTIVATIONS) == list(TORCH_ACTIVATIONS)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation_at_zero_and_far_out(name, rng):
    x = np.array([[0, 1e-9, -1e-9, 1, -1], [30, -30, 800, -800, 0]], float)
    assert_same_passes(ACTIVATIONS[name](), TORCH_ACTIVATIONS[name](), x, rng)


@pytest.mark.parametrize("hidden", ACTIVATIONS)
@given(
    sizes=st.lists(st.integers(2, 6), min_size=2, max_size=4),
    last=st.sampled_from(list(ACTIVATIONS)),
    norm=st.sampled_from([None, "batch", "layer"]),
    seed=seeds,
)
def test_every_gradient_of_an_mlp(hidden, sizes, last, norm, seed):
    rng = np.random.default_rng(seed)
    model, net = twins(sizes, hidden, last, norm, seed)
    for p in model.parameters():
        p.value += rng.normal(0, 0.2, p.value.shape)
    bridge.copy_weights(model, net)
    assert_same_passes(model, net, rng.normal(size=(7, sizes[0])), rng)


def test_linear_on_sequences(rng):
    layer, module = scratch.Linear(4, 3, dtype=np.float64), torch.nn.Linear(4, 3).double()
    bridge.copy_weights(module, layer)
    assert_same_passes(layer, module, rng.normal(size=(2, 5, 4)), rng)


def test_dropout_with_the_same_mask(rng):
    layer, x = scratch.Dropout(0.3, seed=0), torch.tensor(rng.normal(size=(6, 5)))
    kept = torch.tensor(layer(x.numpy()) != 0)
    (x.requires_grad_() * kept / 0.7).sum().backward()
    assert_allclose(layer.backward(np.ones((6, 5))), x.grad, **EXACT)


@pytest.mark.parametrize("name", [*LOSSES, "smoothed"])
@given(n=st.integers(1, 6), k=st.integers(2, 10), scale=st.sampled_from([1, 300]), seed=seeds)
def test_losses(name, n, k, scale, seed):
    rng = np.random.default_rng(seed)
    z = torch.tensor(rng.normal(0, scale, (n, k)), requires_grad=True)
    y = rng.integers(k, size=n) if name in ("cross_entropy", "smoothed") else rng.random((n, k))
    if name == "smoothed":
        loss, grad = scratch.smoothed_cross_entropy(z.detach().numpy(), y, 0.1)
        expected = torch.nn.functional.cross_entropy(z, torch.tensor(y), label_smoothing=0.1)
    else:
        loss, grad = LOSSES[name](z.detach().numpy(), y)
        expected = TORCH_LOSSES[name](z, torch.tensor(y))
    expected.backward()
    assert loss == pytest.approx(expected.item(), rel=1e-13, abs=1e-12)
    assert_allclose(grad, z.grad, **EXACT)


@pytest.mark.parametrize(
    ("last", "n_out", "norm", "extra"),
    [
        ("softmax", 10, None, {}),
        ("sigmoid", 1, None, {}),
        ("tanh", 1, None, {}),
        ("identity", 10, "batch", {"label_smoothing": 0.1, "clip_norm": 0.5}),
        ("log_softmax", 10, "layer", {"schedule": "cosine"}),
    ],
)
def test_200_steps_in_lockstep(mnist, last, n_out, norm, extra):
    x, y = (part[:640] for part in mnist.train)
    y = {"sigmoid": y % 2, "tanh": y / 10}.get(last, y)
    model, net = twins([784, 32, 16, n_out], "relu", last, norm)
    sgd = {"lr": 0.02, "momentum": 0.9, "weight_decay": 1e-3}
    run = {"epochs": 10, "batch_size": 32, "seed": 1} | extra
    ours = scratch.fit(model, (x, y), optimizer=scratch.SGD(model.parameters(), **sgd), **run)
    theirs = pytorch.fit(net, (x, y), optimizer=torch.optim.SGD(net.parameters(), **sgd), **run)
    assert len(ours.step_loss) == 200
    assert ours.train_loss[-1] < ours.train_loss[0]
    assert_allclose(ours.step_loss, theirs.step_loss, rtol=0, atol=1e-8)
    tensors = [t for t in net.state_dict().values() if t.is_floating_point()]
    for a, b in zip(model.state().values(), tensors, strict=True):
        assert_allclose(a, b, rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    ("ours", "by_hand", "built_in", "size", "shape"),
    [
        (scratch.BatchNorm, pytorch.BatchNorm1d, torch.nn.BatchNorm1d, 4, (6, 4)),
        (scratch.LayerNorm, pytorch.LayerNorm, torch.nn.LayerNorm, 4, (3, 5, 4)),
        (scratch.LayerNorm, pytorch.LayerNorm, torch.nn.LayerNorm, (5, 4), (3, 5, 4)),
    ],
)
def test_normalization_in_both_modes(ours, by_hand, built_in, size, shape, rng):
    for make in (by_hand, built_in):
        layer, module = ours(size, dtype=np.float64), make(size).double()
        for p in layer.parameters():
            p.value += rng.normal(size=p.value.shape)
        bridge.copy_weights(layer, module)
        for training in (True, True, True, False):
            x = rng.normal(2, 3, shape)
            assert_same_passes(layer.train(training), module.train(training), x, rng)
        for name in layer.buffers:
            assert_allclose(getattr(layer, name), getattr(module, name), **EXACT)


def run_optimizers(ours, theirs, options, shape, rng):
    p = scratch.Parameter(rng.normal(size=shape))
    q, start = torch.tensor(p.value, requires_grad=True), p.value.copy()
    optimizers = ours([p], **options), theirs([q], **options)
    for _ in range(100):
        p.grad = rng.normal(size=shape) * 10.0 ** rng.integers(-3, 1)
        q.grad = torch.tensor(p.grad)
        for optimizer in optimizers:
            optimizer.step()
        assert_allclose(p.grad, q.grad, rtol=0, atol=0)
    return p.value - start, q.detach().numpy() - start


@pytest.mark.parametrize("weight_decay", [0, 0.1])
@pytest.mark.parametrize(
    ("ours", "theirs", "options"),
    [
        (scratch.SGD, torch.optim.SGD, {}),
        (scratch.SGD, torch.optim.SGD, {"momentum": 0.9}),
        (scratch.SGD, torch.optim.SGD, {"momentum": 0.9, "nesterov": True}),
        (scratch.RMSProp, torch.optim.RMSprop, {}),
        (scratch.Adam, torch.optim.Adam, {}),
        (scratch.Adam, torch.optim.Adam, {"betas": (0.0, 0.9), "eps": 1e-3}),
        (scratch.AdamW, torch.optim.AdamW, {}),
    ],
)
def test_optimizers(ours, theirs, options, weight_decay, rng):
    options = options | {"lr": 0.01, "weight_decay": weight_decay}
    assert_allclose(*run_optimizers(ours, theirs, options, (4, 3), rng), **EXACT)


@pytest.mark.parametrize("weight_decay", [0, 0.1])
@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_as_closely_as_bfloat16_allows(shape, weight_decay, rng):
    options = {"lr": 0.01, "weight_decay": weight_decay}
    ours, theirs = run_optimizers(scratch.Muon, torch.optim.Muon, options, shape, rng)
    # bfloat16 keeps 8 bits, so each of the five iterations may be off by 2 ** -8.
    assert np.linalg.norm(ours - theirs) < 5 * 2**-8 * np.linalg.norm(theirs)
