"""What the Editor and an import must agree on: a picture's hash, and its thumbnail's size and quality."""

import hashlib
import math
import zlib

import numpy as np
from numpy.typing import NDArray

MOST_PIXELS = 1_000_000
LONGEST_SIDE = 65_500
"""JPEG's own limit."""
QUALITY = 85

Pixels = NDArray[np.uint8]


def digest(pixels: Pixels) -> str:
    """Tells pictures apart by all their pixels. Bands are summed first, which is several times quicker than SHA."""
    sums = [zlib.crc32(band.data) for band in np.array_split(pixels.reshape(-1), 16)]
    return hashlib.sha256(repr((pixels.shape, sums)).encode()).hexdigest()[:32]


def thumbnail_size(width: int, height: int) -> tuple[int, int]:
    scale = min(1, math.sqrt(MOST_PIXELS / (height * width)), LONGEST_SIDE / max(height, width))
    return max(1, int(width * scale)), max(1, int(height * scale))
