"""Users' own modules and PyTorch's losses."""

import io

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

from mlp_course import pytorch


def fit(model, train, val=None, lr=0.02, **options):
    optimizer = torch.optim.Adam(model.parameters(), lr)
    return pytorch.fit(model, train, val, optimizer=optimizer, seed=0, **options)


class Ending(nn.Module):
    def __init__(self, end, width=1):
        super().__init__()
        torch.manual_seed(0)
        self.a, self.b, self.end = nn.Linear(2, 16), nn.Linear(16, width), end

    def forward(self, x):
        return self.end(self.b(torch.tanh(self.a(x))))


@pytest.fixture
def sides(points):
    return points[0], (points[0][:, 0] > 0).astype(int)


@pytest.mark.parametrize(
    "end",
    [
        torch.sigmoid,
        lambda z: z.sigmoid().squeeze(1),
        lambda z: z.sigmoid().clamp(1e-6, 1 - 1e-6),
        lambda z: 1 / (1 + (-z).exp()),
    ],
)
def test_an_own_sigmoid_is_refused_as_logits_and_works_with_bceloss(end, sides):
    with pytest.raises(ValueError, match="sigmoid to them a second time"):
        fit(Ending(end), sides, loss="binary_cross_entropy")
    history = fit(model := Ending(end), sides, sides, loss=nn.BCELoss())
    assert history.val_accuracy[-1] == np.mean(pytorch.predict(model, sides[0]) == sides[1]) > 0.9
    assert_allclose(
        pytorch.predict_proba(model, sides[0]), model(torch.tensor(sides[0])).detach().ravel()
    )


def test_a_sigmoid_layer_that_also_serves_inside_the_model(sides):
    shared = nn.Sigmoid()
    model = nn.Sequential(nn.Linear(2, 8), shared, nn.Linear(8, 1), shared)
    history = fit(model, sides, sides)
    x, y = map(torch.tensor, sides)
    assert history.val_loss[-1] == pytest.approx(nn.BCELoss()(model(x)[:, 0], 1.0 * y).item(), 1e-5)
    assert not model._forward_hooks and not shared._forward_hooks


def test_a_softmax_over_the_examples_is_refused(points):
    with pytest.raises(ValueError, match="over axis 0"):
        fit(nn.Sequential(nn.Linear(2, 3), nn.Softmax(dim=0)), points)


def test_a_forward_of_ones_own_is_what_is_scored(points):
    class Halved(pytorch.MLP):
        def forward(self, x):
            return super().forward(x / 2)

    model = Halved(2, [8], 3, output_activation="softmax", seed=0)
    history, (x, y) = fit(model, points, points), map(torch.tensor, points)
    assert history.val_loss[-1] == pytest.approx(nn.NLLLoss()(model(x).log(), y).item(), 1e-5)


def test_a_softmax_that_is_added_only_in_training_is_refused(points):
    model = Ending(lambda z: z.softmax(1) if model.training else z, 3)
    with pytest.raises(ValueError, match="a second time"):
        fit(model, points)


def test_frozen_models_and_inference_mode_still_show_their_head(points):
    model = Ending(lambda z: z.softmax(1), 3).requires_grad_(False)
    with torch.inference_mode():
        assert_allclose(pytorch.predict_proba(model, points[0]), model(torch.tensor(points[0])))
    ids = nn.Sequential(nn.Embedding(5, 3), nn.Softmax(-1)).requires_grad_(False)
    assert_allclose(pytorch.predict_proba(ids, np.arange(5)), ids(torch.arange(5)))


def test_ignore_index_leaves_accuracy_alone(sides):
    x, y = sides[0], np.where(np.arange(150) % 2, 1 + sides[1], 0)
    loss = nn.CrossEntropyLoss(ignore_index=0)
    history = fit(model := Ending(nn.Identity(), 3), (x, y), (x, y), loss=loss)
    assert history.val_accuracy[-1] == (pytorch.predict(model, x) == y)[y > 0].mean() > 0.9


def test_a_positive_weight_is_remembered_and_stays_out_of_the_weights(sides):
    model, loss = nn.Linear(2, 1), nn.BCEWithLogitsLoss(pos_weight=torch.tensor([10.0]))
    history = fit(model, sides, sides, loss=loss)
    assert pytorch.evaluate(model, sides).loss == history.val_loss[-1]
    assert pytorch.evaluate(model, sides, "binary_cross_entropy").loss < history.val_loss[-1]
    assert list(model.state_dict()) == ["weight", "bias"]


def test_a_state_dict_carries_the_task_of_our_mlp_and_other_modules_ask(points):
    for make in (lambda: pytorch.MLP(2, [8], 3), lambda: nn.Linear(2, 3)):
        fit(trained := make(), points)
        torch.save(trained.state_dict(), file := io.BytesIO())
        (fresh := make()).load_state_dict(
            torch.load(io.BytesIO(file.getvalue()), weights_only=True)
        )
        if isinstance(fresh, nn.Linear):
            with pytest.raises(ValueError, match="Pass task="):
                pytorch.predict(fresh, points[0])
            fresh.fitted_task = "multiclass"
        assert_array_equal(pytorch.predict(fresh, points[0]), pytorch.predict(trained, points[0]))
        assert pytorch.evaluate(fresh, points) == pytorch.evaluate(trained, points)


def test_lbfgs_is_refused_by_name(points):
    model = nn.Linear(2, 3)
    with pytest.raises(ValueError, match="LBFGS evaluates the loss several times"):
        pytorch.fit(model, points, optimizer=torch.optim.LBFGS(model.parameters()))


def test_lsuv_refuses_tied_weights(points):
    a, b = nn.Linear(2, 2), nn.Linear(2, 2)
    b.weight = a.weight
    with pytest.raises(ValueError, match="tied weights"):
        pytorch.lsuv_init(nn.Sequential(a, nn.ReLU(), b), points[0])


def test_a_task_goes_with_the_output_layer(points, sides):
    x, fractions = points[0], np.linspace(0, 1, 150)
    fit(model := pytorch.MLP(2, [8], 1), sides, loss=nn.BCEWithLogitsLoss())
    (twin := pytorch.MLP(2, [8], 1)).load_state_dict(model.state_dict())
    assert pytorch.evaluate(twin, sides) == pytorch.evaluate(model, sides)
    model.output = nn.Linear(8, 1)
    assert not fit(model, (x, fractions)).train_accuracy
    twin.load_state_dict(dict(model.state_dict()))  # a plain dictionary has no metadata
    with pytest.raises(ValueError, match="Pass task="):
        twin.predict(x)
    fit(own := Ending(nn.Identity(), 3), points, loss=nn.CrossEntropyLoss(torch.ones(3)))
    own.b = nn.Linear(16, 1)
    assert not fit(own, (x, fractions)).train_accuracy


def test_predict_does_not_read_probabilities_as_logits(points):
    with pytest.raises(ValueError, match="look like probabilities"):
        pytorch.predict(Ending(lambda z: z.sigmoid().mean(1), 3), points[0], task="binary")


@pytest.mark.parametrize(
    ("loss", "words"),
    [(nn.CrossEntropyLoss, "brackets"), (nn.CrossEntropyLoss(torch.ones(2)), "2 class weights")],
)
def test_slips_in_a_loss_are_named(loss, words, points):
    with pytest.raises(ValueError, match=words):
        fit(nn.Linear(2, 3), points, loss=loss)
