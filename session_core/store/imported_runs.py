"""Putting an import's pictures into runs. They are built aside, and many are added in one write of the session."""

import secrets
import shutil
from dataclasses import replace
from pathlib import Path

from ..model.errors import Conflict, DiskFull
from ..model.feedback import Feedback, Verdict
from ..model.session import Run, Session, created_now
from . import discarding, disk, original_files, picture_files
from .arrivals import Arrival
from .ledger import Ledger, Place, Seen
from .originals import RESERVE_BYTES
from .picture_files import LINK, RECORD, THUMBNAIL, UNFINISHED, RunFolder
from .stored_session import StoredSession

PICTURES_PER_RUN = 24


class _Draft:
    """A run that is not yet in the session. Pictures share a prompt if they have the same text, and it is not empty."""

    def __init__(self, staging: Path) -> None:
        if shutil.disk_usage(staging).free < RESERVE_BYTES:
            raise DiskFull("The disk is nearly full. Free some space and import again; only the rest will be added.")
        self.id = secrets.token_hex(8)
        self.folder = staging / self.id
        self.folder.mkdir()
        (self.folder / UNFINISHED).touch()
        self.seen: list[Seen] = []
        self._texts: list[str] = []
        self._stars: list[list[int]] = []

    def add(self, arrival: Arrival) -> Place:
        is_shared = arrival.prompt and arrival.prompt in self._texts
        at = self._texts.index(arrival.prompt) if is_shared else len(self._texts)
        number, folder = len(self._stars[at]) if is_shared else 0, self.folder / f"prompt_{at + 1}"
        folder.mkdir(exist_ok=True)
        (folder / f"img_{number}{RECORD}").write_bytes(picture_files.encode_record(arrival.record))
        if isinstance(arrival.original, Path):
            disk.rename(arrival.original, folder / f"img_{number}{arrival.seen.kind}")
        else:
            (folder / f"img_{number}{LINK}").write_bytes(arrival.original.encoded())
        for ending, path in arrival.files.items():
            disk.rename(path, folder / f"img_{number}{ending}")
        if not is_shared:
            self._texts.append(arrival.prompt)
            self._stars.append([])
        self._stars[at].append(arrival.stars)
        self.seen.append(arrival.seen)
        return Place(self.id, at + 1, number)

    def run(self, number: int) -> Run:
        feedback = {
            prompt: Feedback(pictures={n: Verdict(rating) for n, rating in enumerate(stars) if rating})
            for prompt, stars in enumerate(self._stars, 1)
            if any(stars)
        }
        created = created_now()
        return Run(number, self.id, texts=tuple(self._texts), feedback=feedback, created=created, imported=True)


class ImportedRuns:
    def __init__(self, stored: StoredSession, identity: str, ledger: Ledger, staging: Path) -> None:
        self._stored, self._identity, self._ledger, self._staging = stored, identity, ledger, staging
        self._drafts: list[_Draft] = []
        self._again: list[Arrival] = []

    @property
    def new(self) -> int:
        """How many pictures the next commit will add."""
        return sum(len(draft.seen) for draft in self._drafts)

    @property
    def known(self) -> int:
        """How many files since the last commit were of pictures that the session has had before."""
        return len(self._again)

    def add(self, arrival: Arrival) -> None:
        with disk.disk_errors(self._staging):
            if arrival.seen.pixels in self._ledger.places:
                for path in arrival.files.values():
                    disk.remove(path)
                return self._again.append(arrival)
            if not self._drafts or len(self._drafts[-1].seen) == PICTURES_PER_RUN:
                self._drafts.append(_Draft(self._staging))
            self._ledger.places[arrival.seen.pixels] = self._drafts[-1].add(arrival)

    def commit(self) -> None:
        """The runs' folders go in first, so that a kill leaves no run without its pictures."""
        stored, drafts, again = self._stored, [draft for draft in self._drafts if draft.seen], self._again
        self._drafts, self._again = [], []
        with stored.locked():
            session = stored.load()
            if session.identity != self._identity:
                raise Conflict(f"{stored.name!r} was reset or deleted, so the import has stopped.")
            runs = [draft.run(number) for number, draft in enumerate(drafts, session.run_count + 1)]
            for draft, run in zip(drafts, runs, strict=True):
                discarding.strays(stored, run.number)
                stored.files.images.mkdir(exist_ok=True)
                disk.rename(draft.folder, RunFolder(stored, run.number).path)
                session = session.with_run(run)
            session = self._revisited(session, again)
            stored.update(lambda _: session)
            for run in runs:
                disk.remove(RunFolder(stored, run.number).path / UNFINISHED)
            seen = [*(one for draft in drafts for one in draft.seen), *(arrival.seen for arrival in again)]
            self._ledger.add([draft.id for draft in drafts], seen)

    def _revisited(self, session: Session, again: list[Arrival]) -> Session:
        """A picture that comes again gains what it lacks: an original, or stars if the artist has said nothing."""
        numbers = {run.id: run.number for run in session.runs.values()} if again else {}
        changed: dict[int, Run] = {}
        for arrival in again:
            run_id, prompt, number = self._ledger.places[arrival.seen.pixels]
            if run_id not in numbers:
                continue
            run = changed.get(numbers[run_id]) or session.runs[numbers[run_id]]
            folder = RunFolder(self._stored, run.number)
            listed = picture_files.by_number(folder.prompt(prompt))
            if THUMBNAIL not in listed.get(number, ()):
                continue
            if not listed[number].keys() & picture_files.ORIGINALS:
                _give_original(folder, prompt, number, arrival)
            feedback = run.feedback_on(prompt)
            if arrival.stars and feedback.verdict(number) == Verdict():
                rated = feedback.with_verdict(number, Verdict(arrival.stars, imported=True), folder.numbers(prompt))
                changed[run.number] = run.with_feedback(prompt, rated)
        return replace(session, runs={**session.runs, **changed}) if changed else session


def _give_original(folder: RunFolder, prompt: int, number: int, arrival: Arrival) -> None:
    link_file = folder.file(prompt, number, LINK)
    if original_files.is_untouched(link_file):
        return
    if isinstance(arrival.original, Path):
        disk.rename(arrival.original, folder.file(prompt, number, arrival.seen.kind))
    else:
        disk.write(link_file, [arrival.original.encoded()], durable=False)
    folder.touch()
