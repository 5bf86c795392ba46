"""What must hold for every exercise."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import torch

from mlp_course import scratch
from mlp_course.exercises.catalog import all_exercises, find
from mlp_course.exercises.checker import judge
from mlp_course.exercises.solutions import solution_source

EXERCISES = list(all_exercises())
SEEDS = range(5)
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: e.name)


def test_names_are_unique_and_lead_to_their_exercise():
    assert len({exercise.name for exercise in EXERCISES}) == len(EXERCISES)
    assert all(find(exercise.name) is exercise for exercise in EXERCISES)


@each_exercise
def test_the_solution_passes_when_pasted_into_an_empty_namespace(exercise):
    names = {}
    exec(solution_source(exercise), names)
    for seed in SEEDS:
        verdict = judge(exercise, names[exercise.solution.__name__], seed)
        assert verdict and "in place" not in verdict.message
        assert all(judge(exercise, other, seed) for other in exercise.also_right)


@each_exercise
def test_each_mistake_gets_its_own_id(exercise):
    for seed in SEEDS:
        for mistake in exercise.mistakes:
            verdict = judge(exercise, mistake.answer, seed)
            assert (verdict.status, verdict.mistake) == ("known mistake", mistake.id)
            assert verdict.message.startswith(mistake.message)


@each_exercise
def test_mistakes_have_unique_ids_and_whole_sentences(exercise):
    ids, messages, _ = zip(*exercise.mistakes)
    assert len(set(ids)) == len(set(messages)) == len(ids) >= 2
    assert all(re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", id) for id in ids)
    for message in messages:
        assert re.fullmatch(r"[A-Z]\S*( \S+){4,}\.", message)
        assert not re.search(r"\. [a-z]", message) and message.count("`") % 2 == 0


def cast(value, kind, dtype):
    """`value`, with all its arrays and tensors of one kind in `dtype`, and its floats too."""
    if isinstance(value, tuple | list):
        return type(value)(cast(item, kind, dtype) for item in value)
    if isinstance(value, torch.Tensor):
        return value.float() if kind == "f" and value.is_floating_point() else value
    if isinstance(value, np.ndarray | np.generic | float) and np.asarray(value).dtype.kind == kind:
        return np.asarray(value).astype(dtype)[()]
    return value


def casting(function, kind, dtype):
    def narrowed(*arguments):
        result = function(*cast(arguments, kind, dtype))
        for name in ("forward", "backward", "offer") if isinstance(function, type) else ():
            if hasattr(result, name):
                setattr(result, name, casting(getattr(result, name), kind, dtype))
        return cast(result, kind, dtype)

    return narrowed


@each_exercise
@pytest.mark.parametrize(("kind", "dtype"), [("f", np.float32), ("i", np.int32)])
def test_the_solution_passes_in_32_bits(exercise, kind, dtype):
    for seed in SEEDS:
        assert judge(exercise, casting(exercise.solution, kind, dtype), seed)


def sizes(value):
    """The lengths and counts in a case."""
    if isinstance(value, dict):
        return set().union(*map(sizes, value.values()))
    if isinstance(value, list) and not isinstance(value[0], str):
        return {len(value)}.union(*map(sizes, value))
    return {value} if type(value) is int else set(getattr(value, "shape", ()))


@each_exercise
def test_two_cases_have_sizes_that_no_wrong_formula_can_share(exercise):
    has_axis_of_one = exercise.name in ("binary_accuracy", "attention_weights", "merge_blocks")
    special = {2, 4} if has_axis_of_one else {1, 2, 4}
    found = [sizes(case) for case in exercise.cases(np.random.default_rng(0))]
    plain = [case - {1} for case in found if not case & special]
    assert any(not a & b for i, a in enumerate(plain) for b in plain[:i])


@each_exercise
def test_stubs_are_not_attempted(exercise):
    def raises(*args):
        raise NotImplementedError("Write this.")

    def empty(*args):
        """A docstring is not an attempt."""

    for stub in filter(None, [raises, empty, exercise.starter]):
        assert all(judge(exercise, stub, seed).status == "not attempted" for seed in SEEDS)


def test_the_cells_of_the_notebooks_are_not_attempted():
    found = {}

    def check(name, answer):
        found[name] = {judge(find(name), answer, seed).status for seed in SEEDS}

    names = {"np": np, "torch": torch, "nn": torch.nn, "F": torch.nn.functional, "scratch": scratch}
    for path in Path(__file__).parents[2].glob("notebooks/*.ipynb"):
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code" and re.search(r'^check\("', source, re.MULTILINE):
                exec(source, names | {"__name__": "__main__", "check": check})
    assert found == {exercise.name: {"not attempted"} for exercise in EXERCISES}


@each_exercise
def test_another_seed_gives_other_inputs(exercise):
    """Otherwise a table of the printed inputs and results would earn a mark."""
    first, second = (repr(list(exercise.cases(np.random.default_rng(s)))) for s in (1, 2))
    judged_by_properties = exercise.name in ("he_uniform", "epoch_batches", "clones")
    assert first != second or judged_by_properties
