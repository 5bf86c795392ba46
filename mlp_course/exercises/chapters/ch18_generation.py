"""Exercises of chapter 18."""

from collections import Counter

import numpy as np

from mlp_course.exercises.cases import labels
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def bits_per_character(log_p: np.ndarray, ids: np.ndarray, characters: int) -> float:
    nats = -log_p[np.arange(len(ids) - 1), ids[1:]].sum()
    return float(nats / np.log(2) / characters)


def top_p(p: np.ndarray, mass: float) -> np.ndarray:
    order = np.argsort(-p)
    before = np.cumsum(p[order]) - p[order]  # the mass of the more probable tokens
    kept = np.zeros(len(p))
    kept[order] = p[order] * (before < mass)
    return kept / kept.sum()


def cache_bytes(length: int, N: int, d_model: int, heads: int, kv_heads: int) -> int:
    return 2 * N * kv_heads * length * (d_model // heads) * 4


def learn_merges(words: list[str], n: int) -> list[tuple[str, str]]:
    spelled, merges = [list(word) for word in words], []
    for _ in range(n):
        counts = Counter(pair for word in spelled for pair in zip(word, word[1:]))
        best = min(counts, key=lambda pair: (-counts[pair], pair))
        merges.append(best)
        for word in spelled:
            i = 0
            while i < len(word) - 1:
                if (word[i], word[i + 1]) == best:
                    word[i : i + 2] = [word[i] + word[i + 1]]
                i += 1
    return merges


def _scoring(
    rng: np.random.Generator, length: int, size: int, characters: int
) -> dict[str, object]:
    log_p = np.log(rng.dirichlet(np.ones(size), length))
    return {"log_p": log_p, "ids": labels(rng, size, length), "characters": characters}


def _run_merges(answer: Answer, words: str, n: int) -> str:
    return str([tuple(pair) for pair in answer(words.split(), n)])


EXERCISES = [
    Exercise(
        "bits_per_character",
        bits_per_character,
        """Row $t$ predicts token $t + 1$, so the last row and the first token go unused. Models
        with different tokens cannot be compared by their loss per token. The probability of the
        whole text means the same for all of them, and so does its logarithm per character.
        """,
        lambda rng: [_scoring(rng, 3, 5, 7), _scoring(rng, 6, 9, 23), _scoring(rng, 7, 11, 31)],
        [
            Mistake(
                "nats",
                "Your output matches nats. One bit is log 2 nats.",
                lambda log_p, ids, n: bits_per_character(log_p, ids, n) * np.log(2),
            ),
            Mistake(
                "per_token",
                "Your output matches bits per token. Divide the total by the characters.",
                lambda log_p, ids, n: bits_per_character(log_p, ids, len(ids) - 1),
            ),
            Mistake(
                "unshifted",
                "Your output matches scoring each row on its own token. It predicts the next one.",
                lambda log_p, ids, n: -log_p[np.arange(len(ids)), ids].sum() / np.log(2) / n,
            ),
        ],
    ),
    Exercise(
        "top_p",
        top_p,
        """A token stays if the more probable ones have not yet reached `mass`, so the first always
        stays. Unlike top-k, this keeps one token where the model is sure and many where it is not.
        It is also called *nucleus sampling*.
        """,
        lambda rng: [
            {"p": np.array([0.125, 0.5, 0.375]), "mass": 0.75},
            {"p": np.array([0.125, 0.5, 0.375]), "mass": 0.5},
            {"p": rng.permutation([0.05, 0.1, 0.15, 0.3, 0.4]), "mass": 0.8},
            {"p": rng.permutation(np.arange(1, 8) / 28), "mass": 0.55},
        ],
        [
            Mistake(
                "stops_short",
                "Your output matches leaving out the token that crosses the mass. Keep that one.",
                lambda p, mass: (kept := p * ((p >= p[:, None]) @ p <= mass)) / kept.sum(),
            ),
            Mistake(
                "not_normalized",
                "Your output matches probabilities that do not sum to 1. Divide by their sum.",
                lambda p, mass: p * (top_p(p, mass) > 0),
            ),
        ],
    ),
    Exercise(
        "cache_bytes",
        cache_bytes,
        """Each layer keeps a key and a value per token and key head. SmolLM2 needs 46,080 bytes a
        token, so at its limit of 8,192 tokens the cache takes 377 MB. With nine key heads it
        would take twice as much as the weights do in float32.
        """,
        lambda rng: [
            *(
                dict(zip(("length", "N", "d_model", "heads", "kv_heads"), sizes))
                for sizes in (
                    (5, 7, 66, 6, 3),
                    (13, 30, 576, 9, 3),
                    (17, 11, 200, 25, 25),
                    (19, 8, 168, 24, 12),
                )
            ),
            {
                "length": int(rng.integers(100, 999)),
                "N": 13,
                "d_model": 90,
                "heads": 9,
                "kv_heads": 3,
            },
        ],
        [
            Mistake(
                "all_heads",
                "Your output matches a key and a value for every query head. They are shared.",
                lambda n, N, d, h, kv: cache_bytes(n, N, d, h, h),
            ),
            Mistake(
                "keys_only",
                "Your output matches half of the cache. It holds keys and values, of 4 bytes each.",
                lambda *sizes: cache_bytes(*sizes) // 2,
            ),
        ],
    ),
    Exercise(
        "learn_merges",
        learn_merges,
        """The pairs are counted anew after each merge, since it removes some and makes others.
        Real implementations keep each different word once with its count, and update only the
        counts that a merge touches. To tokenize a new word, apply the merges in the same order.
        """,
        lambda rng: [
            {"words": "low low lot", "n": 2},
            {"words": "to to to that than then", "n": 3},
            {"words": "aaaa aaa abab ba ba", "n": 5},
            {"words": "the thin thing in the ring sings nothing then", "n": 9},
            {"words": " ".join(map("".join, rng.choice(list("abcde"), (30, 6)))), "n": 7},
        ],
        [
            Mistake(
                "each_word_once",
                "Your output matches counting each different word once. Count every occurrence.",
                lambda words, n: learn_merges(sorted(set(words)), n),
            ),
            Mistake(
                "across_words",
                "Your output matches pairs that run from one word into the next. Keep words apart.",
                lambda words, n: learn_merges(["".join(words)], n),
            ),
        ],
        run=_run_merges,
    ),
]
