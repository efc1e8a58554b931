"""What a Reader tells the LLM that the session's file alone does not settle: looks, inherited rules and the focus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..learning import inheritance, looks
from ..learning.briefing import Lessons
from ..learning.looks import Look
from ..model.session import Session, own_judged
from ..store import picture_files
from ..store.stored_session import StoredSession
from .lessons import Learned, learned, lessons_of, taste_of
from .lineage import Source
from .sight import Named, Sight


@dataclass(frozen=True)
class Outlook:
    """It is held with the session, since vectors that come later, and changes to a parent, would alter it."""

    looks: Sequence[Look]
    rules: Sequence[str]
    focus: str
    """The prompt to make more of, or the looks of a picture that has none."""

    def lessons(self, session: Session) -> Lessons:
        return replace(lessons_of(session, self.looks), rules=self.rules, focus=self.focus)


def of(stored: StoredSession, session: Session, sight: Sight, parents: Sequence[Source]) -> Outlook:
    """For a job, which should not wait: the looks are those last named in the background, a rating or two behind."""
    seen = _latest(stored, session, sight)
    rules = [*session.rules, *(rule for source in parents for rule in source.session.shared_rules)]
    return Outlook(asked_for(seen, session, sight, parents), [*dict.fromkeys(rules)], _focus(stored, session, sight))


def asked_for(seen: Named | Learned, session: Session, sight: Sight, parents: Sequence[Source]) -> list[Look]:
    def kept(found: Sequence[Look], by: Session) -> list[Look]:
        dismissed = {phrase.casefold() for phrase in by.dismissed}
        return [look for look in found if look.phrase.casefold() not in dismissed]

    offers = [
        inheritance.offered(other.name, taste_of(its), kept(_latest(other, its, sight).portable, its))
        for other, its in parents
    ]
    own, imported = kept(seen.steering, session), kept(seen.imported_looks, session)
    return inheritance.blended(own, imported, [kept(offer, session) for offer in offers], own_judged(session))


def _latest(stored: StoredSession, session: Session, sight: Sight) -> Named | Learned:
    named = sight.named.get(session.identity) if sight.is_ready else None
    return named or (learned(stored, session, sight) if sight.cache.stamp() else Named())


def _focus(stored: StoredSession, session: Session, sight: Sight) -> str:
    if not (focus := session.focused):
        return ""
    run = session.runs[focus.run]
    if text := next((prompt.text for prompt in run.prompts if prompt.number == focus.prompt), ""):
        return text
    pictures = picture_files.catalogue(stored, run).get(focus.prompt, ())
    picture = next((one for one in pictures if focus.picture in (None, one.number)), None)
    known = learned(stored, session, sight)
    return ", ".join(looks.described(known.candidate(run, "", picture), known.phrases))
