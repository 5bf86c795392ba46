"""Stage 2: initializers, dropout and the two norms."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.workshop.pieces import (
    any_rng,
    both_passes,
    follows_rng,
    inputs,
    own_generator,
    piece,
)


def he(lib: Any, n_out: int, n_in: int) -> dict[str, Any]:
    W = lib.he(n_out, n_in, any_rng())
    return {
        "the shape": W.shape,
        "the variance times `n_in`": n_in * np.mean(W**2),
        "whether the mean is near 0": abs(W.mean()) < 0.05 * W.std(),
        **follows_rng(lambda rng: lib.he(2, 3, rng)),
    }


def orthogonal(lib: Any, n_out: int, n_in: int, gain: float) -> dict[str, Any]:
    rng = any_rng()
    W, other = (lib.orthogonal(n_out, n_in, gain, rng) for _ in range(2))
    return {
        "the shape": W.shape,
        "the singular values": np.linalg.svd(W, compute_uv=False),
        "whether a second call gives another matrix": not np.allclose(np.abs(W), np.abs(other)),
        **follows_rng(lambda rng: lib.orthogonal(3, 3, gain, rng)),
    }


def dropout(lib: Any, rate: float, shape: tuple[int, ...]) -> dict[str, Any]:
    layer, ones = lib.Dropout(rate, any_rng()), np.ones(shape)
    first, second = (np.array(layer.forward(ones.copy(), True)) for _ in range(2))
    grad, rows = layer.backward(ones.copy()), first.reshape(len(first), -1)
    layer.forward(0 * ones, True)
    at_zero, x = bool(np.any(layer.backward(ones.copy()))), 3 * ones
    layer.forward(x, True)
    return {
        "whether the examples get different masks": not (rows == rows[0]).all(),
        "the share of zeros in training, which may be 4% off": np.mean(first == 0),
        "what a surviving 1 becomes": first.max(),
        "whether each call draws a new mask": not np.array_equal(first, second),
        "whether `backward` uses the same scaled mask": np.allclose(grad, second),
        "whether a surviving 0 gets its gradient": at_zero,
        "whether `x` is left as it was": bool((x == 3).all()),
        "what 3 becomes in evaluation": np.unique(layer.forward(x, False)),
        "`parameters()`": len(layer.parameters()),
        **follows_rng(lambda rng: lib.Dropout(rate, rng).forward(np.ones((9, 9)), True)),
    }


def fresh(layer: Any) -> dict[str, Any]:
    return {"the starting parameters": tuple(np.array(p.value) for p in layer.parameters())}


def layer_norm(lib: Any, x: Array, grad: Array, eps: float) -> dict[str, Any]:
    layer = lib.LayerNorm(x.shape[-1], eps)
    return fresh(layer) | both_passes(layer, x, grad)


def batch_norm(lib: Any, x: Array, grad: Array, eps: float) -> dict[str, Any]:
    layer = lib.BatchNorm(x.shape[-1], eps)
    results = fresh(layer) | both_passes(layer, x, grad)
    for label in ("after training on `x` twice", "once more"):
        results[f"`forward` on `x` in evaluation, {label}"] = np.array(layer.forward(x, False))
    return results


CONSTANTS = (
    "Your `backward` treats the mean and the deviation as constants. In training, both depend on "
    "the input."
)
UNBIASED = "You normalize with a variance divided by n − 1. Use the one divided by n."

PIECES = [
    piece(
        "he",
        he,
        lambda rng: [
            {"n_out": 100, "n_in": 900},
            {"n_out": 900, "n_in": int(rng.integers(100, 200))},
        ],
        (
            "fan_out",
            "Your variance is 2 / n_out. The forward pass sums over `n_in` terms.",
            "2 / n_in",
            "2 / n_out",
        ),
        own_generator("normal"),
        (
            "variance_as_deviation",
            "You gave `rng.normal` the variance. It takes the standard deviation.",
            "math.sqrt(2 / n_in)",
            "2 / n_in",
        ),
        (
            "no_two",
            "Your variance is 1 / n_in. ReLU discards half, so double it.",
            "2 / n_in",
            "1 / n_in",
        ),
        rtol=0.04,
    ),
    piece(
        "orthogonal",
        orthogonal,
        lambda rng: [
            {"n_out": n_out, "n_in": n_in, "gain": round(rng.uniform(1.3, 2), 2)}
            for n_out, n_in in [(3, 3), (3, 5), (7, 6)]
        ],
        ("no_gain", "Your matrix is not multiplied by the gain.", "gain * ", ""),
    ),
    piece(
        "Dropout",
        dropout,
        lambda rng: [
            {"rate": 0.2, "shape": (300, 400)},
            {"rate": round(rng.uniform(0.6, 0.8), 2), "shape": (30, 50, 60)},
        ],
        (
            "unscaled",
            "Your survivors are not scaled up, so the mean falls. Divide by 1 − rate.",
            " / np.float32(1 - self.rate)",
            "",
        ),
        (
            "keeps_rate",
            "You keep each entry with probability `rate`. That is the chance of dropping it.",
            ">= self.rate",
            "< self.rate",
        ),
        ("always_on", "Your layer drops entries in evaluation too.", "if training:", "if True:"),
        (
            "backward_unmasked",
            "Your `backward` does not use the mask of the forward pass.",
            "grad * self.mask",
            "grad",
        ),
        rtol=0.04,
    ),
    piece(
        "LayerNorm",
        layer_norm,
        lambda rng: [inputs(rng, (2, 5)) | {"eps": 1e-5}, inputs(rng, (3, 6, 7)) | {"eps": 0.3}],
        ("unbiased", UNBIASED, "x.var(axis=-1,", "x.var(ddof=1, axis=-1,"),
        (
            "eps_outside",
            "You add `eps` to the deviation. It goes under the root.",
            "True) + self.eps)",
            "True)) + self.eps",
        ),
        (
            "constant_statistics",
            CONSTANTS,
            "(g - g.mean(axis=-1, keepdims=True) - self.x_hat * along)",
            "g",
        ),
        (
            "no_deviation_path",
            "Your `backward` lacks the path through the deviation.",
            " - self.x_hat * along",
            "",
        ),
        (
            "no_gamma",
            "Your `backward` does not multiply by the scale.",
            "grad * self.gamma.value",
            "grad",
        ),
    ),
    piece(
        "BatchNorm",
        batch_norm,
        lambda rng: [inputs(rng, (5, 3)) | {"eps": 1e-5}, inputs(rng, (7, 6)) | {"eps": 0.3}],
        ("unbiased", UNBIASED, "x.var(axis=0))", "x.var(axis=0, ddof=1))"),
        (
            "biased_memory",
            "Your running variance averages the one divided by n. It remembers the one divided by"
            " n − 1.",
            " * len(x) / (len(x) - 1)",
            "",
        ),
        (
            "bare_in_evaluation",
            "In evaluation you leave out the scale and the shift.",
            "+ self.beta.value",
            "+ self.beta.value if training else self.x_hat",
        ),
        (
            "batch_in_evaluation",
            "In evaluation you use the batch's statistics. Use the running ones.",
            "if training else",
            "if True else",
        ),
        (
            "constant_statistics",
            CONSTANTS,
            "(g - g.mean(axis=0) - self.x_hat * (g * self.x_hat).mean(axis=0))",
            "g",
        ),
    ),
]
