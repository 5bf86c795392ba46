"""Stage 6: running a published model. The checks use a tiny BERT with random weights."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.exercises.cases import normal
from mlp_course.workshop.pieces import (
    any_rng,
    piece,
)
from mlp_course.workshop.stages.attention import ids


def tiny_bert(d: int, d_ff: int, N: int) -> dict[str, Array]:
    """Sorted by name, as the published file is, and with the arrays that it has to spare."""
    squares = ["attention.self.query", "attention.self.key", "attention.self.value"]
    layer: dict[str, tuple[int, ...]] = dict.fromkeys([*squares, "attention.output.dense"], (d, d))
    layer |= {"intermediate.dense": (d_ff, d), "output.dense": (d, d_ff)}
    layer |= {"attention.output.LayerNorm": (d,), "output.LayerNorm": (d,)}
    shapes = {f"encoder.layer.{i}.{name}": shape for i in range(N) for name, shape in layer.items()}
    shapes |= {"embeddings.LayerNorm": (d,), "pooler.dense": (d, d)}
    rng = np.random.default_rng(1)
    weights: dict[str, Array] = {"embeddings.position_ids": np.arange(20)[None]}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(len(shape) == 1, 0.5, shape)
        weights[f"{name}.bias"] = rng.normal(0, 0.2, shape[0])
    for name, rows in [("word", 5), ("position", 20), ("token_type", 2)]:
        # So small that the wrong epsilon shows.
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(0, 0.003, (rows, d))
    if N > 1:  # the same for the first layer's norm, whose input these make small
        for name in ("embeddings.LayerNorm", "encoder.layer.0.attention.output.dense"):
            weights[f"{name}.weight"] *= 0.003
            weights[f"{name}.bias"] *= 0.003
    return dict(sorted(weights.items()))


def load(lib: Any, W: Array, b: Array) -> dict[str, Any]:
    def refused(*arrays: Array) -> bool:
        try:
            lib.load(lib.Linear(W.shape[1], len(W), any_rng()), list(arrays))
        except ValueError:
            return True
        return False

    layer, given = lib.Linear(W.shape[1], len(W), any_rng()), [W.copy(), b.copy()]
    returned = lib.load(layer, given)
    return {
        "the parameters afterwards": tuple(p.value for p in layer.parameters()),
        "whether the layer is returned": returned is layer,
        "whether the arrays were copied": not np.shares_memory(
            layer.parameters()[0].value, given[0]
        ),
        "whether a transposed matrix is refused": refused(W.T, b),
        "whether a shape that would broadcast is refused": refused(W[0], b),
        "whether a missing array is refused": refused(W),
    }


def bert(lib: Any, ids: Array, d: int, heads: int, N: int) -> dict[str, Any]:
    hidden = lib.bert(tiny_bert(d, 11, N), heads, ids)
    return {"the shape": hidden.shape, "the real tokens' states": hidden[ids != 0]}


def searching(rng: np.random.Generator, n: int, m: int, k: int) -> dict[str, Any]:
    vectors = {"queries": rng.normal(size=(n, 5)), "documents": rng.normal(size=(m, 5))}
    return {name: v / np.linalg.norm(v, axis=1, keepdims=True) for name, v in vectors.items()} | {
        "k": k
    }


PIECES = [
    piece(
        "GELU",
        lambda lib, x: (lib.GELU().forward(x, False), len(lib.GELU().parameters())),
        lambda rng: [{"x": np.array([[-2.0, -1, 0, 1, 2]])}, normal(rng, x=(2, 3, 5))],
        (
            "no_root_two",
            "You give `erf` the input itself. Divide it by the root of 2 first.",
            " / math.sqrt(2)",
            "",
        ),
        (
            "probability_only",
            "You return the probability. Multiply it by the input.",
            "x * (1 +",
            "(1 +",
        ),
    ),
    piece(
        "load",
        load,
        lambda rng: [normal(rng, W=(2, 3), b=2), normal(rng, W=(7, 5), b=7)],
        (
            "unchecked",
            "You leave the check to NumPy, which broadcasts some wrong shapes. And `zip` stops "
            "quietly at the shorter list.",
            "needed != given",
            "False",
        ),
        (
            "count_unchecked",
            "You check the shapes and not their number. `zip` stops quietly at the shorter list.",
            "needed != given",
            "needed[: len(given)] != given",
        ),
        (
            "not_copied",
            "Your parameters are the given arrays themselves, so training would change those. "
            "Copy the numbers.",
            "p.value[...] =",
            "p.value =",
        ),
    ),
    piece(
        "bert",
        bert,
        lambda rng: [
            {"ids": ids(rng, 2, 4), "d": 6, "heads": 2, "N": 1},
            {"ids": ids(rng, 3, 7), "d": 12, "heads": 3, "N": 3},
        ],
        (
            "pre_norm",
            "Your layers are pre-norm. BERT's are post-norm.",
            "d, False, 1e-12",
            "d, True, 1e-12",
        ),
        ("relu", "Your feed-forward network uses ReLU. BERT's uses GELU.", "GELU()", "ReLU()"),
        (
            "no_token_type",
            "You do not add row 0 of the token types.",
            'token_type_embeddings.weight"][0]',
            'token_type_embeddings.weight"][0] * 0',
        ),
        (
            "default_eps_in_layers",
            "Your encoder layers have the default ε. BERT uses 1e-12.",
            "False, 1e-12",
            "False",
        ),
        (
            "default_eps",
            "The embeddings' LayerNorm has the default ε. BERT uses 1e-12.",
            "LayerNorm(d, 1e-12)",
            "LayerNorm(d)",
        ),
        ("no_mask", "Your tokens attend to the padding.", ", padding_mask(ids)", ""),
    ),
    piece(
        "sentence_vectors",
        lambda lib, hidden, ids: lib.sentence_vectors(hidden, ids),
        lambda rng: [
            normal(rng, hidden=(n, length, d)) | {"ids": ids(rng, n, length)}
            for n, length, d in [(2, 3, 2), (5, 7, 6)]
        ],
        ("padding_averaged", "Your mean includes the padding.", " * (ids != 0)[:, :, None]", ""),
        (
            "not_scaled",
            "Your vectors are the means, and are not scaled to length 1.",
            "np.linalg.norm(sums, axis=1, keepdims=True)",
            "(ids != 0).sum(axis=1, keepdims=True)",
        ),
    ),
    piece(
        "search",
        lambda lib, **case: np.array(lib.search(*case.values())),
        lambda rng: [searching(rng, 2, 4, 2), searching(rng, 6, 9, 3)],
        (
            "furthest",
            "You return the furthest documents. `np.argsort` sorts upwards.",
            "-queries",
            "queries",
        ),
        (
            "best_last",
            "You return the right documents, with the best one last.",
            "[:, :k]",
            "[:, :k][:, ::-1]",
        ),
    ),
]
