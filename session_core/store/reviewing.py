"""Saving stars, notes and marks. An edit may arrive late or twice, and still counts once, from when it was made."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..model import limits
from ..model.errors import Conflict, InvalidInput, NotFound
from ..model.feedback import Feedback
from ..model.session import Run
from ..text import notes
from .picture_files import RECORD, RunFolder
from .stored_session import StoredSession

FIELDS = ("rating", "seen", "pictures", "notes", "notes_was", "best_image")
PICTURE_FIELDS = ("rating", "flawed")
REMEMBERED_AUTHORS = 16


@dataclass(frozen=True)
class Edit:
    author: str
    number: int
    made_at: float

    @classmethod
    def read(cls, given: object) -> "Edit":
        fields = _object(given, "edit", ("author", "number", "made_at"))
        return cls(
            limits.text(fields.get("author"), "The edit's author", 40),
            limits.number(fields.get("number"), "The edit's number", 0, 2**53),
            min(round(limits.moment(fields.get("made_at"), "made_at"), 3), _now()),
        )


def save_feedback(
    stored: StoredSession, number: int, prompts: object, run_id: str | None = None, edit: Edit | None = None
) -> None:
    """Change only the fields sent. One bad field refuses them all."""
    if not isinstance(prompts, dict) or not all(isinstance(fields, dict) for fields in prompts.values()):
        raise InvalidInput('prompts must be an object such as {"1": {"rating": 5, "notes": "lovely"}}.')
    changes = {limits.number(key, "A prompt's number", 1, limits.PROMPTS_PER_RUN): prompts[key] for key in prompts}

    def change(run: Run) -> Run:
        folder = RunFolder(stored, number)
        for prompt, fields in changes.items():
            if prompt > len(run.texts) and prompt > max(folder.pictures(), default=0):
                raise NotFound(f"Run {number} has no prompt {prompt}. Its prompts are 1 to {len(run.texts)}.")
            review = _Review(folder, prompt, _object(fields, "A prompt", FIELDS))
            before = run.feedback_on(prompt)
            run = run.with_feedback(prompt, review.edited(before, edit) if edit else review.set(before))
        return run

    stored.update_run(number, run_id, change)


def _now() -> float:
    return round(time.time(), 3)


def _object(given: object, name: str, known: Collection[str] | None = None) -> Mapping[str, Any]:
    if not isinstance(given, dict):
        raise InvalidInput(f"{name} must be an object, not {given!r:.40}.")
    if known is not None and (unknown := given.keys() - known):
        raise InvalidInput(f"{name} has no field {min(unknown)!r:.40}. Send any of: {', '.join(known)}.")
    return given


class _Review:
    """The fields sent for one prompt."""

    def __init__(self, folder: RunFolder, prompt: int, fields: Mapping[str, Any]) -> None:
        self._folder, self._prompt, self._fields = folder, prompt, fields
        self._pictures = folder.numbers(prompt)

    def edited(self, before: Feedback, edit: Edit) -> Feedback:
        if edit.number <= before.edits.get(edit.author, -1):
            return before
        others = [pair for pair in before.edits.items() if pair[0] != edit.author][1 - REMEMBERED_AUTHORS :]
        return replace(self._applied(before, edit.made_at), edits={**dict(others), edit.author: edit.number})

    def set(self, before: Feedback) -> Feedback:
        """A request that does not say when it was made is the newest, and one that changes no value changes nothing."""
        after = self._applied(before, _now())
        return before if self._values(after) == self._values(before) else after

    def _values(self, feedback: Feedback) -> tuple[object, ...]:
        verdicts = [(verdict.rating, verdict.flawed) for verdict in map(feedback.verdict, self._pictures)]
        return feedback.stars, feedback.notes, feedback.best_image, feedback.unknown, verdicts

    def _applied(self, feedback: Feedback, at: float) -> Feedback:
        fields, feedback = self._fields, feedback.as_of(_now())
        if "rating" in fields or "pictures" in fields:
            feedback = replace(feedback, unknown={k: v for k, v in feedback.unknown.items() if k != "rating"})
        if "rating" in fields:
            feedback = feedback.rated(
                limits.number(fields["rating"], "rating", 0, 5), self._pictures, self._seen(feedback), at
            )
        for key, given in _object(fields.get("pictures", {}), "pictures").items():
            feedback = self._judged(feedback, key, _object(given, "A picture", PICTURE_FIELDS), at)
        if "notes" in fields:
            feedback = replace(feedback, notes=self._notes(feedback.notes), noted_at=at)
        if "best_image" in fields:
            best = None if fields["best_image"] is None else self._number(fields["best_image"])
            # A mark on a picture that has since been deleted must not hold up what was sent with it.
            if best in (None, *self._pictures) and feedback.marked_at <= at:
                feedback = replace(feedback, best_image=best, marked_at=at)
        return feedback

    def _seen(self, feedback: Feedback) -> list[int]:
        seen = self._fields.get("seen", [number for number in self._pictures if not feedback.verdict(number).flawed])
        if not isinstance(seen, list):
            raise InvalidInput(f"seen must be a list of pictures' numbers, not {seen!r:.40}.")
        return [limits.number(number, "A picture's number", 0, limits.RUN_NUMBER) for number in seen]

    def _number(self, given: object) -> int:
        """That of a picture which the prompt has, or once had."""
        number = limits.number(given, "A picture's number", 0, limits.RUN_NUMBER)
        if number not in self._pictures and not self._folder.file(self._prompt, number, RECORD).exists():
            raise NotFound(f"Prompt {self._prompt} has no image {number}. Choose another.")
        return number

    def _judged(self, feedback: Feedback, key: str, given: Mapping[str, Any], at: float) -> Feedback:
        number = self._number(key)
        if number not in self._pictures:
            raise Conflict(
                f"That image of prompt {self._prompt} has been deleted. Restore it from the trash to rate it."
            )
        old = feedback.verdict(number)
        rating = limits.number(given.get("rating", old.rating), "rating", 0, 5)
        flawed = limits.flag(given.get("flawed", old.flawed), "flawed")
        new = replace(old, rating=rating, flawed=flawed, together=old.together and "rating" not in given, rated_at=at)
        return feedback.with_verdict(number, new, self._pictures) if old.rated_at <= at else feedback

    def _notes(self, stored: str) -> str:
        sent = limits.text(self._fields["notes"], "The note", limits.NOTE_CHARACTERS)
        was = limits.text(self._fields.get("notes_was", stored), "notes_was", limits.REQUEST_BYTES)
        merged = notes.merged(was, stored, sent)
        return limits.text(merged, "The note, together with what another tab wrote,", limits.NOTE_CHARACTERS)
