"""Exercises of chapter 5."""

from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import labels, normal, positive
from mlp_course.exercises.exercise import Exercise, Mistake


def dropout(a: np.ndarray, u: np.ndarray, rate: float, training: bool) -> np.ndarray:
    return a * (u >= rate) / (1 - rate) if training else a


def dropout_variance(w: np.ndarray, a: np.ndarray, rate: float) -> float:
    return rate / (1 - rate) * np.sum((w * a) ** 2)


def ridge_minimum(x: np.ndarray, y: np.ndarray, decay: float) -> float:
    return 2 * np.mean(x * y) / (2 * np.mean(x**2) + decay)


def stopping_point(val_losses: list[float], patience: int) -> tuple[int, int]:
    best = 0
    for epoch, loss in enumerate(val_losses):
        if loss < val_losses[best]:
            best = epoch
        if epoch - best >= patience:
            break
    return best, epoch


def smooth_targets(y: np.ndarray, classes: int, alpha: float) -> np.ndarray:
    return (1 - alpha) * np.eye(classes)[y] + alpha / classes


def calibration_error(p: np.ndarray, y: np.ndarray, bins: int) -> float:
    confidence = p.max(axis=1)
    right = p.argmax(axis=1) == y
    which = np.minimum(np.floor(confidence * bins), bins - 1)
    total = 0.0
    for i in range(bins):
        inside = which == i
        if inside.any():
            gap = confidence[inside].mean() - right[inside].mean()
            total += inside.mean() * abs(gap)
    return total


def train_lasso(X: np.ndarray, y: np.ndarray, strength: float, lr: float, steps: int) -> np.ndarray:
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        error = X @ w - y
        w = w - lr * 2 * error @ X / len(X)
        w = np.sign(w) * np.maximum(np.abs(w) - lr * strength, 0)
    return w


def _dropout_case(rng: np.random.Generator, n: int, d: int, rate: float) -> dict[str, object]:
    u = rng.permutation(np.linspace(0.01, 0.99, n * d)).round(2).reshape(n, d)
    return {**normal(rng, a=(n, d)), "u": u, "rate": rate}


def _ridge_case(rng: np.random.Generator, n: int, slope: float, decay: float) -> dict[str, object]:
    x = positive(rng, n) * (-1) ** np.arange(n)
    return {"x": x, "y": slope * x + positive(rng, n), "decay": decay}


def _predictions(rng: np.random.Generator, n: int, classes: int, bins: int) -> dict[str, Any]:
    """Every other bin is all wrong, so that the gaps of neighbouring bins would cancel."""
    confidence = np.append(np.linspace(1 / classes + 0.013, 0.973, n - 1), 1)[:, None]
    answers = labels(rng, classes, n)
    p = np.where(np.eye(classes)[answers], confidence, (1 - confidence) / (classes - 1))
    wrong = np.floor(0.999 * confidence[:, 0] * bins) % 2 == 0
    return {"p": p, "y": (answers + wrong) % classes, "bins": bins}


EXERCISES = [
    Exercise(
        "dropout",
        dropout,
        """There were two faults. The survivors must be divided by the probability of *surviving*,
        `1 - rate`. A test at a rate of 0.5 cannot tell that from `rate`. And since the mean is
        already right in training, evaluation must return its input unchanged.
        """,
        lambda rng: [
            {**case, "training": training}
            for case in [
                {"a": np.array([4.0, 8]), "u": np.array([0.1, 0.9]), "rate": 0.2},
                {"a": np.array([3.0, 6]), "u": np.array([0.25, 0.1]), "rate": 0.25},
                _dropout_case(rng, 3, 5, 0.675),
                _dropout_case(rng, 7, 6, 0.335),
            ]
            for training in (True, False)
        ],
        [
            Mistake(
                "divided_by_rate",
                "Your output matches dividing by the rate. "
                "Divide by the probability of being kept.",
                lambda a, u, rate, training: a * (u >= rate) / rate if training else a,
            ),
            Mistake(
                "scaled_in_evaluation",
                "Your output matches scaling in evaluation too. "
                "Inverted dropout has done that in training.",
                lambda a, u, p, training: dropout(a, u, p, True) if training else a * (1 - p),
            ),
            Mistake(
                "not_inverted",
                "Your output matches the original form of dropout, which scales in evaluation. "
                "Write the inverted one.",
                lambda a, u, rate, training: a * (u >= rate) if training else a * (1 - rate),
            ),
            Mistake(
                "tie_dropped",
                "Your output matches dropping an entry where `u` equals the rate. "
                "Drop it only where `u < rate`.",
                lambda a, u, rate, training: a * (u > rate) / (1 - rate) if training else a,
            ),
        ],
        starter=lambda a, u, rate, training: a * (u >= rate) / rate if training else a * (1 - rate),
    ),
    Exercise(
        "dropout_variance",
        dropout_variance,
        r"""The sum is $\sum_j (w_j a_j)\,m_j$ with independent masks of variance $p/(1 - p)$, so
        each term contributes $(w_j a_j)^2\,p/(1 - p)$. For a given total, the noise is smallest
        when many small terms share it, which is how dropout discourages reliance on one input.
        """,
        lambda rng: [
            {"w": np.array([1.0, 2]), "a": np.array([3.0, 1]), "rate": 0.2},
            {**normal(rng, w=3, a=3), "rate": 0.7},
            {**normal(rng, w=7, a=7), "rate": 0.35},
        ],
        [
            Mistake(
                "unscaled_masks",
                "Your output matches masks of 0 or 1. "
                "The kept entries are scaled by `1 / (1 - rate)`.",
                lambda w, a, p: p * (1 - p) * np.sum((w * a) ** 2),
            ),
            Mistake(
                "shared_mask",
                "Your output matches one mask that all inputs share. "
                "Square each term before summing.",
                lambda w, a, p: p / (1 - p) * (w @ a) ** 2,
            ),
            Mistake(
                "rate_as_kept",
                "Your output matches taking `rate` as the probability of being kept. "
                "It is that of being dropped.",
                lambda w, a, p: dropout_variance(w, a, 1 - p),
            ),
            Mistake(
                "second_moment",
                "Your output matches using the mean of a mask's square. "
                "Its variance is that less its squared mean, 1.",
                lambda w, a, p: dropout_variance(w, a, p) / p,
            ),
        ],
    ),
    Exercise(
        "ridge_minimum",
        ridge_minimum,
        r"""The derivative is $2w\,\overline{x^2} - 2\,\overline{xy} + \lambda w$, where a bar is a
        mean. It is zero at $w = 2\,\overline{xy}/(2\,\overline{x^2} + \lambda)$. This is the
        chapter's factor $c/(c + \lambda)$ with curvature $c = 2\,\overline{x^2}$.
        """,
        lambda rng: [
            {"x": np.array([1.0, 1]), "y": np.array([3.0, 3]), "decay": 1.0},
            _ridge_case(rng, 3, slope=7, decay=0.3),
            _ridge_case(rng, 7, slope=-9, decay=1.7),
        ],
        [
            Mistake(
                "factor_of_two",
                "Your output matches a penalty without its factor of 1/2, or a squared error with "
                "one. Differentiating the squared error leaves a 2.",
                lambda x, y, decay: ridge_minimum(x, y, 2 * decay),
            ),
            Mistake(
                "summed",
                "Your output matches a summed squared error. It is a mean.",
                lambda x, y, decay: ridge_minimum(x, y, decay / len(x)),
            ),
            Mistake(
                "no_penalty",
                "Your output matches the minimum without a penalty. "
                "The penalty adds `decay * w` to the derivative.",
                lambda x, y, decay: ridge_minimum(x, y, 0),
            ),
        ],
    ),
    Exercise(
        "stopping_point",
        stopping_point,
        """Patience is counted from the best epoch so far, and so starts again with each new record.
        A lower loss that would have come after the stop does not count, since nobody saw it.
        """,
        lambda rng: [
            {"val_losses": [3.0, 2, 4, 5, 1], "patience": 2},
            {"val_losses": [3.0, 2, 1], "patience": 1},
            {"val_losses": [1.0, 3, 2, 2], "patience": 2},
            {"val_losses": [2.0, 2, 3, 1], "patience": 2},
            {"val_losses": [5.0, 6, 4, 4, 4.5, 4.2, 3], "patience": 3},
            {"val_losses": [900.0, 700, 800, 600, 650, 640], "patience": 7},
            {
                "val_losses": [9.0, 8, 8.5, 8.4, 7.9, 8, 7.8999, 9, 8.8, 8.6, 8.4, 8.2, 0.5],
                "patience": 5,
            },
            {
                "val_losses": (np.cos(np.arange(60) / rng.uniform(3, 12)) + 2).tolist(),
                "patience": 9,
            },
        ],
        [
            Mistake(
                "best_of_all",
                "Your output matches the best epoch of the whole list. "
                "Epochs after the stop never ran.",
                lambda losses, p: (int(np.argmin(losses)), stopping_point(losses, p)[1]),
            ),
            Mistake(
                "too_late",
                "Your output matches waiting one epoch too long. "
                "Stop as soon as `patience` epochs have failed.",
                lambda losses, p: stopping_point(losses, p + 1),
            ),
            Mistake(
                "tie_improves",
                "Your output matches treating a tie as an improvement. "
                "Only a lower loss beats the record.",
                lambda losses, p: stopping_point([x - 1e-9 * i for i, x in enumerate(losses)], p),
            ),
            Mistake(
                "counted_from_one",
                "Your output matches epochs that are counted from 1. "
                "Return indices, which start at 0.",
                lambda losses, p: tuple(i + 1 for i in stopping_point(losses, p)),
            ),
        ],
    ),
    Exercise(
        "smooth_targets",
        smooth_targets,
        r"""The share $\alpha$ is spread over *all* classes, the true one included, which therefore
        gets $1 - \alpha + \alpha/C$. Each row still sums to 1.
        """,
        lambda rng: [
            {"y": np.array([0]), "classes": 2, "alpha": 0.2},
            {"y": labels(rng, 3, 7), "classes": 3, "alpha": 0.1},
            {"y": labels(rng, 5, 6), "classes": 9, "alpha": 0.35},
        ],
        [
            Mistake(
                "others_only",
                "Your output matches spreading `alpha` over the wrong classes only. "
                "PyTorch spreads it over all of them.",
                lambda y, c, alpha: smooth_targets(y, c, alpha * c / (c - 1)),
            ),
            Mistake(
                "sum_above_one",
                "Your output matches rows that sum to more than 1. "
                "Take `alpha` away before you spread it.",
                lambda y, c, alpha: np.eye(c)[y] + alpha / c,
            ),
            Mistake(
                "sum_below_one",
                "Your output matches rows that sum to less than 1. "
                "The true class gets its share of `alpha` too.",
                lambda y, c, alpha: np.where(np.eye(c)[y], 1 - alpha, alpha / c),
            ),
        ],
    ),
    Exercise(
        "calibration_error",
        calibration_error,
        """A model can be too sure of some answers and too doubtful of others, and in the overall
        means the two would cancel. The bins keep them apart. Each counts by its share of the
        examples, so a nearly empty bin cannot dominate. This is the *expected calibration error*.
        """,
        lambda rng: [_predictions(rng, 11, 5, bins=3), _predictions(rng, 30, 9, bins=7)],
        [
            Mistake(
                "signed",
                "Your output matches gaps that keep their signs, and so cancel. Take the size of "
                "each.",
                altered(calibration_error, {"abs(gap)": "gap"}),
            ),
            Mistake(
                "equal_bins",
                "Your output matches giving every bin the same weight. Weight each by its share "
                "of the examples.",
                altered(
                    calibration_error, {"inside.mean() * abs(gap)": "abs(gap) / len(set(which))"}
                ),
            ),
            Mistake(
                "certain_lost",
                "Your output matches leaving out a confidence of exactly 1. It belongs in the "
                "last bin.",
                altered(calibration_error, {"bins - 1": "bins"}),
            ),
        ],
    ),
    Exercise(
        "train_lasso",
        train_lasso,
        r"""The penalty's slope is $\pm\lambda$ however small the weight is, so it can take a weight
        all the way to zero, where weight decay only takes a share. Following that slope blindly
        would make the weight hop across zero for ever, so the step stops there. A weight stays at
        exactly 0 unless the data pulls with more than $\lambda$.
        """,
        lambda rng: [
            {**normal(rng, X=(n, d), y=n), "strength": strength, "lr": 0.1, "steps": steps}
            for n, d, strength, steps in [(7, 3, 0.05, 1), (7, 3, 0.3, 5), (20, 9, 0.3, 12)]
        ],
        [
            Mistake(
                "crosses_zero",
                "Your output matches weights that can be pushed past zero. Stop them there.",
                altered(
                    train_lasso,
                    {"np.maximum(np.abs(w) - lr * strength, 0)": "(np.abs(w) - lr * strength)"},
                ),
            ),
            Mistake(
                "no_rate",
                "Your output matches moving each weight by `strength`. The distance is `lr * "
                "strength`.",
                altered(train_lasso, {"lr * strength": "strength"}),
            ),
            Mistake(
                "weight_decay",
                "Your output matches shrinking each weight by a share, which is the L2 penalty. "
                "Move it by a fixed distance.",
                altered(
                    train_lasso,
                    {"np.abs(w) - lr * strength": "np.abs(w) * (1 - lr * strength)"},
                ),
            ),
        ],
    ),
]
