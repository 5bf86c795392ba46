"""Make a photo or drawing of one character look like an MNIST image."""

import numpy as np
import scipy
from PIL import Image

from mlp_course._shared.types import Array
from mlp_course.data.images import WORKING_SIDE
from mlp_course.data.pictures.ink import find_ink, without_desk
from mlp_course.data.pictures.placing import MNIST_PLACING, Placing

STROKE = 0.11  # thinner strokes are widened to this share of the character's size


def prepare_digit(image: Image.Image, placing: Placing = MNIST_PLACING) -> Array:
    """Return a (28, 28) array with the digit light on dark, 20 pixels large and centred."""
    grey = image.convert("L")
    grey.thumbnail((WORKING_SIDE, WORKING_SIDE))
    sheet = without_desk(np.asarray(grey, dtype=np.float32))
    ink = find_ink(sheet)  # 0 for paper and 1 for ink, cropped to the digit
    return placing.place(widen_strokes(ink))


def widen_strokes(ink: Array) -> Array:
    """A pen line across a whole photo would vanish when shrunk to 20 pixels."""
    if (zoom := 100 // max(ink.shape)) > 1:  # so that a stroke can grow by less than a pixel
        size = zoom * ink.shape[1], zoom * ink.shape[0]
        ink = np.asarray(Image.fromarray(ink).resize(size, Image.Resampling.BILINEAR))
    stroke = np.pad(ink > 0.3, 2)
    smooth = scipy.ndimage.gaussian_filter(stroke.astype(np.float32), 1)
    width = 2 * stroke.sum() / np.hypot(*np.gradient(smooth)).sum()  # area over half the outline
    radius = int((STROKE * max(ink.shape) - width) / 2)
    if radius < 1:
        return ink
    distance = scipy.ndimage.distance_transform_edt(~np.pad(stroke[2:-2, 2:-2], radius))
    return (distance <= radius).astype(np.float32)
