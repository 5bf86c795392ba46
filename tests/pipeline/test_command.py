import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from PIL import Image
from scipy import stats

from mlp_course import data, pipeline
from mlp_course._shared import storage
from mlp_course.cli import main

QUICK = ["--epochs", "4", "--hidden", "16", "--device", "cpu"]


def train(*options, out="run", source="shapes.npz"):
    return main(["train", source, "--out", out, *QUICK, *options])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def same_weights(a, b):
    states = (pipeline.Classifier.load(folder).state_dict().values() for folder in (a, b))
    return all(torch.equal(s, t) for s, t in zip(*states, strict=True))


def one_line(capsys):
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--optimizer", "sgd", "--norm", "none", "--init", "lsuv", "--schedule", "cosine"],
        ["--optimizer", "rmsprop", "--norm", "layer", "--shift", "0.05", "--flip"],
    ],
)
def test_train_then_predict(options, shapes, capsys):
    assert train(*options, "--prepare", "resize") == 0
    metrics = json.loads(Path("run/metrics.json").read_bytes())
    assert metrics["test_accuracy"] > 0.95
    assert np.sum(metrics["confusion_matrix"]) == metrics["test_examples"] == 60
    assert Image.open("run/curves.png").size and Image.open("run/confusion_matrix.png").size
    Image.fromarray((255 * shapes[0]).astype(np.uint8)).resize((90, 70)).save("row.png")
    np.save("two.npy", shapes[:2])
    capsys.readouterr()
    assert main(["predict", "run", "row.png", "missing.png", "two.npy"]) == 1
    out, err = capsys.readouterr()
    rows = [line.split("\t")[:2] for line in out.splitlines()]
    assert rows == [["row.png", "$行^$"], ["two.npy[0]", "$行^$"], ["two.npy[1]", "column"]]
    assert "missing.png" in err


def test_a_table_with_columns_of_very_different_scales():
    x, y = data.spirals(900, seed=0)
    np.savez("table.npz", x=np.column_stack([x * [1e4, 1e-3] + [5e4, 0], np.ones(900)]), y=y)
    result = pipeline.train("table.npz", "run", hidden=(64, 64), epochs=30)
    assert result.metrics["test_accuracy"] > 0.9
    assert result.model.preparation == "none"
    assert not any(result.model.recipe.distortions.values())


@pytest.mark.parametrize("stop_after", range(9))
def test_a_stop_at_any_write_resumes_to_the_same_result(stop_after, monkeypatch, capsys):
    options = ["--rotate", "10", "--warmup", "0.6", "--patience", "2"]
    train(*options, out="unbroken")
    replace, writes = Path.replace, iter(range(100))

    def interrupted(self, target):
        if next(writes) == stop_after:
            raise KeyboardInterrupt
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        assert train(*options) == 130
    assert "--resume" in one_line(capsys)
    assert train(*options, "--resume") == 0
    assert same_weights("run", "unbroken")
    assert contents("run")["metrics.json"] == contents("unbroken")["metrics.json"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_killed_twice_and_resumed_with_no_options():
    options = ["--epochs", "60", "--elastic", "0.02"]
    train(*options, out="unbroken")
    # A process that a shell started in the background inherits an ignored SIGINT.
    program = (
        "import signal, sys; from mlp_course.cli import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "train", "shapes.npz", "--out", "run", "--resume"]
    checkpoint, seen = Path("run/checkpoint.safetensors"), 0
    for how, status in [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)]:
        with subprocess.Popen([*command, *QUICK, *options]) as process:
            while process.poll() is None and not (
                checkpoint.exists() and checkpoint.stat().st_size > seen
            ):
                time.sleep(0.005)
            process.send_signal(how)
        assert process.returncode == status
        seen = checkpoint.stat().st_size
    assert main(["train", "shapes.npz", "--out", "run", "--resume", "--device", "cpu"]) == 0
    assert same_weights("run", "unbroken")
    assert not list(Path("run").glob(".*.partial"))


def test_a_finished_run_is_protected(shapes, capsys):
    train()
    before = contents("run")
    np.savez("other.npz", x=shapes[::-1], y=["$行^$", "column"] * 210)
    for arguments, source, words in [
        ([], "shapes.npz", "already holds a run"),
        (["--resume", "--lr", "0.5"], "shapes.npz", "lr was 0.003 and is now 0.5"),
        (["--resume"], "other.npz", "the data's checksum was"),
    ]:
        assert train(*arguments, source=source) == 1
        assert words in one_line(capsys)
    with FileLock("run/.lock"):
        assert train("--resume") == 1
    assert "Another run" in one_line(capsys)
    assert contents("run") == before


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "model.safetensors", "run.json"])
@pytest.mark.parametrize(
    "damage",
    [lambda b: b[: len(b) // 2], lambda b: b[:-2] + bytes([b[-2] ^ 1]) + b[-1:], lambda b: b""],
)
def test_damaged_files_are_named_and_left_alone(name, damage, capsys):
    train("--epochs", "1")
    path = Path("run", name)
    path.write_bytes(damage(path.read_bytes()))
    before = contents("run")
    predicting = name.startswith("model")
    assert (
        main(["predict", "run", "shapes.npz"]) if predicting else train("--resume", "--epochs", "1")
    ) == 1
    assert f"{name} is damaged" in one_line(capsys)
    assert contents("run") == before


@pytest.mark.parametrize(
    ("options", "where", "words"),
    [
        ([], {"source": "nothing"}, "no file or folder"),
        ([], {"source": "cut.npz"}, "Cannot read cut.npz"),
        ([], {"out": "cut.npz/run"}, "Cannot write to"),
        ([], {"out": "."}, "not empty"),
        (["--activation", "typo"], {}, "Choose from: relu"),
        (["--dropout", "1.5"], {}, "dropout must be"),
        (["--device", "tpu"], {}, "no device 'tpu'"),
    ],
)
def test_bad_requests_leave_no_folder(options, where, words, capsys):
    Path("cut.npz").write_bytes(Path("shapes.npz").read_bytes()[:999])
    assert train(*options, **where) == 1
    assert words in one_line(capsys)
    assert sorted(os.listdir()) == ["cut.npz", "shapes.npz"]


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", 3)
        storage.write_arrays(Path("new"), "model", {"a": np.ones(1)}, {})
    with pytest.raises(ValueError, match="format version 3"):
        pipeline.Classifier.load("new")


@pytest.mark.parametrize(("right", "n"), [(0, 5), (17, 20), (9930, 10_000)])
def test_wilson_interval(right, n):
    expected = stats.binomtest(right, n).proportion_ci(method="wilson")
    assert pipeline.wilson_interval(right, n) == pytest.approx(tuple(expected), abs=1e-4)


def test_colour_examples_in_any_dtype_get_one_answer(shapes):
    x = (255 * shapes[..., None].repeat(3, axis=3)).astype(np.uint8)
    np.savez("colour.npz", x=x, y=[0, 1] * 210)
    model = pipeline.train("colour.npz", "run", epochs=2, hidden=(8,)).model
    assert model.recipe.patience == 2
    answers = []
    for example in (x[:1], x[0], x[:1].astype(int), 1.0 * x[0]):
        np.save("one.npy", example)
        answers += model.classify("one.npy")
    assert [tuple(answer) for answer in answers] == [pytest.approx(tuple(answers[0]))] * 4


def test_a_run_that_diverges_at_once_frees_its_folder(capsys):
    assert train("--optimizer", "sgd", "--lr", "1e9") == 1
    assert "diverged" in one_line(capsys)
    assert train("--optimizer", "sgd") == 0


def test_a_pattern_that_the_shell_did_not_expand(shapes, capsys):
    train("--epochs", "1")
    for name in ("b.npy", "a.npy", "[a].npy"):
        np.save(name, shapes[0])
    capsys.readouterr()
    assert main(["predict", "run", "?.npy", "[a].npy", "*.png"]) == 1
    out, err = capsys.readouterr()
    assert [line.split("\t")[0] for line in out.splitlines()] == ["a.npy", "b.npy", "[a].npy"]
    assert "*.png" in err


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("CUDA out of memory. Tried to allocate 2 GiB", "Out of memory"),
        ("DefaultCPUAllocator: can't allocate memory", "Out of memory"),
        ("CUDA error: an illegal memory access was encountered\nadvice", "illegal memory access"),
    ],
)
def test_a_failing_device_is_given_its_true_cause(error, words, monkeypatch, capsys):
    def failing(*arguments, **options):
        raise RuntimeError(error)

    monkeypatch.setattr("mlp_course.pytorch.fit", failing)
    assert train() == 1
    assert words in one_line(capsys)
