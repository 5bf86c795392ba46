"""The training loop behind both `fit` functions."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
from tqdm import tqdm

from mlp_course._shared.fingerprints import fingerprint
from mlp_course._shared.types import Array, Pair
from mlp_course.loop.batching import batch_count, shuffled_batches
from mlp_course.loop.history import History
from mlp_course.loop.memory import remember
from mlp_course.loop.objective import Objective, read_split
from mlp_course.loop.options import Options
from mlp_course.loop.resuming import Checkpoint, Progress
from mlp_course.loop.scoring import Totals, score
from mlp_course.loop.stopping import EarlyStopping

BLOW_UP = 1e6  # a loss this many times its starting scale counts as diverged
COMPARED = ("epochs", "batch_size", "seed", "label_smoothing", "clip_norm", "patience", "monitor")


class DivergenceError(ArithmeticError):
    """Training blew up. `history` holds what was measured until then."""

    def __init__(self, symptom: str, history: History) -> None:
        super().__init__(
            f"Training diverged after {len(history.step_loss)} steps: {symptom}. Start again from "
            "a new model, and lower the learning rate or standardize the inputs and targets."
        )
        self.history = history


class Run:
    """One call of `fit`: checked data, a position in the schedule and a growing history."""

    def __init__(self, objective: Objective, train: Pair, options: Options) -> None:
        self.objective, self.train, self.options = objective, train, options
        self.runner, self.history = objective.runner, History()
        self.base_rates = [group["lr"] for group in self.runner.rates]
        self.total_steps = options.epochs * batch_count(len(train[0]), options.batch_size)
        self.loss = objective.loss.function
        if options.label_smoothing:
            if objective.fitted.loss != "cross_entropy":
                raise ValueError("label_smoothing works only with loss='cross_entropy'.")
            self.loss = self.runner.smoothed(options.label_smoothing)
        self.limit = 0.0  # set at the first step

    def blow_up_limit(self, loss: float) -> float:
        first = next((value for value in self.history.step_loss if not math.isnan(value)), loss)
        # Large targets make a large squared error, which is no sign of divergence.
        regression = self.objective.task.name == "regression"
        largest = float(np.abs(self.train[1]).max()) if regression else 0
        return min(sys.float_info.max, BLOW_UP * (1 + largest**2 + abs(first)))

    def set_rates(self, factor: float) -> None:
        for group, base in zip(self.runner.rates, self.base_rates):
            group["lr"] = base * factor

    @contextmanager
    def training(self) -> Iterator[None]:
        """Overflow is reported as divergence, and modes and rates are put back, come what may."""
        try:
            with self.runner.mode(training=True), np.errstate(over="ignore", invalid="ignore"):
                yield
        finally:
            self.set_rates(1.0)

    def step(self, x: Array, y: Array, totals: Totals) -> None:
        history, loss = self.history, math.nan
        factor = float(self.options.factor(len(history.step_loss), self.total_steps))
        if not 0 <= factor < math.inf:
            raise ValueError(f"The schedule gave {factor} at step {len(history.step_loss)}.")
        if weight := self.objective.weight(y):  # 0 if all the labels are ignored
            self.set_rates(factor)
            loss, outputs = self.runner.step(self.loss, x, y)
            self.limit = self.limit or self.blow_up_limit(loss)
            if not -math.inf < loss <= self.limit:
                raise DivergenceError(f"the loss reached {loss:.3g}", history)
            totals.add(loss, weight, outputs, y)
        history.step_loss.append(loss)
        history.step_lr.append(float(self.base_rates[0] * factor))

    def epoch(self, rng: np.random.Generator, bar: "tqdm[Any]") -> None:
        (x, y), totals = self.train, Totals(self.objective)
        for rows in shuffled_batches(len(x), self.options.batch_size, rng):
            self.step(x.take(rows, axis=0), y[rows], totals)
            bar.update()
        loss, accuracy = totals.means()
        self.history.train_loss.append(loss)
        if accuracy is not None:
            self.history.train_accuracy.append(accuracy)

    def spot_check(self) -> float:
        """The loss on a few labelled examples, which changes if the model or the loss does."""
        x, y = self.train
        rows = islice((i for i in range(len(y)) if self.objective.weight(y[i : i + 1])), 64)
        return score(self.objective, (x[chosen := list(rows)], y[chosen])).loss

    def validate(self, val: Pair) -> None:
        loss, accuracy = score(self.objective, val)
        if not math.isfinite(loss):
            raise DivergenceError(f"the validation loss reached {loss}", self.history)
        self.history.val_loss.append(loss)
        if accuracy is not None:
            self.history.val_accuracy.append(accuracy)

    def progress_bar(self) -> "tqdm[Any]":
        # Leaving `disable` out, when the bar is wanted, lets TQDM_DISABLE have its say.
        hidden: dict[str, Any] = {} if self.options.progress else {"disable": True}
        layout = "{desc} {percentage:3.0f}% |{bar:15}| {remaining} left{postfix}"
        done, total = len(self.history.step_loss), self.total_steps
        return tqdm(
            total=total, initial=done, file=sys.stdout, leave=False, bar_format=layout, **hidden
        )

    def settings(self, val: Pair | None) -> dict[str, Any]:
        """What the result depends on, apart from the model and the optimizer."""
        factors = [self.options.factor(step, self.total_steps) for step in range(self.total_steps)]
        return {
            **{name: getattr(self.options, name) for name in COMPARED},
            "the loss": self.objective.loss.name,
            "the schedule's checksum": fingerprint(np.array(factors, np.float32)),
            "the data's checksum": fingerprint(*self.train, *(val or ())),
        }


def fit(
    objective: Objective,
    train: Pair,
    val: Any,
    options: Options,
    rng: np.random.Generator,
    checkpoint: Checkpoint | None = None,
) -> History:
    """Train on a split that `prepare` has checked."""
    runner = objective.runner
    if val is not None:
        val = objective.split("validation", *read_split(runner, "validation", val))
    stopping = early_stopping(options, objective, has_val=val is not None)
    run = Run(objective, (np.ascontiguousarray(train[0]), train[1]), options)
    settings = run.settings(val) if checkpoint else {}
    progress = Progress(settings, objective, run.spot_check, run.history, rng, stopping)
    if checkpoint:
        with objective.outputs():
            checkpoint.restore(progress)
    remember(runner.model, objective.task.name, objective.fitted)

    with objective.outputs(), run.training(), run.progress_bar() as bar:
        for epoch in range(len(run.history.train_loss), options.epochs):
            if stopping and stopping.out_of_patience(run.history):
                break
            bar.set_description_str(f"epoch {epoch + 1}/{options.epochs}", refresh=False)
            run.epoch(rng, bar)
            if val is not None:
                run.validate(val)
            bar.set_postfix_str(run.history.summary(), refresh=False)
            if stopping:
                stopping.keep_if_best(run.history, runner)
            if checkpoint:
                checkpoint.save(progress)

    if stopping:
        runner.load_state(stopping.best_state)
        run.history.best_epoch = stopping.best_epoch
    if not all(np.isfinite(array).all() for array in runner.state().values()):
        raise DivergenceError("the weights hold NaN or infinity", run.history)
    return run.history


def early_stopping(options: Options, objective: Objective, has_val: bool) -> EarlyStopping | None:
    if options.patience is None:
        return None
    if not has_val:
        raise ValueError("patience needs validation data to watch. Pass val=(x, y).")
    if options.monitor == "val_accuracy" and objective.task.name == "regression":
        raise ValueError("Regression has no accuracy to watch. Use monitor='val_loss'.")
    return EarlyStopping(options.patience, options.monitor)
