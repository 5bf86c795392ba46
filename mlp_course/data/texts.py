"""Plain text as characters, and sentences whose words have parts of speech."""

import gzip
import os
import unicodedata
from pathlib import Path
from typing import NamedTuple

from mlp_course._shared.types import Array
from mlp_course.data.bundled import FILES
from mlp_course.data.vocabulary import Vocabulary

MIN_CHARACTERS = 5_000
MAX_BYTES = 50_000_000
# The Penn Treebank's tags, gathered into twelve. Any that is not listed is punctuation.
COARSE_TAGS = {
    "noun": "NN NNS NNP NNPS",
    "verb": "VB VBD VBG VBN VBP VBZ MD",
    "adjective": "JJ JJR JJS",
    "adverb": "RB RBR RBS WRB",
    "pronoun": "PRP PRP$ WP WP$",
    "determiner": "DT PDT WDT EX",
    "preposition": "IN",
    "number": "CD",
    "conjunction": "CC",
    "particle": "RP TO POS",
    "other": "UH FW SYM LS one-time",
    "punctuation": "",
}


class Text(NamedTuple):
    """Three stretches of one text, as the ids of their characters."""

    train: Array
    val: Array
    test: Array
    vocabulary: Vocabulary


class Sentences(NamedTuple):
    """The words of each sentence, and the number of each word's tag."""

    words: list[list[str]]
    tags: list[list[int]]


class Tagged(NamedTuple):
    """Three splits that share no document and no sentence, and the name of each tag."""

    train: Sentences
    val: Sentences
    test: Sentences
    classes: tuple[str, ...]


def bundled_text(name: str) -> str:
    return gzip.decompress((FILES / "text" / f"{name}.gz").read_bytes()).decode()


def load_text(source: str | os.PathLike[str] = "shakespeare") -> Text:
    """Eight of Shakespeare's plays, or a UTF-8 file of your own in any language.

    A file needs at least 5,000 characters, and may have 50 MB. Its first nine tenths are for
    training, and the rest is halved for validation and test. Of the plays, the last tenth of each
    is held out. A character that training lacks is encoded as �.
    """
    if source == "shakespeare":
        train, rest = (bundled_text(f"shakespeare-{part}.txt") for part in ("train", "held-out"))
    else:
        text = read_text(Path(source).expanduser())
        train, rest = text[: len(text) * 9 // 10], text[len(text) * 9 // 10 :]
    vocabulary, half = Vocabulary(train, special=["�"], unknown="�"), len(rest) // 2
    train_ids, val, test = map(vocabulary.encode, (train, rest[:half], rest[half:]))
    return Text(train_ids, val, test, vocabulary)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"There is no file {path}. The text that comes along is 'shakespeare'.")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB. Use a part of it.")
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    if "\0" in text:
        raise ValueError(f"{path} holds zero bytes, as UTF-16 does. Save it again as UTF-8.")
    if not text.strip():
        raise ValueError(f"{path} is empty.")
    if len(text) < MIN_CHARACTERS:
        raise ValueError(
            f"{path} has only {len(text):,} characters. It needs {MIN_CHARACTERS:,}, and a few "
            "hundred thousand to give readable text."
        )
    return text


def load_tagged() -> Tagged:
    """Nearly 12,000 English sentences of 4 to 32 words from MASC, with twelve parts of speech."""
    numbers = {tag: i for i, tags in enumerate(COARSE_TAGS.values()) for tag in tags.split()}
    splits, seen = [Sentences([], []) for _ in range(3)], set()
    documents: dict[str, int] = {}
    for line in bundled_text("masc.tsv").splitlines()[1:]:
        _, document, words, tags = line.split("\t")
        if words.lower() not in seen:
            seen.add(words.lower())
            number = documents.setdefault(document, len(documents))
            split = splits[{3: 1, 7: 2}.get(number % 8, 0)]  # of eight documents, two are held out
            split.words.append(words.split(" "))
            split.tags.append([numbers.get(tag, len(COARSE_TAGS) - 1) for tag in tags.split(" ")])
    return Tagged(splits[0], splits[1], splits[2], tuple(COARSE_TAGS))
