"""Small classifiers and batches for the exercises that need PyTorch."""

import numpy as np
import torch
from torch import nn

from mlp_course.exercises.cases import labels, normal
from mlp_course.pytorch.state import seeded

SIZES = [(1, 2, 3), (7, 5, 3), (11, 6, 9)]  # examples, features, classes


def linear(rng: np.random.Generator, n_in: int, n_out: int) -> nn.Linear:
    """A layer with weights from `rng`, which leaves PyTorch's own random state as it was."""
    with seeded(0):
        layer = nn.Linear(n_in, n_out)
    arrays = normal(rng, weight=(n_out, n_in), bias=n_out)
    layer.load_state_dict({name: torch.tensor(a / np.sqrt(n_in)) for name, a in arrays.items()})
    return layer


def classifier(rng: np.random.Generator, features: int, classes: int) -> nn.Sequential:
    return nn.Sequential(linear(rng, features, 8), nn.Tanh(), linear(rng, 8, classes))


def inputs(rng: np.random.Generator, n: int, features: int) -> torch.Tensor:
    return torch.tensor(normal(rng, x=(n, features))["x"], dtype=torch.float32)


def classification_cases(rng: np.random.Generator) -> list[dict[str, object]]:
    return [
        {
            "model": classifier(rng, features, classes),
            "x": inputs(rng, n, features),
            "y": torch.tensor(labels(rng, classes, n), dtype=torch.int64),
        }
        for n, features, classes in SIZES
    ]
