"""Read one column as text or as numbers. Each different cell is looked at only once."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlp_course._shared.types import Array

ABSENT = {"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A"}  # an empty cell, in any column
EMPTY = {"", "none", "?", "-", ".", *map(str.lower, ABSENT)}  # among numbers
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
DRESSED_UP = re.compile(r"[-+−(]?[$€£¥]? ?-?[\d.,' ]*\d ?([%$€£¥)]| \w{1,3})?")  # $5, 12 kg
DATE = re.compile(r"\d{1,4}\.\d\d?\.\d{1,4}")


def clean(cell: Any) -> str:
    """A cell as text, written in one way whether it was read as text, a number or a truth value."""
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split()).removesuffix(" 00:00:00")
    return text.capitalize() if text.lower() in ("true", "false") else text


def loosely(text: str) -> str:
    """One spelling for texts that a parser may have turned into each other: 01, 1.0 and True."""
    text = {"True": "1", "False": "0"}.get(text, text)
    return clean(float(text)) if NUMBER.fullmatch(text) and len(text) < 16 else text


def different_cells(column: pd.Series) -> tuple[Array, Any]:
    try:
        return pd.factorize(column)
    except TypeError as error:
        raise ValueError(
            f"Column {column.name!r} holds lists or the like. Leave it out."
        ) from error


def as_text(column: pd.Series, literal: bool) -> tuple[Array, list[str]]:
    """The position of each cell among the column's different texts, and those in sorted order."""
    codes, cells = different_cells(column)
    texts = ["" if text in ABSENT and not literal else text for text in map(clean, cells)]
    positions, distinct = pd.factorize(np.array([*texts, ""], object), sort=True)
    return positions[codes], list(distinct)  # an empty cell has the code -1


class Numbers(NamedTuple):
    values: Array  # NaN where the cell is empty or holds something else
    odd: Array  # where it holds something else
    share: float  # of the cells that are not empty: how many look at all like numbers


def as_numbers(column: pd.Series, decimal: str, thousands: str) -> Numbers:
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        return Numbers(values, np.isinf(values), 1.0)
    # The parser works in pieces, so it may have read some cells of this column as numbers already.
    codes, cells = different_cells(column)
    parsed = np.array([_parse(cell, decimal, thousands) for cell in [*cells, ""]])[codes]
    values, odd, resembles = parsed.T
    return Numbers(values, odd > 0, resembles.sum() / max(1, (odd + np.isfinite(values)).sum()))


def _parse(cell: Any, decimal: str, thousands: str) -> tuple[float, bool, bool]:
    text = plain = clean(cell)
    if isinstance(cell, str):
        plain = text.replace("−", "-")
        if thousands and re.fullmatch(
            rf"[+-]?\d{{1,3}}({re.escape(thousands)}\d{{3}})+([.,]\d*)?", plain
        ):
            plain = plain.replace(thousands, "")
        plain = plain if decimal == "." else plain.replace(".", "?").replace(",", ".")
    if NUMBER.fullmatch(plain) and math.isfinite(float(plain)):
        return float(plain), False, True
    empty = text.lower() in EMPTY
    return (
        math.nan,
        not empty,
        not empty and bool(DRESSED_UP.fullmatch(text)) and not DATE.fullmatch(text),
    )
