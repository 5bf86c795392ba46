"""Cut a training set into mini-batches."""

import numpy as np

from mlp_course._shared.types import Array


def batch_count(n: int, batch_size: int) -> int:
    """Batches per epoch. A lone last example gets none of its own: BatchNorm needs two."""
    full, left_over = divmod(n, batch_size)
    return max(1, full + (left_over > 1))


def shuffled_batches(n: int, batch_size: int, rng: np.random.Generator) -> list[Array]:
    """The row numbers of one epoch's batches. Each of the `n` rows appears exactly once."""
    return np.split(rng.permutation(n), batch_size * np.arange(1, batch_count(n, batch_size)))
