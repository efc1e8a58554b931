"""The encoder as the pack uses it: loaded when needed, and asked about each picture and text only once."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from ..learning import encoder
from ..learning.looks import Look
from ..learning.vectors import Vector
from ..model.errors import InvalidInput, SessionMemoryError, Unreadable
from ..model.lru import Lru
from ..model.picture import Picture
from ..model.session import Parent
from ..store import disk, previews
from ..store.library import Library
from ..store.model_files import ModelFiles
from ..store.vector_cache import VectorCache, key_of

IDLE_SECONDS = 120
REMEMBERED_SESSIONS = 64


class GaveWay(Exception):
    """The encoder was stopped, since a job needs the processor."""


class Subject(NamedTuple):
    """Something that has a vector."""

    key: str
    source: str | Callable[[], Image.Image]


class Named(NamedTuple):
    """A session's looks, as `Learned` last gave them."""

    basis: object = None
    steering: Sequence[Look] = ()
    imported_looks: Sequence[Look] = ()
    portable: Sequence[Look] = ()


def of_text(text: str) -> Subject:
    return Subject(key_of(text), text)


def of_pixels(digest: str, load: Callable[[], Image.Image]) -> Subject:
    return Subject(key_of(digest.encode("utf-16", "replace")), load)


def of_picture(picture: Picture) -> Subject:
    digest = picture.record.pixels or _thumbnail_digest(picture.path, picture.version)
    return of_pixels(digest, partial(_thumbnail, picture.path))


def _thumbnail(path: str) -> Image.Image:
    return previews.read(Path(path))


@lru_cache(maxsize=50_000)
def _thumbnail_digest(path: str, version: str) -> str:
    """For a picture from before format 2, whose full-size pixels were never hashed."""
    with suppress(OSError):
        return key_of(disk.read(path))
    return version


class Sight:
    def __init__(self, library: Library, models: Path) -> None:
        self.files = ModelFiles(models)
        self.cache = VectorCache(library, encoder.VERSION)
        self.named: Lru[str, Named] = Lru(REMEMBERED_SESSIONS)
        """By a session's identity."""
        self.readers_parents: dict[str, Sequence[Parent]] = {}
        """By the key of a session's name, what its Reader's inherit_from last said. Predictions go by that too."""
        self.unreadable: set[str] = set()
        self._encoder: encoder.Encoder | None = None
        self._used = 0.0
        self._gives_way: Callable[[], bool] = bool
        self._unloading: threading.Thread | None = None
        self._lock = threading.Lock()

    @property
    def can_run(self) -> bool:
        """`session-memory serve` may have been installed without these."""
        return all(map(find_spec, ("torch", "safetensors")))

    @property
    def is_ready(self) -> bool:
        return self.files.state == "ready" and self.can_run

    def get_ready(self) -> None:
        if not self.can_run:
            raise InvalidInput("The encoder needs torch and safetensors. Download it from the panel inside ComfyUI.")
        self.files.fetch()

    def vector(self, subject: Subject) -> Vector | None:
        return self.cache.get(subject.key)

    def lacking(self, subjects: Iterable[Subject]) -> list[Subject]:
        distinct = {one.key: one for one in subjects if one.source and one.key not in self.unreadable}
        return [one for one in distinct.values() if self.vector(one) is None]

    def encode(self, subjects: Sequence[Subject], gives_way: Callable[[], bool] = bool) -> None:
        """Raises, and marks the model as failed, if it cannot be loaded or its vectors cannot be kept."""
        texts = {one.key: one.source for one in subjects if isinstance(one.source, str)}
        images: dict[str, Image.Image] = {}
        for key, source in subjects:
            try:
                if not isinstance(source, str):
                    images[key] = source()
            except Unreadable:
                self.unreadable.add(key)
        with self._lock:
            self._gives_way = gives_way
            try:
                model = self._encoder = self._encoder or encoder.Encoder(self.files.folder, self._check)
                rows = [*model.texts(list(texts.values())), *model.pictures(list(images.values()))]
                self.cache.put(dict(zip([*texts, *images], rows, strict=True)))
            except GaveWay:
                raise
            except Exception as error:
                # Whatever a damaged file makes these libraries raise, the pack goes on without the encoder.
                advice = f"If the files in {self.files.folder} are damaged, delete them. Then try again."
                cause = (
                    str(error) if isinstance(error, SessionMemoryError) else f"The encoder failed ({error}). {advice}"
                )
                self._encoder, self.files.error = None, cause
                raise Unreadable(cause) from error
            finally:
                self._used = time.monotonic()
                if self._encoder and not self._unloading:
                    self._unloading = threading.Thread(target=self._unload_when_idle, daemon=True)
                    self._unloading.start()

    def _check(self) -> None:
        if self._gives_way():
            raise GaveWay

    @property
    def is_loaded(self) -> bool:
        return self._encoder is not None

    def _unload_when_idle(self) -> None:
        while True:
            with self._lock:
                if (left := self._used + IDLE_SECONDS - time.monotonic()) <= 0:
                    self._encoder = self._unloading = None
                    return
            time.sleep(left)
