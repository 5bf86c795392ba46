"""Make a `Dataset` from a user's splits, holding out those that are missing."""

from pathlib import Path

import numpy as np

from mlp_course._shared.types import Pair
from mlp_course.data.conversion import arranged, as_float32, as_labels, holds_bytes
from mlp_course.data.dataset import Dataset

SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "testing": "test"} | {
    name: "val" for name in ("val", "valid", "validation", "dev")
}


def hold_out(data: Pair, share: float) -> tuple[Pair, Pair]:
    """Split off `share` of each class, and at least one of it, in the same way every time."""
    x, y = data
    rng, held = np.random.default_rng(0), np.zeros(len(y), bool)
    for label in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == label))
        held[rows[: max(1, round(share * len(rows)))]] = True
    return (x[~held], y[~held]), (x[held], y[held])


def last_sixth(data: Pair) -> tuple[Pair, Pair] | None:
    """Split off the last sixth, as for MNIST, if that takes close to a sixth of every class."""
    x, y = data
    cut = len(y) - len(y) // 6
    shares = np.bincount(y[cut:], minlength=y.max() + 1) / np.bincount(y)
    return ((x[:cut], y[:cut]), (x[cut:], y[cut:])) if np.allclose(shares, 1 / 6, 0.2) else None


def assemble(splits: dict[str, Pair], source: Path) -> Dataset:
    if "train" not in splits:
        raise ValueError(f"{source} holds no training data.")
    inputs = {name: arranged(x, f"{name} inputs in {source}") for name, (x, _) in splits.items()}
    scales = set(map(holds_bytes, inputs.values()))
    if len(scales) > 1:
        raise ValueError(f"Only some splits in {source} have pixels from 0 to 255. Use one scale.")
    for name, x in inputs.items():
        inputs[name] = as_float32(x, f"{name} inputs in {source}", from_bytes=any(scales))
    labels = {name: as_labels(y, source) for name, (_, y) in splits.items()}
    classes, counts = np.unique(labels["train"], return_counts=True)
    for name, x in inputs.items():
        if len(x) != len(labels[name]):
            raise ValueError(f"{source} has {len(x)} {name} inputs but {len(labels[name])} labels.")
        if x.shape[1:] != inputs["train"].shape[1:]:
            raise ValueError(f"The {name} inputs in {source} differ in shape from the training's.")
        if (unknown := np.setdiff1d(labels[name], classes)).size:
            raise ValueError(f"Class {unknown[0]} is in the {name} data of {source}, not in train.")
    if len(classes) < 2:
        raise ValueError(f"{source} needs at least two classes, and has only {classes[0]}.")
    if counts.min() < (needed := 4 - len(splits)):
        raise ValueError(
            f"Class {classes[counts.argmin()]} in {source} has {counts.min()} examples. Each class "
            f"needs at least {needed}, so that every split can have one."
        )

    data = {name: (inputs[name], np.searchsorted(classes, labels[name])) for name in splits}
    if "test" not in data:
        data["train"], data["test"] = hold_out(data["train"], 1 / 7)
    if "val" not in data:
        data["train"], data["val"] = last_sixth(data["train"]) or hold_out(data["train"], 1 / 6)
    return Dataset(data["train"], data["val"], data["test"], tuple(map(str, classes)))
