"""Train a classifier by a recipe, and run the whole pipeline into a folder."""

import os
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from mlp_course import data, pytorch, schedules
from mlp_course._shared.fingerprints import fingerprint
from mlp_course._shared.storage import write_json
from mlp_course.loop import DivergenceError, History
from mlp_course.loop.batching import batch_count
from mlp_course.pipeline.classifier import MODEL_FILE, Classifier, preparation_for
from mlp_course.pipeline.folder import RUN_FILE, claimed, stored_run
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

    model: Classifier
    history: History
    metrics: dict[str, Any]


def fit_recipe(model: Classifier, dataset: data.Dataset, **options: Any) -> History:
    """Train a new `model` as its recipe says. `options` go to `pytorch.fit`."""
    recipe = model.recipe
    model.adapt(dataset.train[0])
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
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> Result:
    """Train on `source`, score the test split once, and write everything into the folder `out`.

    Args:
        source: Anything that `data.load` takes.
        out: A new or empty folder, or with `resume` that of an earlier run.
        resume: Continue from the last finished epoch, if any. Settings that are left out are
            taken from that run, and any that differ from it are an error.
        device: `"auto"`, `"cpu"`, `"cuda"` or `"mps"`.
        progress: Whether to show a progress bar.
        **settings: Fields of `Recipe`, which replace those of `default_recipe`.
    """
    folder, chosen = Path(out).expanduser(), pytorch.choose_device(device)
    stored = stored_run(folder, resume)
    dataset = data.load(source)
    x = dataset.train[0]
    base = Recipe(**stored["recipe"]) if stored else default_recipe(source, len(x))
    if not stored and base.patience == base.epochs:  # which means: keep the best, but never stop
        settings.setdefault("patience", settings.get("epochs", base.epochs))
    recipe = base.but(**settings)
    model = Classifier(recipe, x.shape[1:], dataset.classes, preparation_for(source, x)).to(chosen)
    record: dict[str, Any] = {
        "source": str(source),
        "data": {
            "the number of training examples": len(x),
            "the list of classes": dataset.classes,
            "the data's checksum": fingerprint(*dataset.train, *dataset.val, *dataset.test),
        },
        "recipe": asdict(recipe),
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
        metrics = measure(model, history, dataset.test)
        save_figures(folder, history, np.array(metrics["confusion_matrix"]), dataset.classes)
        write_json(folder / "metrics.json", metrics)
    return Result(model, history, metrics)
