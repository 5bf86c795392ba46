"""Made-up pictures of one digit: many pens, on many kinds of page."""

import io

import numpy as np
import scipy
from matplotlib.figure import Figure
from PIL import Image, ImageDraw


def written(digit, side, rng):
    """An MNIST digit, `side` pixels large, as a marker or as a thinner pen would write it."""
    ink = np.asarray(Image.fromarray(digit).resize((280, 280), Image.Resampling.BICUBIC)).clip(0, 1)
    if rng.random() < 0.7:
        depth = scipy.ndimage.distance_transform_edt(ink > 0.3)
        ridge = (scipy.ndimage.gaussian_laplace(depth, 3) < -0.12) & (depth > 2)
        ink = scipy.ndimage.maximum_filter(ridge, rng.integers(1, 7)).astype(np.float32)
    ink = ink[scipy.ndimage.find_objects((ink > 0.2).astype(int))[0]]
    size = [max(2, round(side * n / max(ink.shape))) for n in ink.shape[::-1]]
    return np.asarray(Image.fromarray(ink).resize(size, Image.Resampling.BILINEAR))


def drawn(shape, paths, width, rng, wobble=0.0):
    sheet = Image.new("L", (3 * shape[1], 3 * shape[0]))
    for start, end in paths:
        points = np.linspace(start, end, 6) + rng.normal(0, wobble, (6, 2))
        ImageDraw.Draw(sheet).line((3 * points).ravel().tolist(), 255, max(2, round(3 * width)))
    return np.asarray(sheet.resize(shape[::-1], Image.Resampling.BOX)) / 255


def clutter(kind, shape, top, left, size, rng):
    """The lines on the page, where the digit has this corner and size."""
    (height, width), tilt = shape, rng.uniform(-0.05, 0.05)
    thickness = max(1, max(shape) * rng.uniform(0.004, 0.02))

    def across(y, a=0, b=width):
        return (a, y + tilt * (a - width / 2)), (b, y + tilt * (b - width / 2))

    def down(x, a=0, b=height):
        return (x - tilt * (a - height / 2), a), (x - tilt * (b - height / 2), b)

    if kind in ("ruled", "squared"):
        pitch = max(size) * rng.uniform(0.45, 1.3)
        paths = [across(y) for y in np.arange(rng.uniform(0, pitch), height, pitch)]
        if kind == "squared":
            paths += [down(x) for x in np.arange(rng.uniform(0, pitch), width, pitch)]
        return drawn(shape, paths, thickness / 2, rng) * rng.uniform(0.3, 0.9)
    if kind == "underlined":
        return drawn(shape, [across(top + size[0] + rng.uniform(-2, 6))], thickness, rng)
    if kind in ("printed box", "drawn box"):
        y0, x0 = (rng.uniform(2, max(3, 0.8 * room)) for room in (top, left))
        y1, x1 = height - rng.uniform(2, 0.1 * height), width - rng.uniform(2, 0.1 * width)
        corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
        wobble = 0.008 * max(shape) * (kind == "drawn box")
        return drawn(shape, zip(corners, corners[1:]), thickness, rng, wobble)
    paths = []
    if "cell" in kind:
        for side in rng.permutation(4)[: rng.integers(1, 5)]:
            line, n, room = (across, height, width) if side < 2 else (down, width, height)
            offset = rng.uniform(0, 0.1) * n
            span = np.sort(rng.uniform(-0.4, 1.4, 2)) * room if rng.random() < 0.3 else (0, room)
            paths.append(line(offset if side % 2 else n - offset, *span))
    return drawn(shape, paths, thickness * rng.uniform(1, 2), rng) * rng.uniform(0.7, 1.3)


def plotted(digit, rng):
    axes = (figure := Figure()).subplots()
    axes.imshow(digit, cmap=rng.choice(["gray", "gray_r", "viridis"]))
    axes.axis(rng.choice(["on", "off"]))
    figure.savefig(png := io.BytesIO(), format="png", dpi=60)
    return Image.open(png).convert("RGB")


def page(kind, digit, rng):
    if kind == "plotted":
        return plotted(digit, rng)
    height = int(rng.integers(50, 110) if kind == "small cell" else rng.integers(120, 300))
    shape = height, int(height * rng.uniform(0.8, 1.25))
    large = "cell" in kind
    ink = written(digit, min(shape) * rng.uniform(*((0.45, 0.85) if large else (0.3, 0.65))), rng)
    if kind == "tight crop":
        shape, ink = np.add(ink.shape, 2 * (pad := rng.choice([0, 1, 5]))), np.pad(ink, pad)
        top = left = 0
    else:
        top, left = (int((room - n) * rng.uniform(0.3, 0.7)) for room, n in zip(shape, ink.shape))
    marks = np.zeros(shape)
    marks[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    pencil = rng.random() < 0.3
    marks *= rng.uniform(0.5, 1, shape) * rng.uniform(0.4, 0.7) if pencil else rng.uniform(0.6, 0.9)
    lines = clutter(kind, tuple(shape), top, left, ink.shape, rng) * (0.7 if large else marks.max())
    rows, columns = np.indices(shape) / np.max(shape)
    light = rng.uniform(190, 250) - rng.uniform(0, 40) * columns
    if "shadow" in kind:
        angle = rng.uniform(0, 2 * np.pi)
        along = (
            np.cos(angle) * (rows - 0.5) + np.sin(angle) * (columns - 0.5) - rng.uniform(-0.3, 0.3)
        )
        dark = along > 0 if kind == "shadow" else np.abs(along) < rng.uniform(0.08, 0.2)
        soft = scipy.ndimage.gaussian_filter(1.0 * dark, height * rng.uniform(0.01, 0.06))
        light *= 1 - rng.uniform(0.15, 0.4) * soft
    grey = light * (1 - marks) * (1 - lines.clip(0, 0.9)) + rng.normal(0, 2.5, shape)
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


KINDS = [
    *("bare", "tight crop", "printed box", "drawn box", "ruled", "squared", "underlined"),
    *("cell", "small cell", "shadow", "narrow shadow", "plotted"),
]
