"""The full-size images of a pass, kept until the pause at the end of its batch says which are liked."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from ..model.feedback import LIKED
from ..model.session import Run
from ..store.picture_files import RunFolder
from ..store.stored_session import StoredSession

Place = tuple[int, int, int]
"""Run, prompt and picture."""


class HeldImages:
    def __init__(self, stored: StoredSession, run: Run, images: Sequence[tuple[int, int, Any]]) -> None:
        """Each image comes with the numbers of its prompt and its picture."""
        self.stored, self.run = stored, run
        self._places = [(run.number, prompt, number) for prompt, number, _ in images]
        self._images = [image[None].cpu() for _, _, image in images]
        self._file: IO[bytes] | None = None

    def put_aside(self) -> None:
        """Into a file that goes when this object does, so that a long batch takes no more memory than a short one."""
        import torch

        # If the disk has no room, they stay where they are.
        with suppress(OSError, RuntimeError):
            if self._images:
                file = tempfile.TemporaryFile(dir=self.stored.library.scratch())  # noqa: SIM115
                torch.save(self._images, file)
                file.flush()
                self._file, self._images = file, []

    def liked(self) -> dict[Place, Any]:
        import torch

        session = self.stored.load()
        if not session.holds(self.run):
            return {}
        run, folder = session.runs[self.run.number], RunFolder(self.stored, self.run.number)
        liked = {
            at: place
            for at, place in enumerate(self._places)
            if run.feedback_on(place[1]).verdict(place[2]).stars >= LIKED and folder.file(*place[1:]).exists()
        }
        images = self._images
        if liked and self._file:
            self._file.seek(0)
            images = torch.load(self._file, weights_only=True)
        return {place: images[at] for at, place in liked.items()}

    def __del__(self) -> None:
        if self._file:
            self._file.close()
