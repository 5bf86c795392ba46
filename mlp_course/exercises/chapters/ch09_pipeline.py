"""Exercises of chapter 9."""

from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import labels, normal, positive
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def examples_needed(accuracy: float, margin: float) -> int:
    return int(np.ceil(1.96**2 * accuracy * (1 - accuracy) / margin**2))


def recall_and_precision(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.diag(counts) / counts.sum(axis=1), np.diag(counts) / counts.sum(axis=0)


def split_by_writer(writers: np.ndarray, held_out: list[int]) -> tuple[np.ndarray, np.ndarray]:
    is_held = np.isin(writers, held_out)
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def centre_of_mass(image: np.ndarray) -> tuple[float, float]:
    rows, columns = np.indices(image.shape)
    return (image * rows).sum() / image.sum(), (image * columns).sum() / image.sum()


class BestWeights:
    def __init__(self) -> None:
        self.loss = np.inf

    def offer(self, loss: float, weights: dict[str, np.ndarray]) -> None:
        if loss < self.loss:
            self.loss = loss
            self.weights = {name: array.copy() for name, array in weights.items()}


def cross_validate(X: np.ndarray, y: np.ndarray, folds: int, decay: float) -> np.ndarray:
    errors = []
    for fold in range(folds):
        held = np.arange(len(X)) % folds == fold
        mean = X[~held].mean(axis=0)
        std = X[~held].std(axis=0)
        Z = (X - mean) / std
        level = y[~held].mean()
        gram = Z[~held].T @ Z[~held] + decay * np.eye(X.shape[1])
        w = np.linalg.solve(gram, Z[~held].T @ (y[~held] - level))
        predicted = Z[held] @ w + level
        errors.append(np.sqrt(np.mean((predicted - y[held]) ** 2)))
    return np.array(errors)


def _run_keeper(keeper_class: Answer, losses: list[float]) -> dict[str, Any]:
    keeper, weights = keeper_class(), {"w": np.zeros(1), "b": np.zeros((3, 5))}
    for loss in losses:
        for array in weights.values():
            array += 1  # training changes the same arrays in place
        keeper.offer(loss, weights)
    for array in weights.values():
        array += 0.5  # and goes on after the last offer
    return {
        "the kept `w`, which was 1 at the first offer and 2 at the second": keeper.weights["w"],
        "the kept `b`, which was 1 at the first offer and 2 at the second": keeper.weights["b"],
        "the kept loss": keeper.loss,
    }


def _keeper(record_loss: bool, copy_arrays: bool) -> type[BestWeights]:
    class Keeper(BestWeights):
        def offer(self, loss: float, weights: dict[str, np.ndarray]) -> None:
            before = self.loss
            super().offer(loss, weights)
            self.weights = self.weights if copy_arrays else weights
            self.loss = self.loss if record_loss else before

    return Keeper


class _ComparesWithPrevious(BestWeights):
    def offer(self, loss: float, weights: dict[str, np.ndarray]) -> None:
        super().offer(loss, weights)
        self.loss = loss


def _run_split(split: Answer, writers: np.ndarray, held_out: list[int]) -> dict[str, Any]:
    train, val = split(writers, held_out)
    return {"the training array": np.sort(train), "the validation array": np.sort(val)}


def _unrounded(accuracy: float, margin: float) -> float:
    return accuracy * (1 - accuracy) * (1.96 / margin) ** 2


EXERCISES = [
    Exercise(
        "split_by_writer",
        split_by_writer,
        """All of a writer's examples go to the same side. The validation score then answers the
        question that matters, which is how the model does on someone whom it has never seen.
        """,
        lambda rng: [
            {"writers": np.array([7, 3, 7, 1, 3]), "held_out": [3]},
            {"writers": labels(rng, 7, 19), "held_out": [6, 0, 3]},
            {"writers": 10 * labels(rng, 11, 37), "held_out": [90, 20, 100, 35, 60]},
        ],
        [
            Mistake(
                "swapped",
                "Your output matches the two arrays swapped. Training rows come first.",
                lambda writers, held: split_by_writer(writers, held)[::-1],
            ),
            Mistake(
                "held_out_as_rows",
                "Your output matches treating `held_out` as row numbers. It lists writers.",
                lambda writers, held: split_by_writer(np.arange(len(writers)), held),
            ),
            Mistake(
                "masks",
                "Your output matches boolean masks. Return the row numbers.",
                lambda writers, held: (~np.isin(writers, held), np.isin(writers, held)),
            ),
            Mistake(
                "writers_returned",
                "Your output matches the writers of each split. Return the row numbers.",
                lambda writers, held: [writers[rows] for rows in split_by_writer(writers, held)],
            ),
            Mistake(
                "first_writer_only",
                "Your output matches holding out only the first writer of the list. "
                "Hold out all of them.",
                lambda writers, held: split_by_writer(writers, held[:1]),
            ),
        ],
        run=_run_split,
    ),
    Exercise(
        "best_weights",
        BestWeights,
        """There were two faults. The record was never lowered, so every epoch looked like the best.
        And `dict(weights)` copies the dictionary but shares the arrays, which training goes on
        changing. The same is true of PyTorch's `state_dict()`.
        """,
        lambda rng: [
            *(
                {"losses": losses}
                for losses in (
                    [3.0, 1, 2],
                    [3.0, 1, 4, 2, 5],
                    [0.7, 0.9, 0.8],
                    [900.0, 950, 800, 850, 820, 700, 699],
                )
            ),
            {"losses": rng.uniform(1, 9, 12).round(3).tolist()},
        ],
        [
            Mistake(
                "previous_epoch",
                "Your output matches comparing with the previous epoch. "
                "Compare with the best so far.",
                _ComparesWithPrevious,
            ),
            Mistake(
                "shared_arrays",
                "Your output matches arrays that are shared with the model. Copy each one.",
                _keeper(True, False),
            ),
            Mistake(
                "record_not_lowered",
                "Your output matches a record that is never lowered, so that every epoch beats it. "
                "Store the new loss.",
                _keeper(False, True),
            ),
        ],
        starter=_keeper(False, False),
        run=_run_keeper,
    ),
    Exercise(
        "examples_needed",
        examples_needed,
        r"""Solve $1.96\sqrt{p(1 - p)/n} \le m$ for $n$. Halving the margin takes four times the
        examples. To know an accuracy of 90% to a tenth of a point would take about 346,000.
        """,
        # No bound is close to a whole number, where the order of the arithmetic would decide.
        lambda rng: [
            *(
                {"accuracy": p, "margin": m}
                for p, m in ((0.5, 0.1), (0.7, 0.05), (0.83, 0.03), (0.9, 0.01))
            ),
            {"accuracy": int(rng.integers(60, 95)) / 100, "margin": 0.037},
        ],
        [
            Mistake(
                "one_deviation",
                "Your output matches one standard deviation. "
                "A 95% interval reaches 1.96 of them each way.",
                lambda p, m: examples_needed(p, 1.96 * m),
            ),
            Mistake(
                "rounded_down",
                "Your output matches rounding down, which leaves the margin slightly too wide. "
                "Round up.",
                lambda p, m: int(_unrounded(p, m)),
            ),
            Mistake(
                "rounded_to_nearest",
                "Your output matches rounding to the nearest whole number, which can leave the "
                "margin too wide. Round up.",
                lambda p, m: round(_unrounded(p, m)),
            ),
            Mistake(
                "not_rounded",
                "Your output matches the exact bound, which is not a whole number. Round it up.",
                _unrounded,
            ),
        ],
    ),
    Exercise(
        "recall_and_precision",
        recall_and_precision,
        """Rows are true classes, so a row's total is what recall divides by. Columns are
        predictions, so a column's total is what precision divides by. A model can give one class
        perfect recall by always predicting it, and the precision exposes that.
        """,
        lambda rng: [
            {"counts": np.array([[8, 2], [0, 5]])},
            *({"counts": 1 + labels(rng, 13, c * c).reshape(c, c)} for c in (3, 7)),
        ],
        [
            Mistake(
                "swapped",
                "Your output matches the two arrays swapped. "
                "Recall divides by a row, the examples that truly are of a class.",
                lambda counts: recall_and_precision(counts.T),
            ),
            Mistake(
                "whole_table",
                "Your output matches dividing by the whole table. Each class has its own total.",
                lambda counts: (np.diag(counts) / counts.sum(),) * 2,
            ),
            Mistake(
                "averaged",
                "Your output matches the means over the classes. Return one value per class.",
                lambda counts: [shares.mean() for shares in recall_and_precision(counts)],
            ),
        ],
    ),
    Exercise(
        "centre_of_mass",
        centre_of_mass,
        """It is the mean position, with each pixel weighted by its ink. For a 7 that lies above the
        middle of the bounding box, so centring by the box would place the digit differently from
        every 7 that the network was trained on.
        """,
        lambda rng: [
            {"image": np.array([[0.0, 3, 0], [0, 0, 1]])},
            {"image": positive(rng, (3, 5))},
            {"image": np.tril(positive(rng, (7, 6)))},
        ],
        [
            Mistake(
                "swapped",
                "Your output matches `(column, row)`. Return the row first.",
                lambda image: centre_of_mass(image.T),
            ),
            Mistake(
                "unweighted",
                "Your output matches counting all inked pixels equally. Weight each by its value.",
                lambda image: centre_of_mass(1.0 * (image > 0)),
            ),
            Mistake(
                "divided_by_pixels",
                "Your output matches dividing by the number of pixels. Divide by the total mass.",
                lambda image: np.array(centre_of_mass(image)) * image.mean(),
            ),
            Mistake(
                "counted_from_one",
                "Your output matches rows and columns that are counted from 1. Count from 0.",
                lambda image: np.array(centre_of_mass(image)) + 1,
            ),
        ],
    ),
    Exercise(
        "cross_validate",
        cross_validate,
        """Everything that is learned from data belongs inside the loop: the weights, and also the
        means and deviations. Each row is scored once, by a model that has seen nothing of it, so a
        small table gives a steadier estimate than one split would. The folds share most of their
        training rows, so their spread understates the uncertainty.
        """,
        lambda rng: [
            {**normal(rng, X=(n, d), y=n), "folds": folds, "decay": decay}
            for n, d, folds, decay in [(11, 3, 5, 2.5), (29, 6, 7, 0.7)]
        ],
        [
            Mistake(
                "leaked_scaling",
                "Your output matches inputs that are scaled by the statistics of all the rows. "
                "Use those of the training rows.",
                altered(cross_validate, {"X[~held]": "X"}),
            ),
            Mistake(
                "leaked_mean",
                "Your output matches a mean target that includes the held-out rows. Use that of "
                "the training rows.",
                altered(cross_validate, {"y[~held].mean()": "y.mean()"}),
            ),
            Mistake(
                "no_root",
                "Your output matches the mean squared error. Return its root.",
                altered(cross_validate, {"np.sqrt": ""}),
            ),
        ],
    ),
]
