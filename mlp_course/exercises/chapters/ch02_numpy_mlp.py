"""Exercises of chapter 2."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlp_course import scratch
from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import labels, normal, positive
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def linear_backward(
    x: np.ndarray, W: np.ndarray, grad: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return grad @ W, grad.T @ x, grad.sum(axis=0)


class PReLU(scratch.Layer):
    def __init__(self, slopes: np.ndarray) -> None:
        self.slopes = scratch.Parameter(slopes)

    def forward(self, x: np.ndarray) -> np.ndarray:
        self.x = x
        return np.where(x > 0, x, self.slopes.value * x)

    def backward(self, grad: np.ndarray) -> np.ndarray:
        self.slopes.grad = (grad * np.minimum(self.x, 0)).sum(axis=0)
        return grad * np.where(self.x > 0, 1, self.slopes.value)


def epoch_loss(batch_losses: np.ndarray, batch_sizes: np.ndarray) -> float:
    return np.sum(batch_losses * batch_sizes) / np.sum(batch_sizes)


def standardize_splits(train: np.ndarray, test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mean, std = train.mean(), train.std()
    return (train - mean) / std, (test - mean) / std


def confusion_matrix(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    counts = np.zeros((classes, classes), dtype=int)
    np.add.at(counts, (y, predicted), 1)
    return counts


def train_autoencoder(
    X: np.ndarray, W: np.ndarray, b: np.ndarray, lr: float, size: int
) -> tuple[np.ndarray, np.ndarray]:
    for start in range(0, len(X), size):
        x = X[start : start + size]
        code = np.maximum(x @ W.T + b, 0)
        error = code @ W - x
        grad_output = 2 * error / error.size
        delta = (grad_output @ W.T) * (code > 0)
        as_decoder = code.T @ grad_output
        as_encoder = delta.T @ x
        W = W - lr * (as_encoder + as_decoder)
        b = b - lr * delta.sum(axis=0)
    return W, b


def _run_prelu(answer: Answer, slopes: np.ndarray, x: np.ndarray, grad: np.ndarray) -> Any:
    layer = answer(slopes)
    layer.forward(-x)  # an earlier batch, which must leave no trace
    layer.backward(grad.copy())
    return {
        "the output of `forward`": layer.forward(x),
        "the result of `backward`": layer.backward(grad),
        "`slopes.grad`, in a layer that had seen another batch before": layer.slopes.grad,
    }


def _prelu_with(slope_gradient: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> type[PReLU]:
    class Mistaken(PReLU):
        def backward(self, grad: np.ndarray) -> np.ndarray:
            grad_x = super().backward(grad)
            self.slopes.grad = slope_gradient(grad, self.x)
            return grad_x

    return Mistaken


class _Accumulating(PReLU):
    def backward(self, grad: np.ndarray) -> np.ndarray:
        before = self.slopes.grad
        grad_x = super().backward(grad)
        self.slopes.grad += before
        return grad_x


def _z(x: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return (x - reference.mean()) / reference.std()


def _coding(rng: np.random.Generator, n: int, d: int, h: int, size: int) -> dict[str, Any]:
    X, W, b = normal(rng, X=(n, d), W=(h, d), b=h).values()
    return {"X": X, "W": W / d**0.5, "b": b / 3, "lr": 0.2, "size": size}


EXERCISES = [
    Exercise(
        "linear_backward",
        linear_backward,
        """Each gradient has the shape of the thing it belongs to, and when the three sizes differ
        only one product gives that shape. The weights and the bias serve every example, so their
        gradients are sums over the batch. The $1/n$ of the mean is already inside `grad`.
        """,
        lambda rng: [
            {"x": np.array([[1.0], [2]]), "W": np.array([[3.0]]), "grad": np.array([[1.0], [10]])},
            normal(rng, x=(7, 3), W=(5, 3), grad=(7, 5)),
            normal(rng, x=(6, 9), W=(8, 9), grad=(6, 8)),
        ],
        [
            Mistake(
                "divided_again",
                "Your output matches dividing by the batch size again. "
                "The loss has already put 1/n into `grad`.",
                lambda x, W, g: (g @ W, g.T @ x / len(x), g.mean(axis=0)),
            ),
            Mistake(
                "bias_mean",
                "Your output matches a mean for the bias. "
                "Its gradient is a sum over the batch, as that of the weights is.",
                lambda x, W, g: (g @ W, g.T @ x, g.mean(axis=0)),
            ),
            Mistake(
                "bias_not_summed",
                "Your output matches one bias gradient per example. "
                "All examples share the bias, so sum over the batch.",
                lambda x, W, g: (g @ W, g.T @ x, g),
            ),
            Mistake(
                "transposed_weights",
                "Your output matches a transposed weight gradient. "
                "Weights have shape `(n_out, n_in)`.",
                lambda x, W, g: (g @ W, x.T @ g, g.sum(axis=0)),
            ),
        ],
    ),
    Exercise(
        "prelu",
        PReLU,
        r"""Where $x \le 0$ the output is $s x$, with derivative $s$ for the input and $x$ for the
        slope. Where $x > 0$ the derivatives are 1 and 0. Every example uses the same slopes, so
        their gradient is summed over the batch, as a bias's is.
        """,
        lambda rng: [
            {
                "slopes": np.array([0.2]),
                "x": np.array([[-2.0], [3]]),
                "grad": np.array([[10.0], [1]]),
            },
            normal(rng, slopes=3, x=(7, 3), grad=(7, 3)),
            {"slopes": np.array([0.1, -0.6, 1.7, 0, 0.3]), **normal(rng, x=(19, 5), grad=(19, 5))},
        ],
        [
            Mistake(
                "positive_inputs",
                "Your output matches a slope gradient that includes the positive inputs. "
                "The slope plays no part there.",
                _prelu_with(lambda grad, x: (grad * x).sum(axis=0)),
            ),
            Mistake(
                "averaged",
                "Your output matches a slope gradient that is averaged over the batch. Sum it.",
                _prelu_with(lambda grad, x: (grad * np.minimum(x, 0)).mean(axis=0)),
            ),
            Mistake(
                "no_upstream",
                "Your output matches a slope gradient that leaves out `grad`. "
                "Multiply by the gradient from above.",
                _prelu_with(lambda grad, x: np.minimum(x, 0).sum(axis=0)),
            ),
            Mistake(
                "not_stored",
                "Your output matches a slope gradient that is never stored. "
                "Assign it to `self.slopes.grad`.",
                _prelu_with(lambda grad, x: np.zeros(x.shape[1])),
            ),
            Mistake(
                "accumulated",
                "Your output matches adding to `self.slopes.grad`, which keeps the gradient of the "
                "last batch. Assign it with `=`.",
                _Accumulating,
            ),
        ],
        run=_run_prelu,
    ),
    Exercise(
        "epoch_loss",
        epoch_loss,
        """A batch's mean times its size is its total. Adding the totals and dividing by the number
        of examples counts each example once. For losses 0, 0 and 9 in batches of two, that gives
        3, while the plain mean of the two batch means is 4.5.
        """,
        lambda rng: [
            {"batch_losses": np.array([0.0, 9]), "batch_sizes": np.array([2, 1])},
            {"batch_losses": positive(rng, 3), "batch_sizes": np.array([10, 10, 7])},
            {"batch_losses": positive(rng, 5), "batch_sizes": np.array([64, 64, 64, 64, 9])},
        ],
        [
            Mistake(
                "mean_of_means",
                "Your output matches the plain mean of the batch means, which overweights a short "
                "batch. Weight each by its size.",
                lambda losses, sizes: losses.mean(),
            ),
            Mistake(
                "means_as_totals",
                "Your output matches batch means that are added up and divided by n. "
                "Turn each mean back into a total first.",
                lambda losses, sizes: losses.sum() / sizes.sum(),
            ),
            Mistake(
                "per_batch",
                "Your output matches dividing by the number of batches. "
                "Divide by the number of examples.",
                lambda losses, sizes: np.mean(losses * sizes),
            ),
        ],
    ),
    Exercise(
        "standardize_splits",
        standardize_splits,
        """The scaling is part of the model, so it is fixed by the training data and applied
        unchanged to everything else. Scaled by its own statistics, a test image would get a
        prediction that depends on which other images arrived with it.
        """,
        lambda rng: [
            {"train": np.array([[0.0], [2]]), "test": np.array([[3.0], [7]])},
            normal(rng, train=(7, 3), test=(5, 3)),
            {"train": 9 * positive(rng, (9, 6)), "test": positive(rng, (8, 6))},
        ],
        [
            Mistake(
                "pooled",
                "Your output matches statistics of both splits together, which lets the test data "
                "shape the training. Use the training data alone.",
                lambda a, b: (_z(a, np.vstack([a, b])), _z(b, np.vstack([a, b]))),
            ),
            Mistake(
                "measured_too_late",
                "Your output matches statistics of the training data after scaling, which are "
                "always 0 and 1. Measure them first.",
                lambda a, b: (_z(a, a), b),
            ),
            Mistake(
                "per_column",
                "Your output matches one mean and deviation per column. "
                "Keep one of each for all entries.",
                lambda a, b: ((a - a.mean(0)) / a.std(0), (b - a.mean(0)) / a.std(0)),
            ),
            Mistake(
                "test_statistics",
                "Your output matches statistics of the test data. "
                "The training data must decide the scale.",
                lambda a, b: (_z(a, b), _z(b, b)),
            ),
        ],
        starter=lambda a, b: (_z(a, a), _z(b, b)),
    ),
    Exercise(
        "confusion_matrix",
        confusion_matrix,
        """`counts[y, predicted] += 1` looks the same, but it reads all the entries, adds 1 and
        writes them back, so a pair that occurs five times is counted once. `np.add.at` adds once
        per occurrence, and so does a plain loop.
        """,
        lambda rng: [
            {"y": np.array([0, 0, 1]), "predicted": np.array([1, 1, 1]), "classes": 2},
            {"y": labels(rng, 3, 11), "predicted": labels(rng, 3, 11), "classes": 3},
            {"y": labels(rng, 5, 37), "predicted": labels(rng, 6, 37), "classes": 7},
        ],
        [
            Mistake(
                "transposed",
                "Your output matches the transpose. "
                "Rows are true classes and columns are predictions.",
                lambda y, p, classes: confusion_matrix(p, y, classes),
            ),
            Mistake(
                "repeats_lost",
                "Your output matches `counts[y, predicted] += 1`, which counts a repeated pair "
                "only once. Add the pairs one at a time.",
                lambda y, p, classes: np.minimum(confusion_matrix(y, p, classes), 1),
            ),
            Mistake(
                "classes_from_data",
                "Your output matches a table that is sized by the labels that occur. "
                "A class may be absent, so use `classes`.",
                lambda y, p, classes: confusion_matrix(y, p, max(y.max(), p.max()) + 1),
            ),
        ],
    ),
    Exercise(
        "train_autoencoder",
        train_autoencoder,
        """`W` reaches the loss along two paths, so its gradient is the sum of two: one from each
        layer in which it is used. The second layer multiplies by `W` where a `Linear` would
        multiply by its transpose, so the transposes in its backward pass change places too. A
        short last batch is averaged over its own size.
        """,
        lambda rng: [
            _coding(rng, 7, 5, 3, size=7),
            _coding(rng, 7, 5, 3, size=3),
            _coding(rng, 20, 9, 6, size=8),
        ],
        [
            Mistake(
                "encoder_only",
                "Your output matches the gradient of `W` from the first layer alone. It is used "
                "twice, and the two gradients add.",
                altered(train_autoencoder, {"as_encoder + as_decoder": "as_encoder"}),
            ),
            Mistake(
                "decoder_only",
                "Your output matches the gradient of `W` from the second layer alone. It is used "
                "twice, and the two gradients add.",
                altered(train_autoencoder, {"as_encoder + as_decoder": "as_decoder"}),
            ),
            Mistake(
                "short_batch_lost",
                "Your output matches an epoch without its last, short batch.",
                altered(train_autoencoder, {"len(X), size": "len(X) - size + 1, size"}),
            ),
            Mistake(
                "per_example",
                "Your output matches a loss that is divided by the number of examples only. It is "
                "a mean over the features too.",
                altered(train_autoencoder, {"error.size": "len(x)"}),
            ),
        ],
        overwriting="allowed",
    ),
]
