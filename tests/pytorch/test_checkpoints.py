import pytest
import torch
from torch import nn

from mlp_course import data, pytorch


def test_a_checkpoint_refuses_changes_and_respects_an_early_stop(points, tmp_path):
    def run(lr=0.1, width=8, **options):
        model = pytorch.MLP(2, [width], 3, seed=0)
        optimizer = torch.optim.Adam(model.parameters(), lr)
        options = {"epochs": 30, "patience": 2, "seed": 0, "checkpoint": tmp_path / "c"} | options
        val = points[0], (points[1] + 1) % 3
        return vars(pytorch.fit(model, points, val, optimizer=optimizer, **options))

    first = run()
    assert len(first["val_loss"]) < 30
    assert run() == first
    for change, words in [
        ({"lr": 0.2}, "lr of optimizer 0"),
        ({"width": 9}, "the shape of blocks.0.linear.weight"),
        ({"schedule": "cosine"}, "the schedule"),
        ({"batch_size": 8}, "batch_size was 64 and is now 8"),
    ]:
        with pytest.raises(ValueError, match=words):
            run(**change)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ({"loss": nn.L1Loss()}, {"loss": nn.HuberLoss()}, "was L1Loss and is now HuberLoss"),
        ({"loss": nn.HuberLoss()}, {"loss": nn.HuberLoss(delta=2.0)}, "delta of the loss"),
        ({}, {"heads": 4}, "heads of layer .* was 1 and is now 4"),
        (
            {"loss": lambda a, y: (a - y).abs().mean()},
            {"loss": lambda a, y: (a - y).square().mean()},
            "the model or the loss has changed",
        ),
    ],
)
def test_a_checkpoint_refuses_another_loss_or_head_count(first, second, words, tmp_path):
    x, y = data.reversals(40, seed=0)

    def run(heads=1, loss="mse"):
        layers = pytorch.Embeddings(8, 10), pytorch.build_encoder(8, heads, 8, 1), nn.Linear(8, 1)
        options = {"loss": loss, "epochs": 1, "checkpoint": tmp_path / "c"}
        optimizer = torch.optim.Adam((model := nn.Sequential(*layers)).parameters())
        return pytorch.fit(model, (x, 1.0 * y), optimizer=optimizer, seed=0, **options).train_loss

    assert run(**first) == run(**first)
    with pytest.raises(ValueError, match=words):
        run(**second)
