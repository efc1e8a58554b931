"""The encoder's files: whether they are there, and fetching them when the artist asks."""

import hashlib
import shutil
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..model.errors import SessionMemoryError, StorageFailure
from . import disk


class Source(NamedTuple):
    repository: str
    revision: str
    files: Mapping[str, tuple[int, str]]
    """Each one's size and SHA-256."""


SIGLIP = Source(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    {
        "config.json": (253, "fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7"),
        "tokenizer.json": (34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"),
        "model.safetensors": (1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
    },
)


class ModelFiles:
    def __init__(self, models: Path, source: Source = SIGLIP) -> None:
        self._source = source
        self.folder = models / source.repository.rpartition("/")[2]
        self.size = sum(size for size, _ in source.files.values())
        self.error = ""
        """Why the last download failed, or why the files could not be loaded."""
        self._downloading = threading.Lock()

    @property
    def state(self) -> str:
        if self._downloading.locked():
            return "downloading"
        return "failed" if self.error else "absent" if self._missing() else "ready"

    @property
    def fetched(self) -> int:
        paths = (path for name in self._source.files for path in (self.folder / name, self._partial(name)))
        return min(self.size, sum(disk.size(path) for path in paths))

    def fetch(self) -> None:
        """In the background. What has arrived is kept, so that asking again carries on from there."""
        if self._downloading.acquire(blocking=False):
            self.error = ""
            if self._missing():
                threading.Thread(target=self._fetch_all, daemon=True).start()
            else:
                self._downloading.release()

    def _missing(self) -> list[str]:
        return [name for name in self._source.files if not (self.folder / name).is_file()]

    def _partial(self, name: str) -> Path:
        return self.folder / f"{name}.part"

    def _fetch_all(self) -> None:
        try:
            with disk.Lock(self.folder / ".lock").held():
                for name in self._missing():
                    self._fetch_one(name)
        except SessionMemoryError as error:
            self.error = str(error)
        finally:
            self._downloading.release()

    def _fetch_one(self, name: str) -> None:
        partial, (size, checksum) = self._partial(name), self._source.files[name]
        try:
            if disk.size(partial) < size:
                self._download(name, partial, size)
        except Exception as error:
            # Which errors the hub's client raises depends on its version.
            raise StorageFailure(
                f"The download of {name} stopped ({error}). Try again to carry on, or put the files of "
                f"huggingface.co/{self._source.repository} in {self.folder} yourself."
            ) from error
        digest = hashlib.sha256()
        for piece in disk.pieces(disk.opened(partial)):
            digest.update(piece)
        if digest.hexdigest() != checksum:
            disk.remove(partial)
            raise StorageFailure(f"{name} arrived damaged. Try again.")
        disk.rename_all([(partial, self.folder / name)])

    def _download(self, name: str, partial: Path, size: int) -> None:
        # Not hf_hub_download, which starts again from nothing after a break.
        from huggingface_hub import file_download, hf_hub_url, try_to_load_from_cache

        repository, revision, _ = self._source
        if isinstance(cached := try_to_load_from_cache(repository, name, revision=revision), str):
            shutil.copyfile(cached, partial)
            return
        with open(partial, "ab") as file:
            url = hf_hub_url(repository, name, revision=revision)
            file_download.http_get(url, file, resume_size=file.tell(), expected_size=size)
