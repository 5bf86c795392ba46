"""Exercises of chapter 8."""

import numpy as np

from mlp_course.exercises.cases import normal
from mlp_course.exercises.exercise import Exercise, Mistake


def cosine_to_floor(step: int, total: int, floor: float) -> float:
    return floor + (1 - floor) * (1 + np.cos(np.pi * step / total)) / 2


def rate_for_floor(target: float, curvature: float, noise_variance: float) -> float:
    return 4 * target / (noise_variance + 2 * target * curvature)


def clip(grads: list[np.ndarray], max_norm: float) -> list[np.ndarray]:
    norm = np.sqrt(sum(np.sum(g**2) for g in grads))
    return [g * (max_norm / norm) if norm > max_norm else g for g in grads]


def _norm(grads: list[np.ndarray]) -> float:
    return np.sqrt(sum(np.sum(g**2) for g in grads))


def _scaled_down(grads: list[np.ndarray], max_norm: float, norm: float) -> list[np.ndarray]:
    return [g * max_norm / max(norm, max_norm) for g in grads]


EXERCISES: list[Exercise | str] = [
    Exercise(
        "cosine_to_floor",
        cosine_to_floor,
        """The plain cosine schedule runs from 1 to 0. Multiplying by `1 - floor` and adding `floor`
        maps that onto the range from 1 to `floor`, as `eta_min` does in PyTorch.
        """,
        lambda rng: [
            {"step": step, "total": total, "floor": floor}
            for step, total, floor in [
                (0, 10, 0.1),
                (5, 10, 0.1),
                (10, 10, 0.1),
                (3, 7, 0.35),
                (9, 11, 0.03),
            ]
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
]
