"""Stage 4: embeddings, positions and attention."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.exercises.cases import mask, normal
from mlp_course.workshop.pieces import (
    any_rng,
    both_passes,
    follows_rng,
    inputs,
    passes_training_on,
    piece,
)


def ids(rng: np.random.Generator, n: int, length: int) -> Array:
    """Ids below 5, so that some repeat. Every row has some padding."""
    return rng.integers(1, 5, (n, length)) * (np.arange(length) < rng.integers(2, length, (n, 1)))


def tokens(rng: np.random.Generator, n: int, length: int, width: int) -> dict[str, Array]:
    return {"x": ids(rng, n, length), **normal(rng, grad=(n, length, width))}


def masked(rng: np.random.Generator, n: int, length: int, d: int) -> dict[str, Array]:
    return inputs(rng, (n, length, d)) | {"mask": mask(rng, n, 1, length, length)}


def new_attention(lib: Any, d: int, heads: int) -> Any:
    return lib.Attention(*(lib.Linear(d, d, any_rng()) for _ in range(4)), heads)


def embedding(lib: Any, x: Array, grad: Array) -> dict[str, Any]:
    (table,) = lib.Embedding(200, 100, any_rng()).parameters()
    spread = {"the starting deviation, to one decimal": round(float(table.value.std()), 1)}
    spread |= follows_rng(lambda rng: lib.Embedding(2, 3, rng).parameters()[0].value)
    return both_passes(lib.Embedding(6, grad.shape[-1], any_rng()), x, grad) | spread


def positions(lib: Any, x: Array, grad: Array) -> dict[str, Any]:
    results = both_passes(layer := lib.Positions(), x, grad)
    return results | {"`forward` after that, on `x` twice over": layer.forward(np.hstack([x, x]))}


def as_mask(mask: Array) -> dict[str, Any]:
    return {"the mask": mask, "whether it is boolean": np.asarray(mask).dtype == bool}


def attention(lib: Any, x: Array, grad: Array, heads: int, mask: Any = None) -> dict[str, Any]:
    parts = [lib.Linear(x.shape[-1], x.shape[-1], any_rng()) for _ in range(4)]
    layer = lib.Attention(*parts, heads)
    results = both_passes(layer, x, grad, *([] if mask is None else [mask]))
    huge = layer.forward(300 * x, False, mask)
    return results | {
        "whether huge scores give finite results": bool(np.isfinite(huge).all()),
        "`forward` after that, with no mask": layer.forward(x),
        **passes_training_on(layer, parts, x),
    }


def token_model(lib: Any, x: Array, grad: Array) -> dict[str, Any]:
    parts = lib.Embedding(5, 6, any_rng()), new_attention(lib, 6, 2), lib.Linear(6, 3, any_rng())
    model = lib.TokenModel(*parts, lambda ids: (ids[:, None] >= ids[:, :, None])[:, None])
    return both_passes(model, x, grad) | passes_training_on(model, parts, x)


PIECES = [
    piece(
        "Embedding",
        embedding,
        lambda rng: [
            {"x": np.array([[1, 2, 1]]), **normal(rng, grad=(1, 3, 2))},
            tokens(rng, 3, 7, 5),
        ],
        (
            "repeats_lost",
            "An id that occurs twice gets only one of its gradients. `table[ids] += grad` does "
            "that, and `np.add.at` does not.",
            "np.add.at(self.table.grad, self.ids, grad)",
            "self.table.grad[self.ids] += grad",
        ),
        (
            "accumulated",
            "Your gradient adds up from one call to the next. Start from zeros each time.",
            "self.table.grad = np.zeros_like(self.table.value)",
            "pass",
        ),
    ),
    piece(
        "Positions",
        positions,
        lambda rng: [inputs(rng, (1, 3, 4)), inputs(rng, (3, 40, 6)), inputs(rng, (2, 9, 7))],
        (
            "swapped",
            "You have the cosines in the even columns. The sines go there.",
            "column % 2,",
            "column % 2 == 0,",
        ),
        (
            "unpaired",
            "Each of your columns has its own frequency. A sine and its cosine share one.",
            "2 * (column // 2)",
            "column",
        ),
        (
            "from_one",
            "Your positions count from 1. They count from 0.",
            "np.arange(x.shape[1])",
            "np.arange(1, x.shape[1] + 1)",
        ),
    ),
    piece(
        "padding_mask",
        lambda lib, ids: as_mask(lib.padding_mask(ids)),
        lambda rng: [{"ids": ids(rng, 2, 3)}, {"ids": ids(rng, 5, 7)}],
        (
            "inverted",
            "Your mask is True at the padding. True means that a key may be attended to.",
            "!=",
            "==",
        ),
        (
            "hides_queries",
            "Your mask varies along the queries. It is the keys that must be hidden.",
            "None, None, :",
            "None, :, None",
        ),
    ),
    piece(
        "Attention",
        attention,
        lambda rng: [
            inputs(rng, (1, 2, 3)) | {"heads": 1},
            inputs(rng, (2, 5, 6)) | {"heads": 2},
            masked(rng, 2, 7, 15) | {"heads": 3},
        ],
        (
            "unscaled",
            "Your scores are not divided by the root of a head's width.",
            "1 / math.sqrt(self.q.shape[-1])",
            "1",
        ),
        (
            "scaled_by_d",
            "You divide the scores by the root of the whole width. Use that of one head.",
            "self.q.shape[-1]",
            "x.shape[-1]",
        ),
        (
            "scale_forgotten",
            "Your `backward` leaves out the division by the root of a head's width.",
            "True)) * self.scale",
            "True))",
        ),
        (
            "split_without_swap",
            "You reshape straight to (batch, heads, length, d_k), which mixes the positions up. "
            "Reshape, and then swap the axes.",
            "reshape(*x.shape[:2], self.heads, -1).swapaxes(1, 2)  # (batch, heads, length, "
            "d_k)\n"
            "\n"
            "    def _merge(self, x):\n"
            "        return x.swapaxes(1, 2)",
            "reshape(len(x), self.heads, x.shape[1], -1)\n"
            "\n"
            "    def _merge(self, x):\n"
            "        return x",
        ),
        (
            "masked_to_zero",
            "You set hidden scores to 0, which still gets weight. Set them to minus infinity.",
            "-np.inf",
            "0",
        ),
        ("mask_ignored", "Your `forward` does not use the mask.", "mask is not None", "False"),
        (
            "overflow",
            "Your softmax overflows. Subtract each row's maximum first.",
            " - scores.max(axis=-1, keepdims=True)",
            "",
        ),
        (
            "key_untransposed",
            "Your gradient of the keys uses the scores' gradient without transposing it.",
            "grad_s.mT @",
            "grad_s @",
        ),
    ),
    piece(
        "TokenModel",
        token_model,
        lambda rng: [tokens(rng, 2, 5, 3), tokens(rng, 6, 9, 3)],
        ("no_mask", "Your body is not given the mask.", ", self.make_mask(ids)", ""),
        (
            "always_padding",
            "You always use `padding_mask`. Use the function that you were given.",
            "self.make_mask(ids)",
            "padding_mask(ids)",
        ),
        (
            "embedding_idle",
            "Your `backward` stops before the embedding.",
            "self.embed.backward(",
            "(",
        ),
    ),
]
