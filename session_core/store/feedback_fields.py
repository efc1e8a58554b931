"""A prompt's Feedback <-> its object in the session file. Pure."""

from contextlib import suppress
from typing import Any

from ..model import limits
from ..model.errors import InvalidInput
from ..model.feedback import Feedback, Verdict
from .fields import present, take, take_time


def encode(feedback: Feedback) -> dict[str, Any]:
    fields: dict[str, Any] = {"rating": feedback.rating, "notes": feedback.notes}
    if feedback.best_image is not None:
        fields["best_image"] = feedback.best_image
    if feedback.pictures is not None:
        fields["pictures"] = {str(number): encode_verdict(one) for number, one in sorted(feedback.pictures.items())}
    times = present(rated_at=feedback.rated_at, noted_at=feedback.noted_at, marked_at=feedback.marked_at)
    return {**fields, **times, **present(edits=dict(feedback.edits)), **feedback.unknown}


def encode_verdict(verdict: Verdict) -> dict[str, Any]:
    flags = present(flawed=verdict.flawed, together=verdict.together, imported=verdict.imported)
    return {"rating": verdict.rating, **flags, **present(rated_at=verdict.rated_at), **verdict.unknown}


def decode(fields: dict[str, Any]) -> Feedback:
    """Before format 2 there were no "pictures", which reads as it was meant: the prompt's stars are theirs."""
    rating = 0
    # The earlier pack stored any value as a rating. One that is not 0-5 stays in the file and counts as none.
    with suppress(InvalidInput):
        rating = limits.number(fields.get("rating") or 0, "rating", 0, 5)
        fields.pop("rating", None)
    best = fields.pop("best_image", None)
    pictures = take(fields, "pictures", {}) if fields.get("pictures") is not None else None
    edits = take(fields, "edits", {})
    return Feedback(
        rating,
        take(fields, "notes", ""),
        None if best is None else _picture_number(best),
        take_time(fields, "rated_at"),
        pictures and {_picture_number(key): decode_verdict(take(pictures, key, {})) for key in list(pictures)},
        take_time(fields, "noted_at"),
        take_time(fields, "marked_at"),
        {author: limits.number(number, "An edit's number", 0, 2**53) for author, number in edits.items()},
        fields,
    )


def decode_verdict(fields: dict[str, Any]) -> Verdict:
    rating = limits.number(fields.pop("rating", None) or 0, "A picture's rating", 0, 5)
    flawed, together, imported = (take(fields, flag, False) for flag in ("flawed", "together", "imported"))
    return Verdict(rating, flawed, together, take_time(fields, "rated_at"), fields, imported)


def _picture_number(value: object) -> int:
    return limits.number(value, "A picture's number", 0, limits.RUN_NUMBER)
