"""A VIDEO input -> its file and its first frame."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from ..model.errors import InvalidInput
from ..store import disk
from ..store.library import Library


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
        digest = hashlib.sha256()
        with av.open(str(path)) as container:
            for packet in container.demux(*container.streams.video, *container.streams.audio):
                digest.update(bytes(packet))
        with av.open(str(path)) as container:
            frame = next(container.decode(video=0), None) if container.streams.video else None
        if frame is None:
            raise InvalidInput("The video has no frames. Check the node that makes it.")
        return Clip(disk.read(path), np.array(frame.to_image()), digest.hexdigest()[:32])
