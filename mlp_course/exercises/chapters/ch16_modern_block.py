"""Exercises of chapter 16."""

import numpy as np

from mlp_course.exercises.cases import normal
from mlp_course.exercises.exercise import Exercise, Mistake


def gated_width(d_model: int, d_ff: int) -> int:
    budget = 2 * d_model * d_ff + d_ff + d_model
    return budget // (3 * d_model)


def rotate_neighbours(x: np.ndarray, base: float) -> np.ndarray:
    length, d = x.shape
    angle = np.arange(length)[:, None] * base ** (-np.arange(0, d, 2) / d)
    z = (x[:, 0::2] + 1j * x[:, 1::2]) * np.exp(1j * angle)
    return np.stack([z.real, z.imag], axis=2).reshape(length, d)


def merge_blocks(
    top_a: np.ndarray,
    total_a: np.ndarray,
    out_a: np.ndarray,
    top_b: np.ndarray,
    total_b: np.ndarray,
    out_b: np.ndarray,
) -> np.ndarray:
    top = np.maximum(top_a, top_b)
    weight_a, weight_b = total_a * np.exp(top_a - top), total_b * np.exp(top_b - top)
    return (weight_a * out_a + weight_b * out_b) / (weight_a + weight_b)


def geglu_backward(
    x: np.ndarray, W_gate: np.ndarray, W_up: np.ndarray, W_out: np.ndarray, grad: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    z = x @ W_gate.T
    s = 1 / (1 + np.exp(-1.702 * z))
    gate = z * s
    up = x @ W_up.T
    grad_W_out = grad.T @ (gate * up)
    grad_product = grad @ W_out
    grad_up = grad_product * gate
    slope = s + 1.702 * z * s * (1 - s)
    grad_z = grad_product * up * slope
    grad_x = grad_z @ W_gate + grad_up @ W_up
    return grad_x, grad_z.T @ x, grad_up.T @ x, grad_W_out


def _halves(x: np.ndarray, base: float) -> np.ndarray:
    order = np.arange(x.shape[1]).reshape(2, -1).T.ravel()
    return rotate_neighbours(x[:, order], base)[:, np.argsort(order)]


def _blocks(rng: np.random.Generator, n: int, d: int, gap: float) -> dict[str, np.ndarray]:
    case = {}
    for name, shift in (("a", gap), ("b", -gap)):
        case[f"top_{name}"] = rng.normal(size=(n, 1)).round(2) + shift * np.resize([1, -1], (n, 1))
        case[f"total_{name}"] = rng.uniform(1, 5, (n, 1)).round(2)
        case[f"out_{name}"] = rng.normal(size=(n, d)).round(2)
    return case


def _one_path(x: np.ndarray, W_gate: np.ndarray, W_up: np.ndarray, *rest: np.ndarray) -> object:
    grad_x, *others = geglu_backward(x, W_gate, W_up, *rest)
    z = x @ W_gate.T
    return grad_x - (rest[1] @ rest[0] * z / (1 + np.exp(-1.702 * z))) @ W_up, *others


def _averaged(*arrays: np.ndarray) -> object:
    grad_x, *others = geglu_backward(*arrays)
    return grad_x, *(grad / len(grad_x) for grad in others)


EXERCISES = [
    Exercise(
        "gated_width",
        gated_width,
        """The plain network has two matrices and two biases. The gated one has three matrices of
        `d_model` times its width, so it gets a little over two thirds of `d_ff`. For 512 and 2048
        that is 1367.
        """,
        lambda rng: [
            *(
                {"d_model": d, "d_ff": f}
                for d, f in ((3, 9), (5, 59), (7, 6), (512, 2048), (48, 192))
            ),
            {"d_model": int(rng.integers(20, 99)), "d_ff": int(rng.integers(100, 999))},
        ],
        [
            Mistake(
                "no_biases",
                "Your output matches a budget without the plain network's two biases.",
                lambda d, f: 2 * f // 3,
            ),
            Mistake(
                "two_matrices",
                "Your output matches a gated network with two matrices. It has three.",
                lambda d, f: (2 * d * f + f + d) // (2 * d),
            ),
        ],
    ),
    Exercise(
        "rotate_neighbours",
        rotate_neighbours,
        r"""Read each pair as a complex number. Turning it by $\varphi$ is then a product with
        $e^{i\varphi}$. The two layouts differ only in the order of the features, so a model trains
        equally well in either. But weights that were trained in one give nonsense in the other.
        """,
        lambda rng: [
            {"x": np.array([[1.0, 0], [1, 0]]), "base": 100.0},
            normal(rng, x=(5, 6)) | {"base": 100.0},
            normal(rng, x=(7, 10)) | {"base": 30.0},
        ],
        [
            Mistake(
                "halves",
                "Your output matches the package's layout, which pairs i with i + d/2. "
                "Pair each even feature with the next one.",
                _halves,
            ),
            Mistake(
                "clockwise",
                "Your output matches a turn in the other direction. "
                "A quarter turn takes (1, 0) to (0, 1).",
                lambda x, base: (
                    rotate_neighbours(x * (flip := np.resize([1, -1], x.shape[1])), base) * flip
                ),
            ),
            Mistake(
                "exponent",
                "Your output matches frequencies of base ** (-i / d). The exponent is -2i / d.",
                lambda x, base: rotate_neighbours(x, base**0.5),
            ),
        ],
    ),
    Exercise(
        "merge_blocks",
        merge_blocks,
        """A block's true total is `total * exp(top)`, and the whole output is the mean of the two,
        weighted by those. Taking the larger `top` out of both keeps the exponentials finite. As
        any two results can be merged, the blocks can be computed in any order, or at once.
        """,
        lambda rng: [_blocks(rng, 1, 1, 1), _blocks(rng, 3, 5, 1), _blocks(rng, 7, 6, 800)],
        [
            Mistake(
                "no_rescaling",
                "Your output matches weighting by the totals alone. "
                "Each is relative to its own block's largest score.",
                lambda ma, sa, oa, mb, sb, ob: (sa * oa + sb * ob) / (sa + sb),
            ),
            Mistake(
                "overflow",
                "Your output matches exponentials of the raw scores, which overflow. "
                "Subtract the larger of the two tops.",
                lambda ma, sa, oa, mb, sb, ob: (
                    ((a := sa * np.exp(ma)) * oa + (b := sb * np.exp(mb)) * ob) / (a + b)
                ),
            ),
        ],
    ),
    Exercise(
        "geglu_backward",
        geglu_backward,
        r"""Recompute the forward pass, and then walk back. The product hands each factor the
        gradient times the other factor. The slope of $z\,\sigma(cz)$ is
        $\sigma + cz\,\sigma(1 - \sigma)$. And `x` feeds both branches, so its two gradients add.
        """,
        lambda rng: [
            normal(rng, x=(n, d), W_gate=(f, d), W_up=(f, d), W_out=(d, f), grad=(n, d))
            for n, d, f in ((1, 1, 2), (3, 5, 7), (6, 9, 11))
        ],
        [
            Mistake(
                "one_path",
                "Your output matches a gradient of x through the gate alone. "
                "Add the path through W_up.",
                _one_path,
            ),
            Mistake(
                "averaged",
                "Your output matches weight gradients that are averaged over the rows. Sum them.",
                _averaged,
            ),
        ],
    ),
]
