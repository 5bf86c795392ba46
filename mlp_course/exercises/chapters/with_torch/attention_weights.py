"""An exercise of chapter 13."""

import numpy as np
import torch

from mlp_course.exercises import cases
from mlp_course.exercises.exercise import Exercise, Mistake


def attention_weights(scores: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return scores.masked_fill(~mask, -torch.inf).softmax(dim=-1)


def _case(
    rng: np.random.Generator, scores: tuple[int, ...], mask: tuple[int, ...]
) -> dict[str, torch.Tensor]:
    arrays = {**cases.normal(rng, scores=scores), "mask": cases.mask(rng, *mask)}
    return {name: torch.tensor(array) for name, array in arrays.items()}


EXERCISE = Exercise(
    "attention_weights",
    attention_weights,
    """`masked_fill` fills where its mask is True, so ours must be inverted. And softmax must
    run over the keys, the last axis. With scores of four axes, `dim=1` is the heads. Asserting
    that each row sums to 1 and that hidden keys get 0 catches both.
    """,
    lambda rng: [
        _case(rng, scores=(1, 2, 2, 3), mask=(1, 1, 2, 3)),
        _case(rng, scores=(3, 5, 6, 7), mask=(3, 1, 1, 7)),
        _case(rng, scores=(10, 8, 11, 9), mask=(10, 1, 11, 9)),
    ],
    [
        Mistake(
            "mask_inverted",
            "Your output matches hiding the keys that may be attended to. One fault is left.",
            lambda scores, mask: attention_weights(scores, ~mask),
        ),
        Mistake(
            "over_heads",
            "Your output matches a softmax over the heads. One fault is left.",
            lambda scores, mask: scores.masked_fill(~mask, -1e9).softmax(dim=1),
        ),
        Mistake(
            "over_heads_with_infinity",
            "Your output matches a softmax over the heads, which is 0/0 for a hidden key. "
            "One fault is left.",
            lambda scores, mask: scores.masked_fill(~mask, -torch.inf).softmax(dim=1),
        ),
        Mistake(
            "over_queries",
            "Your output matches a softmax over the queries. "
            "Each query shares its weight among the keys.",
            lambda scores, mask: scores.masked_fill(~mask, -1e9).softmax(dim=2),
        ),
        Mistake(
            "masked_after_softmax",
            "Your output matches masking after softmax, which leaves weights that sum to less than "
            "1. Mask the scores.",
            lambda scores, mask: scores.softmax(dim=-1) * mask,
        ),
    ],
    starter=lambda scores, mask: scores.masked_fill(mask, -1e9).softmax(dim=1),
)
