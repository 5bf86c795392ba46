"""A data set split three ways, and its scaling."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from mlp_course._shared.types import Pair
from mlp_course.data.copies import Seen

if TYPE_CHECKING:
    from mlp_course.data.preparation import Preparation


@dataclass(frozen=True, repr=False)
class Dataset:
    """Three splits, each a pair `(x, y)` with one example per row.

    Attributes:
        train: For computing gradients.
        val: For choosing between models and settings.
        test: For one final score.
        classes: The name of each label. For regression there are none, and `y` is standardized.
        mean: What `standardize` subtracted from the inputs; 0 as loaded.
        std: What it then divided them by; 1 as loaded.
        preparation: How `load` made the inputs, so that a model can make later ones alike.
        seen: For your own data, a checksum of each training and validation example.
    """

    train: Pair
    val: Pair
    test: Pair
    classes: tuple[str, ...]
    mean: float = 0.0
    std: float = 1.0
    preparation: "Preparation | None" = None
    seen: Seen | None = None

    def __repr__(self) -> str:
        return (
            f"Dataset(train={self.train[0].shape}, val={self.val[0].shape}, "
            f"test={self.test[0].shape}, {len(self.classes)} classes)"
        )


def standardize(dataset: Dataset) -> Dataset:
    """Return a copy whose training inputs, taken together, have mean 0 and deviation 1.

    Validation and test inputs are scaled with the same two training statistics.
    """
    x = dataset.train[0]
    mean = float(x.mean())
    # In pieces, because x.std() would hold a second copy of the whole training set.
    squares = sum(float(np.square(x[i : i + 256] - mean).sum()) for i in range(0, len(x), 256))
    std = (squares / x.size) ** 0.5
    if not std > 0:
        raise ValueError("The training inputs are all equal, or hold NaN, so they have no scale.")

    def scale(split: Pair) -> Pair:
        scaled = split[0] - mean
        scaled /= std
        return scaled, split[1]

    return replace(
        dataset,
        train=scale(dataset.train),
        val=scale(dataset.val),
        test=scale(dataset.test),
        mean=dataset.mean + mean * dataset.std,
        std=dataset.std * std,
    )
