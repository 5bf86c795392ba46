"""Choose the rows of the splits that a user's data lacks."""

from collections.abc import Sequence

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.data.notes import note

SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "testing": "test"} | {
    name: "val" for name in ("val", "valid", "validation", "dev")
}
SHARES = {"test": 1 / 7, "val": 1 / 6}


def hold_out(y: Array, share: float) -> Array:
    """Mark `share` of each class, in the same way every time: at least one, but never all."""
    rng, held = np.random.default_rng(0), np.zeros(len(y), bool)
    for label in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == label))
        held[rows[: min(max(1, round(share * len(rows))), len(rows) - 1)]] = True
    return held


def last_sixth(y: Array) -> Array | None:
    """Mark the last sixth, as for MNIST, if that takes close to a sixth of every class."""
    held = np.arange(len(y)) >= len(y) - len(y) // 6
    shares = np.bincount(y[held], minlength=y.max() + 1) / np.maximum(np.bincount(y), 1)
    return held if np.allclose(shares, 1 / 6, 0.2) else None


def split_rows(
    y: Array, keys: Array, missing: Sequence[str], split_copies: bool, like_mnist: bool = False
) -> dict[str, Array]:
    """The rows for training and for each `missing` split. A copy goes where its first one goes."""
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    original = np.arange(len(y)) if split_copies else first[group]
    distinct = np.unique(original)
    if missing and len(distinct) < len(y):
        note(
            f"{len(y) - len(distinct):,} of {len(y):,} examples repeat an earlier one, and stay in "
            "its split. If they are separate observations, pass --split-copies."
        )

    def drawn_from(left: Array) -> dict[str, Array]:
        rows = {}
        for split in missing:
            held = last_sixth(y[left]) if like_mnist and split == "val" else None
            held = hold_out(y[left], SHARES[split]) if held is None else held
            rows[split], left = np.flatnonzero(np.isin(original, left[held])), left[~held]
        return rows | {"train": np.flatnonzero(np.isin(original, left))}

    # Drawing from all the rows keeps the splits steady when a few rows become copies, as they may
    # when a column is left out. If that leaves a split without some class, draw again.
    rows, classes = drawn_from(np.arange(len(y))), len(np.unique(y))
    complete = all(len(np.unique(y[chosen])) == classes for chosen in rows.values())
    return rows if complete else drawn_from(distinct)


def require_classes(classes: Sequence[object], counts: Array, needed: int, source: object) -> None:
    if len(classes) < 2:
        raise ValueError(f"{source} needs at least two classes, and has only {classes[0]}.")
    if counts.min() < needed:
        raise ValueError(
            f"Class {classes[int(counts.argmin())]} in {source} has {counts.min()} examples. Each "
            f"class needs at least {needed}, so that every split can have one."
        )
