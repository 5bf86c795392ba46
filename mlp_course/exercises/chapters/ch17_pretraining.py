"""Exercises of chapter 17."""

import numpy as np

from mlp_course.exercises.cases import labels, mask, normal
from mlp_course.exercises.exercise import Exercise, Mistake


def corrupt(
    ids: np.ndarray, chosen: np.ndarray, u: np.ndarray, random_ids: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    replacement = np.where(u < 0.8, 2, np.where(u < 0.9, random_ids, ids))
    return np.where(chosen, replacement, ids), np.where(chosen, ids, -100)


def tag_accuracy(logits: np.ndarray, tags: np.ndarray) -> float:
    real = tags != -100
    return float(np.mean(logits.argmax(axis=2)[real] == tags[real]))


def pool_pieces(states: np.ndarray, words: np.ndarray) -> np.ndarray:
    belongs = np.arange(words.max() + 1)[:, None] == words  # (words, pieces)
    return belongs @ states / belongs.sum(axis=1, keepdims=True)


def train_probe(
    states: np.ndarray, tags: np.ndarray, classes: int, lr: float, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    real = tags != -100
    x, target = states[real], np.eye(classes)[tags[real]]
    W, b = np.zeros((classes, x.shape[1])), np.zeros(classes)
    for _ in range(steps):
        logits = x @ W.T + b
        e = np.exp(logits - logits.max(axis=1, keepdims=True))
        delta = (e / e.sum(axis=1, keepdims=True) - target) / len(x)
        W = W - lr * delta.T @ x
        b = b - lr * delta.sum(axis=0)
    return W, b


def _corruption(rng: np.random.Generator, n: int, length: int) -> dict[str, np.ndarray]:
    edges = np.resize([0.1, 0.79, 0.8, 0.85, 0.89, 0.9, 0.95], (n, length))
    ids = 3 + labels(rng, 20, n * length).reshape(n, length)
    chosen = mask(rng, n, length) | (np.arange(n * length).reshape(n, length) < 7)
    return {"ids": ids, "chosen": chosen, "u": edges, "random_ids": ids + 20}


def _tagging(
    rng: np.random.Generator, n: int, length: int, width: int, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    tags = labels(rng, classes, n * length).reshape(n, length)
    real = np.arange(length) < np.resize([length, 2, length - 1], (n, 1))
    return rng.normal(size=(n, length, width)), np.where(real, tags, -100)


def _scored(rng: np.random.Generator, n: int, length: int, classes: int) -> dict[str, np.ndarray]:
    """The short second sentence is all right, and the others are all wrong."""
    logits, tags = _tagging(rng, n, length, classes, classes)
    logits += 20 * np.eye(classes)[(tags.clip(0) + (np.arange(n) != 1)[:, None]) % classes]
    return {"logits": logits.round(2), "tags": tags}


def _probing(rng: np.random.Generator, *sizes: int, lr: float, steps: int) -> dict[str, object]:
    states, tags = _tagging(rng, *sizes)
    return {"states": states.round(2), "tags": tags, "classes": sizes[-1], "lr": lr, "steps": steps}


EXERCISES = [
    Exercise(
        "corrupt",
        corrupt,
        """The label is the original word at every chosen position, whatever was put in its place.
        Since a chosen word may be wrong or unchanged, the model cannot tell which positions will
        be scored, and has to keep a good vector at all of them. That is what later tasks need.
        """,
        lambda rng: [_corruption(rng, 3, 7), _corruption(rng, 5, 9)],
        [
            Mistake(
                "always_masked",
                "Your output matches [MASK] at every chosen position. That is for u below 0.8.",
                lambda ids, chosen, u, other: corrupt(ids, chosen, 0 * u, other),
            ),
            Mistake(
                "masked_labels_only",
                "Your output matches labels at the [MASK] tokens alone. "
                "Every chosen position has a label.",
                lambda ids, chosen, u, other: (
                    corrupt(ids, chosen, u, other)[0],
                    np.where(chosen & (u < 0.8), ids, -100),
                ),
            ),
        ],
    ),
    Exercise(
        "tag_accuracy",
        tag_accuracy,
        """No prediction equals −100, so the broken version counted every padded position as a
        mistake. Its result then depended on the longest sentence in the batch. Each word counts
        once, so a long sentence counts for more than a short one.
        """,
        lambda rng: [_scored(rng, 3, 5, 6), _scored(rng, 7, 9, 8)],
        [
            Mistake(
                "padding_right",
                "Your output matches counting padded positions as right. Leave them out.",
                lambda logits, tags: np.mean((logits.argmax(2) == tags) | (tags == -100)),
            ),
            Mistake(
                "by_sentence",
                "Your output matches the mean of the sentences' accuracies. Count words.",
                lambda logits, tags: np.mean(
                    (logits.argmax(2) == tags).sum(1) / (tags >= 0).sum(1)
                ),
            ),
        ],
        starter=lambda logits, tags: np.mean(logits.argmax(axis=2) == tags),
    ),
    Exercise(
        "pool_pieces",
        pool_pieces,
        """Row $w$ of `belongs` marks the pieces of word $w$, so one product sums them. The special
        tokens have the number −1 and belong to no row. Using −1 as an index would quietly add
        them to the last word.
        """,
        lambda rng: [
            normal(rng, states=(len(words), d)) | {"words": np.array(words)}
            for words, d in [
                ([-1, 0, 0, -1], 1),
                ([-1, 0, 1, 1, 1, 2, -1], 5),
                ([-1, 0, 0, 1, 2, 3, 3, 3, 4, -1, -1], 6),
            ]
        ],
        [
            Mistake(
                "summed",
                "Your output matches the sum of each word's pieces. Divide by their number.",
                lambda states, words: (np.arange(words.max() + 1)[:, None] == words) @ states,
            ),
            Mistake(
                "special_tokens",
                "Your output matches adding the special tokens to the last word. Leave them out.",
                lambda states, words: pool_pieces(states, words % (words.max() + 1)),
            ),
        ],
    ),
    Exercise(
        "train_probe",
        train_probe,
        """Once the padded positions are dropped, each word is one example, and this is chapter 1's
        softmax regression. The mean is over the real words. A model that is trained on frozen
        vectors like this is called a *probe*, since its score tells what the vectors hold.
        """,
        lambda rng: [
            _probing(rng, 3, 5, 6, 7, lr=0.7, steps=1),
            _probing(rng, 3, 5, 6, 7, lr=0.7, steps=3),
            _probing(rng, 8, 9, 10, 11, lr=0.3, steps=12),
        ],
        [
            Mistake(
                "all_positions",
                "Your output matches dividing by the number of all positions. Count the real ones.",
                lambda s, tags, c, lr, n: train_probe(s, tags, c, lr * np.mean(tags >= 0), n),
            ),
            Mistake(
                "summed",
                "Your output matches the gradient of the summed loss. It is a mean over the words.",
                lambda s, tags, c, lr, n: train_probe(s, tags, c, lr * np.sum(tags >= 0), n),
            ),
        ],
    ),
]
