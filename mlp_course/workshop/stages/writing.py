"""Stage 7: rotary positions, a causal model and sampling."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from mlp_course._shared.types import Array
from mlp_course.workshop.pieces import (
    any_rng,
    both_passes,
    follows_rng,
    inputs,
    newly_drawn,
    piece,
)
from mlp_course.workshop.stages.attention import as_mask, ids, tokens

DRAWS = 2000  # enough for 1 + a share to be within 6% of its due, by five standard deviations


def language_model(lib: Any, x: Array, grad: Array, N: int) -> dict[str, Any]:
    model = lib.language_model(grad.shape[-1], 8, 2, 11, N, any_rng())
    return newly_drawn(model) | both_passes(model, x, grad)


def sample(lib: Any, logits: Array, temperature: float, top_k: int) -> dict[str, Any]:
    rng = any_rng()
    drawn = [int(lib.sample(logits, temperature, top_k, rng)) for _ in range(DRAWS)]
    shares = np.bincount(drawn, minlength=len(logits)) / DRAWS
    return {
        "whether each id is ever drawn": shares > 0,
        f"each id's share of {DRAWS} draws, plus 1": 1 + shares,
        **follows_rng(lambda rng: [lib.sample(logits, temperature, top_k, rng) for _ in range(30)]),
    }


def generate(lib: Any, prompt: list[int], n: int, window: int) -> dict[str, Any]:
    seen = []

    class Adder:
        """Predicts that the next id is the sum of all those that it sees, modulo 11."""

        def forward(self, ids: Array, training: bool = False) -> Array:
            seen.append((np.shape(ids), bool(training)))
            return np.eye(11)[np.cumsum(ids, axis=1) % 11]

    given = list(prompt)
    written = lib.generate(Adder(), given, n, window, 5.0, 1, any_rng())
    shapes, modes = np.array([shape for shape, _ in seen]), [mode for _, mode in seen]
    steady = SimpleNamespace(forward=lambda ids, training=False: np.array([[[0.0, 20, 40]]]))
    drawn = np.isin([0, 1, 2], lib.generate(steady, [0], 60, 1, 500.0, 2, any_rng()))
    return {
        "the result, from a model that adds up its ids modulo 11": np.array(written),
        "the shape of each input": shapes,
        "whether the model is in evaluation mode": not any(modes),
        "whether each id is drawn from logits 0, 20, 40, at temperature 500 and top_k 2": drawn,
        "the prompt afterwards": np.array(given),
    }


PIECES = [
    piece(
        "Rotary",
        lambda lib, x, grad, heads: both_passes(lib.Rotary(heads), x, grad),
        lambda rng: [inputs(rng, (1, 3, 2)) | {"heads": 1}, inputs(rng, (2, 9, 18)) | {"heads": 3}],
        (
            "not_turned_back",
            "Your `backward` turns the same way as `forward`. It must turn back.",
            "grad, -1",
            "grad, 1",
        ),
        (
            "one_head",
            "You pair the features across the whole width. Pair them within each head.",
            "self.heads, -1",
            "1, -1",
        ),
        ("other_way", "You turn in the other direction.", "sign * np", "-sign * np"),
        (
            "frequency",
            "Your frequencies fall half as fast as they should. The exponent is −2i / d_k.",
            "/ a.shape[-1])",
            "/ a.shape[-1] / 2)",
        ),
    ),
    piece(
        "causal_mask",
        lambda lib, ids: as_mask(lib.causal_mask(ids)),
        lambda rng: [{"ids": ids(rng, 2, 3)}, {"ids": ids(rng, 5, int(rng.integers(6, 20)))}],
        (
            "sees_ahead",
            "Your mask shows later positions and hides earlier ones. Rows are queries.",
            "bool)",
            "bool).T",
        ),
        ("hides_itself", "Your mask hides each position from itself.", "dtype=", "k=-1, dtype="),
    ),
    piece(
        "language_model",
        language_model,
        lambda rng: [tokens(rng, 1, 4, 5) | {"N": 1}, tokens(rng, 3, 7, 6) | {"N": 2}],
        (
            "sees_ahead",
            "Your model hides padding and not the future, so it can read its answers.",
            "head, causal_mask",
            "head, padding_mask",
        ),
        (
            "no_positions",
            "Your queries and keys are not turned, so the model has no positions.",
            ", Rotary(heads)",
            "",
        ),
        (
            "values_turned",
            "Your values are turned too. Only the queries and keys should be.",
            "key, Linear(d, d, rng),",
            "key, Sequential(Linear(d, d, rng), Rotary(heads)),",
        ),
        (
            "cloned",
            "Your layers start as copies of one. Draw each anew.",
            "Encoder(layers)",
            "Encoder(clones(layers[0], N))",
        ),
        (
            "keys_unturned",
            "Only your queries are turned. The keys must be too.",
            "query, key, Linear",
            "query, Linear(d, d, rng), Linear",
        ),
        (
            "no_final_norm",
            "Your head has no LayerNorm. A pre-norm stack needs one at its end.",
            "LayerNorm(d), ",
            "",
        ),
    ),
    piece(
        "sample",
        sample,
        lambda rng: [
            {"logits": rng.permutation([0.0, 1, 2, -1]), "temperature": 2.5, "top_k": 9},
            {
                "logits": rng.permutation([900.0, 900.4, 899.9, 899.8, 700]),
                "temperature": 0.4,
                "top_k": 3,
            },
        ],
        (
            "multiplied",
            "You multiply the logits by the temperature. Divide them.",
            "/ temperature",
            "* temperature",
        ),
        (
            "greedy",
            "You always return the most probable id. Draw one at random.",
            "rng.choice(best, p=e / e.sum())",
            "best[0]",
        ),
        (
            "rank_returned",
            "You return the place among the best, and not the id itself.",
            "rng.choice(best,",
            "rng.choice(len(best),",
        ),
        ("no_top_k", "You draw from all the ids. Keep only the `top_k` largest.", "[:top_k]", ""),
        rtol=0.06,
    ),
    piece(
        "generate",
        generate,
        lambda rng: [
            {"prompt": [1, 2], "n": 3, "window": 9},
            {"prompt": rng.integers(1, 9, 5).tolist(), "n": 7, "window": 3},
        ],
        (
            "first_position",
            "You sample from the first position's logits. The next id comes from the last.",
            "[0, -1]",
            "[0, 0]",
        ),
        (
            "temperature_lost",
            "Your loop does not sample at the temperature that it was given.",
            "logits, temperature,",
            "logits, 1,",
        ),
        (
            "training_mode",
            "You call the model with `training=True`. Generate in evaluation mode.",
            "False",
            "True",
        ),
        (
            "no_window",
            "You show the model all the ids. Show it the last `window`.",
            "ids[-window:]",
            "ids",
        ),
        (
            "prompt_returned",
            "Your result includes the prompt. Return only the new ids.",
            "ids[len(prompt) :]",
            "ids",
        ),
    ),
]
