"""Compare a layer's backward pass with finite differences."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlp_course._checks.arrays import finite, numeric
from mlp_course._checks.options import number
from mlp_course._shared.console import printable
from mlp_course._shared.types import Array, Seed
from mlp_course.scratch.layer import Layer

STEP = 1e-6
MAX_ENTRIES = 100  # a larger tensor is probed along random directions instead
DIRECTIONS = 12


@dataclass(frozen=True, repr=False)
class GradientReport:
    """The relative error of each gradient. True in a condition if all are within `tolerance`.

    `unused` names the parameters on which the output does not depend. They count as failed.
    """

    errors: dict[str, float]
    tolerance: float
    unused: tuple[str, ...] = ()

    @property
    def failed(self) -> list[str]:
        """The names of the tensors whose gradients are wrong, or that are not used."""
        wrong = [name for name, error in self.errors.items() if not error <= self.tolerance]
        return [name for name in self.errors if name in wrong or name in self.unused]

    def __bool__(self) -> bool:
        return not self.failed

    def __repr__(self) -> str:
        width, lines = max(map(len, self.errors), default=0), []
        for name, error in self.errors.items():
            if name in self.unused:
                lines.append(f"✗ {name:{width}}  is not used by forward")
            elif name in self.failed:
                lines.append(f"✗ {name:{width}}  relative error {error:.2g}")
            else:
                lines.append(f"✓ {name:{width}}  relative error below {self.tolerance:g}")
        return printable("\n".join(lines))


def check_gradients(
    layer: Layer, x: ArrayLike, tolerance: float = 1e-5, seed: Seed = 0, **more: Any
) -> GradientReport:
    """Test `layer.backward` for the input and for each parameter. `layer` is left unchanged.

    The test runs on a float64 copy, in the layer's current mode, with dropout masks held fixed.
    It nudges the input and the parameters first, because special values (a scale of exactly 1,
    an input of exactly 0) can hide a fault or fake one. If it fails, it tries two more nudges,
    since a finite difference is wrong where it straddles a corner such as ReLU's. Further
    keywords, such as `mask`, are passed on to the layer.
    """
    if not isinstance(layer, Layer):
        raise TypeError(f"Expected an instance of a subclass of scratch.Layer, got {layer!r}.")
    tolerance = number("tolerance", tolerance, "(0, inf)")
    inputs, rng = numeric("inputs", x), np.random.default_rng(seed)
    if not any(inner.takes_ids for inner in layer.modules()):
        inputs = finite("inputs", inputs, np.float64)
    for _ in range(3):
        errors, unused = _measure(layer.astype(np.float64), inputs, more, rng)
        report = GradientReport(errors, tolerance, unused)
        if report:
            break
    return report


def _measure(
    layer: Layer, x: Array, more: dict[str, Any], rng: np.random.Generator
) -> tuple[dict[str, float], tuple[str, ...]]:
    x, parameters = x.copy(), layer.named_parameters()
    real_input = x.dtype.kind == "f"  # token ids have no gradient
    for array in [x] * real_input + [p.value for p in parameters.values()]:
        array += rng.uniform(0.01, 0.05, array.shape) * np.where(array == 0, 1, array)

    forward = _repeatable(layer, x, more)
    output = forward()
    # Any loss will do. A random weighting of the outputs has no symmetry for a fault to hide in.
    weights = rng.standard_normal(output.shape)
    layer.backward(weights.copy())  # twice, which exposes gradients that add up between calls
    forward()
    grad_x = layer.backward(weights.copy())
    tensors = {"input": (x, grad_x)} if real_input else {}
    tensors |= {name: (p.value, p.grad.copy()) for name, p in parameters.items()}
    rounding = 1e-3 * float(np.linalg.norm(output))  # below this, a slope is mostly noise

    errors = {}
    for name, (value, grad) in tensors.items():
        if np.shape(grad) != value.shape:
            got = "None" if grad is None else f"shape {np.shape(grad)}"
            raise ValueError(f"The gradient of {name} must have shape {value.shape}, got {got}.")
        claimed, measured = np.transpose([
            (np.vdot(grad, d), _slope(lambda: float(np.vdot(forward(), weights)), value, d))
            for d in _directions(value, rng)
        ])  # fmt: skip
        scale = max(math.hypot(*claimed), math.hypot(*measured), rounding, 1e-300)
        errors[name] = math.dist(claimed, measured) / scale
    return errors, tuple(name for name, p in parameters.items() if _is_unused(p.value, forward))


def _is_unused(value: Array, forward: Callable[[], Array]) -> bool:
    """A slope of 0 proves nothing, as for a bias before BatchNorm. NaN spreads wherever it goes."""
    before, output = value.copy(), forward()
    value[...] = np.nan
    with np.errstate(invalid="ignore"):
        same = np.array_equal(output, forward())
    value[...] = before
    return same


def _repeatable(layer: Layer, x: Array, more: dict[str, Any]) -> Callable[[], Array]:
    """A forward pass that draws the same random numbers every time."""
    values = [value for inner in layer.modules() for value in vars(inner).values()]
    generators = [v.bit_generator for v in values if isinstance(v, np.random.Generator)]
    states = [copy.deepcopy(generator.state) for generator in generators]

    def forward() -> Array:
        for generator, state in zip(generators, states):
            generator.state = state
        return np.array(layer(x.copy(), **more))

    first = forward()
    if first.dtype != np.float64 or not np.isfinite(first).all():
        raise ValueError("Given float64 inputs, forward must return finite float64 values.")
    if not np.array_equal(first, forward()):
        raise ValueError(
            "Two forward passes gave different outputs. Draw random numbers from a generator "
            "that is an attribute of the layer, so that they can be replayed."
        )
    return forward


def _directions(value: Array, rng: np.random.Generator) -> Iterator[Array]:
    if value.size <= MAX_ENTRIES:
        yield from np.eye(value.size).reshape(-1, *value.shape)
    else:
        for _ in range(DIRECTIONS):
            yield rng.standard_normal(value.shape) / np.sqrt(value.size)


def _slope(loss: Callable[[], float], value: Array, direction: Array) -> float:
    centre = value.copy()
    value[...] = centre + STEP * direction
    above = loss()
    value[...] = centre - STEP * direction
    below = loss()
    value[...] = centre
    return (above - below) / (2 * STEP)
