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


def clean(cell: Any) -> str:
    """A cell as text, written in one way whether it was read as text, a number or a truth value."""
    if isinstance(cell, float | np.floating):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    return text.capitalize() if text.lower() in ("true", "false") else text


def as_text(column: pd.Series) -> tuple[Array, list[str]]:
    """The column's different texts in sorted order, and the position of each cell among them."""
    codes, cells = pd.factorize(column)
    texts = np.array(
        ["" if t in ABSENT else t for t in map(clean, cells)] + [""], object
    )  # an empty cell has the code -1
    positions, distinct = pd.factorize(texts, sort=True)
    return positions[codes], list(distinct)


class Numbers(NamedTuple):
    values: Array  # NaN where the cell is empty or holds something else
    odd: Array  # where it holds something else
    share: float  # of the cells that are not empty: how many look at all like numbers


def as_numbers(column: pd.Series, decimal: str, thousands: str) -> Numbers:
    if column.dtype.kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        return Numbers(values, np.isinf(values), 1.0)
    # The parser works in pieces, so it may have read some cells of this column as numbers already.
    codes, cells = pd.factorize(column)
    parsed = np.array([_parse(cell, decimal, thousands) for cell in [*cells, ""]])[codes]
    values, odd, resembles = parsed.T
    return Numbers(values, odd > 0, resembles.sum() / max(1, (odd + np.isfinite(values)).sum()))


def _parse(cell: Any, decimal: str, thousands: str) -> tuple[float, bool, bool]:
    text = plain = clean(cell)
    if isinstance(cell, str):
        plain = text.replace(thousands, "").replace("−", "-")
        plain = plain if decimal == "." else plain.replace(".", "?").replace(",", ".")
    if NUMBER.fullmatch(plain) and math.isfinite(float(plain)):
        return float(plain), False, True
    empty = text.lower() in EMPTY
    return math.nan, not empty, not empty and bool(DRESSED_UP.fullmatch(text))
