"""Reading stored pictures back."""

import io
from pathlib import Path

from PIL import Image

from ..model.errors import Unreadable
from . import disk


def read(path: Path, longest_side: int = 0) -> Image.Image:
    try:
        with Image.open(io.BytesIO(disk.read(path)), formats=["JPEG", "PNG"]) as image:
            if longest_side:
                # A reducing gap of 1 lets the decoder do most of the shrinking, by skipping detail.
                image.thumbnail((longest_side, longest_side), reducing_gap=1)
            return over_white(image)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Unreadable(f"{path} is not a readable image ({error}). Delete that image in the panel.") from None


def over_white(image: Image.Image) -> Image.Image:
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image.convert("RGB")


def preview(path: Path, longest_side: int) -> bytes:
    buffer = io.BytesIO()
    read(path, longest_side).save(buffer, "JPEG", quality=80)
    return buffer.getvalue()
