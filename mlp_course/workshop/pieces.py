"""A piece of the library as an exercise, whose answer is a function that returns the library."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.exercises.cases import normal
from mlp_course.exercises.exercise import Answer, Exercise, Mistake
from mlp_course.workshop import texts

Edit = tuple[str, str, str, str]  # a mistake's id and message, and the old and the new code


NOT_RNG = "Your random numbers do not come from the `rng` that you were given."


def own_generator(call: str) -> Edit:
    return "own_generator", NOT_RNG, f"rng.{call}", f"np.random.default_rng(0).{call}"


def edited(piece: str, old: str, new: str) -> str:
    """The reference, with one change inside one piece."""
    source = texts.reference()
    found = re.search(rf"(?ms)^(class|def) {piece}\b.*?(\n\n\n|\Z)", source)
    if not found or old not in found[0]:
        raise LookupError(f"{piece} does not contain {old!r}.")
    return source.replace(found[0], found[0].replace(old, new))


@cache
def built(*edit: str) -> ModuleType:
    module = ModuleType("reference")
    exec(edited(*edit) if edit else texts.reference(), vars(module))
    return module


def piece(
    name: str,
    probe: Callable[..., Any],
    cases: Callable[[np.random.Generator], Iterable[dict[str, Any]]],
    *mistakes: Edit,
    rtol: float = 1e-3,
) -> Exercise:
    """`probe` takes a library and one case, and returns what is compared with the reference's."""

    def making(*edit: str) -> Answer:
        return lambda: built(*edit)

    return Exercise(
        name,
        making(),
        "",
        cases,
        [Mistake(id, message, making(name, old, new)) for id, message, old, new in mistakes],
        run=lambda library, **case: probe(library(), **case),
        overwriting="forbidden",
        rtol=rtol,
        atol=1e-4,
    )


def any_rng() -> np.random.Generator:
    """For starting weights that are replaced, and for draws that are judged by their statistics."""
    return np.random.default_rng(0)


def inputs(rng: np.random.Generator, shape: tuple[int, ...], width: int = 0) -> dict[str, Array]:
    """An input, and a gradient for an output whose last axis is as long, or has this `width`."""
    return normal(rng, x=shape, grad=(*shape[:-1], width or shape[-1]))


def set_parameters(layer: Any) -> Any:
    """Give two libraries' layers the same values, whatever they drew at the start."""
    rng = np.random.default_rng(1)
    for p in layer.parameters():
        p.value[...] = rng.normal(0, 0.5, p.value.shape).round(2)
    return layer


def both_passes(layer: Any, x: Array, grad: Array, *mask: Array) -> dict[str, Any]:
    """Two rounds, since gradients that add up show only in the second."""
    set_parameters(layer)
    for _ in range(2):
        output = np.array(layer.forward(x, True, *mask))
        grad_x = layer.backward(grad)
    return {
        "the shapes of `parameters()`": tuple(p.value.shape for p in layer.parameters()),
        "the result of `forward`": output,
        **({"the result of `backward`": grad_x} if x.dtype.kind == "f" else {}),
        "the gradients of `parameters()`": without_noise([p.grad for p in layer.parameters()]),
    }


def without_noise(grads: list[Array]) -> tuple[Array, ...]:
    """A gradient that is zero in theory, as that of the keys' bias is, holds only rounding."""
    sizes = [np.abs(grad).max() for grad in grads]
    return tuple(g * 0 if size < 1e-5 * max(sizes) else g for g, size in zip(grads, sizes))


def follows_rng(draw: Callable[[np.random.Generator], Any]) -> dict[str, bool]:
    first, again, other = (draw(np.random.default_rng(seed)) for seed in (1, 1, 2))
    follows = np.array_equal(first, again) and not np.array_equal(first, other)
    return {"whether the random numbers come from `rng`": follows}


def newly_drawn(layer: Any) -> dict[str, bool]:
    drawn = [p.value.tobytes() for p in layer.parameters() if p.value.ndim == 2]
    return {"whether each matrix is newly drawn": len(set(drawn)) == len(drawn)}


class Spy:
    """Notes the arguments of each call of a layer's `forward`."""

    def __init__(self, layer: Any) -> None:
        self.calls: list[tuple[Array, bool]] = []
        self.inner, layer.forward = layer.forward, self

    def __call__(self, x: Array, training: bool = False, *more: Any, **named: Any) -> Any:
        self.calls.append((np.array(x), bool(training)))
        return self.inner(x, training, *more, **named)


def passes_training_on(layer: Any, parts: Iterable[Any], x: Array) -> dict[str, bool]:
    spies = [Spy(part) for part in parts]
    for training in (True, False):
        layer.forward(x, training)
    modes = [[training for _, training in spy.calls] for spy in spies]
    return {"whether `training` reaches the inner layers": modes == [[True, False]] * len(spies)}
