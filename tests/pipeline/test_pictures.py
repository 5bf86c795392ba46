"""A model treats a picture as its training data was treated, or refuses it."""

import gzip
import os
import struct
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from mlp_course import data, pipeline
from mlp_course.cli import main

QUICK = {"epochs": 4, "hidden": (32,), "device": "cpu"}


def photo(x, path, paper=230, side=112):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    page = Image.new("L", (side, side), paper)
    page.paste(
        Image.fromarray((paper * (1 - x)).astype("u1")).resize((112, 112)), ((side - 112) // 2,) * 2
    )
    page.save(path)
    return path


def share_right(model, x, y, **page):
    labels = [model.classify(photo(a, "p.png", **page))[0].label for a in x]
    return np.mean(labels == np.array(model.classes)[y])


def test_a_model_of_arrays_refuses_pictures_until_it_is_told(mnist):
    x, y = (part[:1500] for part in mnist.train)
    np.savez("d.npz", x=x, y=y)
    with pytest.raises(ValueError, match="--prepare"):
        pipeline.train("d.npz", "bare", **QUICK).model.classify(photo(x[0], "p.png"))
    pipeline.train("d.npz", "told", prepare="handwriting", **QUICK)
    model = pipeline.load("told")
    assert model.steps.placing == (28, 28, 20, True)
    assert share_right(model, x[:40], y[:40], side=200) > 0.85
    np.savez("inverted.npz", x=1 - x, y=y)
    with pytest.raises(ValueError, match="light on black"):
        data.load("inverted.npz", prepare="handwriting")


@pytest.mark.parametrize("prepare", ["resize", "handwriting", "object"])
def test_a_folder_is_prepared_as_its_pictures_will_be(prepare, mnist):
    x, y = mnist.train
    paths = [photo(x[i], f"d/{y[i]}/{i}.png", side=150) for i in np.flatnonzero(y < 2)[:28]]
    result = pipeline.train("d", "run", prepare=prepare, **QUICK)
    dataset, model = data.load("d", prepare=prepare), pipeline.load("run")
    stored = np.concatenate([dataset.train[0], dataset.val[0], dataset.test[0]])
    assert {model.read(path).tobytes() for path in paths} == {row.tobytes() for row in stored}
    scores = pipeline.evaluate("run", "d")
    assert (scores["left_out"], scores["accuracy"]) == (24, result.metrics["test_accuracy"])


def test_a_garment_on_any_plain_background():
    model = pipeline.train("fashion-mnist-small", "run", **QUICK).model
    x, y = (part[:150] for part in data.load("fashion-mnist-small").test)
    np.save("x.npy", x)
    bare = np.mean(model.predict("x.npy") == np.array(model.classes)[y])
    for paper, side in [(255, 112), (255, 160), (200, 112), (140, 300)]:
        assert share_right(model, x, y, paper=paper, side=side) > bare - 0.05
    assert pipeline.evaluate("run", "fashion-mnist-small")["examples"] == 2000


def test_emnist_is_turned_upright_and_a_set_can_be_chosen(mnist):
    x, y = (255 * mnist.train[0][:600]).round().astype("u1"), mnist.train[1][:600].astype("u1")
    os.mkdir("d")
    for name in ("digits", "letters"):
        images = struct.pack(">4I", 2051, *x.shape) + x.mT.tobytes()
        Path(f"d/emnist-{name}-train-images-idx3-ubyte").write_bytes(gzip.compress(images))
        Path(f"d/emnist-{name}-train-labels-idx1-ubyte.gz").write_bytes(
            struct.pack(">2I", 2049, 600) + y.tobytes()
        )
    with pytest.raises(ValueError, match="Choose one: ") as error:
        data.load("d")
    dataset = data.load(str(error.value).split("Choose one: ")[1].split(",")[0])
    assert dataset.preparation.pictures == "handwriting"
    assert x[0].tobytes() in {
        (255 * a).round().astype("u1").tobytes()
        for s in (dataset.train, dataset.val, dataset.test)
        for a in s[0]
    }


def test_the_scale_is_that_of_training_whatever_else_is_in_the_file(rng):
    x = rng.integers(0, 2, (100, 4, 4))
    x[0, 0, 0] = 2
    np.savez("d.npz", x=x, y=np.arange(100) % 2)
    model = pipeline.train("d.npz", "run", **QUICK).model
    for rows in (x, x[1:], 1.0 * x[1:]):
        np.save("x.npy", rows)
        assert_allclose(model.read("x.npy")[-99:], x[1:] / 255, 1e-6)
    np.save("x.npy", x / 255)
    with pytest.raises(ValueError, match="whole numbers up to 255"):
        model.read("x.npy")


def test_checks_for_training_spare_rows_in_predict(rng):
    np.savez("d.npz", x=rng.normal(1e6, 1e5, (60, 2)), y=np.arange(60) % 2)
    np.save("close.npy", 1e6 + rng.random((20, 2)) / 100)
    assert len(pipeline.train("d.npz", "run", **QUICK).model.classify("close.npy")) == 20


def test_copies_cannot_raise_the_test_score(rng, caplog):
    x, y = rng.integers(0, 256, (300, 8, 8), dtype="u1"), rng.integers(2, size=300)
    np.savez("d.npz", x=np.r_[x, x], y=np.r_[y, y])
    assert pipeline.train("d.npz", "run").metrics["test_interval"][0] < 0.5
    np.savez("given.npz", x_train=x, y_train=y, x_test=x[:9], y_test=y[:9])
    data.load("given.npz")
    assert "9 of the 9 test examples" in caplog.text
    np.savez("few.npz", x=np.arange(40) % 2, y=np.arange(40) % 2)
    with pytest.raises(ValueError, match="--split-copies"):
        pipeline.train("few.npz", "few")
    assert pipeline.train("few.npz", "few", split_copies=True).metrics["test_accuracy"] == 1


def test_names_stay_text(capsys, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    np.savez("d.npz", x=np.arange(20.0), y=["a\tb"] * 10 + ["c\nd\x1b"] * 10)
    np.save("x.npy", np.array([0.0, 19]))
    pipeline.train("~/d.npz", "~/run", epochs=20, progress=False)
    assert main(["predict", "~/run", "~/x.npy"]) == 0
    assert [line.split("\t")[1] for line in capsys.readouterr().out.splitlines()] == [
        r"a\tb",
        r"c\nd\x1b",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_in_another_encoding(mnist, capsys):
    home, (x, y) = os.fsdecode("数据".encode("gbk")), mnist.train
    for i in np.flatnonzero(y < 2)[:12]:
        path = photo(x[i], f"{home}/{home}{y[i]}/{home}{i}.png")
    assert main(["train", home, "--out", f"{home}-run", "--epochs", "1"]) == 0
    assert main(["train", home, "--out", f"{home}-run", "--resume"]) == 0
    assert main(["predict", f"{home}-run", path]) == 0
    assert_array_equal(
        pipeline.load(f"{home}-run").classes, [rf"\xca\xfd\xbe\xdd{i}" for i in "01"]
    )
