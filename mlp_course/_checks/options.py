"""Checks on single options: names, counts and numbers."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

T = TypeVar("T")


def require_choice(what: str, name: object, choices: Collection[str]) -> None:
    if not isinstance(name, str) or name not in choices:
        raise ValueError(f"Unknown {what} {name!r}. Choose from: {', '.join(choices)}.")


def choose(what: str, choice: str | T, table: Mapping[str, T]) -> T:
    """Look `choice` up by name, or return it if it is the caller's own function or class."""
    if callable(choice):
        return choice
    require_choice(what, choice, table)
    return table[str(choice)]


def count(what: str, value: Any, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{what} must be a whole number of at least {minimum}, got {value!r}.")
    return int(value)


def number(what: str, value: Any, interval: str = "[0, inf)") -> float:
    """Return `value` as a Python float, which never promotes float32, if it lies in `interval`."""
    low, high = map(float, interval[1:-1].split(","))
    x = float(value) if isinstance(value, Real) else math.nan
    if not (low < x < high or (x, interval[0]) == (low, "[") or (x, interval[-1]) == (high, "]")):
        raise ValueError(f"{what} must be a number in {interval}, got {value!r}.")
    return x
