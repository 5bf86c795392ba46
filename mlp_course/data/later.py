"""Read data that comes after training, with the preparation that a model has stored."""

from pathlib import Path
from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.data import loading
from mlp_course.data.conversion import arranged
from mlp_course.data.copies import Examples, example_keys
from mlp_course.data.folders import list_pictures, progress
from mlp_course.data.npz import read_numpy_file
from mlp_course.data.preparation import Preparation
from mlp_course.data.reading import Reading


def read_inputs(source: Any, preparation: Preparation, reading: Reading) -> Array:
    """The batch in a table, in an `.npy` or `.npz` file, or in one picture."""
    if wants_table(source, preparation, reading):
        from mlp_course.data.tables.loading import table_inputs  # pandas is slow to import

        return table_inputs(source, reading, preparation)
    path, shape = Path(source).expanduser(), preparation.shape
    if path.suffix.lower() not in (".npy", ".npz"):
        return preparation.picture(path)[None]
    x = read_numpy_file(path, {"x"})["x"]
    single = x.shape in (shape, (*shape, 1), (*shape[1:], shape[0])) and x.shape != (len(x), 1)
    return prepared(arranged(x[None] if single else x, f"inputs in {path}"), preparation, path)


def read_examples(source: Any, preparation: Preparation, reading: Reading) -> list[Examples]:
    """Labelled data: its own test split if it has one, and otherwise each of its parts."""
    if wants_table(source, preparation, reading) and preparation.target:
        from mlp_course.data.tables.loading import table_examples

        return [table_examples(source, reading, preparation, preparation.target)]
    if isinstance(source, str) and source in loading.NAMES:
        dataset = loading.load_named(source)
        x, y = dataset.test
        x = np.round(255 * x).astype(np.uint8)
        parts = [(prepared(x, preparation, source), np.array(dataset.classes)[y])]
    elif arrays := loading.read_arrays(path := loading.existing(source)):
        chosen = [arrays["test"]] if "test" in arrays else arrays.values()
        parts = [(prepared(x, preparation, path), y.astype(str)) for x, y in chosen]
    else:
        listing, parts = list_pictures(path), []
        splits = {entry.split for entry in listing}
        for split in ["test"] if "test" in splits else sorted(splits):
            entries = [entry for entry in listing if entry.split == split]
            x = np.array([preparation.picture(entry.path) for entry in progress(entries)])
            parts.append((x, np.array([entry.label for entry in entries])))
    return [Examples(x, y, example_keys(x)) for x, y in parts]


def wants_table(source: Any, preparation: Preparation, reading: Reading) -> bool:
    if not preparation.columns:
        if loading.is_table(source, reading):
            raise ValueError("This model was not trained on a table, so it cannot read one.")
        return False
    if isinstance(source, str | Path) and Path(source).suffix.lower() in (".npy", ".npz"):
        raise ValueError(f"This model finds its columns by name, and {source} has no names.")
    return True


def prepared(x: Array, preparation: Preparation, source: object) -> Array:
    if x.shape[1:] != preparation.shape:
        raise ValueError(f"{source} has examples of shape {x.shape[1:]}, not {preparation.shape}.")
    preparation.require_scale(x, f"inputs in {source}")
    return preparation.scaled(x)
