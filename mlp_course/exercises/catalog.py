"""Find an exercise by name, to check an answer or to show the solution."""

import difflib
import pkgutil
from collections.abc import Iterator
from importlib import import_module

from mlp_course._shared.console import printable
from mlp_course.exercises import chapters
from mlp_course.exercises.checker import Verdict, judge
from mlp_course.exercises.exercise import Answer, Exercise
from mlp_course.exercises.solutions import display_solution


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


def find(name: str) -> Exercise:
    names = []
    for known, exercise in entries():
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
    return verdict


def solution(name: str) -> None:
    """Display an exercise's solution and its reasoning, folded."""
    display_solution(find(name))
