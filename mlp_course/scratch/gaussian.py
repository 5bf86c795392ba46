"""The distribution function of the standard normal, which GELU needs and NumPy lacks."""

import math
from functools import cache

import numpy as np

from mlp_course._shared.types import Array

REACH = 6.0  # beyond this, the function is 0 or 1 to float32's precision
BLOCK = 1 << 15  # entries that are worked on at once, few enough to stay in the cache


def normal_cdf(x: Array) -> Array:
    """The probability that a standard normal variable is below each entry of `x`.

    float32 gets a quick formula that is within 2e-7. Other types get Python's exact `erfc`.
    """
    if x.dtype != np.float32:
        erfc = np.fromiter(map(math.erfc, (x.ravel() / -math.sqrt(2)).tolist()), float, x.size)
        return (erfc / 2).reshape(x.shape).astype(np.result_type(x, np.float16), copy=False)
    flat, result = x.ravel(), np.empty(x.size, np.float32)
    for start in range(0, x.size, BLOCK):
        _by_tanh(flat[start : start + BLOCK], result[start : start + BLOCK])
    return result.reshape(x.shape)


def _by_tanh(x: Array, out: Array) -> None:
    """(1 + tanh(x p(x^2))) / 2, with the polynomial p evaluated by Horner's rule."""
    x = x.clip(-REACH, REACH)
    square, (highest, *middle, lowest) = x * x, _coefficients()
    np.multiply(square, highest, out=out)
    for coefficient in middle:
        out += coefficient
        out *= square
    out += lowest
    out *= x
    np.tanh(out, out=out)
    out *= 0.5
    out += 0.5


@cache
def _coefficients() -> list[float]:
    """Fit p by least squares, weighting each point by how much an error there would matter."""
    x = np.linspace(0.01, REACH, 600)
    tail = normal_cdf(-x)
    exact = np.log((1 - tail) / tail) / (2 * x)
    return np.polyfit(x * x, exact, 6, w=x * tail * (1 - tail)).tolist()
