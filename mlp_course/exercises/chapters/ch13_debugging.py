"""Exercises of chapter 13. All are repairs."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import labels, normal
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def epoch_batches(
    x: np.ndarray, y: np.ndarray, size: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    order = rng.permutation(len(x))
    return [(x[order[i : i + size]], y[order[i : i + size]]) for i in range(0, len(x), size)]


def binary_accuracy(logits: np.ndarray, y: np.ndarray) -> float:
    return float(np.mean((logits[:, 0] > 0) == y))


def train_classifier(
    X: np.ndarray,
    Y: np.ndarray,
    W1: np.ndarray,
    b1: np.ndarray,
    W2: np.ndarray,
    lr: float,
    steps: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    for _ in range(steps):
        hidden = np.maximum(X @ W1.T + b1, 0)
        e = np.exp(hidden @ W2.T)
        D2 = (e / e.sum(axis=1, keepdims=True) - Y) / len(X)
        D1 = (D2 @ W2) * (hidden > 0)
        W2 = W2 - lr * D2.T @ hidden
        W1 = W1 - lr * D1.T @ X
        b1 = b1 - lr * D1.sum(axis=0)
    return W1, b1, W2


def _run_batches(answer: Answer, n: int, size: int) -> dict[str, Any]:
    """Run so many epochs that a fair shuffle fails with a chance below one in a billion."""
    rng, y = np.random.default_rng(0), 10 * np.arange(n)
    x = np.arange(n)[:, None] + np.array([0, 0.25, 0.5])
    epochs = [list(answer(x.copy(), y.copy(), size, rng)) for _ in range(80)]
    rows = [[[int(row[0]) for row in inputs] for inputs, _ in epoch] for epoch in epochs]
    orders = [sum(epoch, []) for epoch in rows]
    # If any epoch has its short batch too early, that epoch sorts first.
    sizes = min([len(batch) for batch in epoch] for epoch in rows)
    pairs = {pair for epoch in rows for batch in epoch for pair in combinations(sorted(batch), 2)}
    return {
        "whether each input still has its own label": all(
            np.array_equal(inputs, x[np.asarray(targets, int) // 10])
            for epoch in epochs
            for inputs, targets in epoch
        ),
        "the number of batches": len(rows[0]),
        "the size of each batch": np.array(sizes),
        "whether every input is used once": all(
            sorted(order) == list(range(n)) for order in orders
        ),
        "whether the order changes from one call to the next": min(orders) != max(orders),
        "whether any two examples can meet in a batch": pairs >= set(combinations(range(n), 2)),
    }


def _batches(x: Any, y: Any, size: int, rng: Any, paired: bool, whole: bool) -> list[Any]:
    batches = epoch_batches(x, y if paired else rng.permutation(y), size, rng)
    return batches if whole else batches[: len(x) // size]


def _fixed_batches(x: Any, y: Any, size: int, rng: Any) -> list[Any]:
    starts = range(0, len(x), size)
    return [epoch_batches(x[i : i + size], y[i : i + size], size, rng)[0] for i in starts]


FAULTS = {
    "axis": ("e.sum(axis=1,", "e.sum(axis=0,"),
    "bias": ("D1.sum(axis=0)", "D1.mean(axis=0)"),
    "early": ("(D2 @ W2)", "(D2 @ (W2 - lr * D2.T @ hidden))"),
}


def _with_faults(*names: str) -> Answer:
    return altered(train_classifier, dict(FAULTS[name] for name in names))


def _classes(rng: np.random.Generator, n: int, d: int, h: int, classes: int) -> dict[str, Any]:
    W1, b1, W2 = normal(rng, W1=(h, d), b1=h, W2=(classes, h)).values()
    Y = np.eye(classes)[labels(rng, classes, n)]
    return {**normal(rng, X=(n, d)), "Y": Y, "W1": W1 / 3, "b1": b1 / 3, "W2": W2 / 3, "lr": 0.3}


EXERCISES: list[Exercise | str] = [
    Exercise(
        "epoch_batches",
        epoch_batches,
        """Two calls of `permutation` give two different orders, so the labels no longer belonged
        to their inputs. Draw one order and use it for both. The range also stopped early and threw
        the last short batch away. Feeding in `y = 10 * x` makes both faults visible at a glance.
        """,
        lambda rng: [{"n": 6, "size": 3}, {"n": 11, "size": 5}, {"n": 17, "size": 7}],
        [
            Mistake(
                "shuffled_separately",
                "Your output matches inputs and labels that are shuffled separately. "
                "One fault is left.",
                partial(_batches, paired=False, whole=True),
            ),
            Mistake(
                "short_batch_lost",
                "Your output matches an epoch without its last, short batch. One fault is left.",
                partial(_batches, paired=True, whole=False),
            ),
            Mistake(
                "fixed_batches",
                "Your output matches batches that hold the same examples in every epoch. "
                "Shuffle all the examples before you cut them into batches.",
                _fixed_batches,
            ),
            Mistake(
                "same_order",
                "Your output matches the same order in every epoch. "
                "Draw a new one from `rng` at each call.",
                lambda x, y, size, rng: epoch_batches(x, y, size, np.random.default_rng(0)),
            ),
        ],
        starter=partial(_batches, paired=False, whole=False),
        run=_run_batches,
    ),
    Exercise(
        "binary_accuracy",
        binary_accuracy,
        """Shapes `(n, 1)` and `(n,)` broadcast, so every prediction was compared with every label,
        and with balanced classes the result was 50% whatever the model did. Also, a probability
        of 0.5 corresponds to a *logit* of 0.
        """,
        lambda rng: [
            {"logits": np.array([[0.2], [-3], [4]]), "y": np.array([1, 0, 1])},
            {
                "logits": np.array([[0.01], [-0.01], [0.7], [-2], [3]]),
                "y": np.array([1, 0, 1, 1, 1]),
            },
            *({**normal(rng, logits=(n, 1)), "y": labels(rng, 2, n)} for n in (7, 23)),
        ],
        [
            Mistake(
                "broadcast",
                "Your output matches a comparison that broadcasts to `(n, n)`. One fault is left.",
                lambda logits, y: np.mean((logits > 0) == y),
            ),
            Mistake(
                "threshold",
                "Your output matches a threshold of 0.5 on the logits. One fault is left.",
                lambda logits, y: np.mean((logits[:, 0] > 0.5) == y),
            ),
        ],
        starter=lambda logits, y: np.mean((logits > 0.5) == y),
    ),
    "attention_weights",
    "linear_output_stds",
    Exercise(
        "train_classifier",
        train_classifier,
        """Softmax summed over the examples in place of the classes, which shows if you test that
        each row sums to 1. The bias gradient was averaged although `D1` already holds the division
        by `n`. And `W2` was updated before the gradient went back through it. That last error
        shrinks with the rate, so a gradient check with a tiny step misses it.
        """,
        lambda rng: [
            {**_classes(rng, 7, 3, 5, 3), "steps": 1},
            {**_classes(rng, 7, 3, 5, 3), "steps": 3},
            {**_classes(rng, 12, 6, 9, 8), "steps": 10},
        ],
        [
            Mistake(
                "softmax_axis",
                "Your output matches a softmax over the examples. One fault is left.",
                _with_faults("axis"),
            ),
            Mistake(
                "bias_averaged",
                "Your output matches a bias gradient that is divided by `n` twice. One fault is "
                "left.",
                _with_faults("bias"),
            ),
            Mistake(
                "updated_early",
                "Your output matches going back through weights that have already been updated. "
                "One fault is left.",
                _with_faults("early"),
            ),
            Mistake(
                "softmax_mended",
                "You have mended the softmax. Two faults are left.",
                _with_faults("bias", "early"),
            ),
            Mistake(
                "bias_mended",
                "You have mended the gradient of the bias. Two faults are left.",
                _with_faults("axis", "early"),
            ),
            Mistake(
                "order_mended",
                "You have mended the order of the updates. Two faults are left.",
                _with_faults("axis", "bias"),
            ),
        ],
        starter=_with_faults(*FAULTS),
        overwriting="allowed",
    ),
]
