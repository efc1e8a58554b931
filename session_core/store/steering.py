"""What the artist tells a whole session: standing rules, traits to dismiss, whose taste to start from, and a focus."""

from dataclasses import replace

from ..model import limits, names
from ..model.errors import InvalidInput, NotFound
from ..model.session import Focus, Parent, Session
from . import picture_files
from .stored_session import StoredSession


def save_rule(stored: StoredSession, old: object, new: object, everywhere: bool | None = None) -> None:
    """Add a rule (no `old`), remove one (no `new`) or reword one. The rest stay, so two tabs cannot clash.

    A reworded rule stays shared or private, unless `everywhere` says otherwise.
    """
    old, new = (limits.text(rule, "A rule", limits.NOTE_CHARACTERS).strip() for rule in (old, new))
    if not old and not new:
        raise InvalidInput("The rule is empty. Type it first.")

    def change(session: Session) -> Session:
        rules = [new if rule == old else rule for rule in session.rules] + [new]
        rules = tuple(dict.fromkeys(filter(None, rules)))
        if len(rules) > limits.RULES:
            raise InvalidInput(f"A session holds at most {limits.RULES} rules. Remove one first.")
        is_shared = (old if old in session.rules else new) in session.everywhere if everywhere is None else everywhere
        shared = tuple(rule for rule in rules if (is_shared if rule == new else rule in session.everywhere))
        is_same = (rules, shared) == (session.rules, session.everywhere)
        return session if is_same else replace(session, rules=rules, everywhere=shared)

    stored.update(change)


def dismiss_trait(stored: StoredSession, phrase: object, dismissed: bool) -> None:
    if not (phrase := limits.text(phrase, "phrase", 200).strip()):
        raise InvalidInput("The phrase is empty. Send one that GET taste listed.")
    stored.require()

    def change(session: Session) -> Session:
        others = tuple(other for other in session.dismissed if other != phrase)
        wanted = (*others, phrase) if dismissed else others
        return session if set(wanted) == set(session.dismissed) else replace(session, dismissed=wanted)

    stored.update(change)


def inherit(stored: StoredSession, parent_id: str, wanted: bool) -> None:
    """Add a parent or remove one, which need not exist any more."""
    other = StoredSession(stored.library, parent_id)
    if wanted:
        other.require()
        if names.key(other.name) == names.key(stored.name):
            raise InvalidInput("A session cannot inherit from itself. Choose another.")

    def is_meant(parent: Parent) -> bool:
        return names.key(StoredSession(stored.library, *parent).name) == names.key(other.name)

    def change(session: Session) -> Session:
        added = [Parent(other.name, other.load().identity)] if wanted else []
        parents = (*(parent for parent in session.parents if not is_meant(parent)), *added)
        if len(parents) > limits.PARENTS:
            raise InvalidInput(f"A session inherits from at most {limits.PARENTS} others. Remove one first.")
        return session if set(parents) == set(session.parents) else replace(session, parents=parents)

    stored.update(change)


def set_focus(
    stored: StoredSession, number: int, run_id: str | None, prompt: int, picture: int | None, sees: bool
) -> None:
    """Unless the pack `sees`, it can tell an LLM nothing of a picture that has no prompt."""

    def change(session: Session) -> Session:
        run = session.run(number, run_id)
        pictures = [one.number for one in picture_files.catalogue(stored, run).get(prompt, ())]
        if prompt not in (one.number for one in run.prompts) or picture not in (*pictures, None):
            raise NotFound(f"Run {number} has no such prompt or picture. Choose another.")
        if not run.texts[prompt - 1] and not (sees and pictures):
            raise InvalidInput("That picture has no prompt. To describe it, download the encoder in the Taste tab.")
        focus = Focus(number, run.id, prompt, picture)
        return session if focus == session.focus else replace(session, focus=focus)

    stored.update(change)


def clear_focus(stored: StoredSession, only: Focus | None = None) -> None:
    """With `only`, a focus that has been set since that one stays."""
    stored.update(lambda now: replace(now, focus=None) if now.focus and only in (None, now.focus) else now)
