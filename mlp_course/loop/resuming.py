"""What the loop hands to a checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from mlp_course.loop.history import History
from mlp_course.loop.objective import Objective
from mlp_course.loop.stopping import EarlyStopping


@dataclass
class Progress:
    """The loop's own state between two epochs. A checkpoint restores it in place."""

    settings: dict[str, Any]  # what must be the same for a run to be continued
    objective: Objective
    spot_check: Callable[[], float]  # the loss of the present weights on a few examples
    history: History
    rng: np.random.Generator
    stopping: EarlyStopping | None


class Checkpoint(Protocol):
    def restore(self, progress: Progress) -> None:
        """Put back the last saved state, if there is one."""

    def save(self, progress: Progress) -> None:
        """Store the state after an epoch."""
