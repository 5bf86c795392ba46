"""Make a known mistake by editing a solution, so that a long solution is written only once."""

from functools import cache
from typing import Any

from mlp_course._shared.listings import source_of
from mlp_course.exercises.exercise import Answer


def altered(solution: Answer, edits: dict[str, str]) -> Answer:
    """`solution`, with each key of `edits` in its source replaced by that key's value."""

    @cache
    def compiled() -> Answer:
        source, names = source_of(solution), dict(solution.__globals__)
        for old, new in edits.items():
            if old not in source:
                raise LookupError(f"{solution.__name__} does not contain {old!r}.")
            source = source.replace(old, new)
        exec(source, names)
        return names[solution.__name__]

    def mistaken(*arguments: Any) -> Any:
        return compiled()(*arguments)

    return mistaken
