"""Hold what a text says to what its experiments measured."""

from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mlp_course._shared.console import printable
from mlp_course._shared.types import Array


class Claims:
    """Print each claim beside its measured value, and fail at the end if any does not hold.

    ::

        with Claims() as claim:
            claim("The network reaches about 98%", accuracy, above=0.975, below=0.99)
            claim("The two gradients agree", ours - theirs, near=0, within=1e-10)

    Raises:
        AssertionError: At the end of the block, naming every claim that failed.
    """

    def __init__(self) -> None:
        self.count = 0
        self.failed: list[str] = []

    def __call__(
        self,
        text: str,
        value: ArrayLike,
        *,
        above: float | None = None,
        below: float | None = None,
        near: float | None = None,
        within: float = 0.0,
    ) -> None:
        """Claim that every entry of `value` meets the bounds. NaN and an empty array meet none.

        Without bounds, `value` must be made of booleans, and all must be True.
        """
        values = np.asarray(value)
        tests = {}
        if above is not None:
            tests[f"above {above:.4g}"] = values > above
        if below is not None:
            tests[f"below {below:.4g}"] = values < below
        if near is not None:
            wanted = f"{near:.4g} ± {within:.2g}" if within else f"exactly {near:.10g}"
            tests[wanted] = np.abs(values - near) <= within
        if not tests and values.dtype != bool:
            raise TypeError(f"The claim {text!r} needs a bound: above=, below= or near=.")
        holds = values.size > 0 and bool(np.all(list(tests.values()) or values))
        self.count += 1
        self.failed += [text] * (not holds)
        needed = f" (needs {' and '.join(tests)})" if tests else ""
        print(printable(f"{'✓' if holds else '✗'} {text}: {_measured(values)}{needed}"))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error:
            return
        if self.failed:
            lines = "".join(f"\n  {text}" for text in self.failed)
            raise AssertionError(f"{len(self.failed)} of {self.count} claims failed:{lines}")
        print("The claim holds." if self.count == 1 else f"All {self.count} claims hold.")


def _measured(values: Array) -> str:
    if not values.size:
        return "nothing was measured"
    if values.dtype == bool:
        return f"{values.sum()} of {values.size}" if values.size > 1 else str(values.item())
    form = "{:.4g}" if values.dtype.kind == "f" else "{:,}"
    return " to ".join(dict.fromkeys(map(form.format, (values.min(), values.max()))))
