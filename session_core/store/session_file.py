"""A Session <-> the bytes of {id}.json, ours or an earlier pack's. Pure. docs/files.md describes the format."""

import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..model import limits
from ..model.errors import NewerFormat, Unreadable
from ..model.feedback import Feedback
from ..model.session import Run, Session, memoized
from . import feedback_fields, migration, steering_fields
from .fields import is_number, present, take, take_texts
from .migration import checksum

FORMAT_VERSION = 2
NO_PROMPT = "(No prompt provided for this run)"
NO_SUMMARY = "(No summary provided for this run)"
REPAIR = "It has not been changed. Repair it in a text editor, or restore the last good copy in the panel."

_HEADER = re.compile(r"\s{0,9}---\s?RUN\s(\d{1,9})\s?---[ \r]{0,9}\n?", re.IGNORECASE)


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
        **present(identity=session.identity),
        **steering_fields.encode(session),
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


def _plain(run: Run) -> tuple[dict[str, Any] | None, dict[str, Any] | None]:
    """The run's entry and its feedback, as json.loads would give them."""
    feedback = _feedback(run)
    if run.dropped:
        return None, {**feedback, "id": run.id, **present(imported=run.imported)}
    entry = {
        "prompt": f"--- RUN {run.number} ---\n{run.reply or NO_PROMPT}\n",
        "summary": f"--- RUN {run.number} ---\n{run.summary or NO_SUMMARY}\n",
        "id": run.id,
        **_split(run),
        **present(created=run.created, seeds=list(run.seeds), model=run.model, imported=run.imported),
        **run.unknown,
    }
    return entry, feedback if run.feedback or run.unknown_feedback else None


@memoized
def _feedback(run: Run) -> dict[str, Any]:
    prompts = {str(number): _encode_feedback(run, number) for number in sorted(run.feedback)}
    return {**run.unknown_feedback, "prompts": {**run.unknown_feedback.get("prompts", {}), **prompts}}


@memoized
def _split(run: Run) -> dict[str, Any]:
    return {"split": _spans(run), "split_of": checksum(run.reply)}


def _encode_feedback(run: Run, number: int) -> dict[str, Any]:
    return {**feedback_fields.encode(run.feedback[number]), **present(text=run.dropped and run.texts[number - 1])}


def _spans(run: Run) -> list[Any]:
    """Each prompt as its place in the reply, which keeps the file half the size; as text if it is not there."""
    starts = map(run.reply.find, run.texts)
    pairs = zip(starts, run.texts, strict=True)
    return [[start, start + len(text), checksum(text)] if start >= 0 else text for start, text in pairs]


def decode(data: bytes, source: object, known: Session | None = None, advice: str = REPAIR) -> Session:
    """Runs that equal those of `known` are taken from it, with all that has been derived from them."""
    try:
        return _decode_session(json.loads(data), known.runs if known else {})
    except NewerFormat as error:
        raise NewerFormat(f"{source} cannot be read: {error}") from None
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno}: {error.msg}"
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"line {line}: the text is not UTF-8; save it as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = str(error).rstrip(".")
    raise Unreadable(f"{source} cannot be read ({cause}). {advice}")


def _decode_session(document: Any, known: Mapping[int, Run]) -> Session:
    document = document if isinstance(document, dict) else {}
    if limits.number(document.pop("format_version", 1), '"format_version"', 1, limits.RUN_NUMBER) > FORMAT_VERSION:
        raise NewerFormat("a newer release of Session Memory wrote it. Update the pack.")
    if not isinstance(document.get("entries"), list):
        raise ValueError('it is not a session: there is no "entries" list')
    document.pop("revision", None)
    entries, feedback = document.pop("entries"), take(document, "feedback", {})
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
        if not is_number(key, limits.RUN_NUMBER):
            unknown_feedback[key] = fields
        elif int(key) > run_count:
            # Under its own key it would pass to the run that gets this number later.
            unknown_feedback[f"{key} (no such run)"] = fields
        else:
            fields = take({key: fields}, key, {})
            run = Run(
                int(key), take(fields, "id", f"dropped-{key}"), dropped=True, imported=take(fields, "imported", False)
            )
            runs[run.number] = _with_feedback(run, fields)
    return Session(
        run_count,
        dict(sorted(runs.items())),
        **steering_fields.decode(document),
        identity=take(document, "identity", ""),
        unknown=document,
        unknown_feedback=unknown_feedback,
    )


def _unchanged(entry: Any, all_feedback: dict[str, Any], known: Mapping[int, Run]) -> Run | None:
    """After another worker's write, nearly every run is one that is already in memory."""
    header = _HEADER.match(str(entry.get("prompt"))) if known and isinstance(entry, dict) else None
    run = known.get(int(header[1])) if header else None
    if run is None or _plain(run) != (entry, all_feedback.get(str(run.number))):
        return None
    all_feedback.pop(str(run.number), None)
    return run


def _body(text: str, placeholder: str) -> str:
    header = _HEADER.match(text)
    body = text[header.end() if header else 0 :].removesuffix("\n")
    return "" if body.strip() == placeholder else body


def _decode_entry(entry: Any, next_number: int, all_feedback: dict[str, Any]) -> Run:
    if isinstance(entry, str):
        entry = {"prompt": entry, "summary": entry}
    if not isinstance(entry, dict) or not {"prompt", "summary"} & entry.keys():
        raise ValueError('it has neither a "prompt" nor a "summary"')
    prompt, summary = take(entry, "prompt", ""), take(entry, "summary", "")
    header = _HEADER.match(prompt) or _HEADER.match(summary)
    number = limits.number(header[1], "the RUN number", 1, limits.RUN_NUMBER) if header else next_number
    feedback = take(all_feedback, str(number), {})
    reply = _body(prompt, NO_PROMPT)
    sum_now, split = checksum(reply), take(entry, "split", [])
    texts = tuple(_spanned(reply, span) for span in split)
    if take(entry, "split_of", "") != sum_now:
        rated = feedback.get("prompts")
        texts = migration.after_edit(reply, split) if split else migration.from_earlier_pack(reply, rated)
    run = Run(
        number,
        take(entry, "id", f"{number}-{sum_now}"),
        reply,
        _body(summary, NO_SUMMARY),
        texts,
        created=take(entry, "created", ""),
        seeds=take_texts(entry, "seeds"),
        model=take(entry, "model", ""),
        imported=take(entry, "imported", False),
        unknown=entry,
    )
    return _with_feedback(run, feedback) if feedback else run


def _spanned(reply: str, span: Any) -> str:
    match span:
        case str():
            return limits.whole_characters(span)
        case [int(start), int(end)] | [int(start), int(end), str()]:
            return reply[start:end]
        case _:
            raise ValueError(f'"split" holds {span!r:.40}, which is neither text nor [start, end, checksum]')


def _with_feedback(run: Run, fields: dict[str, Any]) -> Run:
    prompts = take(fields, "prompts", {})
    numbers = [int(key) for key in prompts if is_number(key, limits.PROMPTS_PER_RUN)]
    texts = list(run.widened(max(numbers, default=0)).texts)
    feedback: dict[int, Feedback] = {}
    for number in numbers:
        given = take(prompts, str(number), {})
        if run.dropped:
            texts[number - 1] = take(given, "text", "")
        feedback[number] = feedback_fields.decode(given)
    unknown: Mapping[str, Any] = {**fields, "prompts": prompts} if prompts else fields
    return replace(run, texts=tuple(texts), feedback=feedback, unknown_feedback=unknown)
