"""What the artist tells a session: stars, notes, the best image, standing rules and dismissed traits."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..model import limits
from ..model.errors import InvalidInput, NotFound
from ..model.session import NO_FEEDBACK, Feedback, Session
from . import picture_files
from .library import Store

FIELDS = ("rating", "notes", "notes_was", "best_image")


def save_feedback(store: Store, session_id: str, number: int, prompts: object, run_id: str | None = None) -> None:
    """Change only the fields sent. One bad field refuses them all."""
    if not isinstance(prompts, dict) or not all(isinstance(fields, dict) for fields in prompts.values()):
        raise InvalidInput('prompts must be an object such as {"1": {"rating": 5, "notes": "lovely"}}.')
    changes = {limits.number(key, "A prompt's number", 1, limits.PROMPTS_PER_RUN): prompts[key] for key in prompts}

    def change(session: Session) -> Session:
        run = session.run(number, run_id)
        feedback = dict(run.feedback)
        for prompt, fields in changes.items():
            if prompt > len(run.texts) or fields.get("best_image") is not None:
                pictured = picture_files.of_run(store, store.files(session_id).images, number)
                if prompt > max([len(run.texts), *pictured]):
                    raise NotFound(f"Run {number} has no prompt {prompt}. Its prompts are 1 to {len(run.texts)}.")
                if fields.get("best_image") not in (None, *(image.number for image in pictured.get(prompt, ()))):
                    raise NotFound(f"Prompt {prompt} has no image {fields['best_image']!r:.20}. Choose another.")
            before = feedback.get(prompt, NO_FEEDBACK)
            if (after := _changed(before, fields)) != before:
                feedback[prompt] = after
        if feedback == run.feedback:
            return session
        return session.with_run(replace(run.widened(max(feedback)), feedback=feedback))

    store.update(session_id, change)


def _changed(before: Feedback, fields: Mapping[str, Any]) -> Feedback:
    if unknown := fields.keys() - FIELDS:
        raise InvalidInput(f"A prompt has no field {min(unknown)!r:.40}. Send any of: {', '.join(FIELDS)}.")
    after = before
    if "rating" in fields:
        readable = {key: value for key, value in before.unknown.items() if key != "rating"}
        after = replace(after, rating=limits.number(fields["rating"], "rating", 0, 5), unknown=readable)
    if "notes" in fields:
        notes = limits.text(fields["notes"], "The note", limits.NOTE_CHARACTERS)
        if "notes_was" in fields:
            notes = merged(limits.text(fields["notes_was"], "notes_was", limits.REQUEST_BYTES), before.notes, notes)
            limits.text(notes, "The note, together with what another tab wrote,", limits.NOTE_CHARACTERS)
        after = replace(after, notes=notes)
    if after.rating != before.rating or (after.notes != before.notes and not after.rating):
        after = replace(after, rated_at=round(time.time(), 3))
    if "best_image" in fields:
        best = fields["best_image"]
        after = replace(after, best_image=None if best is None else limits.number(best, "best_image", 0, 10**9))
    return after


def merged(was: str, stored: str, sent: str) -> str:
    """A note that was edited from `was`. Lines that someone else has stored since then are kept."""
    if stored == was:
        return sent
    if sent and sent in stored:
        return stored
    seen = set(was.split("\n"))
    theirs = [line for line in stored.split("\n") if line not in seen and line not in sent]
    return "\n".join([*theirs, sent] if sent else theirs)


def save_rule(store: Store, session_id: str, old: object, new: object) -> None:
    """Add a rule (no `old`), remove one (no `new`) or reword one. The rest stay, so two tabs cannot clash."""
    old, new = (limits.text(rule, "A rule", limits.NOTE_CHARACTERS).strip() for rule in (old, new))
    if not old and not new:
        raise InvalidInput("The rule is empty. Type it first.")

    def change(session: Session) -> Session:
        rules = [new if rule == old else rule for rule in session.rules] + [new]
        rules = tuple(dict.fromkeys(filter(None, rules)))
        if len(rules) > limits.RULES:
            raise InvalidInput(f"A session holds at most {limits.RULES} rules. Remove one first.")
        return session if rules == session.rules else replace(session, rules=rules)

    store.update(session_id, change)


def dismiss_trait(store: Store, session_id: str, phrase: object, dismissed: bool) -> None:
    if not (phrase := limits.text(phrase, "phrase", 200).strip()):
        raise InvalidInput("The phrase is empty. Send one that GET taste listed.")
    store.existing(session_id)

    def change(session: Session) -> Session:
        others = tuple(other for other in session.dismissed if other != phrase)
        wanted = (*others, phrase) if dismissed else others
        return session if set(wanted) == set(session.dismissed) else replace(session, dismissed=wanted)

    store.update(session_id, change)
