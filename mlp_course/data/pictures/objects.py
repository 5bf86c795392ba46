"""Make a photo of one object on a plain background look like a Fashion-MNIST image."""

import numpy as np
import scipy
from PIL import Image

from mlp_course._shared.types import Array
from mlp_course.data.pictures.placing import Placing

SIDE = 280


def prepare_object(image: Image.Image, placing: Placing, colour: bool) -> Array:
    """How far each pixel is from the background, cropped to the object and scaled to fit."""
    image = image.convert("RGB" if colour else "L")
    image.thumbnail((SIDE, SIDE))
    planes = np.atleast_3d(np.asarray(image, np.float32)).transpose(2, 0, 1)
    background, grain = plain_background(planes)
    away = np.abs(planes - background)
    strength = scipy.ndimage.uniform_filter(away.max(axis=0), 3)
    if strength.max() < 15 + 3 * grain:
        raise ValueError("no object stands out from the background")
    parts, _ = scipy.ndimage.label(strength > max(3 + 2 * grain, 0.08 * strength.max()))
    sizes = np.bincount(parts.ravel())
    sizes[0] = 0
    box = scipy.ndimage.find_objects((sizes >= 0.02 * sizes.max())[parts].astype(int))[0]
    subject = np.maximum(away[:, box[0], box[1]] - grain, 0).astype(np.float32)
    return placing.place(subject if colour else subject[0])


def plain_background(planes: Array) -> tuple[Array, float]:
    """The background under the whole picture, and its grain, measured along the border.

    The object may reach the border, so we start from the border's commonest shade. The light may
    be uneven, so we fit a tilted plane to the border pixels that agree with it.
    """
    rows, columns = np.indices(planes.shape[1:])
    basis = np.stack([np.ones_like(rows), rows, columns], axis=-1).astype(np.float32)
    border = np.ones(rows.shape, bool)
    border[1:-1, 1:-1] = False
    values, points = planes[:, border].T, basis[border]
    shade = values.mean(axis=1)
    off = np.abs(shade - shade[(np.abs(shade - shade[:, None]) < 3).sum(axis=1).argmax()])
    for _ in range(4):
        near = off < max(6, 3 * np.quantile(off, 0.3))
        fit = np.linalg.lstsq(points[near], values[near])[0]
        off = np.abs(values - points @ fit).max(axis=1)
    return (basis @ fit).transpose(2, 0, 1), float(np.median(off[near]))
