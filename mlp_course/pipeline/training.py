"""Train a model by a recipe, and run the whole pipeline into a folder."""

import os
from dataclasses import asdict, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from mlp_course import data, pytorch, schedules
from mlp_course._shared.fingerprints import fingerprint
from mlp_course._shared.storage import write_json
from mlp_course.data.conversion import is_images
from mlp_course.data.loading import load_as
from mlp_course.loop import DivergenceError, History
from mlp_course.loop.batching import batch_count
from mlp_course.pipeline.evaluation import save_seen
from mlp_course.pipeline.folder import RUN_FILE, claimed, stored_run
from mlp_course.pipeline.model import Model
from mlp_course.pipeline.predictors import MODEL_FILE, Classifier, Regressor, build
from mlp_course.pipeline.recipes import Recipe, default_recipe
from mlp_course.pipeline.report import measure, save_figures

OPTIMIZERS: dict[str, Any] = {
    "adamw": partial(torch.optim.AdamW, fused=True),  # fused: one pass over each parameter
    "adam": partial(torch.optim.Adam, fused=True),
    "rmsprop": torch.optim.RMSprop,
    "sgd": partial(torch.optim.SGD, momentum=0.9, fused=True),
}


class Result(NamedTuple):
    """The trained model, its history, and the contents of `metrics.json`."""

    model: Classifier | Regressor
    history: History
    metrics: dict[str, Any]


def fit_recipe(model: Model, dataset: data.Dataset, **options: Any) -> History:
    """Train a new `model` as its recipe says. `options` go to `pytorch.fit`."""
    recipe = model.recipe
    model.adapt(*dataset.train)
    steps = recipe.epochs * batch_count(len(dataset.train[0]), recipe.batch_size)
    make_optimizer = OPTIMIZERS[recipe.optimizer]
    return pytorch.fit(
        model,
        dataset.train,
        dataset.val,
        optimizer=make_optimizer(model.parameters(), recipe.lr, weight_decay=recipe.weight_decay),
        schedule=schedules.warmup(round(recipe.warmup * steps), recipe.schedule),
        epochs=recipe.epochs,
        batch_size=recipe.batch_size,
        label_smoothing=recipe.label_smoothing,
        patience=recipe.patience or None,
        seed=recipe.seed,
        **options,
    )


def train(
    source: Any,
    out: str | os.PathLike[str],
    *,
    test: bool | None = None,
    resume: bool = False,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Train on `source`, score the test split once, and write everything into the folder `out`.

    Args:
        source: Anything that `data.load` takes, such as a path or a DataFrame.
        out: A new or empty folder, or with `resume` that of an earlier run.
        test: False withholds the test score, for use while you are still making choices.
        resume: Continue from the last finished epoch, if any. Settings that are left out are
            taken from that run, and any that differ from it are an error.
        device: `"auto"`, `"cpu"`, `"cuda"` or `"mps"`.
        progress: Whether to show a progress bar.
        **settings: Fields of `data.Reading`, such as `target`, `task`, `ignore` and `prepare`,
            and fields of `Recipe`, which replace those of `default_recipe`.
    """
    folder, chosen = Path(out).expanduser(), pytorch.choose_device(device)
    stored = stored_run(folder, resume) or {}
    declared = {f.name: settings.pop(f.name) for f in fields(data.Reading) if f.name in settings}
    reading = data.Reading(**stored.get("reading", {}) | declared)
    test = stored.get("test", True) if test is None else test
    dataset, steps = read_for_run(source, reading, format_1=stored.get("format_version") == 1)
    examples = len(dataset.train[0])
    base = (
        Recipe(**stored["recipe"])
        if stored
        else default_recipe(source, examples, bool(steps.columns))
    )
    if not stored and base.patience == base.epochs:  # which means: keep the best, but never stop
        settings.setdefault("patience", settings.get("epochs", base.epochs))
    model = build(base.but(**settings), steps, dataset.classes).to(chosen)
    if model.recipe.label_smoothing and not dataset.classes:
        raise ValueError("label_smoothing is for classes, and this target is a quantity.")
    record: dict[str, Any] = {
        "source": str(source) if isinstance(source, str | os.PathLike) else "a DataFrame",
        "reading": asdict(reading),
        "data": {
            "the number of training examples": examples,
            "the list of classes": dataset.classes,
            "the data's checksum": fingerprint(*dataset.train, *dataset.val, *dataset.test),
        },
        "recipe": asdict(model.recipe),
        "test": test,
        "threads": torch.get_num_threads(),
    }

    with claimed(folder, record, resume) as begun:
        torch.set_num_threads(begun["threads"])  # the number of threads decides how sums round
        checkpoint = folder / "checkpoint.safetensors"
        try:
            history = fit_recipe(model, dataset, checkpoint=checkpoint, progress=progress)
        except DivergenceError:
            if not checkpoint.exists():  # nothing to keep, so free the folder for another try
                (folder / RUN_FILE).unlink()
            raise
        finally:
            torch.set_num_threads(record["threads"])
        model.eval().save(folder / MODEL_FILE)
        save_seen(folder, dataset)
        metrics, scored = measure(model, history, dataset, test)
        save_figures(folder, model, history, scored)
        write_json(folder / "metrics.json", metrics)
    return Result(model, history, metrics)


def read_for_run(
    source: Any, reading: data.Reading, format_1: bool
) -> tuple[data.Dataset, "data.Preparation"]:
    dataset = load_as(source, reading, format_1)
    steps, x = dataset.preparation or data.Preparation(()), dataset.train[0]
    if not (len(dataset.val[0]) and len(dataset.test[0])):
        raise ValueError(
            "There are too few different examples to hold some out for validation and testing. "
            "Add more or, if the equal ones are separate observations, pass --split-copies."
        )
    if format_1 and steps.pictures == "none" and is_images(x) and 0 <= x.min() <= x.max() <= 1:
        steps = replace(steps, pictures="resize")  # as that format did without being asked
    return dataset, steps
