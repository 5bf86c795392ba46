"""The exercises of the course: a checker, and one module of solutions per chapter."""

from mlp_course.exercises.catalog import add_exercises, check, solution
from mlp_course.exercises.exercise import Exercise, Mistake

__all__ = ["check", "solution", "add_exercises", "Exercise", "Mistake"]
