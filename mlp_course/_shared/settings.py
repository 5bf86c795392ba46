"""Fields of a dataclass that are also command-line options."""

from dataclasses import field
from typing import Any


def setting(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})
