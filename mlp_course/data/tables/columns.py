"""Decide what each column of a table is, and read the columns as that."""

import zlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.data.copies import example_keys
from mlp_course.data.notes import note
from mlp_course.data.reading import Reading
from mlp_course.data.tables.cells import ABSENT, as_numbers, as_text, clean, loosely
from mlp_course.data.tables.files import Table

FEW = 20  # a target with at most this many values could be classes


class Text(NamedTuple):
    codes: Array
    names: list[str]


Cells = Array | Text


def numbers(table: Table, name: str, advice: str = "") -> Array:
    values, odd, _ = as_numbers(column := table.frame[name], table.decimal, table.thousands)
    if odd.any():
        at = int(odd.argmax())
        raise ValueError(
            f"Column {name!r} of {table.name} should hold numbers, but {table.unit} "
            f"{column.index[at]} has {clean(column.iloc[at])!r}. Correct such cells and remove "
            f"any units, or name the marks in them with --decimal and --thousands.{advice}"
        )
    return values


def text(table: Table, name: str, literal: bool = False) -> Text:
    """If `literal`, a cell such as NA is a text like any other, and not an empty cell."""
    return Text(*as_text(table.frame[name], literal))


def text_like(table: Table, name: str, known: list[str]) -> Text:
    """A later table's column, with its texts spelled as the `known` ones where that is clear."""
    codes, names = text(table, name, literal=bool(ABSENT & set(known)))
    counts, spelled = Counter(map(loosely, known)), {loosely(text): text for text in known}
    return Text(codes, [spelled[key] if counts[key := loosely(n)] == 1 else n for n in names])


def by_contents(table: Table, name: str, declared_text: bool, advice: str) -> Cells:
    """A column is one of numbers if most of its cells look like numbers. Then all must be."""
    column = table.frame[name]
    if declared_text or column.dtype.name == "category":
        return text(table, name, literal=True)
    share = as_numbers(column, table.decimal, table.thousands).share
    return numbers(table, name, advice) if share >= 0.5 else text(table, name)


def choose_inputs(table: Table, reading: Reading) -> dict[str, Cells]:
    chosen: dict[str, Cells] = {}
    for name in table.frame.columns.drop([reading.target, *reading.ignore]):
        advice = (
            f" If it holds categories, pass --text {name!r}. To leave it out, --ignore {name!r}."
        )
        if name in reading.number:
            chosen[name] = numbers(table, name)
            continue
        cells = by_contents(table, name, name in reading.text, advice)
        if name in reading.text:
            chosen[name] = cells
        elif isinstance(cells, Text) and len(cells.names) > max(FEW, len(cells.codes) / 2):
            note(f"Left out column {name!r}, whose text differs in most rows. --text uses it.")
        elif not isinstance(cells, Text) and numbers_the_rows(name, cells):
            note(f"Left out column {name!r}, which only numbers the rows. --number uses it.")
        elif any(cells.names) if isinstance(cells, Text) else not np.isnan(cells).all():
            chosen[name] = cells
    if not chosen:
        raise ValueError(f"Beside {reading.target!r}, {table.name} has no column to learn from.")
    return chosen


def numbers_the_rows(name: str, values: Array) -> bool:
    """In a file that is sorted by class, such a column would give the answer away."""
    dense = np.ptp(values) < 1.5 * len(values) or name in ("column 1", "Unnamed: 0")
    return bool(dense and (values == values.round()).all() and np.diff(np.sort(values)).all())


def choose_target(table: Table, reading: Reading) -> Cells:
    """Text for classification, and numbers for regression."""
    name = reading.target
    if reading.task == "regression":
        return numbers(table, name)
    cells = by_contents(table, name, name in reading.text, f" For classes, pass --text {name!r}.")
    if isinstance(cells, Text):
        return cells
    if reading.task == "classification":
        return as_classes(cells)
    distinct = np.unique(cells[~np.isnan(cells)])
    if distinct.size and (len(distinct) <= FEW or (distinct == distinct.round()).all()):
        raise ValueError(
            f"The {len(distinct):,} different numbers in column {name!r} could be classes or "
            "quantities. Pass --task classification or --task regression."
        )
    return cells


def as_classes(values: Array) -> Text:
    distinct, codes = np.unique(values, return_inverse=True)  # in numerical order
    return Text(codes, [clean(value) for value in distinct])


def is_filled(cells: Cells) -> Array:
    if isinstance(cells, Text):
        return np.array([bool(name) for name in cells.names])[cells.codes]
    return ~np.isnan(cells)


def take(cells: Cells, rows: Array) -> Cells:
    return cells._replace(codes=cells.codes[rows]) if isinstance(cells, Text) else cells[rows]


def row_keys(columns: Mapping[str, Cells]) -> Array:
    """One key per row, which is the same for the same cells in any file."""
    parts = []
    for _, cells in sorted(columns.items()):
        if isinstance(cells, Text):
            sums = [zlib.crc32(loosely(name).encode(errors="replace")) for name in cells.names]
            parts.append(np.array(sums, np.uint32)[cells.codes])
        else:
            with np.errstate(over="ignore"):  # float32, since a file may hold no more digits
                rounded = np.nan_to_num(cells, nan=np.inf).astype(np.float32) + 0  # -0 becomes 0
            parts.append(rounded.view(np.uint32))
    return example_keys(np.column_stack(parts))
