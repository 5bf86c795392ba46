"""Choose, among the separate marks on a page, those that make up the character."""

import numpy as np
import scipy

from mlp_course._shared.types import Array

FAINTEST = 15  # grey levels by which ink must differ from the paper
MARGIN = 0.16  # the share of each side in which the edge of a cell may lie
Box = tuple[slice, ...]


def bounds(mask: Array) -> Box:
    return scipy.ndimage.find_objects(mask.view(np.uint8))[0]


def extent(box: Box) -> int:
    return max(side.stop - side.start for side in box)


def gap(a: Box, b: Box) -> int:
    return max(max(p.start - q.stop, q.start - p.stop) for p, q in zip(a, b))


def character_in(ink: Array) -> Array:
    """`ink` without frames, cell edges, specks and pieces of the neighbours."""
    for _ in range(3):  # a dark frame can hide a faint character, so look again without it
        if ink.max() <= FAINTEST:
            return np.zeros_like(ink)
        marks = Marks(ink, max(0.6 * FAINTEST, 0.15 * ink.max()))
        if not (clutter := marks.frames()):
            break
        ink = ink * ~marks.covering(clutter)
    marks = Marks(ink, 0.25 * ink.max())
    return ink * marks.covering(marks.cluster())


class Marks:
    """The connected marks that are stronger than `level`, heaviest first."""

    def __init__(self, ink: Array, level: float) -> None:
        self.labels, count = scipy.ndimage.label(ink > level, np.ones((3, 3)))
        self.mass = np.bincount(self.labels.ravel(), ink.ravel(), count + 1)
        self.boxes = dict(enumerate(scipy.ndimage.find_objects(self.labels), 1))
        self.order = [int(i) + 1 for i in np.argsort(-self.mass[1:])[:200]]
        self.shape = np.array(ink.shape)
        top, left = np.ceil(MARGIN * self.shape).astype(int)
        self.central = set(np.unique(self.labels[top:-top, left:-left]).tolist())

    def covering(self, chosen: list[int]) -> Array:
        """The chosen marks with their soft edges."""
        return scipy.ndimage.maximum_filter(np.isin(self.labels, chosen), 3)

    def frames(self) -> list[int]:
        """Marks that lie around another, or along the border beside another."""
        large = [i for i in self.order[:12] if extent(self.boxes[i]) > 0.12 * self.shape.min()]
        inner = [i for i in large if i in self.central]
        return [i for i in large if any(self.surrounds(i, j) or self.is_edge(i, j) for j in inner)]

    def surrounds(self, i: int, j: int) -> bool:
        outer, inner = self.boxes[i], self.boxes[j]
        within = all(p.start < q.start and q.stop < p.stop for p, q in zip(outer, inner))
        if not within or extent(inner) < 0.25 * extent(outer):
            return False
        rows, columns = (self.labels == i)[inner[0]], (self.labels == i)[:, inner[1]]
        sides = (
            *(rows[:, : inner[1].start].any(axis=1), rows[:, inner[1].stop :].any(axis=1)),
            *(columns[: inner[0].start].any(axis=0), columns[inner[0].stop :].any(axis=0)),
        )
        return sum(side.mean() > 0.8 for side in sides) >= 3

    def is_edge(self, i: int, j: int) -> bool:
        """The loose top of a 5 may lie in the margin too, but it is short and close to the rest."""
        edge, other = self.boxes[i], self.boxes[j]
        if i in self.central or extent(other) < 0.25 * extent(edge):
            return False
        apart = gap(edge, other) > 0.15 * extent(other)
        cut_off = self.at_border(edge) and not self.at_border(other)
        return apart or cut_off or extent(edge) > extent(other)

    def at_border(self, box: Box) -> bool:
        return any(side.start == 0 or side.stop == n for side, n in zip(box, self.shape))

    def cluster(self) -> list[int]:
        """The heaviest mark and those near it. The lighter a mark is, the nearer it must be."""
        chosen, box = self.order[:1], self.boxes[self.order[0]]
        for i in self.order[1:] * 2:
            share, other = self.mass[i] / self.mass[chosen[0]], self.boxes[i]
            reach = 0.6 if share > 0.3 else 0.3 if share > 0.1 else 0.06 if share > 0.025 else None
            if self.at_border(other) and i not in self.central and not self.at_border(box):
                continue
            if i not in chosen and reach and gap(box, other) < reach * extent(box):
                chosen.append(i)
                rows, columns = (
                    slice(min(p.start, q.start), max(p.stop, q.stop)) for p, q in zip(box, other)
                )
                box = rows, columns
        return chosen
