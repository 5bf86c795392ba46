"""Read a CSV file as a spreadsheet saves it, or take a DataFrame."""

import csv
import difflib
import os
import re
import warnings
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlp_course.data.reading import Reading
from mlp_course.data.tables.cells import clean

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
HEAD = 1000  # the rows in which the header and the decimal mark are looked for
FRACTION = {mark: re.compile(rf"[+-]?\d*\{mark}\d+([eE][+-]?\d+)?") for mark in ".,"}
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a fraction in one land, not another


class Table(NamedTuple):
    frame: pd.DataFrame  # its index counts the lines of the file, or the rows of the DataFrame
    name: str
    unit: str  # "line" or "row"
    decimal: str = "."
    thousands: str = ""


def read_table(
    source: Any,
    reading: Reading,
    needed: Sequence[str],
    text: Sequence[str],
    only_these: bool = False,
) -> Table:
    """The table, which must have the `needed` columns. Those in `text` are kept as written.

    With `only_these`, the other columns have no say in how numbers are read.
    """
    if isinstance(source, pd.DataFrame):
        names = [clean(name) for name in source.columns]
        require_columns("The table", names, needed)
        frame = source.set_axis(names, axis=1).reset_index(drop=True)
        table = Table(frame, "the table", "row", reading.decimal or ".", reading.thousands)
    elif isinstance(source, str | os.PathLike):
        table = read_csv(Path(source).expanduser(), reading, needed, text, only_these)
    else:
        raise TypeError("Pass a CSV file's path or a DataFrame. For one row, use frame.iloc[[i]].")
    if len(table.frame) > MAX_ROWS or table.frame.shape[1] > MAX_COLUMNS:
        raise too_large(table.name)
    if (twice := table.frame.columns[table.frame.columns.duplicated()]).size:
        raise ValueError(f"Two columns of {table.name} are called {twice[0]!r}. Rename one.")
    if table.frame.empty:
        raise ValueError(f"There are no rows in {table.name}.")
    return table


def read_csv(
    path: Path, reading: Reading, needed: Sequence[str], text: Sequence[str], only_these: bool
) -> Table:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".gz", ".zip"):
        raise ValueError(f"{path} is a workbook or an archive. Save the table as CSV, in UTF-8.")
    if path.stat().st_size > MAX_BYTES or count_lines(path) > MAX_ROWS + HEAD:
        raise too_large(str(path))
    encoding = reading.encoding or "utf-8-sig"
    try:
        with path.open(encoding=encoding, newline="") as file:
            head = list(islice(file, HEAD))
        separator, rows, at = find_header(path, head, reading.separator or ",;\t", needed)
        names = [clean(name) or f"column {i + 1}" for i, name in enumerate(rows[at])]
        if len(names) > MAX_COLUMNS:
            raise too_large(str(path))
        numeric = [i for i, name in enumerate(names) if name not in (*text, *reading.ignore)]
        numeric = [i for i in numeric if names[i] in needed or not only_these]
        columns = [[row[i].strip() for row in rows[at + 1 :] if i < len(row)] for i in numeric]
        decimal = reading.decimal or decimal_mark(
            path, sum(columns, []), separator, reading.thousands
        )
        if decimal == separator and not (reading.decimal or reading.thousands):
            for cells in columns:  # so unusual that one column's proof does not carry to another
                decimal_mark(path, cells, separator, "")
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                path,
                sep=separator,
                decimal=decimal,
                encoding=encoding,
                skiprows=at + 1,
                names=range(len(names)),
                index_col=False,
                dtype={i: object for i in range(len(names)) if i not in numeric},
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
            )
    except UnicodeError as error:
        raise ValueError(
            f"{path} is not {reading.encoding or 'UTF-8'} text. Save it as 'CSV UTF-8', or name "
            "its encoding, as in --encoding cp1252, gb18030 or utf-16."
        ) from error
    except LookupError as error:
        raise ValueError(f"There is no encoding called {encoding!r}.") from error
    except (csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
        detail = str(error).strip().rpartition("error: ")[2].rstrip(".")
        raise ValueError(
            f"The rows of {path} do not fit its header ({detail}). A cell that holds the "
            "separator must be in double quotes."
        ) from error
    frame.columns, frame.index = pd.Index(names), frame.index + at + 2
    blank = np.array(
        frame.iloc[:, 1:].isna().all(axis=1)
    )  # a line of spaces has them in its first cell
    blank[blank] = [not clean(cell) for cell in frame.iloc[:, 0][blank]]
    return Table(
        frame[~blank] if blank.any() else frame, str(path), "line", decimal, reading.thousands
    )


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))


def too_large(name: str) -> ValueError:
    return ValueError(
        f"Too large: {name} is past the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or "
        f"{MAX_BYTES // 10**6} MB. Use a part of it."
    )


def find_header(
    path: Path, head: list[str], separators: str, needed: Sequence[str]
) -> tuple[str, list[list[str]], int]:
    """The header is the row that names the needed columns, which also settles the separator."""
    candidates = []
    for separator in separators:
        rows = list(csv.reader(head, delimiter=separator))
        for at, row in enumerate(rows[:30]):
            names = set(map(clean, row)) - {""}
            rank = -len(names & set(needed)), len(names) < 2, at, -len(names)
            candidates.append((rank, separator, rows, at))
    if not candidates:
        raise ValueError(f"{path} is empty.")
    _, separator, rows, at = min(candidates, key=lambda candidate: candidate[0])
    advice = " Name its separator with --separator." * (len(rows[at]) < 2)
    require_columns(str(path), [clean(name) for name in rows[at]], needed, advice)
    return separator, rows, at


def require_columns(where: str, names: list[str], needed: Sequence[str], advice: str = "") -> None:
    for name in needed:
        if name not in names:
            close = difflib.get_close_matches(name.lower(), names, 1)
            listed = ", ".join(
                repr(name[:40]) for name in [*close, *(n for n in names if n not in close)][:20]
            )
            raise ValueError(f"{where} has no column {name!r}. It has: {listed}.{advice}")


def decimal_mark(path: Path, cells: list[str], separator: str, thousands: str) -> str:
    """The one mark that the cells prove, since no thousands could be written that way."""
    if thousands in (".", ","):
        return "," if thousands == "." else "."
    found = {mark: list(filter(form.fullmatch, cells)) for mark, form in FRACTION.items()}
    proven = [mark for mark in ".," if not all(map(GROUPED.fullmatch, found[mark]))]
    doubtful = found[","] + found["."] * (separator == ";")
    if doubtful and not proven:
        mark = doubtful[0][-4]
        raise ValueError(
            f"In {path}, {doubtful[0]} could be a fraction or a number above a thousand. Pass "
            f"--decimal '{mark}' or --thousands '{mark}'."
        )
    return proven[0] if proven else "."
