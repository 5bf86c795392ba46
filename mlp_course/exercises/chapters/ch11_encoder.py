"""Exercises of chapter 11."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlp_course import scratch
from mlp_course.exercises.cases import normal
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def encoder_parameters(d_model: int, d_ff: int, N: int) -> int:
    attention = 4 * (d_model * d_model + d_model)
    feed_forward = 2 * d_model * d_ff + d_ff + d_model
    norm = 2 * d_model
    return N * (attention + feed_forward + 2 * norm) + norm


def pre_norm_layer(
    x: np.ndarray,
    attention: "Callable[..., np.ndarray]",
    feed_forward: "Callable[..., np.ndarray]",
    norm: "Callable[..., np.ndarray]",
) -> np.ndarray:
    x = x + attention(norm(x))
    return x + feed_forward(norm(x))


def post_norm_backward(
    grad: np.ndarray, sublayer: scratch.Layer, norm: scratch.Layer
) -> np.ndarray:
    grad_sum = norm.backward(grad)
    return grad_sum + sublayer.backward(grad_sum)


def to_patches(images: np.ndarray, size: int) -> np.ndarray:
    n, height, width = images.shape
    rows, columns = height // size, width // size
    blocks = images.reshape(n, rows, size, columns, size)
    return blocks.swapaxes(2, 3).reshape(n, rows * columns, size * size)


def standardize_and_scale(x: np.ndarray) -> np.ndarray:
    """Each feature has its own scale, so that normalizing twice differs from doing it once."""
    x_hat = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
    return x_hat * np.linspace(1, 2, x.shape[-1])


def add_earlier_rows(x: np.ndarray) -> np.ndarray:
    return np.cumsum(x, axis=0)


def _run_backward(answer: Answer, x: np.ndarray, grad: np.ndarray) -> Any:
    sublayer = scratch.Linear(x.shape[1], x.shape[1], seed=0, dtype=np.float64)
    norm = scratch.LayerNorm(x.shape[1], dtype=np.float64)
    norm(x + sublayer(x))
    return answer(grad, sublayer, norm)


def _patches_down_the_columns(images: np.ndarray, size: int) -> np.ndarray:
    squares = to_patches(images.mT, size).reshape(len(images), -1, size, size)
    return squares.mT.reshape(len(images), -1, size * size)


EXERCISES: list[Exercise | str] = [
    Exercise(
        "encoder_parameters",
        encoder_parameters,
        """Attention has four square layers, and the number of heads changes nothing, since heads
        only divide their outputs. With `d_ff` at four times `d_model`, two thirds of the weights
        are in the feed-forward networks.
        """,
        lambda rng: [
            {"d_model": d, "d_ff": f, "N": n} for d, f, n in ((2, 3, 1), (10, 7, 3), (512, 2048, 6))
        ],
        [
            Mistake(
                "no_final_norm",
                "Your output matches an encoder without its final LayerNorm. Count that too.",
                lambda d, f, n: encoder_parameters(d, f, n) - 2 * d,
            ),
            Mistake(
                "no_output_layer",
                "Your output matches three linear layers in attention. "
                "The output layer makes four.",
                lambda d, f, n: encoder_parameters(d, f, n) - n * (d * d + d),
            ),
            Mistake(
                "norms_not_counted",
                "Your output matches LayerNorms without parameters. Each has a scale and a shift.",
                lambda d, f, n: encoder_parameters(d, f, n) - (4 * n + 2) * d,
            ),
            Mistake(
                "no_biases",
                "Your output matches linear layers without biases. Each has one per output.",
                lambda d, f, n: encoder_parameters(d, f, n) - n * (5 * d + f),
            ),
        ],
    ),
    Exercise(
        "pre_norm_layer",
        pre_norm_layer,
        """Only the branch is normalized. What is added to is the raw `x`, so that the path from the
        input to the output consists of additions alone. The second sublayer reads the result of
        the first.
        """,
        lambda rng: [
            {
                **x,
                "attention": add_earlier_rows,
                "feed_forward": np.tanh,
                "norm": standardize_and_scale,
            }
            for x in (
                {"x": np.array([[1.0, 2, 6], [4, 0, 2]])},
                normal(rng, x=(3, 5)),
                normal(rng, x=(7, 6)),
            )
        ],
        [
            Mistake(
                "post_norm",
                "Your output matches post-norm, which normalizes after each addition. "
                "Normalize the input of each sublayer.",
                lambda x, a, f, norm: norm((h := norm(x + a(x))) + f(h)),
            ),
            Mistake(
                "residual_normalized",
                "Your output matches adding to the normalized `x`. "
                "The residual path must bypass the norm.",
                lambda x, a, f, norm: (h := norm(norm(x) + a(norm(x)))) + f(h),
            ),
            Mistake(
                "parallel",
                "Your output matches both sublayers reading the original `x`. "
                "The second reads the first's result.",
                lambda x, a, f, norm: x + a(norm(x)) + f(norm(x)),
            ),
            Mistake(
                "output_normalized",
                "Your output matches normalizing each sublayer's output. Normalize its input.",
                lambda x, a, f, norm: (h := x + norm(a(x))) + norm(f(h)),
            ),
        ],
    ),
    Exercise(
        "post_norm_backward",
        post_norm_backward,
        """The norm came last, so it is undone first. The sum then hands the same gradient to both
        of its terms, and the two paths meet again at `x`. Even the direct path has crossed the
        norm, which is the difference from pre-norm.
        """,
        lambda rng: [
            {"x": np.array([[1.0, 2, 6]]), "grad": np.array([[1.0, 0, 0]])},
            normal(rng, x=(3, 5), grad=(3, 5)),
            normal(rng, x=(7, 6), grad=(7, 6)),
        ],
        [
            Mistake(
                "no_direct_path",
                "Your output matches the path through the sublayer alone. Add the direct one.",
                lambda grad, sublayer, norm: sublayer.backward(norm.backward(grad)),
            ),
            Mistake(
                "direct_path_skips_norm",
                "Your output matches a direct path that skips the norm. "
                "In post-norm both paths cross it.",
                lambda grad, sublayer, norm: grad + sublayer.backward(norm.backward(grad)),
            ),
            Mistake(
                "pre_norm",
                "Your output matches the backward pass of pre-norm. "
                "Here the norm came last, so undo it first.",
                lambda grad, sublayer, norm: grad + norm.backward(sublayer.backward(grad)),
            ),
            Mistake(
                "forward_order",
                "Your output matches taking the steps in the forward order. "
                "The norm came last, so undo it first.",
                lambda grad, sublayer, norm: norm.backward(grad + sublayer.backward(grad)),
            ),
        ],
        run=_run_backward,
    ),
    "clones",
    Exercise(
        "to_patches",
        to_patches,
        """The first reshape splits each image axis into "which patch" and "where in the patch". The
        swap brings the two "which" axes together, and the last reshape merges each pair.
        """,
        lambda rng: [
            {"images": np.arange(16.0).reshape(1, 4, 4), "size": 2},
            {**normal(rng, images=(7, 15, 18)), "size": 3},
            {**normal(rng, images=(6, 40, 35)), "size": 5},
        ],
        [
            Mistake(
                "strips",
                "Your output matches a plain reshape, which cuts the image into strips. "
                "Split both of its axes, and then swap the middle two.",
                lambda images, size: images.reshape(len(images), -1, size * size),
            ),
            Mistake(
                "down_the_columns",
                "Your output matches patches that run down the columns. "
                "Go along the rows, as in reading.",
                _patches_down_the_columns,
            ),
        ],
    ),
]
