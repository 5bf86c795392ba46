"""What an exercise consists of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

Answer = Callable[..., Any]  # a function, or a class


def call(answer: Answer, **inputs: Any) -> Any:
    """Pass the inputs by position, so that learners may name their parameters as they like."""
    return answer(*inputs.values())


class Mistake(NamedTuple):
    """A known wrong answer.

    Attributes:
        id: A name that stays the same when the message is reworded or translated.
        message: What the learner is told, in whole sentences.
        answer: Code that makes the mistake.
    """

    id: str
    message: str
    answer: Answer


@dataclass(frozen=True)
class Exercise:
    """One exercise.

    Attributes:
        name: What `check` and `solution` call it.
        solution: A right answer. It is shown to learners with the imports that it needs, so it
            may use nothing else from its module.
        reasoning: Markdown that explains the solution.
        cases: Makes the inputs to try, by name, from the smallest to the largest.
        mistakes: The wrong answers that the checker can name.
        also_right: Right answers whose numbers differ from the solution's, because the task
            leaves a choice open.
        starter: For a repair exercise, the broken code that the learner is given.
        run: Calls an answer on one case and returns what is to be compared. The keys of a
            dictionary are labels, which tell the learner what part was wrong.
        overwriting: What follows if a right answer changes its arguments: a `"note"`, nothing
            (`"allowed"`), or a failure if the task says not to (`"forbidden"`).
        rtol: The error allowed, as a share of each expected entry. Integers must be exact.
        atol: Further error allowed, as a share of the largest expected entry. Together the two
            leave room for float32.
    """

    name: str
    solution: Answer
    reasoning: str
    cases: Callable[[np.random.Generator], Iterable[dict[str, Any]]]
    mistakes: Sequence[Mistake]
    also_right: Sequence[Answer] = ()
    starter: Answer | None = None
    run: Callable[..., Any] = call
    overwriting: Literal["note", "allowed", "forbidden"] = "note"
    rtol: float = 1e-4
    atol: float = 1e-5
