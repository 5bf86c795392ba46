"""Training and evaluation, written once. Each half plugs in through a `Runner`."""

from mlp_course.loop.epochs import DivergenceError, fit
from mlp_course.loop.history import History
from mlp_course.loop.objective import prepare
from mlp_course.loop.options import Options
from mlp_course.loop.runner import Runner
from mlp_course.loop.scoring import Score, evaluate, predict, predict_proba

__all__ = [
    "DivergenceError",
    "History",
    "Options",
    "Runner",
    "Score",
    "evaluate",
    "fit",
    "predict",
    "predict_proba",
    "prepare",
]
