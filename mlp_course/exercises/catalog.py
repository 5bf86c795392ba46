"""Find an exercise by name, to check an answer or to show the solution."""

import difflib
import linecache
import os
import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import chain
from pathlib import Path
from types import ModuleType

from mlp_course._shared.console import printable
from mlp_course.exercises import chapters
from mlp_course.exercises.borrowing import borrowed
from mlp_course.exercises.checker import Verdict, judge
from mlp_course.exercises.exercise import Answer, Exercise
from mlp_course.exercises.messages import say
from mlp_course.exercises.solutions import display_solution

ADDED: dict[str, Exercise] = {}  # a teacher's own


def entries() -> Iterator[tuple[str, Exercise | None]]:
    """Each exercise's name in the order of the book, and the exercise unless it needs PyTorch."""
    for module in pkgutil.iter_modules(chapters.__path__):
        if not module.ispkg:
            for entry in import_module(f"{chapters.__name__}.{module.name}").EXERCISES:
                yield (entry, None) if isinstance(entry, str) else (entry.name, entry)


def with_torch(name: str) -> Exercise:
    try:
        return import_module(f"{chapters.__name__}.with_torch.{name}").EXERCISE
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        message = f"The exercise {name!r} needs PyTorch, which is not installed here."
        raise ModuleNotFoundError(message, name="torch") from None


def all_exercises() -> Iterator[Exercise]:
    """Every exercise, in the order of the book."""
    return (exercise or with_torch(name) for name, exercise in entries())


def add_exercises(path: str | os.PathLike[str]) -> None:
    """Run a Python file, and let `check` and `solution` find the exercises in its `EXERCISES`."""
    path = Path(path).expanduser().resolve()
    source = path.read_bytes()
    module = sys.modules[f"added_{path.stem}"] = ModuleType(f"added_{path.stem}")
    module.__file__ = str(path)
    linecache.checkcache(module.__file__)
    try:
        exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        raise ValueError(f"{path} has a syntax error: {error}") from error
    added = getattr(module, "EXERCISES", None)
    if not isinstance(added, list) or not all(isinstance(entry, Exercise) for entry in added):
        raise ValueError(f"{path} must define EXERCISES, a list of Exercise objects.")
    taken = {name for name, _ in entries()} | {"student", "passed", "flagged", "problems"}
    for name in (exercise.name for exercise in added):
        if name in taken or not name.isidentifier() or name.startswith("stage_"):
            raise ValueError(f"{path}: {name!r} is taken, or is no Python name. Choose another.")
        taken.add(name)
    ADDED.update((exercise.name, exercise) for exercise in added)


def find(name: str) -> Exercise:
    names = []
    for known, exercise in chain(ADDED.items(), entries()):
        if known == name:
            return exercise or with_torch(name)
        names.append(known)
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
    print(printable(str(verdict)))
    if verdict and (used := borrowed(exercise, answer)):
        print(f"  {say('borrowed', name=used)}")
    return verdict


def solution(name: str) -> None:
    """Display an exercise's solution and its reasoning, folded."""
    display_solution(find(name))
