"""Training and evaluation modes, for the layers of either half."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def modes_restored(model: Any) -> Iterator[None]:
    """After a `with` block, put each of the model's layers back in the mode that it had."""
    before = [(layer, layer.training) for layer in model.modules()]
    try:
        yield
    finally:
        for layer, was_training in before:
            layer.training = was_training
