"""A Session <-> the bytes of {id}.json, ours or an earlier pack's. Pure. docs/files.md describes the format."""

import gc
import json
import re
import secrets
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from ..model import limits
from ..model.errors import InvalidInput, Unreadable
from ..model.session import Feedback, Run, Session, memoized
from ..text import reasoning, replies

FORMAT_VERSION = 1
NO_PROMPT = "(No prompt provided for this run)"
NO_SUMMARY = "(No summary provided for this run)"

_HEADER = re.compile(r"\s{0,9}---\s?RUN\s(\d{1,9})\s?---[ \r]{0,9}\n?", re.IGNORECASE)
Value = TypeVar("Value")


def encode(session: Session) -> list[bytes]:
    """The file in pieces, a line for each run. An unchanged run's pieces are the same objects as last time."""
    pieces = [_encode_run(run) for run in session.runs.values()]
    entries = [entry for entry, _ in pieces if entry]
    feedback = [feedback for _, feedback in pieces if feedback]
    feedback += [_member(key, value, 4) for key, value in session.unknown_feedback.items()]
    for members in (entries, feedback):
        members[:1] = [first[1:] for first in members[:1]]
    rest = {
        **session.unknown,
        "rules": session.rules,
        "dismissed_traits": session.dismissed,
        "run_count": session.run_count,
        "revision": secrets.token_hex(8),
    }
    return [
        b'{\n  "format_version": %d,\n  "entries": [' % FORMAT_VERSION,
        *entries,
        b'\n  ],\n  "feedback": {',
        *feedback,
        b"\n  }",
        *(_member(key, value, 2) for key, value in rest.items()),
        b"\n}\n",
    ]


def _json(value: object) -> bytes:
    # backslashreplace spells a lone surrogate, in a key that is not ours, the way JSON does.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")


def _member(key: str, value: object, indent: int) -> bytes:
    return b",\n%s%s: %s" % (b" " * indent, _json(key), _json(value))


@memoized
def _encode_run(run: Run) -> tuple[bytes, bytes]:
    entry, feedback = _plain(run)
    return b",\n    " + _json(entry) if entry else b"", _member(str(run.number), feedback, 4) if feedback else b""


@memoized
def _plain(run: Run) -> tuple[dict[str, Any] | None, dict[str, Any] | None]:
    """The run's entry and its feedback, as json.loads would give them."""
    prompts = {str(number): _encode_feedback(run, number) for number in sorted(run.feedback)}
    feedback = {**run.unknown_feedback, "prompts": {**run.unknown_feedback.get("prompts", {}), **prompts}}
    if run.dropped:
        return None, {**feedback, "id": run.id}
    optional = {"created": run.created, "seeds": list(run.seeds), "model": run.model}
    entry = {
        "prompt": f"--- RUN {run.number} ---\n{run.reply or NO_PROMPT}\n",
        "summary": f"--- RUN {run.number} ---\n{run.summary or NO_SUMMARY}\n",
        "id": run.id,
        "split": _spans(run),
        "split_of": _checksum(run.reply),
        **{key: value for key, value in optional.items() if value},
        **run.unknown,
    }
    return entry, feedback if prompts or run.unknown_feedback else None


def _encode_feedback(run: Run, number: int) -> dict[str, Any]:
    feedback = run.feedback[number]
    text = run.texts[number - 1] if run.dropped else ""
    optional = {"best_image": feedback.best_image, "rated_at": feedback.rated_at or None, "text": text or None}
    known = {key: value for key, value in optional.items() if value is not None}
    return {"rating": feedback.rating, "notes": feedback.notes, **known, **feedback.unknown}


def _spans(run: Run) -> list[list[int] | str]:
    """Each prompt as its place in the reply, which keeps the file half the size; as text if it is not there."""
    spans: list[list[int] | str] = []
    for text in run.texts:
        start = run.reply.find(text)
        spans.append([start, start + len(text)] if start >= 0 else text)
    return spans


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def decode(data: bytes, source: object, known: Session | None = None) -> Session:
    """Runs that equal those of `known` are taken from it, with all that has been derived from them."""
    try:
        with _no_collections():
            return _decode_session(json.loads(data), known.runs if known else {})
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno}: {error.msg}"
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"line {line}: the text is not UTF-8; save it as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = str(error).rstrip(".")
    raise Unreadable(
        f"{source} cannot be read ({cause}). It has not been changed. "
        "Repair it in a text editor, or restore the last good copy in the panel."
    )


@contextmanager
def _no_collections() -> Iterator[None]:
    """Parsing makes so many objects that it would set off a full collection, which stops every thread of the host."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _take(fields: dict[str, Any], key: str, default: Value) -> Value:
    """Remove a field, which must be missing, null or of the default's type."""
    value = fields.pop(key, None)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        kind = {str: "text", list: "a list", dict: "an object"}[type(default)]
        raise ValueError(f'"{key}" should be {kind}, not {value!r:.40}')
    return limits.whole_characters(value) if isinstance(value, str) else value  # pyright: ignore[reportReturnType]


def _texts(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(limits.whole_characters(str(value)) for value in _take(fields, key, []))


def _decode_session(document: Any, known: Mapping[int, Run]) -> Session:
    if not isinstance(document, dict) or not isinstance(document.get("entries"), list):
        raise ValueError('it is not a session: there is no "entries" list')
    if limits.number(document.pop("format_version", 1), '"format_version"', 1, limits.RUN_NUMBER) > FORMAT_VERSION:
        raise ValueError("a newer release of Session Memory wrote it; update the pack")
    document.pop("revision", None)
    entries, feedback = document.pop("entries"), _take(document, "feedback", {})
    run_count = limits.number(document.pop("run_count", None) or 0, '"run_count"', 0, limits.RUN_NUMBER)

    runs: dict[int, Run] = {}
    number = max(0, run_count - len(entries))
    for place, entry in enumerate(entries, 1):
        try:
            run = _unchanged(entry, feedback, known) or _decode_entry(entry, number + 1, feedback)
        except ValueError as error:
            raise ValueError(f"entry {place}: {error}") from None
        if run.number in runs:
            raise ValueError(f"entry {place}: an earlier entry is also RUN {run.number}")
        runs[number := run.number] = run
    run_count = max([run_count, *runs])

    unknown_feedback: dict[str, Any] = {}
    for key, fields in feedback.items():
        if not _is_number(key, limits.RUN_NUMBER):
            unknown_feedback[key] = fields
        elif int(key) > run_count:
            # Under its own key it would pass to the run that gets this number later.
            unknown_feedback[f"{key} (no such run)"] = fields
        else:
            fields = _take({key: fields}, key, {})
            run = Run(int(key), _take(fields, "id", f"dropped-{key}"), dropped=True)
            runs[run.number] = _with_feedback(run, fields)
    rules, dismissed = _texts(document, "rules"), _texts(document, "dismissed_traits")
    return Session(run_count, dict(sorted(runs.items())), rules, dismissed, document, unknown_feedback)


def _unchanged(entry: Any, all_feedback: dict[str, Any], known: Mapping[int, Run]) -> Run | None:
    """After another worker's write, nearly every run is one that is already in memory."""
    header = _HEADER.match(str(entry.get("prompt"))) if known and isinstance(entry, dict) else None
    run = known.get(int(header[1])) if header else None
    if run is None or _plain(run) != (entry, all_feedback.get(str(run.number))):
        return None
    all_feedback.pop(str(run.number), None)
    return run


def _is_number(key: str, most: int) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,8}", key)) and int(key) <= most


def _body(text: str, placeholder: str) -> str:
    header = _HEADER.match(text)
    body = text[header.end() if header else 0 :].removesuffix("\n")
    return "" if body.strip() == placeholder else body


def _decode_entry(entry: Any, next_number: int, all_feedback: dict[str, Any]) -> Run:
    if isinstance(entry, str):
        entry = {"prompt": entry, "summary": entry}
    if not isinstance(entry, dict) or not {"prompt", "summary"} & entry.keys():
        raise ValueError('it has neither a "prompt" nor a "summary"')
    prompt, summary = _take(entry, "prompt", ""), _take(entry, "summary", "")
    header = _HEADER.match(prompt) or _HEADER.match(summary)
    number = limits.number(header[1], "the RUN number", 1, limits.RUN_NUMBER) if header else next_number
    feedback = _take(all_feedback, str(number), {})
    reply = _body(prompt, NO_PROMPT)
    checksum, split = _checksum(reply), _take(entry, "split", [])
    if _take(entry, "split_of", "") == checksum:
        texts = tuple(_spanned(reply, span) for span in split)
    else:
        texts = _split_afresh(reply, len(split), feedback.get("prompts"))
    run = Run(
        number,
        _take(entry, "id", f"{number}-{checksum}"),
        reply,
        _body(summary, NO_SUMMARY),
        texts,
        created=_take(entry, "created", ""),
        seeds=_texts(entry, "seeds"),
        model=_take(entry, "model", ""),
        unknown=entry,
    )
    return _with_feedback(run, feedback) if feedback else run


def _spanned(reply: str, span: Any) -> str:
    match span:
        case str():
            return limits.whole_characters(span)
        case [int(start), int(end)]:
            return reply[start:end]
        case _:
            raise ValueError(f'"split" holds {span!r:.40}, which is neither text nor [start, end]')


def _split_afresh(reply: str, count: int, rated: Any) -> tuple[str, ...]:
    """For an earlier pack's entry (`count` is 0), or one of ours whose text was edited by hand."""
    if not reply.strip():
        return ("",) * count
    # The earlier pack showed unmarked text as one prompt, and that is what a lone rating judged.
    rated_whole = not count and isinstance(rated, dict) and list(rated) == ["1"]
    if not rated_whole or reasoning.has_marked_prompts(reply):
        with suppress(InvalidInput):
            return tuple(replies.split(reply, count))
    return (reply,) * max(count, 1)


def _with_feedback(run: Run, fields: dict[str, Any]) -> Run:
    prompts = _take(fields, "prompts", {})
    numbers = [int(key) for key in prompts if _is_number(key, limits.PROMPTS_PER_RUN)]
    texts = list(run.widened(max(numbers, default=0)).texts)
    feedback: dict[int, Feedback] = {}
    for number in numbers:
        given = _take(prompts, str(number), {})
        if run.dropped:
            texts[number - 1] = _take(given, "text", "")
        feedback[number] = _decode_feedback(given)
    unknown: Mapping[str, Any] = {**fields, "prompts": prompts} if prompts else fields
    return replace(run, texts=tuple(texts), feedback=feedback, unknown_feedback=unknown)


def _decode_feedback(fields: dict[str, Any]) -> Feedback:
    rating = 0
    # The earlier pack stored any value as a rating. One that is not 0-5 stays in the file and counts as none.
    with suppress(InvalidInput):
        rating = limits.number(fields.get("rating") or 0, "rating", 0, 5)
        fields.pop("rating", None)
    best, rated_at = fields.pop("best_image", None), fields.pop("rated_at", None) or 0
    if best is not None:
        best = limits.number(best, '"best_image"', 0, limits.RUN_NUMBER)
    if not isinstance(rated_at, int | float):
        raise ValueError(f'"rated_at" should be a number, not {rated_at!r:.40}')
    return Feedback(rating, _take(fields, "notes", ""), best, rated_at, fields)
