"""Tell ink from paper, and paper from the desk that it lies on."""

import numpy as np
import scipy
from PIL import Image

from mlp_course._shared.types import Array
from mlp_course.data.pictures.lines import without_lines
from mlp_course.data.pictures.marks import FAINTEST, bounds, character_in


def without_desk(grey: Array) -> Array:
    """The sheet alone, if the picture shows one as a broad solid patch with a mark on it."""
    smooth = scipy.ndimage.gaussian_filter(grey, max(grey.shape) / 800)
    desk = np.median(np.concatenate([smooth[[0, -1]].ravel(), smooth[:, [0, -1]].ravel()]))
    away = np.abs(smooth - desk)
    patches, count = scipy.ndimage.label(away > max(FAINTEST, 0.4 * np.quantile(away, 0.99)))
    if not count:
        return grey
    patch = patches == 1 + np.bincount(patches.ravel())[1:].argmax()
    if sum(edge.any() for edge in (patch[0], patch[-1], patch[:, 0], patch[:, -1])) > 1:
        return grey  # it runs out of the picture, so it may be a shadow
    box = bounds(patch)
    patch, side = patch[box], max(patch[box].shape)
    sheet = scipy.ndimage.binary_fill_holes(patch)
    depth = scipy.ndimage.distance_transform_edt(np.pad(sheet, 1))[1:-1, 1:-1]
    solid = patch.sum() > (0.6 if sheet.mean() > 0.93 else 0.9) * sheet.sum()  # or a full rectangle
    if side < 50 or depth.max() < 0.25 * side or not solid:
        return grey
    inside = depth > 0.015 * side
    paper = np.median(grey[box][inside & patch])
    off = np.abs(smooth[box] - paper) * inside
    mark = off > off.max() / 2
    # A shadow has no mark that the desk lacks, and a bold 0 has only a round hole.
    if (
        off.max() < 0.5 * np.abs(paper - desk)
        or max(mark[bounds(mark)].shape) ** 2 < 1.8 * mark.sum()
    ):
        return grey
    return np.where(inside, grey[box], paper)


def find_ink(grey: Array) -> Array:
    """Look for light marks and for dark marks, and keep the character that stands out more."""
    grey = scipy.ndimage.gaussian_filter(grey, max(grey.shape) / 800)
    from_paper = grey - np.median(grey), grey - usual_shade(grey)
    best, ink = 0.0, None
    for sign in (1, -1):
        marks = character(sign * grey, ignore_edges=True)
        if not marks.any() or is_tight(marks):
            marks = character(sign * grey, ignore_edges=False)  # strokes may lie along the edges
        # The hole in a 0 also stands out from its surroundings, but has the shade of the paper.
        core = marks >= marks.max() / 2
        strength = marks.max() * min(np.median(sign * off[core]) for off in from_paper) ** 3
        if strength > best:
            best, ink = strength, marks
    if ink is None:
        raise ValueError("no digit or letter stands out from the background")
    ink = ink[bounds(ink > 0.2 * ink.max())]
    return np.minimum(ink / np.quantile(ink[ink > 0.3 * ink.max()], 0.8), 1).astype(np.float32)


def usual_shade(grey: Array) -> Array:
    """The median shade around each pixel, which follows the light across the page."""
    coarse = Image.fromarray(grey).resize((24, 24), Image.Resampling.NEAREST)
    medians = scipy.ndimage.median_filter(np.asarray(coarse), 17, mode="reflect")
    return np.asarray(Image.fromarray(medians).resize(grey.shape[::-1], Image.Resampling.BILINEAR))


def character(grey: Array, ignore_edges: bool) -> Array:
    return character_in(without_lines(above_paper(grey, ignore_edges)))


def is_tight(marks: Array) -> bool:
    """Whether the character runs into the border and fills most of the picture."""
    filled = np.divide(marks[bounds(marks > 0)].shape, marks.shape).max()
    return bool(filled > 0.7 and (marks[[0, -1]].any() or marks[:, [0, -1]].any()))


def above_paper(grey: Array, ignore_edges: bool) -> Array:
    """Subtract the bare paper, which is what is left when all narrow features are erased.

    With `ignore_edges`, whatever runs out of the picture (a shadow, the table) counts as paper.
    "Narrow" is made as narrow as the strokes allow, so that a hand's shadow is paper too.
    """

    def subtracted(reach: int) -> Array:
        margin = reach * ignore_edges
        padded = np.pad(grey, margin, "edge")
        paper = scipy.ndimage.grey_opening(padded, (2 * reach + 1,) * 2, mode="nearest")
        marks = grey - paper[margin : margin + grey.shape[0], margin : margin + grey.shape[1]]
        return np.maximum(marks - 1.5 * np.median(marks), 0)  # less the grain of the paper

    reach = max(grey.shape) // 4
    marks = subtracted(reach)
    if marks.max() <= FAINTEST:
        return np.zeros_like(marks)
    strong = marks > 0.7 * marks.max()
    for narrow in (reach // 8, reach // 4):
        if narrow > 1 and np.mean(subtracted(narrow)[strong] > 0.35 * marks[strong]) > 0.97:
            return subtracted(2 * narrow)
    return marks
