"""Stage 5: the encoder."""

from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.workshop.pieces import (
    any_rng,
    both_passes,
    newly_drawn,
    passes_training_on,
    piece,
    set_parameters,
)
from mlp_course.workshop.stages.attention import masked, new_attention


def sublayers(lib: Any, d: int) -> tuple[Any, Any]:
    feed_forward = lib.Sequential(
        lib.Linear(d, 5, any_rng()), lib.ReLU(), lib.Linear(5, d, any_rng())
    )
    return new_attention(lib, d, 2), feed_forward


def layer(lib: Any, x: Array, grad: Array, mask: Array, norm_first: bool, eps: float) -> Any:
    parts = sublayers(lib, x.shape[-1])
    built = lib.EncoderLayer(*parts, x.shape[-1], norm_first, eps)
    return both_passes(built, x, grad, mask) | passes_training_on(built, parts, x)


def clones(lib: Any, N: int) -> dict[str, Any]:
    original = set_parameters(lib.EncoderLayer(*sublayers(lib, 6), 6))
    copies = lib.clones(original, N)
    arrays = [[p.value for p in each.parameters()] for each in (original, *copies)]
    return {
        "the number of copies": len(copies),
        "whether they start equal": all(map(np.array_equal, arrays[0] * N, sum(arrays[1:], []))),
        "how many of the layers share storage with an earlier one, or with the original": sum(
            any(np.shares_memory(a, b) for earlier in arrays[:i] for a, b in zip(own, earlier))
            for i, own in enumerate(arrays)
        ),
    }


def encoder(lib: Any, x: Array, grad: Array, mask: Array) -> dict[str, Any]:
    layers = [lib.EncoderLayer(*sublayers(lib, x.shape[-1]), x.shape[-1]) for _ in range(3)]
    stack = lib.Encoder(layers)
    return both_passes(stack, x, grad, mask) | passes_training_on(stack, layers, x)


def encoder_layer(lib: Any, x: Array, grad: Array, mask: Array, heads: int) -> dict[str, Any]:
    built = lib.encoder_layer(x.shape[-1], heads, 7, any_rng())
    return newly_drawn(built) | both_passes(built, x, grad, mask)


PIECES = [
    piece(
        "EncoderLayer",
        layer,
        lambda rng: [
            masked(rng, n, length, d) | {"norm_first": first, "eps": eps}
            for n, length, d, eps in [(1, 3, 4, 1e-5), (3, 7, 6, 0.3)]
            for first in (True, False)
        ],
        (
            "no_direct_path",
            "Your pre-norm `backward` lacks the direct path. Add the gradient that came in.",
            "grad + norm.backward(",
            "norm.backward(",
        ),
        (
            "no_direct_path_after",
            "Your post-norm `backward` lacks the direct path. After the norm, the gradient splits"
            " in two.",
            "grad + sublayer.backward(",
            "sublayer.backward(",
        ),
        (
            "stream_normalized",
            "Your pre-norm layer adds the sublayer's output to the normalized input. Add it to "
            "`x` itself.",
            "x + self.attention.forward(self.norm1",
            "self.norm1.forward(x) + self.attention.forward(self.norm1",
        ),
        ("mask_lost", "Your layer does not pass the mask on to attention.", ", mask)", ")"),
        (
            "one_norm",
            "Your two sublayers share one norm. Each needs its own.",
            "self.norm1, self.norm2 = LayerNorm(d, eps), LayerNorm(d, eps)",
            "self.norm1 = self.norm2 = LayerNorm(d, eps)",
        ),
        (
            "eps_ignored",
            "Your norms are not given `eps`. The published model will need it.",
            "(d, eps)",
            "(d)",
        ),
    ),
    piece(
        "clones",
        clones,
        lambda rng: [{"N": 3}, {"N": int(rng.integers(5, 9))}],
        (
            "shallow",
            "Your copies share their parameters with the original. Copy deeply.",
            "copy.deepcopy",
            "copy.copy",
        ),
        (
            "copied_once",
            "You list one copy several times. Make a new one for each place.",
            "[copy.deepcopy(layer) for _ in range(N)]",
            "[copy.deepcopy(layer)] * N",
        ),
    ),
    piece(
        "Encoder",
        encoder,
        lambda rng: [masked(rng, 1, 3, 4), masked(rng, 3, 7, 6)],
        (
            "same_order",
            "Your `backward` runs the layers from first to last. Gradients travel the other way.",
            "[::-1]",
            "",
        ),
        (
            "mask_lost",
            "Your stack does not pass the mask on to its layers.",
            "training, mask)",
            "training)",
        ),
    ),
    piece(
        "encoder_layer",
        encoder_layer,
        lambda rng: [masked(rng, 1, 3, 4) | {"heads": 2}, masked(rng, 2, 5, 9) | {"heads": 3}],
        (
            "one_linear",
            "Your attention uses one `Linear` four times. It needs four separate ones.",
            "(Linear(d, d, rng) for _ in range(4))",
            "[Linear(d, d, rng)] * 4",
        ),
        ("no_activation", "Your feed-forward network has no ReLU.", " ReLU(),", ""),
    ),
]
