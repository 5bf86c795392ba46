"""Make a `Dataset` from a user's arrays or pictures."""

from itertools import combinations
from pathlib import Path

import numpy as np

from mlp_course._shared.types import Array, Pair
from mlp_course.data.copies import Seen, example_keys
from mlp_course.data.dataset import Dataset
from mlp_course.data.notes import note
from mlp_course.data.preparation import Preparation
from mlp_course.data.splitting import SHARES, require_classes, split_rows

BLOCK = 256  # examples that are converted at once while their keys are taken


def assemble(
    parts: dict[str, Pair], preparation: Preparation, source: Path, split_copies: bool
) -> Dataset:
    """Hold out the splits that are missing. The inputs stay small until each has its place."""
    classes, counts = np.unique(parts["train"][1], return_counts=True)
    for name, (x, labels) in parts.items():
        if x.shape[1:] != preparation.shape:
            raise ValueError(f"The {name} inputs in {source} differ in shape from the training's.")
        if (unknown := np.setdiff1d(labels, classes)).size:
            raise ValueError(f"Class {unknown[0]} is in the {name} data of {source}, not in train.")
        preparation.require_scale(x, f"{name} inputs in {source}")
    require_classes(classes.tolist(), counts, 4 - len(parts), source)

    def keys_of(x: Array) -> Array:
        blocks = (preparation.scaled(x[i : i + BLOCK]) for i in range(0, len(x), BLOCK))
        return np.concatenate([example_keys(block) for block in blocks])

    keys = {name: keys_of(x) for name, (x, _) in parts.items()}
    for a, b in combinations([name for name in ("train", "val", "test") if name in keys], 2):
        if (shared := np.isin(keys[b], keys[a]).sum()) and not split_copies:
            note(
                f"{shared:,} of the {len(keys[b]):,} {b} examples in {source} are copies of {a} "
                f"examples, so the {b} score will be too good."
            )
    given = {name: (x, np.searchsorted(classes, labels)) for name, (x, labels) in parts.items()}
    x, y = given.pop("train")
    missing = [name for name in SHARES if name not in given]
    rows = split_rows(y, keys["train"], missing, split_copies, like_mnist=True)
    data = {name: (preparation.scaled(x[chosen]), y[chosen]) for name, chosen in rows.items()}
    data |= {name: (preparation.scaled(x), y) for name, (x, y) in given.items()}
    seen = Seen.of(keys["train"], rows, split_copies)
    seen = seen._replace(keys=np.append(seen.keys, keys.get("val", seen.keys[:0])))
    names = tuple(map(str, classes))
    return Dataset(
        data["train"], data["val"], data["test"], names, preparation=preparation, seen=seen
    )
