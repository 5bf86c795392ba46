"""Exercises of chapter 7."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import normal, positive
from mlp_course.exercises.exercise import Exercise, Mistake


def momentum_descent(w: np.ndarray, grads: np.ndarray, lr: float, beta: float) -> np.ndarray:
    u = 0
    for g in grads:
        u = beta * u + g
        w = w - lr * u
    return w


def best_rate(curvatures: np.ndarray) -> tuple[float, float]:
    low, high = curvatures.min(), curvatures.max()
    return 2 / (low + high), (high - low) / (high + low)


def adam(w: np.ndarray, grads: np.ndarray, lr: float) -> np.ndarray:
    m = v = 0.0
    for t, g in enumerate(grads, start=1):
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        w = w - lr * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return w


def rmsprop_w(w: np.ndarray, grads: np.ndarray, lr: float, decay: float) -> np.ndarray:
    v = 0.0
    for g in grads:
        v = 0.99 * v + 0.01 * g**2
        w = (1 - lr * decay) * w - lr * g / (np.sqrt(v) + 1e-8)
    return w


def momentum_factor(curvatures: np.ndarray, lr: float, beta: float) -> float:
    half = (1 + beta - lr * curvatures) / 2
    spread = np.sqrt(np.maximum(half**2 - beta, 0))
    return float(np.maximum(np.abs(half) + spread, np.sqrt(beta)).max())


def train_factored(
    W: np.ndarray, gradient: Callable[[np.ndarray], np.ndarray], lr: float, steps: int
) -> np.ndarray:
    rows = np.zeros(W.shape[0])
    columns = np.zeros(W.shape[1])
    for t in range(1, steps + 1):
        G = gradient(W)
        rows = 0.9 * rows + 0.1 * (G**2).mean(axis=1)
        columns = 0.9 * columns + 0.1 * (G**2).mean(axis=0)
        V = np.outer(rows, columns) / rows.mean()
        V_hat = V / (1 - 0.9**t)
        W = W - lr * G / np.sqrt(V_hat)
    return W


def _faulty_adam(
    w: np.ndarray, grads: np.ndarray, lr: float, first: bool, second: bool, count: bool = True
) -> np.ndarray:
    m = v = 0.0
    for step, g in enumerate(grads, start=1):
        t = step if count else 1
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
        m_hat, v_hat = m / (1 - first * 0.9**t), v / (1 - second * 0.999**t)
        w = w - lr * m_hat / (np.sqrt(v_hat) + 1e-8)
    return w


def _rmsprop_with_l2(w: np.ndarray, grads: np.ndarray, lr: float, decay: float) -> np.ndarray:
    v = 0.0
    for g in grads:
        g = g + decay * w
        v = 0.99 * v + 0.01 * g**2
        w = w - lr * g / (np.sqrt(v) + 1e-8)
    return w


def _rmsprop_with_eps_inside(
    w: np.ndarray, grads: np.ndarray, lr: float, decay: float
) -> np.ndarray:
    v = 0.0
    for g in grads:
        v = 0.99 * v + 0.01 * g**2
        w = (1 - lr * decay) * w - lr * g / np.sqrt(v + 1e-8)
    return w


def _cases(rng: np.random.Generator, **settings: tuple[float, float]) -> list[dict[str, object]]:
    """Runs of 1 to 23 steps. The last uses the second value of each setting."""

    def run(steps: int, d: int) -> dict[str, np.ndarray]:
        grads = positive(rng, (steps, d)) * rng.choice([-1, 1], (steps, d))  # far above epsilon
        return {**normal(rng, w=d), "grads": grads}

    first, second = (dict(zip(settings, values)) for values in zip(*settings.values()))
    return [
        {"w": np.array([1.0]), "grads": np.array([[2.0]]), **first},
        {"w": np.array([1.0]), "grads": np.array([[2.0], [-1]]), **first},
        {"w": np.array([1.0, 3]), "grads": np.array([[0.0, 3], [1, 0]]), **first},
        {**run(5, 3), **first},
        {**run(23, 7), **second},
    ]


def _bowl(rng: np.random.Generator, shape: tuple[int, int]) -> dict[str, Any]:
    curvatures = positive(rng, shape)

    def gradient(W: np.ndarray) -> np.ndarray:
        return curvatures * W

    return {**normal(rng, W=shape), "gradient": gradient}


EXERCISES = [
    Exercise(
        "momentum_descent",
        momentum_descent,
        r"""The velocity starts at zero, is updated first, and takes in the whole gradient. Some
        texts add $(1 - \beta)g$ instead, which is the same method with a rate $1 - \beta$ times
        as large. PyTorch's SGD uses this form, and its Adam uses the other.
        """,
        partial(_cases, lr=(0.1, 0.03), beta=(0.9, 0.6)),
        [
            Mistake(
                "moving_average",
                "Your output matches a moving average, with `(1 - beta) * g`. "
                "SGD's momentum adds the whole gradient.",
                lambda w, grads, lr, beta: momentum_descent(w, grads, lr * (1 - beta), beta),
            ),
            Mistake(
                "old_velocity",
                "Your output matches stepping with the old velocity. Update the velocity first.",
                lambda w, grads, lr, beta: momentum_descent(w, grads[:-1], lr, beta),
            ),
            Mistake(
                "plain_sgd",
                "Your output matches plain SGD. "
                "The velocity must survive from one step to the next.",
                lambda w, grads, lr, beta: momentum_descent(w, grads, lr, 0),
            ),
            Mistake(
                "nesterov",
                "Your output matches Nesterov's look-ahead. Step along the velocity alone.",
                lambda w, g, lr, beta: momentum_descent(w - lr * g.sum(0), g, lr * beta, beta),
            ),
        ],
        overwriting="allowed",
    ),
    Exercise(
        "best_rate",
        best_rate,
        r"""The slowest direction is the flattest, with factor $1 - \eta c_\text{min}$, or the
        steepest, with $\eta c_\text{max} - 1$. One falls with $\eta$ and the other rises, so the
        best rate makes them equal. The factor is $(\kappa - 1)/(\kappa + 1)$, and the curvatures
        in between play no part.
        """,
        lambda rng: [
            *(
                {"curvatures": np.array(c)}
                for c in ([1.0, 3], [7.0, 0.3, 1.1], [5.0, 3, 50, 2.5, 7])
            ),
            {"curvatures": rng.uniform(1, 60, 9).round(2)},
        ],
        [
            Mistake(
                "steepest_only",
                "Your output matches the rate that is best for the steepest direction alone. "
                "It can be larger.",
                lambda c: (1 / c.max(), 1 - c.min() / c.max()),
            ),
            Mistake(
                "stability_limit",
                "Your output matches the limit of stability, where the steepest direction no "
                "longer shrinks. The best rate is below it.",
                lambda c: (2 / c.max(), 1.0),
            ),
            Mistake(
                "mean_curvature",
                "Your output matches one over the mean curvature. "
                "Only the smallest and the largest matter.",
                lambda c: (1 / c.mean(), np.abs(1 - c / c.mean()).max()),
            ),
            Mistake(
                "swapped",
                "Your output matches `(factor, rate)`. Return the rate first.",
                lambda c: best_rate(c)[::-1],
            ),
        ],
    ),
    Exercise(
        "adam",
        adam,
        r"""Both averages need correcting, each with its own $\beta$, and $t$ counts from 1. A quick
        test of any Adam is that its first step moves each weight by exactly `lr`. The broken
        version moved it by $0.1/\sqrt{0.001} \approx 3.2$ times as much.
        """,
        lambda rng: [
            *_cases(rng, lr=(0.1, 0.3)),
            # Any place for epsilon passes at this rate, unless the denominator can vanish.
            {"w": np.array([1.0]), "grads": np.array([[1e-8]]), "lr": 1e-5},
        ],
        [
            Mistake(
                "v_uncorrected",
                "Your output matches correcting `m` only. The average `v` starts at zero too.",
                partial(_faulty_adam, first=True, second=False),
            ),
            Mistake(
                "m_uncorrected",
                "Your output matches correcting `v` only. The average `m` starts at zero too.",
                partial(_faulty_adam, first=False, second=True),
            ),
            Mistake(
                "step_not_counted",
                "Your output matches the correction of step 1 at every step. "
                "Raise each beta to the power `t`.",
                partial(_faulty_adam, first=True, second=True, count=False),
            ),
        ],
        starter=partial(_faulty_adam, first=False, second=False),
        overwriting="allowed",
    ),
    Exercise(
        "rmsprop_w",
        rmsprop_w,
        """The decay acts on the weights directly and never enters `g` or `v`, so each weight
        shrinks by the same share whatever its gradients. As in PyTorch's AdamW, the shrinking is
        multiplied by the learning rate and applied before the gradient step.
        """,
        lambda rng: [
            *_cases(rng, lr=(0.1, 0.03), decay=(0.3, 0.7)),
            # A gradient so small that the size of epsilon shows.
            {"w": np.array([1.0]), "grads": np.array([[3e-7]]), "lr": 0.1, "decay": 0.3},
        ],
        [
            Mistake(
                "l2_penalty",
                "Your output matches an L2 penalty, which is added to the gradient and then "
                "rescaled with it. Shrink the weights directly.",
                _rmsprop_with_l2,
            ),
            Mistake(
                "decay_without_rate",
                "Your output matches shrinking by `decay` alone. The factor is `1 - lr * decay`.",
                lambda w, grads, lr, decay: rmsprop_w(w, grads, lr, decay / lr),
            ),
            Mistake(
                "shrinks_last",
                "Your output matches shrinking after the gradient step. PyTorch shrinks first.",
                lambda w, grads, lr, d: rmsprop_w(w, grads, lr * (1 - lr * d), d / (1 - lr * d)),
            ),
            Mistake(
                "no_decay",
                "Your output matches plain RMSProp. Shrink the weights at every step too.",
                lambda w, grads, lr, decay: rmsprop_w(w, grads, lr, 0),
            ),
        ],
        also_right=[_rmsprop_with_eps_inside],
        overwriting="allowed",
    ),
    Exercise(
        "momentum_factor",
        momentum_factor,
        r"""The roots are $h \pm \sqrt{h^2 - \beta}$, with $h = (1 + \beta - \eta c)/2$. If they are
        real, the larger has size $|h| + \sqrt{h^2 - \beta}$, and if they are complex, both have
        size $\sqrt{\beta}$. So no rate makes momentum converge faster than $\sqrt{\beta}$ per
        step, which is why $\beta$ can be too high.
        """,
        lambda rng: [
            *(
                {"curvatures": np.array(c), "lr": lr, "beta": beta}
                for c, lr, beta in [
                    ([1.0, 50], 0.045, 0.7),
                    ([7.0, 1, 50], 0.01, 0.7),
                    ([3.0, 2, 9, 50, 6], 0.07, 0.6),
                ]
            ),
            {
                "curvatures": rng.uniform(1, 50, 8).round(2),
                "lr": round(rng.uniform(0.001, 0.004), 3),
                "beta": 0.5,
            },
        ],
        [
            Mistake(
                "always_swinging",
                "Your output matches the root of `beta` in every case. That holds only when the "
                "roots are complex.",
                lambda curvatures, lr, beta: np.sqrt(beta),
            ),
            Mistake(
                "flattest_only",
                "Your output matches looking at the flattest direction only. At a high rate the "
                "steepest is the worst.",
                altered(momentum_factor, {"lr * curvatures": "lr * curvatures.min()"}),
            ),
        ],
    ),
    Exercise(
        "train_factored",
        train_factored,
        """If the squared gradients really are a number per row times a number per column, the
        outer product divided by the overall mean gives them back exactly. Both averages are too
        small by $1 - 0.9^t$ at first, and so is the mean that we divide by, which leaves one such
        factor to correct. This is the idea of the optimizer *Adafactor*.
        """,
        lambda rng: [
            {**_bowl(rng, shape), "lr": 0.1, "steps": steps}
            for shape, steps in [((3, 5), 1), ((3, 5), 7), ((8, 6), 9)]
        ],
        [
            Mistake(
                "uncorrected",
                "Your output matches averages that are not corrected for their zero start.",
                altered(train_factored, {"V / (1 - 0.9**t)": "V"}),
            ),
            Mistake(
                "full_table",
                "Your output matches an average for every weight, as in RMSProp. Keep one per row "
                "and one per column.",
                altered(
                    train_factored,
                    {"np.outer(rows, columns) / rows.mean()": "0.1 * G**2 + (t > 1 and 0.9 * V)"},
                ),
            ),
        ],
        overwriting="allowed",
    ),
]
