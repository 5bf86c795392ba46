"""Digits as people supply them, judged by a network that was trained on MNIST alone."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy
from PIL import Image, ImageDraw

from mlp_course import data, scratch

PAGES = runpy.run_path(str(Path(__file__).with_name("pages.py")))
STROKES = {
    1: [[(50, 5), (48, 95)]],
    2: [[(20, 25), (35, 7), (60, 5), (75, 25), (60, 55), (20, 92), (85, 90)]],
    3: [[(22, 12), (55, 4), (72, 22), (42, 47), (75, 62), (72, 86), (45, 96), (18, 86)]],
    4: [[(32, 5), (15, 58), (85, 56)], [(68, 8), (64, 97)]],
    7: [[(15, 10), (82, 8), (42, 97)]],
}


@pytest.fixture(scope="module")
def reader(mnist):
    model = scratch.MLP([784, 128, 10], ["relu", "softmax"], seed=0)
    optimizer = scratch.SGD(model.parameters(), 0.1, 0.9)
    scratch.fit(model, mnist.train, optimizer=optimizer, epochs=3, schedule="linear")
    return model


def save_as(style, ink, path, rng):
    """Put `ink`, an array in [0, 1], on a page or screen, off centre."""
    page = np.zeros((450, 600))
    top, left = (rng.integers(5, room - size - 5) for room, size in zip(page.shape, ink.shape))
    page[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    if style == "tight crop":
        page = page[scipy.ndimage.find_objects((page > 0.2).astype(int))[0]]
    if "photo" in style:
        light = np.linspace(130, 230, 600) * np.where(np.arange(450) > 300, 0.8, 1)[:, None]
        page[20:22, 30:32] = 1  # a speck
        if style == "sideways photo":
            light, page = (
                np.pad(light, ((0, 0), (0, 60)), constant_values=30),
                np.pad(page, ((0, 0), (0, 60))),
            )  # the table
        grey = light * (1 - 0.7 * page) + rng.normal(0, 4, page.shape)
    else:
        grey = 255 * (page if style in ("chalk", "transparent") else 1 - page)
    image, exif = Image.fromarray(grey.clip(0, 255).astype(np.uint8)), Image.Exif()
    if style == "transparent":
        image = Image.merge("LA", [Image.new("L", image.size), image])
    if style == "sideways photo":
        image, exif[0x0112] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(path, "JPEG" if "photo" in style else "PNG", exif=exif)
    return data.prepare_digit(data.open_image(path))


STYLES = ["drawing", "chalk", "transparent", "tight crop", "photo", "sideways photo"]


@pytest.mark.parametrize("style", STYLES)
def test_enlarged_mnist_digits_read_as_the_originals(style, mnist, reader, tmp_path, rng):
    x = mnist.val[0][:30]
    inks = [scipy.ndimage.zoom(digit, rng.uniform(2, 12), order=1) for digit in x]
    prepared = np.array([save_as(style, ink, tmp_path / "digit", rng) for ink in inks])
    assert np.mean(reader.predict(prepared) == reader.predict(x)) >= 0.9
    assert np.median([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(prepared, x)]) > 0.9


@pytest.mark.parametrize("style", STYLES)
def test_thin_pen_lines(style, reader, tmp_path, rng):
    for digit, lines in STROKES.items():
        ink = Image.new("L", (300, 300))
        for line in lines:
            ImageDraw.Draw(ink).line([(3 * u, 3 * v) for u, v in line], 255, width=4)
        prepared = save_as(style, np.asarray(ink) / 255, tmp_path / "digit", rng)
        if (style, digit) != ("tight crop", 1):  # that is a bare bar, with no paper to compare
            assert reader.predict(prepared[None]) == [digit]


def test_blank_paper_is_refused(rng):
    for noise in (0, 3):
        paper = Image.fromarray(rng.normal(200, noise, (600, 800)).astype(np.uint8))
        with pytest.raises(ValueError, match="no digit"):
            data.prepare_digit(paper)


@pytest.mark.parametrize("angle", [0, 12])
@pytest.mark.parametrize("width", [260, 380, 560])
def test_a_sheet_on_a_desk(width, angle, reader):
    for digit, lines in STROKES.items():
        sheet, mask = (Image.new("L", (width, width * 3 // 4), shade) for shade in (235, 255))
        for line in lines:
            points = [(width * (0.3 + u / 250), width * (0.17 + v / 250)) for u, v in line]
            ImageDraw.Draw(sheet).line(points, 30, width=5)
        desk = Image.new("L", (800, 640), 90)
        desk.paste(sheet.rotate(angle, expand=True), (70, 40), mask.rotate(angle, expand=True))
        upright = Image.fromarray(data.prepare_digit(desk)).rotate(
            -angle, Image.Resampling.BILINEAR
        )
        assert reader.predict(np.asarray(upright)[None]) == [digit]


@pytest.mark.parametrize("kind", PAGES["KINDS"])
def test_frames_rules_and_shadows_leave_the_reading_alone(kind, mnist, reader, rng):
    x = mnist.val[0][2000:2040]
    prepared = np.array([data.prepare_digit(PAGES["page"](kind, digit, rng)) for digit in x])
    assert np.mean(reader.predict(prepared) == reader.predict(x)) >= 0.85
