"""From a table to a data set, and from a later table to inputs that are made in the same way."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.data.copies import Examples, Seen
from mlp_course.data.dataset import Dataset
from mlp_course.data.notes import note
from mlp_course.data.preparation import Preparation
from mlp_course.data.reading import Reading
from mlp_course.data.splitting import require_classes, split_rows
from mlp_course.data.tables import columns
from mlp_course.data.tables.cells import clean
from mlp_course.data.tables.columns import Cells, Text
from mlp_course.data.tables.encoding import Column, encode
from mlp_course.data.tables.files import Table, read_table, require_columns


def load_table(source: Any, reading: Reading) -> Dataset:
    if not reading.target:
        raise ValueError("Say which column of the table to predict, with --target.")
    named = {key: tuple(map(clean, getattr(reading, key))) for key in ("ignore", "text", "number")}
    reading = replace(reading, target=clean(reading.target), **named)  # type: ignore[arg-type]
    table = read_table(source, reading, [reading.target], reading.text)
    require_columns(
        table.name,
        list(table.frame.columns),
        sum(named.values(), ()),
        " To name several, repeat the option.",
    )
    cells, target = columns.choose_inputs(table, reading), columns.choose_target(table, reading)
    cells, target = labelled(table, reading.target, cells, target)

    classes, keys = None, columns.row_keys(cells)
    if isinstance(target, Text):
        present, y = np.unique(target.codes, return_inverse=True)
        classes = [target.names[i] for i in present]
        require_classes(classes, np.bincount(y), 3, table.name)
    elif not np.ptp(y := target):
        raise ValueError(f"Column {reading.target!r} has the same value in every row.")
    strata = y if classes else np.zeros(len(y), int)
    rows = split_rows(strata, keys, ["test", "val"], reading.split_copies)

    def part(split: str) -> dict[str, Cells]:
        return {name: columns.take(column, rows[split]) for name, column in cells.items()}

    fitted = [Column.fitted(name, column) for name, column in part("train").items()]
    answer = Column.fitted(reading.target, y[rows["train"]].astype(float))
    if classes:
        answer = Column(reading.target, classes)
    else:
        y = ((y - answer.mean) / answer.std).astype(np.float32)
    if not (width := sum(column.width for column in fitted)):
        raise ValueError(
            f"No text in {table.name} occurs twice, so there is nothing to learn from."
        )
    train, val, test = ((encode(fitted, part(s)), y[rows[s]]) for s in ("train", "val", "test"))
    preparation = Preparation((width,), columns=fitted, target=answer)
    seen = Seen.of(keys, rows, reading.split_copies)
    return Dataset(train, val, test, tuple(classes or ()), preparation=preparation, seen=seen)


def labelled(
    table: Table, name: str, cells: dict[str, Cells], target: Cells
) -> tuple[dict[str, Cells], Cells]:
    filled = columns.is_filled(target)
    if not filled.any():
        raise ValueError(f"Column {name!r} of {table.name} is empty.")
    if not filled.all():
        note(
            f"Left out {np.sum(~filled):,} of {len(filled):,} rows, which have no {name!r}. A cell "
            "such as NA counts as empty, unless --text names its column."
        )
        cells = {key: columns.take(column, filled) for key, column in cells.items()}
    return cells, columns.take(target, filled)


def read_cells(
    source: Any, reading: Reading, wanted: list[Column]
) -> tuple[Table, dict[str, Cells]]:
    """The wanted columns, found by name and read as they were in training."""
    as_text = [c.name for c in wanted if c.categories is not None]
    table = read_table(source, reading, [c.name for c in wanted], as_text, only_these=True)
    cells: dict[str, Cells] = {}
    for c in wanted:
        if c.categories is None:
            cells[c.name] = columns.numbers(table, c.name)
        else:
            cells[c.name] = columns.text_like(table, c.name, c.categories)
    return table, cells


def table_inputs(source: Any, reading: Reading, preparation: Preparation) -> Array:
    return encode(preparation.columns, read_cells(source, reading, preparation.columns)[1], True)


def table_examples(
    source: Any, reading: Reading, preparation: Preparation, target: Column
) -> Examples:
    table, cells = read_cells(source, reading, [*preparation.columns, target])
    answers = cells.pop(target.name)
    cells, answers = labelled(table, target.name, cells, answers)
    y = np.array(answers.names)[answers.codes] if isinstance(answers, Text) else answers
    return Examples(encode(preparation.columns, cells, True), y, columns.row_keys(cells))
