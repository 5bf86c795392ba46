"""What the checker says, whichever the exercise."""

import sys

import numpy as np
import pytest
import torch

from mlp_course import check, scratch, solution
from mlp_course.exercises import solutions
from mlp_course.exercises.catalog import find


def test_a_pass_is_printed_and_true(capsys):
    assert check("softmax", lambda z: torch.tensor(z).softmax(1))
    assert capsys.readouterr().out == "✓ softmax: Your answer passed all 7 cases.\n"


def test_a_pass_that_would_earn_no_mark_says_so(capsys):
    assert check("softmax", scratch.softmax)
    assert "uses the course's own `softmax`" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (lambda z: scratch.softmax(z)[0], "wrong shape", "(2,), and it should have shape (1, 2)"),
        (lambda z: scratch.softmax(2 * z), "wrong value", "failing input: z = [[0, 1]]"),
        (lambda z: scratch.softmax(z) if len(z) == 1 else z, "wrong value", "[3, 3, 5]"),
        (lambda z: scratch.softmax(z) if len(z) < 7 else z, "wrong value", "wrong entry: (0, 0)"),
        (lambda z: z * np.nan, "wrong value", "Yours: [[nan, nan]]"),
        (lambda z: print(z), "wrong value", "`return` statement"),
        (lambda z: "done", "wrong value", "should be numbers"),
        (lambda z: [[1], [2, 3]], "wrong shape", "one array"),
        (lambda: 0, "exception", "positional argument"),
        (lambda z: sys.exit(), "exception", "end the program"),
    ],
)
def test_failures_are_told_apart(answer, status, words, capsys):
    verdict = check("softmax", answer)
    assert not verdict
    assert (verdict.status, verdict.mistake) == (status, None)
    assert words in capsys.readouterr().out


def test_an_exception_points_at_the_learners_line():
    def broken(z):
        total = np.sum(z, axis=5)
        return z / total

    verdict = check("softmax", broken)
    assert verdict.status == "exception"
    assert "AxisError" in verdict.message
    line = broken.__code__.co_firstlineno + 1
    assert f"Line {line}, in `broken`: total = np.sum(z, axis=5)" in verdict.message


def new_name_above(x):
    centred = x - x.mean(axis=1, keepdims=True)  # noqa: F841
    raise NotImplementedError


def arithmetic_above(x):
    x = x - x
    raise NotImplementedError


def call_below(x):
    raise NotImplementedError
    return x - np.mean(x, axis=1, keepdims=True)


def arithmetic_below(x):
    raise NotImplementedError
    return x - x


@pytest.mark.parametrize("answer", [new_name_above, arithmetic_above, call_below, arithmetic_below])
def test_a_leftover_raise_is_named(answer):
    verdict = check("centre_rows", answer)
    assert verdict.status == "exception"
    assert "still has the line `raise NotImplementedError`" in verdict.message


def test_a_leftover_raise_in_a_method_is_named():
    class PReLU(find("prelu").solution):
        def backward(self, grad):
            raise NotImplementedError
            return grad

    assert "still has the line" in check("prelu", PReLU).message


def test_pytorchs_own_not_implemented_error_is_no_leftover_raise():
    verdict = check("softmax", lambda z: torch.tensor(z).long().softmax(1))
    assert verdict.status == "exception"
    assert "not implemented for" in verdict.message and "still has" not in verdict.message


@pytest.mark.parametrize(
    "name", ["linear_backward", "best_rate", "split_by_writer", "epoch_batches", "train_step"]
)
def test_a_missing_return_is_named(name):
    def forgetful(*arguments):
        find(name).solution(*arguments)

    assert "Is a `return` statement missing?" in check(name, forgetful).message


def test_a_short_tuple_is_named():
    assert "should be 3 values" in check("linear_backward", lambda x, W, g: (g @ W, g)).message


def test_overwriting_an_argument_passes_with_a_note():
    def attend(q, k, v, mask):
        q /= np.sqrt(q.shape[1])
        return scratch.softmax(np.where(mask, q @ k.T, -np.inf)) @ v

    verdict = check("attend", attend)
    assert verdict and "changes its argument `q` in place" in verdict.message


def test_overwriting_needs_no_note_in_an_update_rule():
    def clip(grads, max_norm):
        factor = min(1, max_norm / (np.sqrt(sum((g**2).sum() for g in grads)) + 1e-6))
        return [np.multiply(g, factor, out=g) for g in grads]

    verdict = check("clip", clip)
    assert verdict and "in place" not in verdict.message


def test_overwriting_fails_where_the_task_forbids_it():
    def numerical_gradient(f, w, h):
        w[:] = find("numerical_gradient").solution(f, w, h)
        return w

    verdict = check("numerical_gradient", numerical_gradient)
    assert not verdict and "overwrites its argument `w`" in verdict.message


@pytest.mark.parametrize("name", ["predict_classes", "clones", "linear_output_stds"])
def test_checking_leaves_pytorchs_random_state_alone(name):
    before = torch.get_rng_state()
    assert check(name, find(name).solution)
    assert torch.get_rng_state().equal(before)


def test_a_solution_is_folded_in_markdown_and_in_html(monkeypatch):
    shown = []
    monkeypatch.setattr(solutions, "publish", lambda *forms: shown.extend(forms))
    solution("clones")
    markdown, plain, html = shown
    assert plain.startswith("import copy\nfrom torch import nn\n\n\ndef clones(")
    assert markdown.startswith("<details>") and "```python\nimport copy" in markdown
    assert html.startswith("<details>") and "<code>copy.copy</code>" in html and "-&gt;" in html


def test_misuse():
    with pytest.raises(ValueError, match="Did you mean one of: softmax"):
        solution("sofmax")
    with pytest.raises(TypeError, match="without calling it"):
        check("softmax", np.ones(2))
