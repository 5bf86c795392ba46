import numpy as np
import pytest
import torch
import torch.nn.functional as F
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

from mlp_course import pytorch, scratch


def first_loss(model, train, **options):
    optimizer = torch.optim.SGD(model.parameters(), lr=0)
    return pytorch.fit(model, train, optimizer=optimizer, epochs=1, **options).train_loss[0]


@pytest.mark.parametrize(
    ("head", "loss"),
    [
        (nn.Softmax(1), None),
        (nn.Softmax(1), nn.CrossEntropyLoss()),
        (nn.Softmax(1), F.cross_entropy),
        (nn.LogSoftmax(1), nn.NLLLoss()),
        (nn.Identity(), lambda z, y: F.cross_entropy(z, y)),
    ],
)
def test_any_module_and_any_spelling_of_cross_entropy(head, loss, points):
    x, y = map(torch.tensor, points)
    linear = nn.Linear(2, 3)
    expected = F.cross_entropy(linear(x), y).item()
    model = nn.Sequential(linear, head)
    assert first_loss(model, (x, y), loss=loss, task="multiclass") == pytest.approx(expected)
    assert_array_equal(pytorch.predict(model, x), linear(x).argmax(1))


def test_losses_that_would_mislead_are_refused(points):
    class Hidden(nn.Linear):
        def forward(self, x):
            return super().forward(x).softmax(1)

    with pytest.raises(ValueError, match="already probabilities"):
        first_loss(Hidden(2, 3), points)
    with pytest.raises(ValueError, match="needs log-probabilities"):
        first_loss(pytorch.MLP(2, [], 3, output_activation="softmax"), points, loss=nn.NLLLoss())
    with pytest.raises(ValueError, match="must be a mean"):
        first_loss(nn.Linear(2, 3), points, loss=nn.CrossEntropyLoss(reduction="sum"))


def test_seeds_leave_the_global_generator_alone(points):
    before = torch.get_rng_state()
    first_loss(pytorch.MLP(2, [4], 3, dropout_rate=0.5, seed=1), points, seed=1)
    assert torch.equal(before, torch.get_rng_state())


def test_a_layer_that_works_in_place_cannot_change_the_data(points):
    before = points[0].copy()
    model = nn.Sequential(nn.ReLU(inplace=True), nn.Linear(2, 3))
    first_loss(model, points)
    pytorch.predict(model, points[0])
    assert_array_equal(points[0], before)


def test_lsuv_follows_running_order_through_convolutions_and_in_place_relu():
    class Backwards(nn.Module):
        def __init__(self):
            super().__init__()
            self.last, self.first = nn.Linear(4 * 36, 5), nn.Conv2d(1, 4, 3)

        def forward(self, x):
            return self.last(self.first(x).relu_().flatten(1))

    model, x = Backwards(), 10 * torch.rand(32, 1, 8, 8)
    pytorch.lsuv_init(model, x)
    with torch.no_grad():
        for z in (model.first(x), model(x)):
            assert_allclose([z.mean(), z.std(correction=0)], [0, 1], atol=1e-3)
    assert not any(module._forward_pre_hooks for module in model.modules())


@pytest.mark.parametrize("make", [scratch.BatchNorm, pytorch.BatchNorm1d])
def test_batchnorm_by_hand(make):
    layer = make(1, momentum=1)
    with torch.no_grad():
        assert_allclose(layer(torch.tensor([[0.0], [2]])), [[-1], [1]], atol=1e-4)
    assert layer.running_var == 2
    with pytest.raises(ValueError, match=r"expects shape \(batch, 1\)"):
        layer(torch.ones(4, 1, 1))
    with pytest.raises(ValueError, match="at least two examples"):
        layer(torch.ones(1, 1))


@pytest.mark.parametrize("make", [scratch.LayerNorm, pytorch.LayerNorm])
@torch.no_grad()
def test_layernorm_by_hand(make):
    assert make(4)(torch.tensor([[1.0, 0, 0, 0]]))[0, 0] == pytest.approx(1.732, abs=1e-3)
    output = make((2, 2))(torch.arange(4.0).reshape(1, 2, 2))
    assert_allclose(np.ravel(output), [-1.342, -0.447, 0.447, 1.342], atol=1e-3)
    with pytest.raises(ValueError, match=r"ends in \(4,\)"):
        make(4)(torch.ones(4, 1))


def test_hidden_sigmoid_and_nll_on_logits_are_refused(points):
    x, y = points
    with pytest.raises(ValueError, match="sigmoid to them a second time"):
        model = nn.Sequential(nn.Linear(2, 1), nn.Sigmoid(), nn.Flatten(0))
        first_loss(model, (x, y % 2), loss="binary_cross_entropy")
    with pytest.raises(ValueError, match="needs log-probabilities"):
        first_loss(nn.Linear(2, 3), points, loss=nn.NLLLoss())


def test_evaluate_never_swaps_the_loss_silently(points):
    model, train = nn.Linear(2, 2), (points[0], points[0])
    trained = first_loss(model, train, loss=nn.L1Loss())
    assert pytorch.evaluate(model, train, nn.L1Loss()).loss == pytest.approx(trained)
    assert pytorch.evaluate(model, train).loss == pytest.approx(trained)
