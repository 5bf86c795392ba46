"""Tables, from the file to the prediction."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, Ridge

from mlp_course import data, pipeline
from mlp_course.cli import main

PENGUINS = pd.read_csv(data.PENGUINS)
QUICK = ["--epochs", "3", "--hidden", "8"]


def train(*options, target="species", out="run"):
    return main(["train", str(data.PENGUINS), "--target", target, "--out", out, *QUICK, *options])


def fields(capsys):
    return [line.split("\t") for line in capsys.readouterr().out.splitlines()]


def test_predict_matches_columns_by_name(capsys):
    assert train() == 0
    assert "logistic regression" in capsys.readouterr().out
    PENGUINS.assign(extra="x").iloc[:, :0:-1].to_csv("new.csv", sep=";", decimal=",", index=False)
    assert main(["predict", "run", "new.csv"]) == 0
    labels = [row[1] for row in fields(capsys)]
    assert np.mean(labels == PENGUINS.species) > 0.98
    assert_array_equal(pipeline.load("run").predict(PENGUINS), labels)
    PENGUINS.drop(columns="island").to_csv("short.csv")
    assert main(["predict", "run", "short.csv"]) == 1
    assert "no column 'island'" in capsys.readouterr().err


def test_a_rows_prediction_is_its_own(caplog):
    train()
    model, rows = pipeline.load("run"), PENGUINS.iloc[::20].assign(island="Elsewhere")
    alone = np.vstack([model.read(rows.iloc[[i]]) for i in range(len(rows))])
    assert_array_equal(model.read(rows), alone)
    assert "In column 'island', 18 of 18 cells" in caplog.text


def test_regression_is_in_the_targets_units(capsys):
    assert train(target="body_mass_g") == 1
    assert "--task regression" in capsys.readouterr().err
    assert train("--task", "regression", target="body_mass_g") == 0
    out, err = capsys.readouterr()
    assert "R²" in out and "ridge regression" in out and "Left out 2 of 344 rows" in err
    metrics = json.loads(Path("run/metrics.json").read_bytes())
    assert 200 < metrics["test_rmse"] < 400 < metrics["baselines"]["trivial"]["rmse"]
    assert metrics["test_r2_interval"][0] < metrics["test_r2"] < metrics["test_r2_interval"][1]
    main(["predict", "run", str(data.PENGUINS)])
    errors = np.array([float(row[1]) for row in fields(capsys)]) - PENGUINS.body_mass_g
    everything = pipeline.evaluate("run", PENGUINS, everything=True)
    assert everything["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)
    assert everything["r2"] == pytest.approx(
        1 - np.mean(errors**2) / PENGUINS.body_mass_g.var(ddof=0), 1e-4
    )


def test_the_network_learns_what_the_baseline_cannot(rng):
    a, b = rng.normal(size=(2, 1500))
    frame = pd.DataFrame({"a": 1.7e9 + a, "b": 1e-6 * b, "y": 1e9 + a * b})
    result = pipeline.train(frame, "run", target="y", epochs=15)
    assert result.metrics["test_r2"] > 0.95 and result.metrics["baselines"]["linear"]["r2"] < 0.1
    assert np.abs(result.model.predict(frame) - frame.y).mean() < 0.2


@pytest.mark.parametrize("name", ["wine", "breast_cancer", "diabetes"])
def test_defaults_are_within_the_noise_of_a_linear_model(name):
    frame, regression = getattr(datasets, f"load_{name}")(as_frame=True).frame, name == "diabetes"
    options = {"target": "target", "task": "regression" if regression else "classification"}
    metrics, splits = pipeline.train(frame, "run", **options).metrics, data.load(frame, **options)
    peer = (Ridge() if regression else LogisticRegression()).fit(*splits.train).score(*splits.test)
    baseline = metrics["baselines"]["linear"]["r2" if regression else "accuracy"]
    assert baseline == pytest.approx(peer, abs=1e-3)
    assert metrics["test_r2_interval" if regression else "test_interval"][1] >= peer - 1e-9


@pytest.mark.parametrize("options", [[], ["--split-copies"]])
def test_a_withheld_score_is_what_evaluate_gives_later(options, capsys):
    train(*options, target="sex", out="open")
    capsys.readouterr()
    assert train("--no-test", *options, target="sex") == 0
    assert "Test accuracy" not in capsys.readouterr().out
    withheld = json.loads(Path("run/metrics.json").read_bytes())
    assert not [key for key in withheld if key.startswith("test")]
    assert np.sum(withheld["confusion_matrix"]) == withheld["val_examples"]
    main(["train", str(data.PENGUINS), "--out", "run", "--resume"])
    assert "Test accuracy" not in capsys.readouterr().out
    expected = json.loads(Path("open/metrics.json").read_bytes())
    assert (
        pipeline.evaluate("run", data.PENGUINS)["confusion_matrix"] == expected["confusion_matrix"]
    )
    assert main(["evaluate", "run", str(data.PENGUINS)]) == 0
    assert f"accuracy {expected['test_accuracy']:.2%}" in capsys.readouterr().out


def test_numbers_as_classes_match_however_they_are_written():
    frame = PENGUINS.assign(year=PENGUINS.year - 1999)
    model = pipeline.train(frame, "run", target="year", task="classification", epochs=1).model
    assert model.classes == ("8", "9", "10")
    frame.astype({"year": float}).to_csv("floats.csv", float_format="%.2f", index=False)
    assert pipeline.evaluate("run", "floats.csv") == pipeline.evaluate("run", frame)
    with pytest.raises(ValueError, match="no class '2007'"):
        pipeline.evaluate("run", PENGUINS)


def test_the_bootstrap_interval_covers_the_truth(rng):
    from mlp_course.pipeline.scores import value_scores

    intervals = [
        value_scores(y := rng.normal(size=150), y + rng.normal(0, 0.5, 150))["r2_interval"]
        for _ in range(100)
    ]
    assert 0.87 < np.mean([low < 0.75 < high for low, high in intervals]) < 1
    assert_allclose(np.ptp(intervals, axis=1).mean(), 0.16, atol=0.03)


@pytest.mark.parametrize("split_copies", [False, True])
def test_seen_rows_are_recognized_in_another_form(split_copies, rng):
    frame = pd.DataFrame({
        "x": rng.normal(size=210).astype(np.float32),
        "day": pd.to_datetime(rng.integers(5, size=210), unit="D"),
        "zip": rng.choice(["02134", "90210"], 210),
        "pool": rng.random(210) < 0.5,
        "y": ["a", "b"] * 105,
    })  # fmt: skip
    model = pipeline.train(
        frame, "run", target="y", text="zip", epochs=1, split_copies=split_copies
    ).model
    frame.astype({"zip": int, "pool": int})[::-1].to_csv("other.csv", index=False)
    assert_allclose(model.read("other.csv")[::-1], model.read(frame), atol=1e-6)
    assert pipeline.evaluate("run", "other.csv")["examples"] == 30
