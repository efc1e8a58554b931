"""What the artist has told a whole session <-> its fields in the file. Pure."""

from typing import Any

from ..model import limits
from ..model.session import Focus, Parent, Session
from .fields import present, take, take_texts


def encode(session: Session) -> dict[str, Any]:
    parents = [{"session": parent.name, "identity": parent.identity} for parent in session.parents]
    focus = session.focus and session.focus._asdict()
    seldom = present(rules_everywhere=session.everywhere, inherit_from=parents, focus=focus)
    return {"rules": session.rules, "dismissed_traits": session.dismissed, **seldom}


def decode(document: dict[str, Any]) -> dict[str, Any]:
    """Takes them out of the document, and gives them by their names in a Session."""
    focus = take(document, "focus", {})
    return {
        "rules": take_texts(document, "rules"),
        "dismissed": take_texts(document, "dismissed_traits"),
        "everywhere": take_texts(document, "rules_everywhere"),
        "parents": tuple(map(_parent, take(document, "inherit_from", []))),
        "focus": _focus(focus) if focus else None,
    }


def _parent(fields: object) -> Parent:
    if not isinstance(fields, dict) or not (name := take(fields, "session", "")).strip():
        raise ValueError('each of "inherit_from" should be like {"session": "its name"}')
    return Parent(name, take(fields, "identity", ""))


def _focus(fields: dict[str, Any]) -> Focus:
    def number(key: str) -> int:
        return limits.number(fields.get(key), f'"{key}" in "focus"', 0, limits.RUN_NUMBER)

    picture = None if fields.get("picture") is None else number("picture")
    return Focus(number("run"), take(fields, "run_id", ""), number("prompt"), picture)
