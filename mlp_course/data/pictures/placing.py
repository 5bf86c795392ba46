"""How large a subject is drawn in an example, and where."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from mlp_course._shared.types import Array


class Placing(NamedTuple):
    """The image's height and width, the subject's longer side, and what is put in the middle."""

    height: int = 28
    width: int = 28
    size: int = 20
    by_mass: bool = True  # the centre of mass, or else the centre of the bounding box

    def place(self, subject: Array) -> Array:
        """Scale a cropped subject, (height, width) or (3, height, width), and centre it."""
        room, sides = np.array([self.height, self.width]), np.array(subject.shape[-2:])
        scale = min(self.size / sides.max(), *(room / sides))
        height, width = np.maximum(1, np.round(scale * sides)).astype(int)
        planes = (Image.fromarray(plane) for plane in subject.reshape(-1, *sides))
        small = np.array([p.resize((width, height), Image.Resampling.BILINEAR) for p in planes])
        spare = room - (height, width)
        corner = room / 2 - centres_of_mass(small.sum(axis=0)) if self.by_mass else spare / 2
        top, left = np.clip(np.round(corner), 0, spare).astype(int)
        canvas = np.zeros((len(small), *room), np.float32)
        canvas[:, top : top + height, left : left + width] = small / small.max()
        canvas = np.round(255 * canvas) / 255  # as if it had been stored in bytes
        return canvas.reshape(*subject.shape[:-2], *room)


MNIST_PLACING = Placing()


def usual_placing(pictures: str, height: int = 28, width: int = 28) -> Placing | None:
    """Handwriting is placed as in MNIST, and an object as in Fashion-MNIST."""
    if pictures == "handwriting":
        return Placing(height, width, round(max(height, width) * 20 / 28))
    return Placing(height, width, max(height, width), False) if pictures == "object" else None


def centres_of_mass(images: Array) -> Array:
    profiles = images.sum(axis=-1), images.sum(axis=-2)
    return np.stack([p @ np.arange(p.shape[-1]) / p.sum(axis=-1) for p in profiles], axis=-1)


def measure_placing(images: Array) -> Placing:
    """The placing of training images that show a light subject on a dark ground."""
    images = images.max(axis=1) if images.ndim == 4 else images
    if np.median(images[:, [0, 0, -1, -1], [0, -1, 0, -1]]) > 0.1 or images.max() < 0.5:
        raise ValueError(
            "This preparation makes a picture light on black, and the training arrays are not "
            "like that. Invert them, train on the picture files, or choose resize."
        )
    images = images[images.max(axis=(1, 2)) > 0.1]
    lit = [(images > 0.1).any(axis=axis) for axis in (2, 1)]
    first = np.stack([line.argmax(axis=1) for line in lit], axis=1)
    end = np.stack([line.shape[1] - line[:, ::-1].argmax(axis=1) for line in lit], axis=1)
    by_mass = centres_of_mass(images).std(axis=0).sum() < ((first + end) / 2).std(axis=0).sum()
    size = round(float(np.median((end - first).max(axis=1))))
    return Placing(images.shape[1], images.shape[2], size, bool(by_mass))
