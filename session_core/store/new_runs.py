"""Storing a run, and the Writer's window."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone

from ..model import limits
from ..model.errors import InvalidInput
from ..model.session import Run, Session
from ..text import reasoning, replies
from . import disk, picture_files, trash
from .library import Store


def draft(
    prompts: Sequence[str], summaries: Sequence[str], count: int | None = None, already_split: bool = False
) -> Run:
    """The run, as yet unnumbered, that the Writer's inputs make. `count` is that of a Prompt List given the same."""
    texts = [reasoning.answer(text, "prompt") for text in prompts]
    summary = "\n".join(dict.fromkeys(filter(None, (reasoning.answer(text, "summary").strip() for text in summaries))))
    if not any(texts) and not summary:
        raise InvalidInput("Both prompt and summary are empty, so there is nothing to store. Connect the LLM's reply.")
    if not any(texts):
        reply, texts = "", []
    elif len(texts) > 1 or already_split:
        texts = [prompt for text in texts for prompt in ([text.strip()] if already_split else _in_item(text, count))]
        reply = replies.joined(texts)
    else:
        reply, texts = texts[0], replies.split(texts[0], count or 0)
    limits.number(len(texts), "The number of prompts", 0, limits.PROMPTS_PER_RUN)
    for name, text in (("prompt", reply), ("summary", summary)):
        limits.text(text, name, limits.RUN_CHARACTERS)
    created = datetime.now(timezone.utc).isoformat(timespec="seconds")
    return Run(0, secrets.token_hex(8), reply, summary, tuple(texts), created=created)


def _in_item(text: str, count: int | None) -> list[str]:
    """An item of a list is one prompt, unless it is plainly a whole reply."""
    return (
        replies.split(text, count or 0) if count is not None or reasoning.has_marked_prompts(text) else [text.strip()]
    )


def record(store: Store, session_id: str, new: Run, max_runs: int, awaited: Sequence[Run] = ()) -> Run:
    """Store `new`, unless it repeats the latest run or an `awaited` one: then it is another pass of that run."""
    limits.number(max_runs, "max_runs", 0, limits.RUN_NUMBER)
    with store.locked():
        before = after = store.load(session_id)
        recent = [run for run in (*awaited, before.runs.get(before.run_count)) if run and before.holds(run)]
        run = next((run for run in recent if (run.reply, run.summary) == (new.reply, new.summary)), None)
        if run is None:
            run = replace(new, number=before.run_count + 1)
            after = before.with_run(run)
            if before.version:
                trash.discard_strays(store, session_id, run.number)
            else:
                trash.vacated(store, session_id)
        live = [number for number, old in after.runs.items() if not old.dropped] if max_runs else []
        outdated = [number for number in live[:-max_runs] if number != run.number]
        store.update(session_id, lambda _: _dropping(after, outdated) if outdated else after)
        for number in outdated:
            with suppress(OSError):
                disk.remove(picture_files.run_folder(store, session_id, number))
    return run


def _dropping(session: Session, numbers: Sequence[int]) -> Session:
    runs = dict(session.runs)
    for number in numbers:
        run = runs[number]
        kept = {n: replace(f, best_image=None) for n, f in run.feedback.items() if f.given or f.unknown}
        if kept:
            texts = tuple(text if n in kept else "" for n, text in enumerate(run.texts[: max(kept)], 1))
            runs[number] = Run(number, run.id, "", "", texts, kept, dropped=True, unknown_feedback=run.unknown_feedback)
        else:
            del runs[number]
    return replace(session, runs=runs)
