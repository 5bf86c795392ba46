"""Files that earlier releases wrote. Each run holds the checkpoint after two of its four epochs,
and the model and metrics that it ended with."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlp_course import data, pipeline

HERE = Path(__file__).parent
RUNS = sorted(path.parent for path in HERE.glob("format_*/*/run.json"))


@pytest.fixture(autouse=True)
def twice(shapes):
    """Small integers, with every row present twice."""
    x = np.random.default_rng(1).integers(0, 4, (60, 3, 3))
    np.savez("twice.npz", x=np.r_[x, x], y=np.tile(x.sum((1, 2)) > 13, 2))


def test_a_model_stored_in_format_1_still_opens():
    model = pipeline.Classifier.load(HERE / "format_1" / "first_model.safetensors")
    assert [p.label for p in model.classify("shapes.npz")] == ["$行^$", "column"] * 210


@pytest.mark.parametrize("stored", RUNS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stopped_run_resumes_to_the_result_that_it_would_have_had(stored):
    shutil.copytree(stored, "run", ignore=shutil.ignore_patterns("model.*", "metrics.*"))
    source = data.PENGUINS if stored.name == "penguins" else f"{stored.name}.npz"
    result = pipeline.train(source, "run", resume=True, device="cpu")
    metrics = json.loads((stored / "metrics.json").read_bytes())
    assert_allclose(result.history.val_loss, metrics["history"]["val_loss"], rtol=1e-3)
    assert result.metrics["confusion_matrix"] == metrics["confusion_matrix"]
    then, now = (pipeline.Classifier.load(path).classify(source) for path in (stored, "run"))
    assert [p.label for p in then] == [p.label for p in now]
    assert_allclose([p.confidence for p in then], [p.confidence for p in now], atol=1e-3)
