"""A network together with all that is needed to use it: scaling, class names, image preparation."""

import math
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mlp_course import pytorch
from mlp_course._checks.layers import require_features
from mlp_course._checks.options import require_choice
from mlp_course._shared.storage import read_arrays, write_arrays
from mlp_course._shared.types import Array
from mlp_course.data.conversion import arranged, as_float32, holds_bytes, is_images
from mlp_course.data.digits import prepare_digit
from mlp_course.data.images import as_array, open_image, prepare_garment
from mlp_course.data.npz import read_numpy_file
from mlp_course.pipeline.recipes import Recipe

MODEL_FILE = "model.safetensors"


class Prediction(NamedTuple):
    """The most probable class, and the probability that the model gives it."""

    label: str
    confidence: float


class Classifier(nn.Module):
    """Distortion (in training only), scaling and an MLP. It takes inputs as `data.load` gives them.

    Args:
        recipe: The architecture and the distortions.
        shape: The shape of one example.
        classes: The name of each output.
        preparation: How an image file becomes an input: `"digit"` as in MNIST, `"garment"` as in
            Fashion-MNIST, `"resize"`, or `"none"` if the inputs are not images.
    """

    mean: Tensor
    std: Tensor
    fitted_task = "multiclass"

    def __init__(
        self, recipe: Recipe, shape: Sequence[int], classes: Sequence[str], preparation: str
    ) -> None:
        super().__init__()
        require_choice("preparation", preparation, ("digit", "garment", "resize", "none"))
        self.recipe, self.shape, self.classes = recipe, tuple(shape), tuple(classes)
        self.preparation = preparation
        distorts = any(recipe.distortions.values())
        if distorts and len(shape) not in (2, 3):
            raise ValueError(f"Augmentation needs images, but an example has shape {self.shape}.")
        self.distort = pytorch.Distort(**recipe.distortions) if distorts else nn.Identity()
        # Pixels share one scale. The columns of a table each have their own.
        self.register_buffer("mean", torch.zeros(self.shape if len(shape) == 1 else ()))
        self.register_buffer("std", torch.ones_like(self.mean))
        self.mlp = pytorch.MLP(
            math.prod(shape),
            recipe.hidden,
            len(classes),
            recipe.activation,
            norm=None if recipe.norm == "none" else recipe.norm,
            dropout_rate=recipe.dropout,
            init_method="lecun" if recipe.init == "lsuv" else recipe.init,
            seed=recipe.seed,
        )

    def adapt(self, x: Array) -> None:
        """Measure the scaling on the training inputs, and run LSUV if the recipe asks for it."""
        inputs = torch.from_numpy(x)
        std, mean = torch.std_mean(inputs, 0 if x.ndim == 2 else None, correction=0)
        self.mean.copy_(mean)
        self.std.copy_(torch.where(std > 0, std, 1))
        if self.recipe.init == "lsuv":
            pytorch.lsuv_init(self, x[:: max(1, len(x) // 256)], seed=self.recipe.seed)

    def forward(self, x: Tensor) -> Tensor:
        require_features("This model", self.shape[-1], tuple(x.shape))
        return self.mlp((self.distort(x) - self.mean) / self.std)

    def read(self, path: str | os.PathLike[str]) -> Array:
        """The batch of inputs in a file: one image, or the rows of an `.npy` or `.npz` file."""
        path = Path(path)
        if path.suffix.lower() in (".npy", ".npz"):
            return self._read_examples(path)
        if self.preparation == "none":
            raise ValueError(
                f"This model takes arrays in an .npy or .npz file, which {path} is not."
            )
        image = open_image(path)
        if self.preparation == "resize":
            return as_array(image, self.shape)[None]
        try:
            return (prepare_digit if self.preparation == "digit" else prepare_garment)(image)[None]
        except ValueError as error:
            raise ValueError(f"In {path}, {error}.") from error

    def _read_examples(self, path: Path) -> Array:
        x, what = read_numpy_file(path, {"x"})["x"], f"inputs in {path}"
        single = x.shape in (self.shape, (*self.shape, 1), (*self.shape[1:], self.shape[0]))
        x = arranged(x[None] if single and x.shape != (len(x), 1) else x, what)
        if x.shape[1:] != self.shape:
            raise ValueError(f"{path} has examples of shape {x.shape[1:]}, not {self.shape}.")
        pixels = self.preparation != "none"
        x = as_float32(x, what, from_bytes=pixels and holds_bytes(x))
        if pixels and x.max() > 2:
            raise ValueError(f"The pixels in {path} run to {x.max():g}. Scale them to [0, 1].")
        return x

    def classify(self, path: str | os.PathLike[str]) -> list[Prediction]:
        """One prediction for each example in a file."""
        p = pytorch.predict_proba(self, self.read(path))
        return [Prediction(self.classes[row.argmax()], float(row.max())) for row in p]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the weights and all that `load` needs to one safetensors file."""
        arrays = {name: t.numpy(force=True) for name, t in self.state_dict().items()}
        record = {"shape": self.shape, "classes": self.classes, "preparation": self.preparation}
        write_arrays(Path(path), "model", arrays, record | {"recipe": asdict(self.recipe)})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Classifier":
        """Read a model file, or the one in a run's folder. It comes in evaluation mode."""
        path = Path(path, MODEL_FILE) if Path(path).is_dir() else Path(path)
        arrays, record = read_arrays(path, "model")
        recipe = Recipe(**record["recipe"])
        model = cls(recipe, record["shape"], record["classes"], record["preparation"])
        model.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return model.eval()


def preparation_for(source: object, x: Array) -> str:
    """Only the named sets get special treatment. Other images are resized and no more."""
    if source == "mnist":
        return "digit"
    if source in ("fashion-mnist", "fashion-mnist-small"):
        return "garment"
    return "resize" if is_images(x) and np.min(x) >= 0 and np.max(x) <= 1 else "none"
