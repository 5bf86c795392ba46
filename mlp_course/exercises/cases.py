"""Random inputs for the exercises, drawn so that no seed gives a case that tests too little."""

import numpy as np


def normal(rng: np.random.Generator, **shapes: int | tuple[int, ...]) -> dict[str, np.ndarray]:
    """An array of each shape, with two decimals so that it prints briefly, and with no zeros."""
    arrays = {name: rng.normal(size=shape).round(2) for name, shape in shapes.items()}
    return {name: np.where(array == 0, 0.01, array) for name, array in arrays.items()}


def positive(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """Numbers from 0.5 to 3, which are safe to divide by."""
    return rng.uniform(0.5, 3, shape).round(2)


def labels(rng: np.random.Generator, classes: int, n: int) -> np.ndarray:
    """`n` class numbers in which every class occurs, if there is room.

    They have the platform's own integer type. `rng.integers` always gives 64 bits, which
    `np.bincount` refuses in a browser.
    """
    return rng.permutation(np.arange(n) % classes)


def mask(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Booleans with at least two True and one False along the last axis."""
    counts = rng.integers(2, shape[-1], (*shape[:-1], 1))
    return rng.permuted(np.arange(shape[-1]) < counts, axis=-1)
