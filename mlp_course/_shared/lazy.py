"""Let a package offer names whose modules are slow to import, or need more libraries."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def on_first_use(package: str, names: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A `__getattr__` for `package`, given the names that each of its modules supplies."""

    def get(name: str) -> Any:
        for module, supplied in names.items():
            if name in supplied:
                return getattr(import_module(f"{package}.{module}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get
