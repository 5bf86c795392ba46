"""Turn image files into arrays."""

import os
import warnings

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from mlp_course._shared.types import Array

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
# HEIC and AVIF are listed so that a folder of them gets a message instead of being skipped.
IMAGE_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp"),
    *(".pgm", ".ppm", ".pbm", ".heic", ".heif", ".avif"),
}
WORKING_SIDE = 800


# EXIF's orientations, as the turns and flips that undo them.
UPRIGHT = dict(zip(range(2, 9), (0, 3, 1, 5, 4, 6, 2)))


def open_image(path: str | os.PathLike[str], format_1: bool = False) -> Image.Image:
    """An upright, opaque RGB image. Pillow's limit of about 179 million pixels applies.

    `format_1` fills transparent parts as the runs of that format had them.
    """
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about large sizes and odd EXIF tags
            Image.open(os.path.expanduser(path), formats=FORMATS) as file,
        ):
            file.draft(None, (WORKING_SIDE, WORKING_SIDE))  # a JPEG can be decoded at a small size
            image = file.copy()
            # ImageOps.exif_transpose also rewrites the other tags, and fails if one is mistyped.
            orientation = file.getexif().get(ExifTags.Base.Orientation, 1)
            if (turn := UPRIGHT.get(orientation)) is not None:
                image = image.transpose(Image.Transpose(turn))
    except UnidentifiedImageError as error:
        raise ValueError(f"{path} is not an image in one of: {', '.join(FORMATS)}.") from error
    except Exception as error:  # a damaged file can make a decoder raise nearly anything
        reason = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise ValueError(f"Cannot read the image {path}: {reason}.") from error
    if image.mode[0] in "IF":  # more than 8 bits, which convert() would clip at 255
        values = np.asarray(image)
        whites = [65535] if image.mode.startswith("I;16") and not format_1 else [1, 255, 65535]
        white = next((w for w in whites if 0 <= values.min() <= values.max() <= w), None)
        if white is None:
            raise ValueError(f"The pixel values in {path} fit no usual scale. Save it with 8 bits.")
        image = Image.fromarray(np.round(values / white * 255).astype(np.uint8))
    if image.has_transparency_data:
        return flatten(image.convert("RGBA"), format_1)
    return image.convert("RGB")


def flatten(image: Image.Image, format_1: bool) -> Image.Image:
    """Put the image on white, or on black if white would hide what it shows."""
    pixels = np.asarray(image.convert("LA"))
    solid = pixels[..., 1] > pixels[..., 1].max() // 2
    shades = pixels[..., 0][solid] if solid.any() else np.zeros(1)
    mostly_solid = solid.mean() >= 0.5  # such as a white page with round corners, and ink on it
    shade = 0 if np.quantile(shades, 0.005 if mostly_solid else 0.5) >= 201 else 255
    if format_1 and mostly_solid:
        shade = int(np.median(shades))
    background = Image.new("RGBA", image.size, (shade, shade, shade, 255))
    return Image.alpha_composite(background, image).convert("RGB")


def has_colour(image: Image.Image) -> bool:
    return bool(np.ptp(np.asarray(image), axis=2).max() > 8)


def resized(image: Image.Image, width: int, height: int) -> Image.Image:
    return image.resize((width, height), Image.Resampling.BILINEAR)


def as_bytes(image: Image.Image, shape: tuple[int, ...]) -> Array:
    """Stretch `image` to (height, width) in grey or (3, height, width) in colour."""
    image = resized(image, shape[-1], shape[-2])
    return (
        np.asarray(image).transpose(2, 0, 1) if len(shape) == 3 else np.asarray(image.convert("L"))
    )


def as_array(image: Image.Image, shape: tuple[int, ...]) -> Array:
    return np.divide(as_bytes(image, shape), 255, dtype=np.float32, order="C")
