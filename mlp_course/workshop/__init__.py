"""The workshop, in which a learner grows a library of their own, `mynet.py`, in seven stages."""

from mlp_course.workshop.bench import Workshop

__all__ = ["Workshop"]
