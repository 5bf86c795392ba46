import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mlp_course import data
from mlp_course.data import texts

POEM = "床前明月光，café 🙂\n" * 600


def test_the_bundled_sets():
    plays = data.load_text()
    assert (len(plays.train), len(plays.val) + len(plays.test)) == (911_761, 94_917)
    assert plays.vocabulary.decode(plays.train[:6]) == "PHILO:"
    *splits, classes = data.load_tagged()
    sentences = [" ".join(words).lower() for split in splits for words in split.words]
    assert len(set(sentences)) == len(sentences) > 11_000 and len(classes) == 12
    for words, tags in splits:
        assert len(words) > 500 and list(map(len, words)) == list(map(len, tags))


@pytest.mark.parametrize(
    "saved",
    [POEM, "\ufeff" + POEM.replace("\n", "\r\n"), POEM.replace("é", "e\u0301")],
    ids=range(3),
)
def test_a_file_of_ones_own(saved, tmp_path):
    (tmp_path / "诗.txt").write_bytes(f"{saved}终".encode())
    *splits, vocabulary = data.load_text(tmp_path / "诗.txt")
    assert vocabulary.decode(np.concatenate(splits)) == POEM + "�"
    assert len(splits[0]) == (len(POEM) + 1) * 9 // 10


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b"", "is empty"),
        (b"To be.", "only 6 characters"),
        (POEM.encode("gb18030"), "not UTF-8"),
        (POEM.encode("utf-16"), "not UTF-8"),
        (("a" * 6000).encode("utf-16-le"), "UTF-16"),
        (b"a" * 100_001, "past the limit"),
    ],
    ids=range(6),
)
def test_bad_files(contents, words, tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MAX_BYTES", 100_000)
    (tmp_path / "a.txt").write_bytes(contents)
    with pytest.raises(ValueError, match=words):
        data.load_text(tmp_path / "a.txt")


@given(st.integers(2, 60), st.integers(1, 70))
def test_windows_label_each_token_with_the_next(n, length):
    x, y = data.windows(np.arange(n), length)
    assert_array_equal(y[y != -100], np.arange(1, n))
    assert_array_equal(x[y != -100], np.arange(n - 1))
    if length < n:
        x, y = data.windows(np.arange(n), length, 2000, seed=0)
        assert (y == x + 1).all() and (x.min(), y.max()) == (0, n - 1)


def test_words_and_padding():
    vocabulary = data.Vocabulary(["b", "a", "b", "c", "a", "b"], size=5)
    rows = data.padded([vocabulary.encode(words) for words in (["a", "c", "b"], ["b"])])
    assert vocabulary.decode(rows.ravel(), " ") == "a [UNK] b b [PAD] [PAD]"
