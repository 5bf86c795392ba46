"""Exercises of chapter 4."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import labels, normal, positive
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def leaky_std(n_in: int, slope: float) -> float:
    return np.sqrt(2 / ((1 + slope**2) * n_in))


def he_uniform(n_out: int, n_in: int, rng: np.random.Generator) -> np.ndarray:
    bound = np.sqrt(6 / n_in)
    return rng.uniform(-bound, bound, (n_out, n_in))


def dead_share(z: np.ndarray) -> float:
    return float(np.mean((z <= 0).all(axis=0)))


def lsuv_step(x: np.ndarray, W: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    z = x @ W.T + b
    return W / z.std(), (b - z.mean()) / z.std()


def gram_schmidt(W: np.ndarray) -> np.ndarray:
    done: list[np.ndarray] = []
    for row in W:
        for earlier in done:
            row = row - (row @ earlier) * earlier
        done.append(row / np.linalg.norm(row))
    return np.array(done)


def train_chain(w: np.ndarray, x: np.ndarray, y: np.ndarray, lr: float, steps: int) -> np.ndarray:
    for _ in range(steps):
        a = [x]
        for weight in w:
            a.append(1 / (1 + np.exp(-weight * a[-1])))
        grad_a = 2 * (a[-1] - y) / len(x)
        grad_w = np.zeros(len(w))
        for l in reversed(range(len(w))):
            delta = grad_a * a[l + 1] * (1 - a[l + 1])
            grad_w[l] = delta @ a[l]
            grad_a = delta * w[l]
        w = w - lr * grad_w
    return w


def _run_uniform(draw: Answer, n_out: int, n_in: int) -> dict[str, object]:
    w = np.asarray(draw(n_out, n_in, np.random.default_rng(0)))
    return {
        "the shape": np.array(w.shape),
        "the variance times `n_in`": w.var() * n_in,
        "the smallest entry times the root of `n_in`": w.min() * np.sqrt(n_in),
        "the largest entry times the root of `n_in`": w.max() * np.sqrt(n_in),
    }


def _dead_case(rng: np.random.Generator, examples: int, units: int, dead: int) -> dict[str, Any]:
    z, alive = -positive(rng, (examples, units)), rng.permutation(units)[dead:]
    z[labels(rng, examples, len(alive)), alive] = 0.01  # each is barely on, for one example
    return {"z": z}


def _lsuv_with(rule: Callable[..., tuple[np.ndarray, np.ndarray]]) -> Answer:
    """An answer that makes the new parameters from the old ones and the layer's output."""
    return lambda x, W, b: rule(W, b, x @ W.T + b)


def _run_chain(answer: Answer, w: np.ndarray, **rest: Any) -> dict[str, Any]:
    """The first weights hardly move, so their change is compared and not their value."""
    return {"how far each weight moved": answer(w.copy(), *rest.values()) - w}


EXERCISES = [
    Exercise(
        "leaky_std",
        leaky_std,
        r"""Half of a symmetric input passes unchanged and half is multiplied by the slope $k$, so
        $\mathbb{E}[a^2] = \tfrac{1}{2}(1 + k^2)\,q$. Setting
        $d_\text{in} s^2 \cdot \tfrac{1}{2}(1 + k^2) = 1$ gives the result. It is He's rule at
        $k = 0$ and LeCun's at $k = 1$.
        """,
        lambda rng: [
            *({"n_in": n, "slope": k} for n, k in ((8, 0.0), (4, 1.0), (7, 0.3), (100, 0.2))),
            {"n_in": int(rng.integers(101, 999)), "slope": round(rng.uniform(0.1, 0.9), 3)},
        ],
        [
            Mistake(
                "variance",
                "Your output matches the variance. Return its square root.",
                lambda n, k: leaky_std(n, k) ** 2,
            ),
            Mistake(
                "slope_not_squared",
                "Your output matches a slope that is not squared. "
                "It scales values, so it enters a variance squared.",
                lambda n, k: leaky_std(n, k**0.5),
            ),
            Mistake(
                "plain_relu",
                "Your output matches He's rule for plain ReLU. "
                "The negative half now contributes too.",
                lambda n, k: leaky_std(n, 0),
            ),
            Mistake(
                "sum_squared",
                "Your output matches `(1 + slope)**2`. "
                "Each half contributes its own square, so only the slope is squared.",
                lambda n, k: leaky_std(n, 0) / (1 + k),
            ),
        ],
    ),
    Exercise(
        "he_uniform",
        he_uniform,
        r"""There were two faults. The fan-in is `n_in`, the number of columns. And a uniform
        variable on $[-a, a]$ has variance $a^2/3$, so a variance of $2/d_\text{in}$ needs
        $a = \sqrt{6/d_\text{in}}$. On a square layer the first fault is invisible.
        """,
        lambda rng: [{"n_out": 200, "n_in": 900}, {"n_out": 2000, "n_in": 23}],
        [
            Mistake(
                "fan_out",
                "Your output matches a bound that uses the fan-out. "
                "A unit sums over `n_in` inputs.",
                lambda n_out, n_in, rng: he_uniform(n_in, n_out, rng).T,
            ),
            Mistake(
                "bound_is_deviation",
                "Your output matches a bound equal to the deviation that you want. "
                "Uniform values vary less than that.",
                lambda n_out, n_in, rng: he_uniform(n_out, n_in, rng) / np.sqrt(3),
            ),
            Mistake(
                "lecun",
                "Your output matches LeCun's rule, a variance of `1 / n_in`. "
                "He's rule has twice that.",
                lambda n_out, n_in, rng: he_uniform(n_out, n_in, rng) / np.sqrt(2),
            ),
            Mistake(
                "xavier",
                "Your output matches Xavier's rule, which uses both fans. "
                "He's rule uses the fan-in alone.",
                lambda n_out, n_in, rng: he_uniform(n_out, n_in, rng) / np.sqrt(1 + n_out / n_in),
            ),
        ],
        starter=lambda n_out, n_in, rng: he_uniform(n_in, n_out, rng).T / np.sqrt(3),
        run=_run_uniform,
        rtol=0.03,  # the variance of so many draws is itself uncertain by up to 0.4%
    ),
    Exercise(
        "dead_share",
        dead_share,
        """A unit is a column, and it is dead if no row makes it positive. The share of *entries*
        that are off is about a half in a healthy layer, and says nothing about dead units.
        """,
        lambda rng: [
            {"z": np.array([[-1.0, 2, -3], [-2, -1, 4]])},
            {"z": np.array([[0.0, 1], [-1, 1]])},
            _dead_case(rng, 3, 7, dead=5),
            _dead_case(rng, 6, 11, dead=3),
        ],
        [
            Mistake(
                "entries",
                "Your output matches the share of entries that are off. "
                "A dead unit is off in every row.",
                lambda z: np.mean(z <= 0),
            ),
            Mistake(
                "rows",
                "Your output matches the share of examples for which all units are off. "
                "Units are columns.",
                lambda z: dead_share(z.T),
            ),
            Mistake(
                "zero_is_alive",
                "Your output matches counting `z = 0` as alive. ReLU passes no gradient there.",
                lambda z: np.mean((z < 0).all(axis=0)),
            ),
            Mistake(
                "ever_off",
                "Your output matches the share of units that are off for some example. "
                "A dead unit is off for all of them.",
                lambda z: np.mean((z <= 0).any(axis=0)),
            ),
            Mistake(
                "alive",
                "Your output matches the share of units that are alive. "
                "Return the share of the others.",
                lambda z: 1 - dead_share(z),
            ),
        ],
    ),
    Exercise(
        "lsuv_step",
        lsuv_step,
        r"""We want the output to become $(z - \mu)/s_z$. Substituting $z = xW^\top + b$ gives
        $x(W/s_z)^\top + (b - \mu)/s_z$, from which the new parameters can be read off.
        """,
        lambda rng: [
            {"x": np.array([[1.0], [3]]), "W": np.array([[2.0]]), "b": np.array([1.0])},
            normal(rng, x=(7, 3), W=(5, 3), b=5),
            normal(rng, x=(6, 9), W=(8, 9), b=8),
        ],
        [
            Mistake(
                "variance",
                "Your output matches dividing by the variance. Divide by the standard deviation.",
                _lsuv_with(lambda W, b, z: (W / z.var(), (b - z.mean()) / z.var())),
            ),
            Mistake(
                "bias_not_scaled",
                "Your output matches a bias that is shifted but not scaled. "
                "It is part of the output too.",
                _lsuv_with(lambda W, b, z: (W / z.std(), b - z.mean())),
            ),
            Mistake(
                "bias_not_shifted",
                "Your output matches an output that is scaled but not centred. "
                "Subtract the mean from the bias.",
                _lsuv_with(lambda W, b, z: (W / z.std(), b / z.std())),
            ),
            Mistake(
                "per_unit",
                "Your output matches one mean and deviation per unit. "
                "Take one of each over all entries.",
                _lsuv_with(lambda W, b, z: (W / z.std(0)[:, None], (b - z.mean(0)) / z.std(0))),
            ),
            Mistake(
                "unbiased",
                "Your output matches a variance divided by n − 1. Divide by n, as `np.std` does.",
                _lsuv_with(lambda W, b, z: (W / z.std(ddof=1), (b - z.mean()) / z.std(ddof=1))),
            ),
        ],
    ),
    Exercise(
        "gram_schmidt",
        gram_schmidt,
        """For a unit vector `earlier`, the dot product `row @ earlier` is the length of the part
        of `row` that lies along it. Subtracting that part leaves them at right angles. This is the
        *Gram–Schmidt process*. `np.linalg.qr` reaches the same result, up to signs, by a route
        that suffers less from rounding.
        """,
        lambda rng: [
            {"W": normal(rng, W=shape)["W"] + 3 * np.eye(*shape)}
            for shape in [(2, 3), (3, 5), (6, 9)]
        ],
        [
            Mistake(
                "only_scaled",
                "Your output matches rows that are only scaled to length 1. Remove their overlaps "
                "too.",
                altered(gram_schmidt, {"in done:": "in []:"}),
            ),
            Mistake(
                "previous_only",
                "Your output matches removing the overlap with the previous row only. Remove it "
                "for all the earlier rows.",
                altered(gram_schmidt, {"in done:": "in done[-1:]:"}),
            ),
        ],
    ),
    Exercise(
        "train_chain",
        train_chain,
        """Each step back multiplies the gradient by the weight and by the sigmoid's slope, which
        is at most 1/4. With weights near 1, each weight therefore moves about a quarter as far as
        the next, or less. A larger rate is no cure, since it would throw the last weight too far
        long before the first had moved.
        """,
        lambda rng: [
            {"w": 1 + positive(rng, depth) / 2, **normal(rng, x=n, y=n), "lr": 1.5, "steps": steps}
            for depth, n, steps in [(2, 3, 1), (3, 5, 7), (6, 9, 8)]
        ],
        [
            Mistake(
                "no_weight",
                "Your output matches passing the gradient back without multiplying by the weight.",
                altered(train_chain, {"delta * w[l]": "delta"}),
            ),
            Mistake(
                "slope_at_input",
                "Your output matches the slope computed from a unit's input. The formula `a * (1 "
                "- a)` takes its output.",
                altered(train_chain, {"a[l + 1]": "a[l]"}),
            ),
            Mistake(
                "summed",
                "Your output matches the gradient of the summed loss. It is a mean over the "
                "examples.",
                altered(train_chain, {" / len(x)": ""}),
            ),
        ],
        run=_run_chain,
        overwriting="allowed",
    ),
]
