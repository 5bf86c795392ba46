"""The settings of a pipeline run, and good values for them. Free of torch, so --help is quick."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from mlp_course._checks.options import count, number, require_choice
from mlp_course._shared.settings import setting
from mlp_course.schedules import SCHEDULES


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a run, apart from the data. Each field is a command-line option."""

    hidden: tuple[int, ...] = setting((256, 128), "widths of the hidden layers")
    activation: str = setting("gelu", "relu, leaky_relu, gelu, silu, tanh or sigmoid")
    norm: str = setting("batch", "batch, layer or none")
    dropout: float = setting(0.1, "probability of zeroing a hidden unit")
    init: str = setting("pytorch_default", "an initializer, such as he, xavier, orthogonal or lsuv")
    optimizer: str = setting("adamw", "adamw, adam, rmsprop or sgd (with a momentum of 0.9)")
    lr: float = setting(0.003, "peak learning rate")
    weight_decay: float = setting(0.05, "weight decay")
    schedule: str = setting("linear", "linear, cosine or constant, after the warmup")
    warmup: float = setting(0.04, "share of all steps spent warming up")
    label_smoothing: float = setting(0.0, "share of each target spread over all classes")
    epochs: int = setting(25, "passes over the training data")
    batch_size: int = setting(256, "examples per step")
    patience: int = setting(0, "stop after this many epochs with no better validation loss; 0: off")
    rotate: float = setting(0.0, "augmentation: largest rotation, in degrees")
    scale: float = setting(0.0, "augmentation: largest relative stretch")
    shift: float = setting(0.0, "augmentation: largest shift, as a share of the side")
    elastic: float = setting(0.0, "augmentation: size of local warps, as a share of the side")
    flip: bool = setting(False, "augmentation: mirror half of the images")
    seed: int = setting(0, "fixes the weights, the batches, dropout and augmentation")
    from_linear: bool = setting(False, "tables: add the MLP to the fitted linear baseline")

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(count("Each of hidden", n) for n in self.hidden))
        require_choice("norm", self.norm, ("batch", "layer", "none"))
        require_choice("optimizer", self.optimizer, OPTIMIZER_DEFAULTS)
        require_choice("schedule", self.schedule, SCHEDULES)
        for name, interval in INTERVALS.items():
            object.__setattr__(self, name, number(name, getattr(self, name), interval))
        number("seed", self.seed, "[0, 1e18]")
        smallest_batch = 2 if self.norm == "batch" else 1
        for name, low in {
            "epochs": 1,
            "batch_size": smallest_batch,
            "patience": 0,
            "seed": 0,
        }.items():
            object.__setattr__(self, name, count(name, getattr(self, name), low))

    def but(self, **changes: Any) -> "Recipe":
        """A copy with `changes`. Another optimizer brings its own default rate and decay."""
        for name in changes:
            require_choice("setting", name, [option.name for option in fields(self)])
        if changes.get("optimizer", self.optimizer) != self.optimizer:
            changes = OPTIMIZER_DEFAULTS.get(changes["optimizer"], {}) | changes
        return replace(self, **changes)

    @property
    def distortions(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in NO_DISTORTIONS}


INTERVALS = {"lr": "(0, inf)", "weight_decay": "[0, inf)", "warmup": "[0, 1]"} | dict.fromkeys(
    ["dropout", "label_smoothing", "scale", "shift", "elastic"], "[0, 1)"
)
OPTIMIZER_DEFAULTS: dict[str, dict[str, Any]] = {
    "adamw": {"lr": 0.003, "weight_decay": 0.05},
    "adam": {"lr": 0.003, "weight_decay": 0.0},
    "rmsprop": {"lr": 0.001, "weight_decay": 0.0},
    "sgd": {"lr": 0.05, "weight_decay": 1e-4},
}
NO_DISTORTIONS: dict[str, Any] = {"rotate": 0, "scale": 0, "shift": 0, "elastic": 0, "flip": False}

_FASHION = Recipe(
    hidden=(512, 256, 128),
    dropout=0.0,
    lr=0.004,
    label_smoothing=0.1,
    scale=0.04,
    shift=0.02,
    elastic=0.01,
    flip=True,
    epochs=30,
)
RECIPES = {
    "mnist": Recipe(
        hidden=(512, 512),
        dropout=0.0,
        lr=0.01,
        label_smoothing=0.1,
        rotate=10,
        scale=0.1,
        shift=0.04,
        elastic=0.03,
        epochs=28,
    ),
    "fashion-mnist": _FASHION,
    "fashion-mnist-small": _FASHION,
}


def default_recipe(source: object, examples: int, table: bool = False) -> Recipe:
    """The tuned recipe of a named set, or a cautious one for this many training `examples`.

    The cautious one distorts nothing. It uses smaller batches and more epochs for small data, and
    keeps the weights of the epoch with the best validation loss. For a `table` it starts from the
    linear baseline, which on a few hundred rows is hard to beat.
    """
    if isinstance(source, str) and source in RECIPES:
        return RECIPES[source]
    batch_size = min(256, max(16, examples // 50))
    epochs = min(100, max(25, math.ceil(1500 * batch_size / examples)))
    if table:
        batch_size, epochs = (512, 15) if examples > 50_000 else (batch_size, epochs)
        return Recipe(
            norm="none", batch_size=batch_size, epochs=epochs, patience=epochs, from_linear=True
        )
    return Recipe(batch_size=batch_size, epochs=epochs, patience=epochs)
