"""What the artist tells a whole session: standing rules, traits to dismiss, and what to make more of."""

from dataclasses import replace

from ..model import limits
from ..model.errors import InvalidInput, NotFound
from ..model.session import Focus, Session
from . import picture_files
from .stored_session import StoredSession


def save_rule(stored: StoredSession, old: object, new: object) -> None:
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


def set_focus(stored: StoredSession, number: int, run_id: str | None, prompt: int, picture: int | None) -> None:
    def change(session: Session) -> Session:
        run = session.run(number, run_id)
        pictures = [one.number for one in picture_files.catalogue(stored, run).get(prompt, ())]
        if prompt not in (one.number for one in run.prompts) or picture not in (*pictures, None):
            raise NotFound(f"Run {number} has no such prompt or picture. Choose another.")
        focus = Focus(number, run.id, prompt, picture)
        return session if focus == session.focus else replace(session, focus=focus)

    stored.update(change)


def clear_focus(stored: StoredSession, only: Focus | None = None) -> None:
    """With `only`, a focus that has been set since that one stays."""
    stored.update(lambda now: replace(now, focus=None) if now.focus and only in (None, now.focus) else now)
