"""Every mechanical change to a solution is refused, unless it is listed as harmless."""

import runpy
import tomllib
from pathlib import Path

import pytest

from mlp_course.exercises.catalog import all_exercises
from mlp_course.exercises.checker import judge
from mlp_course.exercises.solutions import solution_source

HERE = Path(__file__).parent
TOOLS = runpy.run_path(str(HERE / "mutants.py"))
EQUIVALENT = tomllib.loads((HERE / "equivalent_mutants.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("exercise", list(all_exercises()), ids=lambda e: e.name)
def test_only_equivalent_mutants_pass(exercise):
    mutants = list(TOOLS["mutants"](solution_source(exercise)))
    assert len(mutants) >= 3
    answers = [(line, TOOLS["define"](text, exercise.solution.__name__)) for line, text in mutants]
    survivors = {line for line, answer in answers if judge(exercise, answer)}
    assert survivors == set(EQUIVALENT.get(exercise.name, {}))


def test_every_listed_exercise_exists():
    assert set(EQUIVALENT) <= {exercise.name for exercise in all_exercises()}
