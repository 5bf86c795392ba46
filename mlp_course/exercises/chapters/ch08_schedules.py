"""Exercises of chapter 8."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import normal
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def cosine_to_floor(step: int, total: int, floor: float) -> float:
    return floor + (1 - floor) * (1 + np.cos(np.pi * step / total)) / 2


def rate_for_floor(target: float, curvature: float, noise_variance: float) -> float:
    return 4 * target / (noise_variance + 2 * target * curvature)


def clip(grads: list[np.ndarray], max_norm: float) -> list[np.ndarray]:
    norm = np.sqrt(sum(np.sum(g**2) for g in grads))
    return [g * (max_norm / norm) if norm > max_norm else g for g in grads]


def restart_factor(step: int, first: int, growth: int) -> float:
    length = first
    while step >= length:
        step -= length
        length *= growth
    return float(1 + np.cos(np.pi * step / length)) / 2


def train_to_plateau(
    w: np.ndarray,
    measure: Callable[[np.ndarray], tuple[float, np.ndarray]],
    lr: float,
    patience: int,
    steps: int,
) -> tuple[np.ndarray, float]:
    best, waited = np.inf, 0
    for _ in range(steps):
        loss, gradient = measure(w)
        if loss < best:
            best = loss
            waited = 0
        else:
            waited += 1
        if waited == patience:
            lr = lr / 2
            waited = 0
        w = w - lr * gradient
    return w, lr


def _norm(grads: list[np.ndarray]) -> float:
    return np.sqrt(sum(np.sum(g**2) for g in grads))


def _scaled_down(grads: list[np.ndarray], max_norm: float, norm: float) -> list[np.ndarray]:
    return [g * max_norm / max(norm, max_norm) for g in grads]


def _run_plateau(
    answer: Answer, w: np.ndarray, losses: np.ndarray, lr: float, patience: int
) -> Any:
    """The losses are given, so that rounding cannot change which steps set a record."""
    remaining = iter(losses)
    return answer(w, lambda w: (next(remaining), np.sin(w)), lr, patience, len(losses))


EXERCISES: list[Exercise | str] = [
    Exercise(
        "cosine_to_floor",
        cosine_to_floor,
        """The plain cosine schedule runs from 1 to 0. Multiplying by `1 - floor` and adding `floor`
        maps that onto the range from 1 to `floor`, as `eta_min` does in PyTorch.
        """,
        lambda rng: [
            *(
                {"step": step, "total": total, "floor": floor}
                for step, total, floor in [
                    (0, 10, 0.1),
                    (5, 10, 0.1),
                    (10, 10, 0.1),
                    (3, 7, 0.35),
                    (9, 11, 0.03),
                ]
            ),
            {
                "step": int(rng.integers(20, 80)),
                "total": 97,
                "floor": round(rng.uniform(0.05, 0.4), 3),
            },
        ],
        [
            Mistake(
                "lifted",
                "Your output matches a curve that is lifted but not shrunk, so that it starts "
                "above 1. Shrink it by `1 - floor`.",
                lambda step, total, floor: floor + cosine_to_floor(step, total, 0),
            ),
            Mistake(
                "cut_off",
                "Your output matches a curve that is cut off at the floor. Rescale all of it.",
                lambda step, total, floor: max(floor, cosine_to_floor(step, total, 0)),
            ),
            Mistake(
                "one_step_early",
                "Your output matches reaching the floor at step `total - 1`. "
                "It should get there at step `total`.",
                lambda step, total, floor: cosine_to_floor(step, total - 1, floor),
            ),
            Mistake(
                "quarter_wave",
                "Your output matches a quarter of a cosine wave. "
                "Follow half of one, from its peak to its trough.",
                lambda step, total, floor: floor + (1 - floor) * np.cos(np.pi / 2 * step / total),
            ),
        ],
    ),
    Exercise(
        "rate_for_floor",
        rate_for_floor,
        r"""Set $F = \eta s^2/(2(2 - \eta c))$ and multiply out: $4F - 2F\eta c = \eta s^2$, so
        $\eta = 4F/(s^2 + 2Fc)$. However high a floor you accept, this stays below $2/c$.
        """,
        lambda rng: [
            {"target": 0.5, "curvature": 1.0, "noise_variance": 3.0},
            {"target": 0.3, "curvature": 7.0, "noise_variance": 1.3},
            {"target": 0.01, "curvature": 23.0, "noise_variance": 0.7},
            {
                "target": round(rng.uniform(0.1, 0.9), 3),
                "curvature": 3.0,
                "noise_variance": round(rng.uniform(2, 5), 3),
            },
        ],
        [
            Mistake(
                "small_rates",
                "Your output matches the approximation for small rates, which ignores the "
                "curvature. Use the exact formula.",
                lambda target, c, noise: 4 * target / noise,
            ),
            Mistake(
                "variance_of_w",
                "Your output matches a target for the variance of `w`. "
                "The loss is `curvature / 2` times that.",
                lambda target, c, noise: rate_for_floor(target * c / 2, c, noise),
            ),
            Mistake(
                "noise_squared",
                "Your output matches squaring `noise_variance`. It is a square already.",
                lambda target, c, noise: rate_for_floor(target, c, noise**2),
            ),
        ],
    ),
    Exercise(
        "clip",
        clip,
        """One factor for all the arrays keeps the direction of the whole gradient. A gradient that
        is short enough, including one of length zero, is left alone.
        """,
        lambda rng: [
            {"grads": [np.array([3.0]), np.array([4.0])], "max_norm": 1.0},
            {"grads": [np.array([3.0]), np.array([4.0])], "max_norm": 6.0},
            {"grads": [np.array([0.3]), np.array([-0.4])], "max_norm": 0.45},
            {"grads": [np.zeros(2), np.zeros(1)], "max_norm": 1.0},
            {"grads": [*normal(rng, W=(3, 7), b=3, gamma=7).values()], "max_norm": 0.7},
            {
                "grads": [*normal(rng, a=(6, 5, 9), b=8, c=(9, 8), d=5, e=6).values()],
                "max_norm": 3.0,
            },
        ],
        [
            Mistake(
                "each_array",
                "Your output matches clipping each array by its own length, which changes the "
                "direction. Use one factor for all.",
                lambda grads, limit: [clip([g], limit)[0] for g in grads],
            ),
            Mistake(
                "each_entry",
                "Your output matches clipping each entry, which changes the direction. "
                "Use one factor for all.",
                lambda grads, limit: [np.clip(g, -limit, limit) for g in grads],
            ),
            Mistake(
                "always_scaled",
                "Your output matches scaling every gradient to `max_norm`. "
                "Short ones must stay as they are.",
                lambda grads, limit: [g * limit / _norm(grads) for g in grads],
            ),
            Mistake(
                "lengths_added",
                "Your output matches adding up the arrays' lengths. "
                "Add up their squares, and then take the root.",
                lambda grads, limit: _scaled_down(grads, limit, sum(_norm([g]) for g in grads)),
            ),
            Mistake(
                "no_root",
                "Your output matches using the squared length. Take its root.",
                lambda grads, limit: _scaled_down(grads, limit, _norm(grads) ** 2),
            ),
        ],
        overwriting="allowed",
    ),
    "rates_used",
    Exercise(
        "restart_factor",
        restart_factor,
        """Take whole cycles off `step` until what is left lies inside one, and apply the cosine
        schedule to that. Each cycle ends at a low rate, so each ends with a usable model, and the
        jump back to the peak lets the run go on.
        """,
        lambda rng: [
            *(
                {"step": step, "first": first, "growth": growth}
                for step, first, growth in [
                    (0, 5, 3),
                    (3, 5, 3),
                    (5, 5, 3),
                    (13, 5, 3),
                    (31, 5, 3),
                    (50, 7, 6),
                    (23, 9, 1),
                ]
            ),
            {"step": int(rng.integers(60, 900)), "first": 11, "growth": 3},
        ],
        [
            Mistake(
                "equal_cycles",
                "Your output matches cycles that all have the first one's length.",
                altered(restart_factor, {"length *= growth": "pass"}),
            ),
            Mistake(
                "late_restart",
                "Your output matches restarting one step late. The step numbered `first` begins "
                "the second cycle.",
                altered(restart_factor, {">=": ">"}),
            ),
        ],
    ),
    Exercise(
        "train_to_plateau",
        train_to_plateau,
        """A loss that sets no more records has probably reached its noise floor, and halving the
        rate halves that floor. The count starts again after each halving, to give the new rate
        time to act. This needs no length in advance, and is the idea of PyTorch's
        `ReduceLROnPlateau`. It is safest on a loss that is averaged over many batches.
        """,
        lambda rng: [
            {**normal(rng, w=d), "losses": np.array(losses, float), "lr": 0.3, "patience": patience}
            for d, losses, patience in [
                (2, [3, 2, 2, 1], 1),
                (5, [5, 6, 7, 6, 5, 7, 6, 8, 4, 5, 4], 3),
                (6, [9, 8, 9, 7, *[8, 9] * 9, 7, 6, 7], 8),
            ]
        ],
        [
            Mistake(
                "tie_is_record",
                "Your output matches counting a tie as a new record.",
                altered(train_to_plateau, {"loss < best": "loss <= best"}),
            ),
            Mistake(
                "halved_again",
                "Your output matches halving at every step once patience has run out. Start the "
                "count again.",
                altered(
                    train_to_plateau,
                    {
                        "waited == patience": "waited >= patience",
                        "lr / 2\n            waited = 0": "lr / 2",
                    },
                ),
            ),
            Mistake(
                "previous_loss",
                "Your output matches comparing with the previous loss. Compare with the best so "
                "far.",
                altered(train_to_plateau, {"waited += 1": "waited += 1; best = loss"}),
            ),
        ],
        run=_run_plateau,
        overwriting="allowed",
    ),
]
