"""Image tensors [H, W, C] <-> bytes a channel, and thumbnails. It needs torch, so it is imported late."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ..model.errors import InvalidInput
from ..store import previews
from ..store.pixels import QUALITY, Pixels, thumbnail_size

STRIP_VALUES = 384 * 1024
"""Floats converted at a time: few enough to stay in the processor's cache."""


def frames(batch: object, name: str = "thumbnail_images") -> list[torch.Tensor]:
    """The images of an IMAGE input, as views."""
    if isinstance(batch, torch.Tensor) and batch.is_floating_point():
        images = batch[None] if batch.ndim == 3 else batch
        if images.ndim == 4 and images.shape[3] in (1, 3, 4) and 0 not in images.shape[1:]:
            return list(images.detach())
    found = f"{batch.dtype} {list(batch.shape)}" if isinstance(batch, torch.Tensor) else type(batch).__name__
    raise InvalidInput(f"{name} must be floats shaped [batch, height, width, 1, 3 or 4], not {found}.")


def thumbnail(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(shrunk(pixels)).save(buffer, "JPEG", quality=QUALITY)
    return buffer.getvalue()


def shrunk(pixels: Pixels) -> Pixels:
    """RGB, with transparency over white."""
    if pixels.shape[2] == 4:
        pixels = np.array(previews.over_white(Image.fromarray(pixels)))
    height, width = pixels.shape[:2]
    size = thumbnail_size(height, width)
    if size == (height, width):
        return pixels
    if _torch_has_lanczos():
        return _lanczos(pixels, size)
    return np.asarray(Image.fromarray(pixels).resize((size[1], size[0]), Image.Resampling.LANCZOS))


def to_bytes(image: torch.Tensor) -> Pixels:
    """RGB or RGBA. Values are cut off, not rounded, as in ComfyUI's own saved images."""
    height, width, channels = image.shape
    pixels = np.empty((height, width, max(channels, 3)), np.uint8)
    image = image.cpu()
    rows = max(1, STRIP_VALUES // (width * channels))
    for top in range(0, height, rows):
        strip = image[top : top + rows].float().numpy()
        # NaN survives the clip, and the cast makes it 0.
        with np.errstate(invalid="ignore", over="ignore"):
            scaled = strip * np.float32(255)
            pixels[top : top + rows] = scaled.clip(0, 255, out=scaled)
    return pixels


def _lanczos(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    planes = torch.from_numpy(pixels)[None].permute(0, 3, 1, 2)
    return torch.nn.functional.interpolate(planes, size, mode="lanczos", antialias=True)[0].permute(1, 2, 0).numpy()


@cache
def _torch_has_lanczos() -> bool:
    """From torch 2.13 on. It gives Pillow's result several times faster."""
    try:
        _lanczos(np.zeros((2, 2, 3), np.uint8), (1, 1))
    except (NotImplementedError, ValueError, RuntimeError):
        return False
    return True


def load(path: Path) -> torch.Tensor:
    """A stored picture as a batch of one."""
    return torch.from_numpy(np.array(previews.read(path)))[None].float().div_(255)
