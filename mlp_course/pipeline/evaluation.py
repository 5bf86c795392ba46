"""Score a saved model on labelled data that it has not seen."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from mlp_course import pytorch
from mlp_course._shared.storage import read_arrays, write_arrays
from mlp_course.data import Dataset
from mlp_course.data.copies import Seen, example_keys
from mlp_course.data.later import read_examples
from mlp_course.data.notes import note
from mlp_course.pipeline.model import dialect_of
from mlp_course.pipeline.predictors import Regressor, load
from mlp_course.pipeline.scores import class_scores, confusion_matrix, value_scores

SEEN_FILE = "seen.safetensors"


def save_seen(folder: Path, dataset: Dataset) -> None:
    """Keep a checksum of each training and validation example."""
    if (seen := dataset.seen) is None:
        keys = np.append(example_keys(dataset.train[0]), example_keys(dataset.val[0]))
        seen = Seen(keys, keys[:0])
    arrays = {name: keys.view(np.int64) for name, keys in seen._asdict().items()}
    write_arrays(folder / SEEN_FILE, "list of examples", arrays, {})


def evaluate(
    run: str | os.PathLike[str], source: Any, *, everything: bool = False, **dialect: str
) -> dict[str, Any]:
    """Score the model in a run's folder on anything that `data.load` takes.

    Data that has a test split of its own is scored on that. Examples that the run trained or
    validated on are left out, unless `everything` is set, so the run's own data gives its test
    score. `dialect` is as in `Model.read`.

    Returns:
        `examples` and `left_out`. For a classifier also `accuracy`, its 95% `interval`, `classes`
        and `confusion_matrix`. For regression, `rmse`, `mae`, `r2`, `rmse_interval` and
        `r2_interval`.
    """
    model, path = load(run), Path(run).expanduser()
    parts = read_examples(source, model.steps, dialect_of(dialect))
    x, y, _ = (np.concatenate(arrays) for arrays in zip(*parts))
    new = np.ones(len(y), bool)
    seen_file = (path if path.is_dir() else path.parent) / SEEN_FILE
    if not everything and seen_file.exists():
        arrays, _ = read_arrays(seen_file, "list of examples")
        new = Seen(**{name: keys.view(np.uint64) for name, keys in arrays.items()}).is_new(parts)
        if not new.any():
            raise ValueError("The model has seen all of these examples. --everything scores them.")
    elif not everything:
        note(f"There is no {seen_file}, so examples that the model has seen cannot be left out.")
    y, predicted, left_out = y[new], pytorch.predict(model, x[new]), {"left_out": int(np.sum(~new))}
    if isinstance(model, Regressor):
        return value_scores(y, model.in_units(predicted)) | left_out
    names, codes = np.unique(y, return_inverse=True)
    if unknown := [name for name in names.tolist() if name not in model.classes]:
        known = ", ".join(model.classes[:20])
        raise ValueError(f"The model has no class {unknown[0]!r}. Its classes are: {known}.")
    y = np.array([model.classes.index(name) for name in names])[codes]
    counts = confusion_matrix(y, predicted, len(model.classes)).tolist()
    return (
        class_scores(y, predicted)
        | left_out
        | {"classes": list(model.classes), "confusion_matrix": counts}
    )
