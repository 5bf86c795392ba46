"""Judge one stage of a library, piece by piece."""

from types import ModuleType

from mlp_course.exercises.checker import Verdict, judge
from mlp_course.workshop import texts
from mlp_course.workshop.library import Library
from mlp_course.workshop.stages import STAGES


def judge_stage(library: Library, stage: int, seed: int = 0) -> list[Verdict]:
    """A verdict on each piece, up to the first that does not pass."""

    def answer() -> ModuleType:
        return library.module

    answer.__module__ = library.module.__name__  # so that errors point at the learner's line
    verdicts: list[Verdict] = []
    for piece in STAGES[stage]:
        if hasattr(library.module, piece.name):
            verdicts.append(judge(piece, answer, seed))
        else:
            lines = [f"Your file does not define `{piece.name}`.", *library.problems]
            unread = any("syntax error" in problem for problem in library.problems)
            status = "syntax error" if unread else "exception" if lines[1:] else "not attempted"
            verdicts.append(Verdict(piece.name, status, "\n  ".join(lines)))
        if not verdicts[-1]:
            break
    return verdicts


def is_borrowed(library: Library, stage: int) -> bool:
    return texts.is_borrowed(library.source, library.statements, stage)
