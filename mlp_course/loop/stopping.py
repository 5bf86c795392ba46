"""Early stopping."""

import math

from mlp_course._shared.types import Array
from mlp_course.loop.history import History
from mlp_course.loop.runner import Runner


class EarlyStopping:
    """Keeps a copy of the best weights so far, and says when `patience` has run out."""

    def __init__(self, patience: int, monitor: str) -> None:
        self.patience, self.monitor = patience, monitor
        self.best_score = math.inf
        self.best_epoch = 0
        self.best_state: dict[str, Array] = {}

    def keep_if_best(self, history: History, runner: Runner) -> None:
        epoch = len(history.val_loss) - 1
        score = history.val_loss[-1] if self.monitor == "val_loss" else -history.val_accuracy[-1]
        if score < self.best_score:
            self.best_score, self.best_epoch = score, epoch
            self.best_state = runner.state()  # a copy: training goes on changing the originals

    def out_of_patience(self, history: History) -> bool:
        return len(history.val_loss) - 1 - self.best_epoch >= self.patience
