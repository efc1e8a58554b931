"""Storing a run, and the Writer's window."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..model import limits
from ..model.feedback import Feedback
from ..model.session import Run, Session
from . import discarding, disk, picture_files
from .picture_files import RunFolder
from .stored_session import StoredSession


def record(stored: StoredSession, new: Run, max_runs: int = 0, awaited: Sequence[Run] = (), joins: bool = True) -> Run:
    """Store `new`, unless it repeats the latest run or an `awaited` one: then it is another pass of that run."""
    limits.number(max_runs, "max_runs", 0, limits.RUN_NUMBER)
    with stored.locked():
        before = after = stored.load()
        recent = [run for run in (*awaited, _last_written(before)) if joins and run and before.holds(run)]
        run = next((run for run in recent if (run.reply, run.summary) == (new.reply, new.summary)), None)
        if run is None:
            run = replace(new, number=before.run_count + 1)
            after = before.with_run(run)
            if before.version:
                discarding.strays(stored, run.number)
            else:
                discarding.vacated(stored.library, stored.name)
        live = [old for old in after.runs.values() if not (old.dropped or old.imported)] if max_runs else []
        outdated = {
            old: _treasured(stored, old) for old in (one.number for one in live[:-max_runs]) if old != run.number
        }
        if outdated:
            runs = (_dropped(old, outdated[n]) if n in outdated else old for n, old in after.runs.items())
            after = replace(after, runs={old.number: old for old in runs if old})
        stored.update(lambda _: after)
        for number, kept in outdated.items():
            with suppress(OSError):
                _remove_pictures(RunFolder(stored, number), kept)
    return run


def _last_written(session: Session) -> Run | None:
    """Imports since then are passed over. None if it has been deleted."""
    number = session.run_count
    while (run := session.runs.get(number)) and run.imported:
        number -= 1
    return run


Kept = dict[int, list[int]]
"""Pictures' numbers, by prompt."""


def _treasured(stored: StoredSession, number: int) -> Kept:
    """The pictures whose originals stay for good."""
    run = stored.load().runs[number]
    kept: Kept = {}
    for prompt, pictures in RunFolder(stored, number).pictures().items() if run.feedback else ():
        if numbers := [
            one.number for one in pictures if one.original and run.feedback_on(prompt).treasures(one.number)
        ]:
            kept[prompt] = numbers
    return kept


def _dropped(run: Run, kept: Kept) -> Run | None:
    """What is left of a run: the prompts that have feedback, if any."""
    left = {
        n: _with_only(one, kept.get(n, [])) for n, one in run.feedback.items() if one.given or one.unknown or n in kept
    }
    if not left:
        return None
    texts = tuple(text if n in left else "" for n, text in enumerate(run.texts[: max(left)], 1))
    return Run(run.number, run.id, "", "", texts, left, dropped=True, unknown_feedback=run.unknown_feedback)


def _with_only(feedback: Feedback, pictures: Sequence[int]) -> Feedback:
    best = feedback.best_image if feedback.best_image in pictures else None
    if feedback.pictures is None:
        return replace(feedback, best_image=best)
    verdicts = {number: feedback.verdict(number) for number in pictures}
    after = replace(feedback, best_image=best, pictures=verdicts or None)
    return (
        after if after.stars == feedback.stars else replace(after, rating=feedback.stars, rated_at=feedback.judged_at)
    )


def _remove_pictures(folder: RunFolder, kept: Kept) -> None:
    if not kept:
        return disk.remove(folder.path)
    keeping = {folder.prompt(prompt): numbers for prompt, numbers in kept.items()}
    for path in list(folder.path.iterdir()):
        if path not in keeping:
            disk.remove(path)
            continue
        for number, files in picture_files.by_number(path).items():
            for file in files.values() if number not in keeping[path] else ():
                disk.remove(path / file.name)
    folder.touch()
