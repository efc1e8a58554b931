"""Decoding pictures, ours and the artist's own, as they are meant to be seen."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from ..model.errors import Unreadable
from . import disk, png_mending

FORMATS = ["JPEG", "PNG", "WEBP"]
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, Image.DecompressionBombError)
"""What Pillow raises for a file that it cannot decode."""

ORIENTATION = 0x0112
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read(path: Path, longest_side: int = 0) -> Image.Image:
    try:
        with Image.open(png_mending.mended(io.BytesIO(disk.read(path))), formats=FORMATS) as image:
            if longest_side:
                # A reducing gap of 1 lets the decoder do most of the shrinking, by skipping detail.
                image.thumbnail((longest_side, longest_side), reducing_gap=1)
            return over_white(as_seen(image))
    except DAMAGE as error:
        raise Unreadable(f"{path} is not a readable image ({error}). Delete that image in the panel.") from None


def as_seen(image: Image.Image) -> Image.Image:
    """Upright, and RGB or RGBA with 8 bits a channel. Of an animation, the first frame."""
    image.load()
    turn = TURNS.get(orientation(image))
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit greys, and so makes nearly all of them white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = _in_srgb(image, "RGBA" if "A" in image.mode or "transparency" in image.info else "RGB")
    return image if turn is None else image.transpose(turn)


def orientation(image: Image.Image) -> int:
    """EXIF's: 5 to 8 swap width and height. Not by `exif_transpose`, which fails on tags that it cannot write back."""
    # Damaged EXIF raises errors of every kind.
    with suppress(Exception):
        return int(image.getexif().get(ORIENTATION, 1))
    return 1


def _in_srgb(image: Image.Image, mode: str) -> Image.Image:
    """By its colour profile, if it has one that says something and can be used."""
    if image.mode not in (mode, "CMYK"):
        image = image.convert(mode)
    if profile := image.info.get("icc_profile"):
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError, OSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if "sRGB" not in ImageCms.getProfileDescription(source):
                target = ImageCms.createProfile("sRGB")
                image = ImageCms.profileToProfile(image, source, target, outputMode=mode) or image
    return image if image.mode == mode else image.convert(mode)


def over_white(image: Image.Image) -> Image.Image:
    if image.mode == "RGBA":
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return image


def preview(path: Path, longest_side: int) -> bytes:
    buffer = io.BytesIO()
    read(path, longest_side).save(buffer, "JPEG", quality=80)
    return buffer.getvalue()
