"""A VIDEO input -> its file and its first frame."""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from ..model.errors import InvalidInput
from ..store import disk, pixels
from ..store.library import Library
from . import tensors


class Clip(NamedTuple):
    data: bytes
    first_frame: NDArray[np.uint8]
    digest: str
    """Of its sound and pictures, so that the same clip with other metadata is the same."""


def saved(library: Library, video: Any, metadata: Mapping[str, Any]) -> Clip:
    if not hasattr(video, "save_to"):
        raise InvalidInput(f"video must be a VIDEO, not {type(video).__name__}. Connect Create Video or Load Video.")
    with library.staging() as folder:
        path = folder / "clip.mp4"
        video.save_to(str(path), metadata=metadata or None)
        with av.open(str(path)) as container:
            frame = next(container.decode(video=0), None) if container.streams.video else None
        if frame is None:
            raise InvalidInput("The video has no frames. Check the node that makes it.")
        # An encoder may give other bytes for the same frames. But a file's frames might not fit in memory.
        is_encoded_here = type(video).__name__ == "VideoFromComponents"
        digest = hashlib.sha256()
        for piece in _components(video.get_components()) if is_encoded_here else _packets(path):
            digest.update(piece)
        return Clip(disk.read(path), np.array(frame.to_image()), digest.hexdigest()[:32])


def _components(clip: Any) -> Iterator[bytes]:
    yield str(clip.frame_rate).encode()
    yield from (pixels.digest(tensors.to_bytes(frame)).encode() for frame in clip.images)
    if clip.audio:
        yield clip.audio["waveform"].detach().float().cpu().numpy().tobytes()


def _packets(path: Path) -> Iterator[bytes]:
    with av.open(str(path)) as container:
        yield from map(bytes, container.demux(*container.streams.video, *container.streams.audio))
