"""How an example becomes an input: chosen once, fitted on the training data, and stored."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlp_course._checks.arrays import finite
from mlp_course._checks.options import require_choice
from mlp_course._shared.types import Array
from mlp_course.data.conversion import is_images, is_whole
from mlp_course.data.images import as_array, open_image
from mlp_course.data.pictures.handwriting import prepare_digit
from mlp_course.data.pictures.objects import prepare_object
from mlp_course.data.pictures.placing import Placing, measure_placing, usual_placing
from mlp_course.data.reading import PREPARATIONS
from mlp_course.data.tables.encoding import Column

OTHER_NAMES = {"digit": "handwriting", "garment": "object"}


@dataclass(frozen=True)
class Preparation:
    """All that is done to an example before the network sees it.

    Attributes:
        shape: The shape of one input.
        pictures: What is done to a picture: `"resize"`, `"handwriting"` or `"object"`. With
            `"none"`, pictures are refused.
        placing: How large handwriting or an object is drawn, and where.
        scale: What is done to an array. `"bytes"` are whole numbers and are divided by 255.
            `"unit"` pixels lie in [0, 1], unless the array's type is an integer one, which holds
            bytes. `"raw"` values stay as they are. Format 1 stored no scale, which is `"unknown"`.
        top: The largest size of a value in the training images, by which another scale is noticed.
        columns: For a table, how each column is encoded.
        target: For a table, the column that is predicted.
    """

    shape: tuple[int, ...]
    pictures: str = "none"
    placing: Placing | None = None
    scale: str = "raw"
    top: float | None = None
    columns: list[Column] = field(default_factory=list)
    target: Column | None = None

    @classmethod
    def named(cls, pictures: str, shape: tuple[int, ...]) -> "Preparation":
        """The preparation of this name, for pixels in [0, 1]."""
        pictures = OTHER_NAMES.get(pictures, pictures)
        require_choice("preparation", pictures, (*PREPARATIONS, "none"))
        if pictures == "none":
            return cls(shape)
        return cls(shape, pictures, usual_placing(pictures, *shape[-2:]), "unit")

    @classmethod
    def fitted(cls, x: Array, pictures: str) -> "Preparation":
        """For training arrays `x`, which a picture is to be made like by the named method."""
        low, high, whole = float(x.min()), float(x.max()), is_images(x) and is_whole(x)
        chosen = cls(x.shape[1:], top=max(-low, high) if is_images(x) else None)
        if is_images(x) and low >= 0 and (1 < high <= 255 if whole else high <= 1):
            chosen = replace(chosen, scale="bytes" if whole else "unit")
        if not pictures:
            return chosen
        if not is_images(x) or low < 0 or (chosen.scale == "raw" and high > 1):
            raise ValueError(
                "--prepare needs images with pixels in [0, 1], or whole ones up to 255."
            )
        if high < (128 if chosen.scale == "bytes" else 0.5):
            raise ValueError(
                f"These pixels reach only {high:g}, unlike a picture's. Divide by that."
            )
        if pictures == "handwriting" and x.ndim == 4:
            raise ValueError("Handwriting is prepared in grey, and these arrays are in colour.")
        sample = chosen.scaled(x[:: 1 + len(x) // 2000])
        placing = None if pictures == "resize" else measure_placing(sample)
        return replace(chosen, pictures=pictures, placing=placing)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Preparation":
        parts: dict[str, Any] = {
            "shape": tuple(record["shape"]),
            "placing": record["placing"] and Placing(*record["placing"]),
            "columns": [Column(**column) for column in record["columns"]],
            "target": record["target"] and Column(**record["target"]),
        }
        return cls(**record | parts)

    def picture(self, path: str | os.PathLike[str]) -> Array:
        """The input for a picture file."""
        if self.pictures == "none":
            raise ValueError(
                f"This model cannot know how to treat the picture {path}, since it was trained on "
                "arrays. Give it an .npy or .npz file, or train it with --prepare."
            )
        image = open_image(path)
        if self.placing is None:
            return as_array(image, self.shape)
        try:
            if self.pictures == "handwriting":
                return prepare_digit(image, self.placing)
            return prepare_object(image, self.placing, colour=len(self.shape) == 3)
        except ValueError as error:
            raise ValueError(f"In {path}, {error}.") from error

    def scaled(self, x: Array) -> Array:
        """Arrays as float32 inputs. No example's values depend on any other's."""
        as_bytes = self.scale == "bytes" or (self.scale == "unit" and x.dtype.kind in "iu")
        if as_bytes or (self.scale == "unknown" and 1 < x.max() <= 255 and is_whole(x)):
            return np.divide(x, 255, dtype=np.float32, order="C")
        return np.ascontiguousarray(x, np.float32)

    def require_scale(self, x: Array, what: str) -> None:
        """Refuse arrays that are plainly on another scale than the training arrays were."""
        high = float(finite(what, x, np.float32).max() if x.dtype.kind == "f" else x.max())
        if self.scale == "bytes" and not is_whole(x):
            trained = "whole numbers up to 255"
        elif self.scale == "unit" and (
            high > 2 if x.dtype.kind == "f" else high == 1 and x.dtype.kind != "b"
        ):
            trained = "floats in [0, 1], or integers from 0 to 255"
        elif self.scale == "unknown" and self.scaled(x).max() > min(2, 20 * (self.top or 1)):
            trained = "like the training pixels once whole numbers are divided by 255"
        elif self.scale in ("raw", "bytes") and self.top and high > 10 * self.top:
            trained = f"values up to {self.top:g}"
        else:
            return
        raise ValueError(f"The {what} run to {high:g}, but should be {trained}. Use one scale.")
