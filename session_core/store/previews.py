"""Reading stored thumbnails back."""

import io
from pathlib import Path

from PIL import Image

from ..model.errors import Unreadable


def read(path: Path | str, longest_side: int = 0) -> Image.Image:
    try:
        with Image.open(path, formats=["JPEG"]) as image:
            if longest_side:
                # A reducing gap of 1 lets the decoder do most of the shrinking, by skipping detail.
                image.thumbnail((longest_side, longest_side), reducing_gap=1)
            return image.convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise Unreadable(f"{path} is not a readable JPEG ({error}). Delete that image in the panel.") from None


def preview(path: Path, longest_side: int) -> bytes:
    buffer = io.BytesIO()
    read(path, longest_side).save(buffer, "JPEG", quality=80)
    return buffer.getvalue()
