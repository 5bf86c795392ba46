"""Exercises of chapter 14."""

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import normal, positive
from mlp_course.exercises.exercise import Exercise, Mistake


def cumsum_backward(grad: np.ndarray) -> np.ndarray:
    return np.cumsum(grad[:, ::-1], axis=1)[:, ::-1]


def max_backward(x: np.ndarray, grad: np.ndarray) -> np.ndarray:
    winners = x == x.max(axis=1, keepdims=True)
    return winners * grad[:, None] / winners.sum(axis=1, keepdims=True)


def layer_tangent(
    x: np.ndarray, W: np.ndarray, dx: np.ndarray, dW: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    e = np.exp(x @ W.T)
    p = e / e.sum(axis=1, keepdims=True)
    dz = dx @ W.T + x @ dW.T
    return p, p * (dz - (p * dz).sum(axis=1, keepdims=True))


def tape_gradient(inputs: np.ndarray, tape: list[tuple[str, int, int]]) -> np.ndarray:
    values, slopes = list(inputs), []
    for operation, i, j in tape:
        a, b = values[i], values[j]
        if operation == "+":
            values.append(a + b)
            slopes.append((1, 1))
        elif operation == "*":
            values.append(a * b)
            slopes.append((b, a))
        else:
            values.append(a / b)
            slopes.append((1 / b, -a / b**2))
    grads = np.zeros(len(values))
    grads[-1] = 1
    for k in reversed(range(len(tape))):
        _, i, j = tape[k]
        grads[i] += grads[len(inputs) + k] * slopes[k][0]
        grads[j] += grads[len(inputs) + k] * slopes[k][1]
    return grads[: len(inputs)]


TAPES = [
    (2, [("*", 0, 1)]),
    (2, [("*", 0, 1), ("+", 0, 1), ("*", 3, 3), ("+", 2, 4)]),
    (3, [("/", 0, 1), ("+", 3, 2), ("*", 0, 0), ("*", 4, 3), ("/", 2, 6)]),
    (
        6,
        [
            ("+", 0, 5),
            ("/", 6, 1),
            ("*", 7, 6),
            ("+", 8, 8),
            ("/", 2, 9),
            ("*", 3, 10),
            ("+", 11, 7),
        ],
    ),
]


def _tied(rng: np.random.Generator, n: int, d: int) -> dict[str, np.ndarray]:
    """The rows' maxima occur once, twice, three times and so on."""
    x = np.where(np.arange(d) <= np.arange(n)[:, None], 5.0, rng.integers(-3, 4, (n, d)))
    return {"x": rng.permuted(x, axis=1) - np.arange(n)[:, None], **normal(rng, grad=n)}


EXERCISES = [
    Exercise(
        "cumsum_backward",
        cumsum_backward,
        """Input `j` is a term of every output from `j` on, so it collects all of their gradients.
        That is a running sum from the right. The forward pass is a product with a triangle of
        ones, and the backward pass of any linear operation is the product with its transpose.
        """,
        lambda rng: [normal(rng, grad=shape) for shape in [(1, 2), (3, 5), (7, 6)]],
        [
            Mistake(
                "from_the_left",
                "Your output matches a running sum from the left. The first input reaches every "
                "output.",
                lambda grad: np.cumsum(grad, axis=1),
            ),
            Mistake(
                "left_reversed",
                "Your output matches the right sums in the reverse order.",
                altered(cumsum_backward, {"axis=1)[:, ::-1]": "axis=1)"}),
            ),
        ],
    ),
    Exercise(
        "max_backward",
        max_backward,
        """A small change in any other entry leaves the maximum alone, so only the winner gets a
        gradient. At a tie there is no derivative, but raising all the winners together raises the
        maximum by the same amount, so their shares should sum to 1. `torch.amax` shares evenly
        like this.
        """,
        lambda rng: [_tied(rng, 2, 3), _tied(rng, 3, 5), _tied(rng, 6, 7)],
        [
            Mistake(
                "each_gets_all",
                "Your output matches giving every tied entry the whole gradient. They share it.",
                altered(max_backward, {" / winners.sum(axis=1, keepdims=True)": ""}),
            ),
            Mistake(
                "first_only",
                "Your output matches giving the gradient to the first of the tied entries. The "
                "task asks for even shares.",
                altered(
                    max_backward,
                    {"x == x.max(axis=1, keepdims=True)": "np.eye(x.shape[1])[x.argmax(axis=1)]"},
                ),
            ),
        ],
    ),
    Exercise(
        "layer_tangent",
        layer_tangent,
        """The product rule gives the tangent of the logits, with one term for each factor that
        moves. Softmax's Jacobian is symmetric, so its forward rule is the same formula as chapter
        1's backward rule. Nothing has to be kept for later.
        """,
        lambda rng: [
            normal(rng, x=(n, d), W=(c, d), dx=(n, d), dW=(c, d))
            for n, d, c in [(7, 3, 5), (8, 6, 9)]
        ],
        [
            Mistake(
                "weights_fixed",
                "Your output matches a tangent in which only `x` moves. The weights move too.",
                altered(layer_tangent, {" + x @ dW.T": ""}),
            ),
            Mistake(
                "entrywise_softmax",
                "Your output matches treating softmax as if it acted on each logit alone. Raising "
                "one probability lowers the others.",
                altered(
                    layer_tangent, {"(dz - (p * dz).sum(axis=1, keepdims=True))": "(1 - p) * dz"}
                ),
            ),
        ],
    ),
    Exercise(
        "tape_gradient",
        tape_gradient,
        """A tape is already in topological order, since nothing can be used before it is computed,
        so we only have to read it backwards. The `+=` adds over the paths, and also covers a line
        such as `("*", 3, 3)`, whose two inputs are the same. There is no recursion, so the length
        of the program has no limit.
        """,
        lambda rng: [{"inputs": positive(rng, n), "tape": tape} for n, tape in TAPES],
        [
            Mistake(
                "overwritten",
                "Your output matches gradients that overwrite each other. A value that is used "
                "twice gets their sum.",
                altered(tape_gradient, {"+=": "="}),
            ),
            Mistake(
                "quotient_sign",
                "Your output matches the wrong sign for the denominator of a quotient.",
                altered(tape_gradient, {"-a / b**2": "a / b**2"}),
            ),
            Mistake(
                "own_factor",
                "Your output matches giving each factor of a product its own value as the slope. "
                "It gets the other's.",
                altered(tape_gradient, {"(b, a)": "(a, b)"}),
            ),
        ],
    ),
]
