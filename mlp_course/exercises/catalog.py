"""Find an exercise by name, to check an answer or to show the solution."""

import difflib
import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from mlp_course._shared.listings import fenced, publish, source_of
from mlp_course.exercises.checker import Verdict, judge
from mlp_course.exercises.exercise import Answer, Exercise


def all_exercises() -> Iterator[Exercise]:
    """Every exercise, in the order of the book. A chapter is imported only when it is reached."""
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("chapters"))]):
        yield from import_module(f"mlp_course.exercises.chapters.{module.name}").EXERCISES


def find(name: str) -> Exercise:
    names = []
    for exercise in all_exercises():
        if exercise.name == name:
            return exercise
        names.append(exercise.name)
    close = difflib.get_close_matches(str(name), names) or names
    raise ValueError(f"There is no exercise {name!r}. Did you mean one of: {', '.join(close)}?")


def check(name: str, answer: Answer) -> Verdict:
    """Run your function or class on the exercise's inputs, and print what came of it.

    A wrong answer never raises, so a notebook runs on past it.
    """
    exercise = find(name)
    if not callable(answer):
        raise TypeError(f"Pass the function or class itself, without calling it; got {answer!r}.")
    verdict = judge(exercise, answer)
    print(verdict)
    return verdict


def solution(name: str) -> None:
    """Display an exercise's solution and its reasoning, folded."""
    exercise = find(name)
    source, reasoning = source_of(exercise.solution), inspect.cleandoc(exercise.reasoning)
    publish(
        f"<details>\n<summary>Solution</summary>\n\n{fenced(source)}\n\n{reasoning}\n\n</details>",
        f"{source}\n\n{reasoning}",
    )
