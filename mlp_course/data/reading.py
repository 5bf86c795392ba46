"""What a user declares about their data. Free of heavy imports, so that --help is quick."""

from dataclasses import dataclass, fields
from typing import Any

from mlp_course._checks.options import require_choice
from mlp_course._shared.settings import setting

PREPARATIONS = ("resize", "handwriting", "object")
DIALECT = ("separator", "decimal", "thousands", "encoding")


@dataclass(frozen=True)
class Reading:
    """How to read a data set. Each field is a keyword of `load`, and a command-line option.

    Attributes:
        prepare: How a picture becomes an input: `"resize"`, `"handwriting"`, or `"object"` for
            one object on a plain background.
        target: The column of a table that is to be predicted.
        task: `"classification"` or `"regression"`, for a target column of numbers.
        ignore: Columns to leave out.
        text: Columns to treat as categories, even if they hold numbers.
        number: Columns to use as numbers, even if they look like row numbers.
        separator: What stands between the cells of a CSV file, if not a comma, semicolon or tab.
        decimal: The decimal mark, if the file leaves it open.
        thousands: The mark between groups of digits, if there is one.
        encoding: The file's encoding, if it is not UTF-8.
        split_copies: Whether equal examples are separate observations, which may be split up.
    """

    prepare: str = setting("", "for pictures: resize, handwriting, or object on a plain background")
    target: str = setting("", "the column of a table to predict")
    task: str = setting("", "classification or regression, for a target that holds numbers")
    ignore: tuple[str, ...] = setting((), "a column to leave out; may be repeated")
    text: tuple[str, ...] = setting((), "a column of categories that look like numbers")
    number: tuple[str, ...] = setting((), "a column to use although it looks like row numbers")
    separator: str = setting("", "between cells, if not a comma, a semicolon or a tab")
    decimal: str = setting("", "the decimal mark, if the file leaves it open")
    thousands: str = setting("", "the mark between groups of digits")
    encoding: str = setting("", "such as cp1252, gb18030 or utf-16, if not UTF-8")
    split_copies: bool = setting(False, "equal examples are separate observations: split them up")

    def __post_init__(self) -> None:
        for option in fields(self):
            value: Any = getattr(self, option.name)
            value = option.default if value is None else value
            if isinstance(option.default, tuple):
                value = tuple(map(str, [value] if isinstance(value, str | int) else value))
            object.__setattr__(self, option.name, str(value) if option.default == "" else value)
        if self.separator == "\\t":  # as a shell passes it on
            object.__setattr__(self, "separator", "\t")
        if self.prepare:
            require_choice("preparation", self.prepare, PREPARATIONS)
        if self.task:
            require_choice("task", self.task, ("classification", "regression"))
        if self.decimal:
            require_choice("decimal mark", self.decimal, (".", ","))
        for name in ("separator", "thousands"):
            if len(getattr(self, name)) > 1:
                raise ValueError(f"The {name} must be one character, got {getattr(self, name)!r}.")

    @classmethod
    def of(cls, **options: Any) -> "Reading":
        for name in options:
            require_choice("option", name, [option.name for option in fields(cls)])
        return cls(**options)
