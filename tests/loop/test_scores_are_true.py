"""For any head, loss and targets: the score is that of `model(x)`, or the call is refused."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from scipy import special
from torch import nn

from mlp_course import pytorch, scratch

HEADS = ["identity", "softmax", "log_softmax", "sigmoid"]
TARGETS = ["classes", "ignored", "one-hot", "soft", "flags", "float flags", "fractions", "values"]
TASKS = [None, "multiclass", "binary", "regression"]
WEIGHTS = np.array([1.0, 7, 0.2])
FUNCTIONS = {
    "softmax": lambda z: z.softmax(-1),
    "log_softmax": lambda z: z.log_softmax(-1),
    "sigmoid": torch.sigmoid,
    "identity": lambda z: z,
}
# For each loss: the formula that it stands for, and how it is passed to each half.
LOSSES = {
    "default": (None, None, None),
    "cross entropy": ("ce", "cross_entropy", "cross_entropy"),
    "binary cross entropy": ("bce", "binary_cross_entropy", "binary_cross_entropy"),
    "squared error": ("mse", "mse", "mse"),
    "own": ("mse", lambda a, y: scratch.mse(a, y), lambda a, y: F.mse_loss(a, y.view_as(a))),
    "weighted": ("weighted", ..., nn.CrossEntropyLoss(torch.tensor(WEIGHTS))),
    "NLLLoss": ("ce", ..., nn.NLLLoss()),
    "BCELoss": ("bce", ..., nn.BCELoss()),
}


class OwnForward(nn.Module):
    def __init__(self, width, head):
        super().__init__()
        self.linear, self.head = nn.Linear(4, width), FUNCTIONS[head]

    def forward(self, x):
        return self.head(self.linear(torch.tanh(x)))


def build(style, width, head):
    if style == "scratch":
        layers = scratch.Linear(4, width, seed=0), scratch.activations.ACTIVATIONS[head]()
        return scratch.Sequential(*layers).astype(np.float64)
    torch.manual_seed(0)
    if style == "own forward":
        return OwnForward(width, head).double()
    return nn.Sequential(nn.Linear(4, width), pytorch.mlp.ACTIVATIONS[head]()).double()


def draw(kind, shape, rng):
    labels = np.sort(rng.integers(max(2, shape[-1]), size=shape[:-1]), axis=0)
    return {
        "classes": labels,
        "ignored": np.where(rng.random(labels.shape) < np.linspace(0, 1, len(labels))[
            (slice(None), *[None] * (labels.ndim - 1))
        ], -100, labels),
        "one-hot": 1.0 * (labels[..., None] == np.arange(shape[-1])),
        "soft": rng.dirichlet(np.ones(shape[-1]), shape[:-1]),
        "flags": rng.integers(2, size=shape),
        "float flags": 1.0 * rng.integers(2, size=shape),
        "fractions": rng.random(shape),
        "values": rng.normal(size=shape),
    }[kind]  # fmt: skip


def direct(outputs, head, y, formula, task):
    """The loss and the accuracy by their definitions."""
    formula = formula or {"multiclass": "ce", "binary": "bce", "regression": "mse"}[task]
    p = {"identity": special.softmax(outputs, -1), "log_softmax": np.exp(outputs)}.get(
        head, outputs
    )
    if task != "multiclass" and y.size == outputs.size:
        p, y = special.expit(outputs) if head == "identity" else p, y.reshape(outputs.shape)
    counted = y != -100
    rows = y if y.shape == outputs.shape else 1.0 * (y[..., None] == np.arange(p.shape[-1]))
    if formula == "mse":
        loss = np.mean((outputs - y) ** 2)
    elif formula == "bce":
        loss = -(y * np.log(p) + (1 - y) * np.log1p(-p))[counted].mean()
    else:
        weighted = rows * (WEIGHTS if formula == "weighted" else 1)
        loss = -(weighted * np.log(p)).sum() / (rows if rows is y else weighted).sum()
    if task == "regression":
        return loss, None
    if task == "multiclass":
        return loss, (p.argmax(-1) == rows.argmax(-1))[rows.any(-1)].mean()
    right = ((p > 0.5) == (y > 0.5)) | ~counted
    return loss, right.all(-1)[counted.any(-1)].mean()


@pytest.mark.parametrize("style", ["scratch", "sequential", "own forward"])
@pytest.mark.parametrize("head", HEADS)
def test_evaluate_equals_the_last_validation_loss_and_the_definition(style, head):
    rng, half = np.random.default_rng(0), scratch if style == "scratch" else pytorch
    accepted = 0
    for name, kind, task, width in itertools.product(LOSSES, TARGETS, TASKS, [1, 3]):
        formula, loss = LOSSES[name][0], LOSSES[name][1 if half is scratch else 2]
        if loss is ... or ("softmax" in head and width == 1) or (name, kind) == ("own", "ignored"):
            continue
        if (
            name == "own"
            and task != "regression"
            and (head not in ("softmax", "sigmoid") or kind == "classes")
        ):
            continue  # a squared error on logits or on class numbers would be the learner's fault
        if name == "own" and kind == "classes" and width > 1:
            continue
        length = () if rng.random() < 0.5 else (3,)  # as long as there are classes, on purpose
        train, val = (
            (rng.normal(size=(n, *length, 4)), draw(kind, (n, *length, width), rng))
            for n in (20, 700)
        )
        model = build(style, width, head)
        optimizer = (scratch if half is scratch else torch.optim).SGD(model.parameters(), 0.1)
        takes = "probabilities" if name == "own" and head in ("softmax", "sigmoid") else None
        options = {"loss": loss, "task": task, "loss_takes": takes, "epochs": 1, "seed": 0}
        try:
            history = half.fit(model, train, val, optimizer=optimizer, **options)
        except ValueError:
            continue
        accepted, case = accepted + 1, (name, kind, task, width, length)
        outputs = model(val[0]) if half is scratch else model(torch.tensor(val[0])).detach().numpy()
        score, fitted = half.evaluate(model, val), model.fitted_task
        assert task in (None, fitted), case
        assert score == (history.val_loss[-1], [None, *history.val_accuracy][-1]), case
        assert score == pytest.approx(direct(outputs, head, val[1], formula, fitted)), case
        kind_of_prediction = half.predict(model, val[0]).dtype.kind
        assert kind_of_prediction == ("f" if fitted == "regression" else "i"), case
    assert accepted >= 20
