"""Exercises of chapter 1."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import normal, positive
from mlp_course.exercises.exercise import Exercise, Mistake


def softmax(z: np.ndarray) -> np.ndarray:
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def softplus_derivative(z: np.ndarray) -> np.ndarray:
    return np.exp(z - np.logaddexp(0, z))


def hidden_delta(delta_next: np.ndarray, W_next: np.ndarray, z: np.ndarray) -> np.ndarray:
    return (delta_next @ W_next) * (1 - np.tanh(z) ** 2)


def mse_gradient(y_hat: np.ndarray, y: np.ndarray) -> np.ndarray:
    return 2 * (y_hat - y) / y.size


def numerical_gradient(f: "Callable[[np.ndarray], float]", w: np.ndarray, h: float) -> np.ndarray:
    steps = h * np.eye(len(w))  # row i moves w[i] alone
    return np.array([(f(w + step) - f(w - step)) / (2 * h) for step in steps])


def train_regressor(
    X: np.ndarray, Y: np.ndarray, params: tuple[np.ndarray, ...], lr: float, steps: int
) -> tuple[np.ndarray, ...]:
    W1, b1, W2, b2 = params
    for _ in range(steps):
        hidden = np.tanh(X @ W1.T + b1)
        error = hidden @ W2.T + b2 - Y
        D2 = 2 * error / error.size
        D1 = (D2 @ W2) * (1 - hidden**2)
        W1 = W1 - lr * D1.T @ X
        b1 = b1 - lr * D1.sum(axis=0)
        W2 = W2 - lr * D2.T @ hidden
        b2 = b2 - lr * D2.sum(axis=0)
    return W1, b1, W2, b2


def _normalized(e: np.ndarray, axis: int | None) -> np.ndarray:
    return e / e.sum(axis=axis, keepdims=True)


def sum_of_cubes(w: np.ndarray) -> float:
    return float(np.sum(w**3))


def cube_of_sum(w: np.ndarray) -> float:
    """Its entries interact, so an entry that is moved and not put back spoils the next."""
    return float(np.sum(w * np.linspace(1, 2, len(w))) ** 3)


def _regression(rng: np.random.Generator, n: int, d: int, h: int, k: int) -> dict[str, Any]:
    params = normal(rng, W1=(h, d), b1=h, W2=(k, h), b2=k)
    return {**normal(rng, X=(n, d), Y=(n, k)), "params": tuple(p / 2 for p in params.values())}


EXERCISES = [
    Exercise(
        "softmax",
        softmax,
        """Subtracting a row's largest logit multiplies its numerator and denominator by the same
        factor, so nothing changes on paper. In floating point every exponent is now at most 0 and
        one of them is exactly 0, so the sum can neither overflow nor vanish. One maximum for the
        whole batch would not do: a row far below it would become 0/0.
        """,
        lambda rng: [
            {"z": np.array([[0.0, 1]])},
            {"z": np.array([[0.0, 1, 2], [3, 3, 5]])},
            {"z": np.array([[1000.0, 999]])},
            {"z": np.array([[1000.0, 999], [-1000, -1002]])},
            {"z": np.array([[-1000.0, 1000, -1000]])},
            normal(rng, z=(3, 5)),
            normal(rng, z=(7, 6)),
        ],
        [
            Mistake(
                "overflow",
                "Your output matches exponentials of the raw logits, which overflow. "
                "Subtract each row's maximum.",
                lambda z: _normalized(np.exp(z), 1),
            ),
            Mistake(
                "one_maximum",
                "Your output matches subtracting one maximum for the whole batch. "
                "Each row needs its own.",
                lambda z: _normalized(np.exp(z - z.max()), 1),
            ),
            Mistake(
                "mean_subtracted",
                "Your output matches subtracting each row's mean, which can still overflow. "
                "Subtract its maximum.",
                lambda z: _normalized(np.exp(z - z.mean(1, keepdims=True)), 1),
            ),
            Mistake(
                "columns",
                "Your output matches a softmax down the columns. "
                "Rows are examples, so use `axis=1`.",
                lambda z: softmax(z.T).T,
            ),
            Mistake(
                "one_sum",
                "Your output matches one sum over the whole batch. "
                "Each row must add up to 1 by itself.",
                lambda z: _normalized(np.exp(z - z.max(1, keepdims=True)), None),
            ),
        ],
    ),
    Exercise(
        "softplus_derivative",
        softplus_derivative,
        r"""By the chain rule the derivative of $\log(1 + e^z)$ is $e^z/(1 + e^z)$, which is
        $\sigma(z)$. Softplus is a smooth ReLU, and its slope is a smooth step. Written as that
        fraction it gives inf/inf for large $z$. Both `1 / (1 + np.exp(-z))` and the form above
        stay finite.
        """,
        lambda rng: [
            {"z": np.array([0.0, 1])},
            {"z": np.array([-800.0, 800])},
            {"z": np.array([-8.0, -5, -3, 3, 5, 8])},
            normal(rng, z=(3, 5)),
            normal(rng, z=(7, 6)),
        ],
        [
            Mistake(
                "outer_only",
                "Your output matches the outer derivative alone. "
                "Multiply by the derivative of `1 + exp(z)`.",
                lambda z: 1 / (1 + np.exp(z)),
            ),
            Mistake(
                "overflow",
                "Your output matches `exp(z) / (1 + exp(z))`, which is right on paper but inf / "
                "inf for large `z`. Divide the top and the bottom by `exp(z)`.",
                lambda z: np.exp(z) / (1 + np.exp(z)),
            ),
            Mistake(
                "softplus_itself",
                "Your output matches softplus itself. Return its derivative.",
                lambda z: np.logaddexp(0, z),
            ),
        ],
    ),
    Exercise(
        "hidden_delta",
        hidden_delta,
        r"""`delta_next @ W_next` has shape `(n, d)` and holds the gradient with respect to this
        layer's activations. Each activation depends on its own pre-activation alone, so the last
        step is an entrywise product with $\tanh'(z) = 1 - \tanh^2 z$.
        """,
        lambda rng: [
            {
                "delta_next": np.array([[1.0, -1]]),
                "W_next": np.array([[1.0, 2], [3, 5]]),
                "z": np.array([[0.0, 2]]),
            },
            normal(rng, delta_next=(3, 5), W_next=(5, 7), z=(3, 7)),
            normal(rng, delta_next=(9, 8), W_next=(8, 6), z=(9, 6)),
        ],
        [
            Mistake(
                "no_slope",
                "Your output matches the gradient of the activations. "
                "It still has to pass back through tanh.",
                lambda d, W, z: d @ W,
            ),
            Mistake(
                "slope_of_z",
                "Your output matches a slope of `1 - z**2`. "
                "The slope is `1 - a**2`, where `a = tanh(z)`.",
                lambda d, W, z: (d @ W) * (1 - z**2),
            ),
            Mistake(
                "tanh_as_slope",
                "Your output matches multiplying by tanh itself. Multiply by its slope.",
                lambda d, W, z: (d @ W) * np.tanh(z),
            ),
            Mistake(
                "transposed_weights",
                "Your output matches a product with `W_next.T`, which is the forward direction. "
                "The backward pass uses `W_next`.",
                lambda d, W, z: hidden_delta(d, W.T, z),
            ),
        ],
    ),
    Exercise(
        "mse_gradient",
        mse_gradient,
        """`np.mean` divides by all $nk$ entries, and the broken gradient divided by $n$ alone. With
        ten outputs it was ten times too large. Training would still have worked, with a learning
        rate ten times the stated one, and a test with a single output would have passed.
        """,
        lambda rng: [
            {"y_hat": np.array([[1.0], [3]]), "y": np.zeros((2, 1))},
            {"y_hat": np.array([[1.0, 2, 3]]), "y": np.zeros((1, 3))},
            normal(rng, y_hat=(3, 5), y=(3, 5)),
            normal(rng, y_hat=(7, 6), y=(7, 6)),
        ],
        [
            Mistake(
                "no_two",
                "Your output matches a gradient without the 2 that comes from the square. "
                "Put it back.",
                lambda y_hat, y: (y_hat - y) / y.size,
            ),
            Mistake(
                "outputs_only",
                "Your output matches dividing by the number of outputs alone. "
                "The mean covers the examples too.",
                lambda y_hat, y: 2 * (y_hat - y) / y.shape[1],
            ),
            Mistake(
                "summed",
                "Your output matches the gradient of the summed error. The loss is a mean.",
                lambda y_hat, y: 2 * (y_hat - y),
            ),
        ],
        starter=lambda y_hat, y: 2 * (y_hat - y) / len(y),
    ),
    Exercise(
        "numerical_gradient",
        numerical_gradient,
        """Each partial derivative needs two evaluations in which only one entry has moved. Adding a
        row of `h * np.eye(d)` does that without changing `w`. The cost is $2d$ evaluations, which
        is why this checks backpropagation and cannot replace it.
        """,
        lambda rng: [  # long steps, so that the method shows in the result and rounding does not
            {"f": sum_of_cubes, "w": np.array([1.0]), "h": 0.1},
            {"f": sum_of_cubes, "w": np.array([1.0, -2, 0]), "h": 0.1},
            {"f": cube_of_sum, "w": positive(rng, 5), "h": 0.3},
            {"f": cube_of_sum, "w": -positive(rng, 7), "h": 0.7},
        ],
        [
            Mistake(
                "one_sided",
                "Your output matches a one-sided difference. "
                "Step both ways, and divide by `2 * h`.",
                lambda f, w, h: np.array([(f(w + s) - f(w)) / h for s in h * np.eye(len(w))]),
            ),
            Mistake(
                "divided_by_h",
                "Your output matches dividing by `h`. The two points lie `2 * h` apart.",
                lambda f, w, h: 2 * numerical_gradient(f, w, h),
            ),
            Mistake(
                "no_brackets",
                "Your output matches `/ 2 * h`, which multiplies by `h`. Write `/ (2 * h)`.",
                lambda f, w, h: h**2 * numerical_gradient(f, w, h),
            ),
            Mistake(
                "half_steps",
                "Your output matches steps of `h / 2` each way. "
                "Step by the whole of `h`, and divide by `2 * h`.",
                lambda f, w, h: numerical_gradient(f, w, h / 2),
            ),
        ],
        overwriting="forbidden",
    ),
    Exercise(
        "train_regressor",
        train_regressor,
        r"""Only the base case and the slope differ from the chapter's network. The loss averages
        over all $nk$ entries, so $\Delta^{(2)} = 2(\hat{Y} - Y)/(nk)$, and tanh's slope is $1 -
        a^2$. Both deltas must be found before any weight moves, since the recursion uses the
        weights of the forward pass.
        """,
        lambda rng: [
            {**_regression(rng, 7, 3, 5, 3), "lr": 0.3, "steps": 1},
            {**_regression(rng, 7, 3, 5, 3), "lr": 0.3, "steps": 3},
            {**_regression(rng, 11, 6, 8, 9), "lr": 0.2, "steps": 12},
        ],
        [
            Mistake(
                "per_example",
                "Your output matches a loss that is divided by the number of examples only. It is "
                "a mean over the outputs too.",
                altered(train_regressor, {"error.size": "len(X)"}),
            ),
            Mistake(
                "no_two",
                "Your output matches half the gradient. The square gives a factor of 2.",
                altered(train_regressor, {"2 * error": "error"}),
            ),
            Mistake(
                "no_slope",
                "Your output matches a recursion without the slope of tanh. Multiply by it after "
                "going back through the weights.",
                altered(train_regressor, {" * (1 - hidden**2)": ""}),
            ),
            Mistake(
                "updated_early",
                "Your output matches going back through weights that have already been updated. "
                "Find all the gradients first.",
                altered(train_regressor, {"(D2 @ W2)": "(D2 @ (W2 - lr * D2.T @ hidden))"}),
            ),
        ],
        overwriting="allowed",
    ),
]
