"""Turn a table's columns into inputs, in a way that is fitted on the training rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.data.notes import note

if TYPE_CHECKING:
    from mlp_course.data.tables.columns import Cells

MAX_CATEGORIES = 100
MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class Column:
    """How one column becomes numbers.

    Attributes:
        name: Its name in the header.
        categories: For text, those that get an input each, which is 1 or 0. None for numbers.
        mean: What is subtracted from a number. An empty cell counts as the mean.
        std: What it is then divided by.
        gaps: Whether training met empty or rare cells. For numbers, one more input marks them.
    """

    name: str
    categories: list[str] | None = None
    mean: float = 0.0
    std: float = 1.0
    gaps: bool = False

    @classmethod
    def fitted(cls, name: str, cells: "Cells") -> "Column":
        if isinstance(cells, np.ndarray):
            known = cells[~np.isnan(cells)]
            if not known.size:
                return cls(name, gaps=True)
            std = float(known.std()) if np.ptp(known) else 1.0
            return cls(name, None, float(known.mean()), std, known.size < cells.size)
        counts = np.bincount(cells.codes, minlength=len(cells.names))
        common = [i for i in np.argsort(-counts, kind="stable")[:MAX_CATEGORIES] if counts[i] > 1]
        gaps = bool(counts[common].sum() < counts.sum())
        return cls(name, sorted(cells.names[i] for i in common), gaps=gaps)

    @property
    def width(self) -> int:
        return 1 + self.gaps if self.categories is None else len(self.categories)

    def encode(self, cells: Any, out: Array) -> Array:
        """Fill `out`, which holds zeros. Return which cells were empty or of another category."""
        if self.categories is None:
            missing = np.isnan(cells)
            out[:, 0] = np.where(missing, 0, (cells - self.mean) / self.std)
            out[:, 1:] = missing[:, None]
            return missing
        places = {category: i for i, category in enumerate(self.categories)}
        place = np.array([places.get(name, -1) for name in cells.names])[cells.codes]
        out[np.flatnonzero(place >= 0), place[place >= 0]] = 1
        return place < 0


def encode(columns: list[Column], cells: Mapping[str, "Cells"], report: bool = False) -> Array:
    first = cells[columns[0].name]
    n, width = (
        len(first if isinstance(first, np.ndarray) else first.codes),
        sum(c.width for c in columns),
    )
    if n * width > MAX_CELLS:
        widest = max(columns, key=lambda column: column.width).name
        raise ValueError(
            f"{n:,} rows of {width:,} inputs are past the limit of {MAX_CELLS:,} numbers. Use "
            f"fewer rows, or leave out a column such as {widest!r}."
        )
    x, start = np.zeros((n, width), np.float32), 0
    for column in columns:
        unknown = column.encode(cells[column.name], x[:, start : start + column.width])
        start += column.width
        if report and not column.gaps and (count := int(unknown.sum())):
            fate = "its mean" if column.categories is None else "none of its categories"
            note(
                f"In column {column.name!r}, {count:,} of {n:,} cells are empty or hold something "
                f"that training never met. They count as {fate}."
            )
    return x
