"""A network together with all that is needed to use it: its scaling and its preparation."""

import math
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mlp_course import pytorch
from mlp_course._checks.layers import require_features
from mlp_course._checks.options import require_choice
from mlp_course._shared.storage import write_arrays
from mlp_course._shared.types import Array
from mlp_course.data.later import read_inputs
from mlp_course.data.preparation import Preparation
from mlp_course.data.reading import DIALECT, Reading
from mlp_course.pipeline.baselines import fit_linear
from mlp_course.pipeline.recipes import Recipe


class Model(nn.Module):
    """Distortion (in training only), scaling and an MLP. It takes inputs as `data.load` gives them.

    Attributes:
        recipe: The architecture and the distortions.
        steps: The `data.Preparation` that turns a file or a DataFrame into inputs.
        classes: The name of each output, if it is a classifier.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, recipe: Recipe, steps: Preparation, classes: tuple[str, ...]) -> None:
        super().__init__()
        self.recipe, self.steps, self.classes, self.shape = recipe, steps, classes, steps.shape
        distorts = any(recipe.distortions.values())
        if distorts and len(self.shape) not in (2, 3):
            raise ValueError(f"Augmentation needs images, but an example has shape {self.shape}.")
        self.distort = pytorch.Distort(**recipe.distortions) if distorts else nn.Identity()
        # Pixels share one scale. The columns of a table each have their own.
        self.register_buffer("mean", torch.zeros(self.shape if len(self.shape) == 1 else ()))
        self.register_buffer("std", torch.ones_like(self.mean))
        n_in, n_out = math.prod(self.shape), len(classes) or 1
        self.mlp = pytorch.MLP(
            n_in,
            recipe.hidden,
            n_out,
            recipe.activation,
            norm=None if recipe.norm == "none" else recipe.norm,
            dropout_rate=recipe.dropout,
            init_method="lecun" if recipe.init == "lsuv" else recipe.init,
            seed=recipe.seed,
        )
        self.linear = None
        if recipe.from_linear:
            if len(self.shape) > 1:
                raise ValueError(
                    f"from_linear is for tables, but an example has shape {self.shape}."
                )
            self.linear = pytorch.MLP(n_in, [], n_out, seed=recipe.seed).requires_grad_(False)

    @property
    def preparation(self) -> str:
        """What is done to a picture: `"resize"`, `"handwriting"`, `"object"`, or `"none"`."""
        return self.steps.pictures

    def adapt(self, x: Array, y: Array | None = None) -> None:
        """Measure the scaling on the training data, and start as the recipe says."""
        if not self.steps.columns:  # those have been scaled already
            std, mean = torch.std_mean(
                torch.from_numpy(x), 0 if x.ndim == 2 else None, correction=0
            )
            self.mean.copy_(mean)
            self.std.copy_(torch.where(std > 0, std, 1))
        if self.recipe.init == "lsuv":
            pytorch.lsuv_init(self, x[:: max(1, len(x) // 256)], seed=self.recipe.seed)
        if self.linear is not None and y is not None:
            self.linear.load_state_dict(
                fit_linear(self.scaled(x), y, len(self.classes)).state_dict()
            )
            for parameter in self.mlp.output.parameters():
                parameter.detach().zero_()  # so the MLP has only to learn what that one misses

    def scaled(self, x: Array) -> Array:
        if self.steps.columns:
            return x
        return (x - self.mean.numpy(force=True)) / self.std.numpy(force=True)

    def forward(self, x: Tensor) -> Tensor:
        require_features("This model", self.shape[-1], tuple(x.shape))
        x = (self.distort(x) - self.mean) / self.std
        return self.mlp(x) if self.linear is None else self.mlp(x) + self.linear(x)

    def read(self, source: Any, **dialect: str) -> Array:
        """The batch of inputs in a picture, an `.npy` or `.npz` file, a CSV file or a DataFrame.

        For a CSV file, `dialect` may give its `separator`, `decimal`, `thousands` or `encoding`.
        """
        return read_inputs(source, self.steps, dialect_of(dialect))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the weights and all that `load` needs to one safetensors file."""
        arrays = {name: t.numpy(force=True) for name, t in self.state_dict().items()}
        record = {
            "recipe": asdict(self.recipe),
            "steps": asdict(self.steps),
            "classes": self.classes,
        }
        write_arrays(Path(path).expanduser(), "model", arrays, record)


def dialect_of(options: dict[str, Any]) -> Reading:
    for name in options:
        require_choice("option", name, DIALECT)
    return Reading(**options)
