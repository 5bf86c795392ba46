"""Exercises of chapter 6."""

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import normal, positive
from mlp_course.exercises.exercise import Exercise, Mistake


def batchnorm_forward(x: np.ndarray, gamma: np.ndarray, beta: np.ndarray, eps: float) -> np.ndarray:
    return gamma * (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + eps) + beta


def update_running(
    mean: np.ndarray, var: np.ndarray, x: np.ndarray, momentum: float
) -> tuple[np.ndarray, np.ndarray]:
    new_mean = (1 - momentum) * mean + momentum * x.mean(axis=0)
    new_var = (1 - momentum) * var + momentum * x.var(axis=0, ddof=1)
    return new_mean, new_var


def rmsnorm_backward(x: np.ndarray, grad: np.ndarray, eps: float) -> np.ndarray:
    s = np.sqrt(np.mean(x**2, axis=1, keepdims=True) + eps)
    x_hat = x / s
    return (grad - x_hat * np.mean(grad * x_hat, axis=1, keepdims=True)) / s


def fold_batchnorm(
    W: np.ndarray,
    b: np.ndarray,
    mean: np.ndarray,
    s: np.ndarray,
    gamma: np.ndarray,
    beta: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    factor = gamma / s  # one per output unit
    return factor[:, None] * W, factor * (b - mean) + beta


def pooled_statistics(
    means: np.ndarray, variances: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    mean = sizes @ means / sizes.sum()
    squares = sizes @ (variances + (means - mean) ** 2)
    return mean, squares / (sizes.sum() - 1)


def group_norm(
    x: np.ndarray, gamma: np.ndarray, groups: int, grad: np.ndarray, eps: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    grouped = x.reshape(len(x), groups, -1)
    centred = grouped - grouped.mean(axis=2, keepdims=True)
    s = np.sqrt((centred**2).mean(axis=2, keepdims=True) + eps)
    x_hat = centred / s
    y = gamma * x_hat.reshape(x.shape)

    grad_gamma = (grad * x_hat.reshape(x.shape)).sum(axis=0)
    g = (grad * gamma).reshape(grouped.shape)
    through_mean = g.mean(axis=2, keepdims=True)
    through_s = x_hat * (g * x_hat).mean(axis=2, keepdims=True)
    grad_x = (g - through_mean - through_s) / s
    return y, grad_x.reshape(x.shape), grad_gamma


def _rms(x: np.ndarray, eps: float) -> np.ndarray:
    return np.sqrt(np.mean(x**2, axis=1, keepdims=True) + eps)


def _running_case(rng: np.random.Generator, n: int, d: int, momentum: float) -> dict[str, object]:
    return {
        **normal(rng, mean=d),
        "var": positive(rng, d),
        **normal(rng, x=(n, d)),
        "momentum": momentum,
    }


def _fold_case(rng: np.random.Generator, n_out: int, n_in: int) -> dict[str, np.ndarray]:
    layer = normal(rng, W=(n_out, n_in), b=n_out, mean=n_out)
    return {**layer, "s": positive(rng, n_out), **normal(rng, gamma=n_out, beta=n_out)}


EXERCISES = [
    Exercise(
        "batchnorm_forward",
        batchnorm_forward,
        """The statistics are taken down each column, the variance is divided by $n$, which is
        NumPy's default, and `eps` goes inside the square root. PyTorch's `var` divides by $n - 1$
        by default, so a line-for-line translation is wrong.
        """,
        lambda rng: [
            {"x": np.array([[0.0], [4]]), "gamma": np.ones(1), "beta": np.zeros(1), "eps": 0.1},
            {**normal(rng, x=(5, 3), gamma=3, beta=3), "eps": 0.03},
            {**normal(rng, x=(6, 7), gamma=7, beta=7), "eps": 0.3},
        ],
        [
            Mistake(
                "unbiased",
                "Your output matches a variance divided by n − 1. "
                "Normalizing uses the one divided by n.",
                lambda x, g, b, eps: g * (x - x.mean(0)) / np.sqrt(x.var(0, ddof=1) + eps) + b,
            ),
            Mistake(
                "eps_outside",
                "Your output matches `eps` added to the deviation. It goes inside the square root.",
                lambda x, g, b, eps: g * (x - x.mean(0)) / (x.std(0) + eps) + b,
            ),
            Mistake(
                "eps_ignored",
                "Your output matches a formula that ignores the `eps` that it is given. "
                "Add it to the variance.",
                lambda x, g, b, eps: batchnorm_forward(x, g, b, 0),
            ),
            Mistake(
                "rows",
                "Your output matches statistics of each row, which is LayerNorm. "
                "BatchNorm works down the columns.",
                lambda x, g, b, eps: g * batchnorm_forward(x.T, np.ones(1), np.zeros(1), eps).T + b,
            ),
            Mistake(
                "no_scale_or_shift",
                "Your output matches the standardized values alone. "
                "Scale them by `gamma` and shift them by `beta`.",
                lambda x, g, b, eps: batchnorm_forward(x, np.ones(1), np.zeros(1), eps),
            ),
        ],
    ),
    Exercise(
        "update_running",
        update_running,
        """There were two faults. In PyTorch's convention `momentum` is the share given to the *new*
        batch. And the running variance estimates that of the whole data, so it divides by $n - 1$.
        """,
        lambda rng: [
            {"mean": np.zeros(1), "var": np.ones(1), "x": np.array([[0.0], [4]]), "momentum": 0.1},
            _running_case(rng, 5, 3, momentum=0.3),
            _running_case(rng, 6, 7, momentum=0.85),
        ],
        [
            Mistake(
                "momentum_reversed",
                "Your output matches `momentum` as the share of the old value. "
                "It is the share of the new one.",
                lambda mean, var, x, m: update_running(mean, var, x, 1 - m),
            ),
            Mistake(
                "biased",
                "Your output matches a running variance divided by n. "
                "This is the one that divides by n − 1.",
                lambda mean, var, x, m: (mean + m * (x.mean(0) - mean), var + m * (x.var(0) - var)),
            ),
        ],
        starter=lambda mean, var, x, m: (
            m * mean + (1 - m) * x.mean(0),
            m * var + (1 - m) * x.var(0),
        ),
        overwriting="allowed",
    ),
    Exercise(
        "rmsnorm_backward",
        rmsnorm_backward,
        r"""With $d$ features, $\partial s/\partial x_j = \hat{x}_j/d$ as before, so
        $\partial \hat{x}_i/\partial x_j = ([i = j] - \hat{x}_i \hat{x}_j/d)/s$. No mean was
        subtracted, so the term that came through the mean is gone and the other two remain.
        """,
        lambda rng: [
            {"x": np.array([[3.0, 4]]), "grad": np.array([[1.0, 0]]), "eps": 0.0},
            {**normal(rng, x=(3, 5), grad=(3, 5)), "eps": 0.1},
            {**normal(rng, x=(7, 6), grad=(7, 6)), "eps": 0.3},
        ],
        [
            Mistake(
                "constant_s",
                "Your output matches treating `s` as a constant. Every input also changes `s`.",
                lambda x, grad, eps: grad / _rms(x, eps),
            ),
            Mistake(
                "three_terms",
                "Your output matches LayerNorm's three terms. "
                "With no mean subtracted, one of them is absent.",
                lambda x, g, eps: rmsnorm_backward(x, g, eps) - g.mean(1)[:, None] / _rms(x, eps),
            ),
            Mistake(
                "own_output_only",
                "Your output matches the effect of each input on its own output alone. "
                "Through `s`, it changes every output of its row.",
                lambda x, g, eps: g * (1 - (x / _rms(x, eps)) ** 2 / x.shape[1]) / _rms(x, eps),
            ),
            Mistake(
                "eps_ignored",
                "Your output matches a formula that ignores `eps`. It is part of `s`.",
                lambda x, grad, eps: rmsnorm_backward(x, grad, 0),
            ),
        ],
    ),
    Exercise(
        "fold_batchnorm",
        fold_batchnorm,
        r"""Unit $i$ computes $\gamma_i(\mathbf{w}_i \cdot \mathbf{x} + b_i - \mu_i)/s_i + \beta_i$.
        Multiplying out scales *row* $i$ of $W$ by $\gamma_i/s_i$ and leaves a constant. So
        BatchNorm need cost nothing at prediction time. LayerNorm cannot be folded in this way.
        """,
        lambda rng: [
            {
                "W": np.array([[1.0, 2], [3, 4]]),
                "b": np.array([1.0, 5]),
                "mean": np.array([3.0, 2]),
                "s": np.array([2.0, 4]),
                "gamma": np.array([6.0, 2]),
                "beta": np.array([1.0, 0]),
            },
            _fold_case(rng, 3, 5),
            _fold_case(rng, 7, 6),
        ],
        [
            Mistake(
                "columns",
                "Your output matches scaling the columns of `W`. Each output unit is a row.",
                lambda W, b, mean, s, g, beta: (W * (g / s), g / s * (b - mean) + beta),
            ),
            Mistake(
                "bias_not_scaled",
                "Your output matches a bias that is not scaled. "
                "The factor multiplies `b - mean` as well.",
                lambda W, b, mean, s, g, beta: ((g / s)[:, None] * W, b - mean + beta),
            ),
            Mistake(
                "root_of_s",
                "Your output matches dividing by the root of `s`. "
                "It is a standard deviation already.",
                lambda W, b, mean, s, g, beta: fold_batchnorm(W, b, mean, np.sqrt(s), g, beta),
            ),
        ],
    ),
    Exercise(
        "pooled_statistics",
        pooled_statistics,
        """An example's distance from the overall mean is its distance from its batch's mean plus
        that mean's distance from the overall one. The cross terms cancel within each batch, so the
        squares add. Averaging the batches' variances leaves the second part out, and with batches
        that are sorted by class that part is large.
        """,
        lambda rng: [
            {
                **normal(rng, means=(batches, d)),
                "variances": positive(rng, (batches, d)),
                "sizes": 3 + np.arange(batches) ** 2,
            }
            for batches, d in [(3, 5), (6, 7)]
        ],
        [
            Mistake(
                "within_only",
                "Your output matches only the spread within the batches. Their means differ too.",
                altered(pooled_statistics, {" + (means - mean) ** 2": ""}),
            ),
            Mistake(
                "biased",
                "Your output matches a variance divided by n. BatchNorm remembers the one divided "
                "by n − 1.",
                altered(pooled_statistics, {"sizes.sum() - 1": "sizes.sum()"}),
            ),
        ],
    ),
    Exercise(
        "group_norm",
        group_norm,
        r"""After a reshape each group is a row, and the chapter's formulas apply along the last
        axis. The scale $\gamma$ still belongs to the features, so it is applied in the original
        shape, and multiplied into the gradient before any mean is taken. With one group this is
        LayerNorm. Like LayerNorm, it does not depend on the batch.
        """,
        lambda rng: [
            {
                **normal(rng, x=(n, d), gamma=d),
                "groups": groups,
                **normal(rng, grad=(n, d)),
                "eps": eps,
            }
            for n, d, groups, eps in [(5, 9, 3, 1e-5), (7, 30, 6, 0.3)]
        ],
        [
            Mistake(
                "one_group",
                "Your output matches LayerNorm over all the features. Each group has its own mean "
                "and deviation.",
                altered(group_norm, {"len(x), groups": "len(x), 1"}),
            ),
            Mistake(
                "constant_statistics",
                "Your output matches a backward pass that treats the mean and the deviation as "
                "constants. Both depend on the input.",
                altered(group_norm, {" - through_mean - through_s": ""}),
            ),
            Mistake(
                "gamma_late",
                "Your output matches multiplying by `gamma` after the means were taken. It varies "
                "within a group, so it comes first.",
                altered(
                    group_norm,
                    {"(grad * gamma)": "grad", "return y, grad_x": "return y, gamma * grad_x"},
                ),
            ),
        ],
    ),
]
