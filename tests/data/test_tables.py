"""CSV files as people save them."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from mlp_course import data
from mlp_course.data.tables import files

FRAME = pd.read_csv(data.PENGUINS).replace("Dream", "Rêve, 梦")
CLEAN = FRAME.to_csv(index=False)
EUROPEAN = FRAME.to_csv(index=False, sep=";", decimal=",")


@pytest.fixture
def load(tmp_path):
    def from_text(contents, stored_as="utf-8", target="species", **options):
        (tmp_path / "t.csv").write_bytes(contents.encode(stored_as))
        return data.load(tmp_path / "t.csv", target=target, **options)

    return from_text


def assert_same(a, b):
    assert a.classes == b.classes and a.preparation == b.preparation
    for ours, theirs in zip((*a.train, *a.test, *a.seen), (*b.train, *b.test, *b.seen)):
        assert_array_equal(ours, theirs)


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons and decimal commas": EUROPEAN,
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "blank rows": CLEAN.replace("\nGentoo", "\n\n  \n,,,,,,,\nGentoo", 3) + "\n\n",
    "title": "species;;;\nMeasured in 2007, 2008 and 2009\n\n" + EUROPEAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": FRAME.to_csv(index=False, sep=";").replace(";", " ; "),
    "markers": FRAME.to_csv(index=False, na_rep="N/A"),
    "row numbers": FRAME.to_csv(),
    "row numbers with gaps": FRAME.set_axis(np.arange(344) * 5 // 4).to_csv(index_label="id"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_file_equals_the_dataframe(name, load):
    assert_same(load(SAVED[name]), data.load(FRAME, target="species"))


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_is_asked_for(encoding, load):
    with pytest.raises(ValueError, match="--encoding"):
        load(CLEAN, encoding)
    assert_same(load(CLEAN, encoding, encoding=encoding), load(CLEAN))


def test_thousands_are_asked_for(load):
    rows = "".join(f"{1001 + 7 * i:,};{'ab'[i % 2]}\n" for i in range(30))
    with pytest.raises(ValueError, match="1,001 could be a fraction"):
        load("mass;species\n" + rows)
    for option, mean in [("thousands", 1100), ("decimal", 1.1)]:
        (column,) = load("mass;species\n" + rows, **{option: ","}).preparation.columns
        assert column.mean == pytest.approx(mean, rel=0.05)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("", {}, "is empty"),
        (CLEAN.split("\n")[0], {}, "no rows"),
        (CLEAN, {"target": "Species"}, "no column 'Species'. It has: 'species'"),
        (CLEAN, {"target": ""}, "--target"),
        (CLEAN, {"ignore": "isle"}, "no column 'isle'"),
        (CLEAN, {"task": "regression"}, "line 2 has 'Adelie'"),
        (CLEAN, {"target": "year"}, "--task classification or --task regression"),
        (CLEAN.replace("40.3", "4O.3", 1), {}, "line 4 has '4O.3'.*--text 'bill_length_mm'"),
        (CLEAN.replace("40.3", "inf", 1), {}, "line 4 has 'inf'"),
        (CLEAN.replace("40.3", "40,3", 1), {}, "line 4"),
        (CLEAN.replace("39.1", "39,1", 1), {}, "do not fit its header"),
        (CLEAN.replace(",2007", ",$2007"), {}, r"line 2 has '\$2007'"),
        (CLEAN.replace("island", "sex"), {}, "Two columns"),
        (FRAME.to_csv(index=False, sep="|"), {}, "--separator"),
    ],
    ids=range(14),
)
def test_bad_tables(text, options, words, load):
    with pytest.raises(ValueError, match=words):
        load(text, **options)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_the_limits_come_before_parsing(limit, load, monkeypatch):
    monkeypatch.setattr(files, limit, 5)
    monkeypatch.setattr(files, "HEAD", 50)
    monkeypatch.delattr(pd, "read_csv")
    with pytest.raises(ValueError, match="past the limit"):
        load(CLEAN)


def test_the_encoding_is_fitted_on_training_rows_alone(load, caplog):
    names = [f"bird {i}" for i in range(len(FRAME))]
    dataset = load(FRAME.assign(name=names).to_csv(index=False), ignore=["sex"], text="year")
    columns = {column.name: column for column in dataset.preparation.columns}
    assert "sex" not in columns and "name" not in columns and "column 'name'" in caplog.text
    assert columns["year"].categories == ["2007", "2008", "2009"]
    assert_allclose(dataset.train[0][:, 3].mean(), 0, atol=1e-6)  # after the three islands
    assert abs(dataset.test[0][:, 3].mean()) > 1e-3


@given(st.integers(0, 2**32), st.integers(2, 4))
def test_copies_stay_in_one_split(seed, copies):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"x": rng.normal(size=40), "y": rng.normal(size=40)})
    repeated = rows.sample(40 * copies, replace=True, random_state=rng).reset_index(drop=True)
    dataset = data.load(pd.read_csv(io.StringIO(repeated.to_csv())), target="y", task="regression")
    parts = [set(x[:, 0]) for x, _ in (dataset.train, dataset.val, dataset.test)]
    assert all(parts) and sum(map(len, parts)) == repeated.x.nunique()


def test_one_column_cannot_change_how_another_is_read(load):
    rows = [(f"{1001 + 7 * i:,}", f"{i % 3},5", "ab"[i % 2]) for i in range(30)]
    frame = pd.DataFrame(rows, columns=["mass", "floors", "species"])
    with pytest.raises(ValueError, match="1,001 could be a fraction"):
        load(frame.to_csv(index=False))
    with pytest.raises(ValueError, match="line 2 has '0,5'"):
        load(frame.to_csv(index=False), thousands=",")


def test_a_class_may_be_called_na(load):
    assert "NA" in load(CLEAN.replace("Gentoo", "NA"), text="species").classes


def test_a_new_copy_leaves_the_other_rows_in_their_splits():
    doubled = FRAME.copy()
    doubled.iloc[1] = doubled.iloc[0]
    before, after = (set(data.load(f, target="species").seen.keys) for f in (FRAME, doubled))
    assert len(before ^ after) <= 1
