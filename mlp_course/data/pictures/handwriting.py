"""Make a photo or drawing of one digit look like an MNIST image."""

import numpy as np
import scipy
from PIL import Image

from mlp_course._shared.types import Array
from mlp_course.data.images import WORKING_SIDE

STROKE = 2.2  # thinner strokes are widened to this many pixels of the final image


def prepare_digit(image: Image.Image) -> Array:
    """Return a (28, 28) array with the digit light on dark, 20 pixels large and centred."""
    grey = image.convert("L")
    grey.thumbnail((WORKING_SIDE, WORKING_SIDE))
    pixels = np.asarray(grey, dtype=np.float32)
    ink = find_ink(pixels)  # 0 for paper and 1 for ink
    if (sheet := without_desk(pixels, ink)) is not None:
        ink = find_ink(sheet)
    ink = widen_strokes(crop_to_digit(ink))
    return centre_by_mass(fit_in_box(ink, 20))


def without_desk(grey: Array, ink: Array) -> Array | None:
    """The sheet of paper alone, if the biggest mark in `ink` is a broad solid patch; else None."""
    marks, _ = scipy.ndimage.label(ink > 0.4)
    patch = marks == 1 + np.bincount(marks.ravel())[1:].argmax()
    sheet = scipy.ndimage.binary_fill_holes(patch)
    depth = scipy.ndimage.distance_transform_edt(np.pad(sheet, 1))[1:-1, 1:-1]
    box = scipy.ndimage.find_objects(sheet.astype(int))[0]
    side = max(sheet[box].shape)
    if side < 50 or depth.max() < 0.25 * side or patch.sum() < 0.9 * sheet.sum():
        return None
    inside = depth > 0.03 * side
    paper = np.median(grey[inside])
    # A bold 0 with a tiny hole is also nearly solid, but the mark on a sheet is not round.
    hole = inside & (np.abs(grey - paper) > np.abs(grey - paper)[inside].max() / 2)
    if hole.any() and max(map(np.ptp, np.nonzero(hole))) ** 2 < 2.5 * hole.sum():
        return None
    return np.where(inside, grey, paper)[box]


def find_ink(grey: Array) -> Array:
    """Look for light marks and for dark marks, and keep the kind that stands out more."""
    grey = scipy.ndimage.gaussian_filter(grey, max(grey.shape) / 800)
    grey -= np.median(grey)
    best, ink = 0.0, None
    for signed in (grey, -grey):
        marks = above_paper(signed, ignore_edges=True)
        if not marks.any() or max(np.divide(crop_to_digit(marks).shape, grey.shape)) > 0.75:
            marks = above_paper(signed, ignore_edges=False)  # a tight crop: strokes touch the edges
        # The hole in a 0 also stands out from its surroundings, but has the shade of the paper.
        strength = marks.max() * np.median(signed[marks >= marks.max() / 2]) ** 3
        if strength > best:
            best, ink = strength, marks
    if ink is None:
        raise ValueError("no digit stands out from the background")
    return np.minimum(ink / (0.9 * ink.max()), 1)


def above_paper(grey: Array, ignore_edges: bool) -> Array:
    """Subtract the bare paper, which is what is left when all narrow features are erased.

    With `ignore_edges`, whatever runs out of the picture (a shadow, the table) counts as paper.
    """
    reach = max(grey.shape) // 4
    margin = reach * ignore_edges
    paper = scipy.ndimage.grey_opening(np.pad(grey, margin, "edge"), 2 * reach + 1, mode="nearest")
    marks = grey - paper[margin : margin + grey.shape[0], margin : margin + grey.shape[1]]
    marks = np.maximum(marks - 1.5 * np.median(marks), 0)  # less the grain of the paper
    return marks * (marks.max() > 15)


def crop_to_digit(ink: Array) -> Array:
    """Keep the largest connected mark and any that are comparable with it. The rest are specks."""
    marks, _ = scipy.ndimage.label(ink > 0.25 * ink.max(), np.ones((3, 3)))
    sizes = np.bincount(marks.ravel())
    sizes[0] = 0
    digit = (sizes >= 0.1 * sizes.max())[marks]
    ink = ink * scipy.ndimage.maximum_filter(digit, 3)  # with its soft edge
    return ink[scipy.ndimage.find_objects(digit.astype(int))[0]]


def widen_strokes(ink: Array) -> Array:
    """A pen line across a whole photo would vanish when shrunk to 20 pixels."""
    outline = np.hypot(*np.gradient(np.pad(ink, 2))).sum()
    width = 2 * ink.sum() / outline  # a stroke's area is its width times half of its outline
    radius = int((STROKE * max(ink.shape) / 20 - width) / 2)
    if radius < 1:
        return ink
    distance = scipy.ndimage.distance_transform_edt(np.pad(ink, radius) < 0.25)
    return (distance <= radius).astype(np.float32)


def fit_in_box(ink: Array, side: int) -> Array:
    height, width = (max(1, round(side * length / max(ink.shape))) for length in ink.shape)
    small = np.asarray(Image.fromarray(ink).resize((width, height), Image.Resampling.BILINEAR))
    return small / small.max()


def centre_by_mass(digit: Array) -> Array:
    canvas = np.zeros((28, 28), np.float32)
    corner = np.round(14 - np.array(scipy.ndimage.center_of_mass(digit))).astype(int)
    top, left = np.clip(corner, 0, 28 - np.array(digit.shape))
    canvas[top : top + digit.shape[0], left : left + digit.shape[1]] = digit
    return canvas
