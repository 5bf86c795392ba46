"""Turn image files into arrays."""

import os
import warnings

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from mlp_course._shared.types import Array

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
# HEIC and AVIF are listed so that a folder of them gets a message instead of being skipped.
IMAGE_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".pgm", ".ppm", ".pbm", ".heic", ".heif", ".avif"),
}
WORKING_SIDE = 800


def open_image(path: str | os.PathLike[str]) -> Image.Image:
    """An upright, opaque RGB image. Pillow's limit of about 179 million pixels applies."""
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=FORMATS) as file,
        ):
            file.draft(None, (WORKING_SIDE, WORKING_SIDE))  # a JPEG can be decoded at a small size
            image = ImageOps.exif_transpose(file)
    except UnidentifiedImageError as error:
        raise ValueError(f"{path} is not an image in one of: {', '.join(FORMATS)}.") from error
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise ValueError(f"Cannot read the image {path}: {reason}.") from error
    if image.mode[0] in "IF":  # more than 8 bits, which convert() would clip at 255
        values = np.asarray(image)
        white = next((w for w in (1, 255, 65535) if 0 <= values.min() <= values.max() <= w), None)
        if white is None:
            raise ValueError(f"The pixel values in {path} fit no usual scale. Save it with 8 bits.")
        image = Image.fromarray(np.round(values / white * 255).astype(np.uint8))
    return flatten(image.convert("RGBA")) if image.has_transparency_data else image.convert("RGB")


def flatten(image: Image.Image) -> Image.Image:
    """Fill transparent parts: to contrast with a drawing, or to match a mostly solid image."""
    pixels = np.asarray(image.convert("LA"))
    solid = pixels[..., 1] > pixels[..., 1].max() // 2
    shade = int(np.median(pixels[..., 0][solid])) if solid.any() else 0
    if solid.mean() < 0.5:
        shade = 0 if shade > 200 else 255
    background = Image.new("RGBA", image.size, (shade, shade, shade, 255))
    return Image.alpha_composite(background, image).convert("RGB")


def has_colour(image: Image.Image) -> bool:
    return bool(np.ptp(np.asarray(image), axis=2).max() > 8)


def resized(image: Image.Image, width: int, height: int) -> Image.Image:
    return image.resize((width, height), Image.Resampling.BILINEAR)


def as_array(image: Image.Image, shape: tuple[int, ...]) -> Array:
    """Stretch `image` to (height, width) in grey or (3, height, width) in colour, in [0, 1]."""
    image = resized(image, shape[-1], shape[-2])
    pixels = np.asarray(image).transpose(2, 0, 1) if len(shape) == 3 else image.convert("L")
    return np.divide(np.asarray(pixels), 255, dtype=np.float32)


def prepare_garment(image: Image.Image) -> Array:
    """A product photo as Fashion-MNIST has them: square, grey, and light on a dark background."""
    grey = np.asarray(image.convert("L"))
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    light_on_dark = Image.fromarray(255 - grey if np.median(border) > 127 else grey)
    return as_array(ImageOps.pad(light_on_dark, (28, 28), Image.Resampling.BILINEAR), (28, 28))
