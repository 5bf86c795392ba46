"""Remove ruled lines and the sides of boxes, even where the character touches them.

A stroke can be straight too. What marks a rule is that each of its ends runs out of the picture or
into a corner, and that it reaches past the character at both.
"""

from typing import NamedTuple

import numpy as np
import scipy

from mlp_course._shared.types import Array
from mlp_course.data.pictures.marks import FAINTEST, MARGIN, Box, bounds, character_in, extent

SLOPES = np.linspace(-0.14, 0.14, 41)  # up to 8 degrees
MOST = 24  # lines that are looked for in each direction


class Line(NamedTuple):
    """A nearly horizontal line, or if `upright` one that is so in the transposed picture."""

    upright: bool
    columns: Array
    rows: Array

    def ends(self) -> Array:
        points = np.stack([self.rows[[0, -1]], self.columns[[0, -1]]], axis=1)
        return points[:, ::-1] if self.upright else points


def without_lines(ink: Array) -> Array:
    mask = ink > max(0.6 * FAINTEST, 0.12 * ink.max())
    if not 0 < mask.mean() < 0.5:
        return ink
    lines = anchored([*straight_runs(mask, False), *straight_runs(mask.T, True)], ink.shape)
    while lines:
        rest = erased(ink, lines)
        left = character_in(rest) > 0
        if not left.any() or extent(box := bounds(left)) < 0.15 * min(len(l.rows) for l in lines):
            # Nothing else is there, so the character is one of the lines: a 1, near the middle.
            lines.pop(int(np.argmin([off_centre(line, ink.shape) for line in lines])))
            continue
        passing = [line for line in lines if reaches_past(line, box, ink.shape)]
        if len(passing) == len(lines):
            return rest
        lines = passing
    return ink


def straight_runs(mask: Array, upright: bool) -> list[Line]:
    """Long unbroken runs of ink, found by letting each pixel vote for the lines through it."""
    height, width = mask.shape
    tolerance, stride = max(1, round(0.008 * max(mask.shape))), max(1, width // 100)
    shortest = 0.25 * min(mask.shape)
    thick, every = scipy.ndimage.maximum_filter1d(mask, 2 * tolerance + 1, axis=0), np.arange(width)
    y, x = np.nonzero(thick[:, ::stride])
    x, shift, lines = x * stride, int(SLOPES.max() * width) + 1, []
    starts = np.round(y + shift - SLOPES[:, None] * x).astype(np.intp)  # (slopes, pixels)
    starts += (height + 2 * shift) * np.arange(len(SLOPES))[:, None]
    weight, unused = 1 + 0.1 * mask[y, x], np.ones(len(y), bool)  # the ink itself breaks ties
    for _ in range(MOST):
        votes = np.bincount(starts[:, unused].ravel(), np.tile(weight[unused], len(SLOPES)), 1)
        if votes.max() * stride < shortest:
            break
        slope, start = divmod(int(votes.argmax()), height + 2 * shift)
        rows = np.round(start - shift + SLOPES[slope] * every).astype(int)
        unused &= np.abs(y - rows[x]) > 3 * tolerance
        inside = (rows >= 0) & (rows < height)
        inked = inside & thick[rows.clip(0, height - 1), every]
        runs, _ = scipy.ndimage.label(
            scipy.ndimage.grey_closing(inked, (4 * tolerance + 1,)) & inside
        )
        run = np.flatnonzero(runs == 1 + np.bincount(runs, minlength=2)[1:].argmax())
        if len(run) >= shortest:
            lines.append(Line(upright, run, rows[run]))
    return lines


def anchored(lines: list[Line], shape: tuple[int, ...]) -> list[Line]:
    """The lines of which both ends are at the border, or at the end of another such line."""
    near = max(1, 0.03 * max(shape))

    def holds(line: Line, end: Array) -> bool:
        along = 0 if line.upright else 1
        if min(end[along], shape[along] - 1 - end[along]) <= near:
            return True
        if min(end[1 - along], shape[1 - along] - 1 - end[1 - along]) <= 1:  # it slants out
            return len(line.rows) > shape[along] / 2
        across = [other.ends() for other in lines if other.upright != line.upright]
        return any(np.abs(ends - end).max(axis=1).min() < 0.15 * len(line.rows) for ends in across)

    while len(kept := [l for l in lines if all(holds(l, end) for end in l.ends())]) < len(lines):
        lines = kept
    return lines


def erased(ink: Array, lines: list[Line]) -> Array:
    """Subtract each line's usual darkness. Where a stroke crosses it, the ink stays."""
    rest = ink.copy()
    for line in lines:
        view = rest.T if line.upright else rest
        reach, slack = max(3, round(0.08 * max(ink.shape))), max(1, round(0.006 * max(ink.shape)))
        margin = 2 * slack + 1
        columns = np.arange(
            max(0, line.columns[0] - margin), min(view.shape[1], line.columns[-1] + margin + 1)
        )
        centre = np.interp(columns, line.columns, line.rows).astype(int)
        rows = centre + np.arange(-reach, reach + 1)[:, None]
        inside = (rows >= 0) & (rows < len(view))
        rows, columns = rows.clip(0, len(view) - 1), np.broadcast_to(columns, rows.shape)
        strip = view[rows, columns] * inside
        usual = np.median(scipy.ndimage.maximum_filter1d(strip, 2 * slack + 1, axis=0), axis=1)
        bands, _ = scipy.ndimage.label(usual > 0.15 * usual[reach])
        band = scipy.ndimage.binary_dilation(bands == bands[reach], iterations=slack)
        if not bands[reach] or band[[0, -1]].all():
            continue  # already gone, or too thick for a line
        first, last = np.flatnonzero(band)[[0, -1]]
        beside = strip[[max(first - 1, 0), min(last + 1, 2 * reach)]]
        # A slanting stroke leaves the band a little to the side of where it entered.
        entering = scipy.ndimage.maximum_filter1d(beside, last - first + 1, axis=1)
        through = np.minimum(
            entering.min(axis=0), scipy.ndimage.maximum_filter1d(beside.max(axis=0), 3)
        )
        level = 1.2 * usual[band].max()
        strip[band] = np.where(
            strip[band] > level + FAINTEST, strip[band], np.minimum(strip[band], through)
        )
        view[rows[inside], columns[inside]] = strip[inside]
    return rest


def reaches_past(line: Line, box: Box, shape: tuple[int, ...]) -> bool:
    """Whether the line goes beyond the character at both ends, or keeps clear of it."""
    along, across = box if line.upright else box[::-1]
    spare = 0.05 * len(line.columns)
    if line.rows.max() < across.start - 2 * spare or line.rows.min() > across.stop + 2 * spare:
        return True
    # In a tight crop, the stem of a 4 or the foot of a 1 runs from border to border as well.
    room = shape[line.upright]
    if MARGIN < line.rows.mean() / room < 1 - MARGIN:
        if any(min(side.start, n - side.stop) < 0.04 * n + 1 for side, n in zip(box, shape)):
            return False
    elif len(line.columns) < 0.9 * extent(box) or across.stop - across.start > 0.85 * room:
        return False
    return bool(line.columns[0] + spare < along.start and along.stop < line.columns[-1] - spare)


def off_centre(line: Line, shape: tuple[int, ...]) -> float:
    """Upright lines come first."""
    return abs(line.rows.mean() / shape[line.upright] - 0.5) + (not line.upright)
