"""Exercises of chapter 12."""

import numpy as np

from mlp_course.exercises.altering import altered
from mlp_course.exercises.cases import mask, normal, positive
from mlp_course.exercises.exercise import Answer, Exercise, Mistake


def word_pieces(word: str, vocabulary: set[str]) -> list[str]:
    pieces, prefix = [], ""
    while word:
        fits = [n for n in range(1, len(word) + 1) if prefix + word[:n] in vocabulary]
        if not fits:
            return ["[UNK]"]
        pieces.append(prefix + word[: max(fits)])
        word, prefix = word[max(fits) :], "##"
    return pieces


def mean_pool(hidden: np.ndarray, real: np.ndarray) -> np.ndarray:
    return (hidden * real[:, :, None]).sum(axis=1) / real.sum(axis=1, keepdims=True)


def nearest(query: np.ndarray, documents: np.ndarray, k: int) -> np.ndarray:
    similarity = documents @ query / np.linalg.norm(documents, axis=1)
    return np.argsort(-similarity)[:k]


def bert_parameters(d_model: int, d_ff: int, N: int, vocab_size: int) -> int:
    tables = (vocab_size + 512 + 2) * d_model + 2 * d_model
    attention = 4 * (d_model * d_model + d_model)
    feed_forward = 2 * d_model * d_ff + d_ff + d_model
    return tables + N * (attention + feed_forward + 4 * d_model)


def contrastive_gradient(
    a: np.ndarray, b: np.ndarray, temperature: float
) -> tuple[float, np.ndarray]:
    length = np.linalg.norm(a, axis=1, keepdims=True)
    unit_a = a / length
    unit_b = b / np.linalg.norm(b, axis=1, keepdims=True)
    e = np.exp(unit_a @ unit_b.T / temperature)
    p = e / e.sum(axis=1, keepdims=True)
    loss = -np.log(p.diagonal()).mean()

    grad_logits = (p - np.eye(len(a))) / len(a)
    grad_unit = grad_logits @ unit_b / temperature
    along = (grad_unit * unit_a).sum(axis=1, keepdims=True)
    return loss, (grad_unit - along * unit_a) / length


def _shortest_first(word: str, vocabulary: set[str]) -> list[str]:
    def has_shorter(piece: str) -> bool:
        return any(piece != other and piece.startswith(other) for other in vocabulary)

    return word_pieces(word, {piece for piece in vocabulary if not has_shorter(piece)})


def _keeps_the_start(word: str, vocabulary: set[str]) -> list[str]:
    for end in range(len(word), 0, -1):
        if (pieces := word_pieces(word[:end], vocabulary)) != ["[UNK]"]:
            return pieces if end == len(word) else [*pieces, "[UNK]"]
    return ["[UNK]"]


def _run_pieces(answer: Answer, word: str, vocabulary: list[str]) -> str:
    pieces = answer(word, set(vocabulary))
    return pieces if isinstance(pieces, str) else str([str(piece) for piece in pieces])


def _nearest_case(rng: np.random.Generator, n: int, d: int, k: int) -> dict[str, object]:
    """Documents of many lengths, at evenly spaced cosines so that no two are nearly tied."""
    query, sideways = normal(rng, query=d)["query"], rng.normal(size=(n, d))
    along = query / np.linalg.norm(query)
    sideways -= np.outer(sideways @ along, along)
    sideways /= np.linalg.norm(sideways, axis=1, keepdims=True)
    cosines = rng.permutation(np.linspace(-0.9, 0.6, n))[:, None]
    directions = cosines * along + np.sqrt(1 - cosines**2) * sideways
    return {"query": query, "documents": positive(rng, (n, 1)) * directions, "k": k}


def _best(scores: np.ndarray, k: int) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:k]


PLAY = ["p", "play", "##l", "##a", "##y", "##s", "##ing", "##in", "##g", "in"]
UNDO = ["un", "und", "##do", "##able", "##erstand"]


EXERCISES = [
    Exercise(
        "word_pieces",
        word_pieces,
        """At each point, take the longest piece that fits, and never go back. If some point has no
        piece, the whole word becomes `[UNK]`. With every letter in the vocabulary that is rare.
        """,
        lambda rng: [
            *(
                {"word": word, "vocabulary": PLAY}
                for word in ("in", "plays", "playing", "pays", "playz", "say", "inplay")
            ),
            {"word": "undo", "vocabulary": UNDO},  # only going back would find a split
            {"word": "unable", "vocabulary": UNDO},
            {"word": "understandable", "vocabulary": UNDO},
            {
                "word": "un" + "".join(rng.choice(["do", "able"], 9)),
                "vocabulary": ["un", "##do", "##able"],
            },
        ],
        [
            Mistake(
                "shortest_first",
                "Your output matches taking the shortest piece that fits. Take the longest.",
                _shortest_first,
            ),
            Mistake(
                "no_marks",
                "Your output matches pieces without their `##` marks. "
                "Every piece but the first keeps one.",
                lambda word, known: [p.removeprefix("##") for p in word_pieces(word, known)],
            ),
            Mistake(
                "partly_unknown",
                "Your output matches keeping the pieces that came before `[UNK]`. "
                "The whole word becomes `[UNK]`.",
                _keeps_the_start,
            ),
        ],
        run=_run_pieces,
    ),
    Exercise(
        "mean_pool",
        mean_pool,
        """Padded positions must leave both the sum and the count. With either fault, a sentence's
        vector depends on the longest sentence in its batch. Dividing by the wrong count changes
        only the vector's length, so cosine similarity would hide that one.
        """,
        lambda rng: [
            {"hidden": np.array([[[2.0], [4], [90]]]), "real": np.array([[True, True, False]])},
            {
                "hidden": np.array([[[90.0], [4]], [[1], [3]]]),
                "real": np.array([[False, True], [True, True]]),
            },
            {**normal(rng, hidden=(3, 5, 7)), "real": mask(rng, 3, 5)},
            {**normal(rng, hidden=(9, 8, 6)), "real": mask(rng, 9, 8)},
        ],
        [
            Mistake(
                "padded_count",
                "Your output matches the right sum, divided by the padded length. "
                "Count the real tokens.",
                lambda hidden, real: (hidden * real[:, :, None]).mean(axis=1),
            ),
            Mistake(
                "padded_sum",
                "Your output matches the right count, but a sum that includes the padding. "
                "Mask the sum too.",
                lambda hidden, real: hidden.sum(axis=1) / real.sum(axis=1, keepdims=True),
            ),
            Mistake(
                "one_count",
                "Your output matches one count for the whole batch. Each sentence has its own.",
                lambda hidden, real: (hidden * real[:, :, None]).sum(axis=1) / real.sum(),
            ),
            Mistake(
                "padding_at_the_end",
                "Your output matches assuming that the padding comes last. "
                "Some tokenizers put it first, so select with the mask itself.",
                lambda hidden, real: mean_pool(hidden, np.sort(real)[:, ::-1]),
            ),
        ],
        starter=lambda hidden, real: hidden.mean(axis=1),
    ),
    Exercise(
        "nearest",
        nearest,
        """Without dividing by each document's length, long vectors win whatever their direction.
        The query's length scales all the scores alike, so it does not affect the order.
        """,
        lambda rng: [
            {
                "query": np.array([1.0, 0]),
                "documents": np.array([[9.0, 9], [1, 0], [0, 1]]),
                "k": 2,
            },
            {
                "query": np.array([1.0, 0, 0]),
                "documents": np.array([[4.0, 3, 0], [-7, 1, 0], [8, 4, 4], [1, 0, 3]]),
                "k": 3,
            },
            _nearest_case(rng, 11, 3, k=5),
            _nearest_case(rng, 47, 7, k=23),
        ],
        [
            Mistake(
                "dot_product",
                "Your output matches the plain dot product, which favours long vectors. "
                "Divide by each document's length.",
                lambda query, documents, k: _best(documents @ query, k),
            ),
            Mistake(
                "least_similar",
                "Your output matches the least similar documents. "
                "`np.argsort` puts the smallest first.",
                lambda query, documents, k: nearest(-query, documents, k),
            ),
            Mistake(
                "best_last",
                "Your output matches the right documents in reverse order. Put the best first.",
                lambda query, documents, k: nearest(query, documents, k)[::-1],
            ),
            Mistake(
                "l1_norm",
                "Your output matches dividing by the sum of absolute values. "
                "A vector's length is the root of the sum of its squares.",
                lambda query, docs, k: _best(docs @ query / np.abs(docs).sum(axis=1), k),
            ),
            Mistake(
                "distance",
                "Your output matches ranking by distance, which depends on the vectors' lengths. "
                "Rank by the cosine.",
                lambda query, docs, k: _best(-np.linalg.norm(docs - query, axis=1), k),
            ),
        ],
    ),
    Exercise(
        "bert_parameters",
        bert_parameters,
        """There are three tables and a LayerNorm in front, and no final LayerNorm. BERT-base, with
        sizes 768, 3072 and 12, comes to 108,891,648.
        """,
        lambda rng: [
            {"d_model": 2, "d_ff": 3, "N": 1, "vocab_size": 10},
            {"d_model": 10, "d_ff": 7, "N": 3, "vocab_size": 23},
            {"d_model": 384, "d_ff": 1536, "N": 6, "vocab_size": 30_522},
            {
                "d_model": int(rng.integers(20, 99)),
                "d_ff": 300,
                "N": 7,
                "vocab_size": int(rng.integers(1000, 9999)),
            },
        ],
        [
            Mistake(
                "no_positions",
                "Your output matches positions without parameters. BERT learns a table of them.",
                lambda d, f, n, v: bert_parameters(d, f, n, v) - 512 * d,
            ),
            Mistake(
                "two_vectors_short",
                "Your output matches a count that is short by two vectors. "
                "Check the token types and the first LayerNorm.",
                lambda d, f, n, v: bert_parameters(d, f, n, v) - 2 * d,
            ),
            Mistake(
                "final_norm",
                "Your output matches a count with a final LayerNorm. A post-norm encoder has none.",
                lambda d, f, n, v: bert_parameters(d, f, n, v) + 2 * d,
            ),
            Mistake(
                "pooler",
                "Your output matches a count that includes the pooler. Leave it out.",
                lambda d, f, n, v: bert_parameters(d, f, n, v) + d * d + d,
            ),
        ],
    ),
    Exercise(
        "contrastive_gradient",
        contrastive_gradient,
        r"""The gradient of the logits is $(\hat{Y} - Y)/n$ as always, with the identity matrix as
        the targets. It pulls each vector towards its partner, and pushes it from each other text
        by that text's probability. Scaling to length 1 then removes the part along the vector
        itself, as the path through the deviation did in chapter 6.
        """,
        lambda rng: [
            {**normal(rng, a=(n, d), b=(n, d)), "temperature": t}
            for n, d, t in [(3, 5, 0.5), (7, 6, 0.05)]
        ],
        [
            Mistake(
                "constant_length",
                "Your output matches treating each vector's length as a constant. It depends on "
                "the vector too.",
                altered(contrastive_gradient, {" - along * unit_a": ""}),
            ),
            Mistake(
                "temperature_forgotten",
                "Your output matches a gradient that is not divided by the temperature.",
                altered(contrastive_gradient, {"@ unit_b / temperature": "@ unit_b"}),
            ),
            Mistake(
                "no_temperature",
                "Your output matches plain cosines as the logits. Divide them by the temperature.",
                altered(contrastive_gradient, {" / temperature": ""}),
            ),
        ],
    ),
]
