"""The JSON that the routes answer with."""

import json
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import quote

from ..graph.pauses import Pause
from ..learning import briefing, taste
from ..model import names
from ..model.errors import SessionMemoryError
from ..model.session import NO_FEEDBACK, Prompt, Run, Session, judged
from ..nodes.reader import Reading
from ..store import picture_files
from ..store.library import Store
from ..text import directives
from . import history

Json = dict[str, Any]
PREFIX = "/session_memory/"
EXAMPLES_PER_TRAIT = 5
SHOWN_CHARACTERS = 200_000


def _prompt(session_id: str, prompt: Prompt, pictures: list[picture_files.Image]) -> Json:
    where = f"{PREFIX}image?session={quote(session_id, safe='')}&run={prompt.run}&prompt={prompt.number}"
    feedback = prompt.feedback
    view = {
        "number": prompt.number,
        "text": prompt.text,
        "rating": feedback.rating,
        "notes": feedback.notes,
        "images": [f"{where}&image={image.number}&v={image.version}" for image in pictures],
        "image_numbers": [image.number for image in pictures],
        "best_image": feedback.best_image,
    }
    if "rating" in feedback.unknown:
        view["warning"] = f"The file gives {feedback.unknown['rating']!r:.20} as the rating, not 0-5. Rate it again."
    return view


def _heading(run: Run) -> Json:
    return {"run": run.number, "run_id": run.id, "created": run.created, "dropped": run.dropped}


def run(store: Store, session_id: str, number: int | None) -> Json:
    files = store.files(session_id)
    session = store.load_from(files)
    view = {"session": session_id, "version": session.version, "run_count": session.run_count}
    found = session.latest if number is None else session.run(number)
    if found is None:
        return {**view, "run": 0, "prompts": []}
    pictures = picture_files.of_run(store, files.images, found.number)
    shown = {n: Prompt(found.number, n, "" if found.dropped else found.reply, NO_FEEDBACK) for n in pictures}
    shown.update((prompt.number, prompt) for prompt in found.prompts)
    numbers = list(session.runs)
    at = bisect_left(numbers, found.number)
    return {
        **view,
        **_heading(found),
        "previous": numbers[at - 1] if at else None,
        "next": numbers[at + 1] if at + 1 < len(numbers) else None,
        "latest": numbers[-1],
        "seeds": found.seeds,
        "model": found.model,
        "prompts": [_prompt(session_id, shown[n], pictures.get(n, [])) for n in sorted(shown)],
    }


def place(prompt: Prompt) -> Json:
    return {"run": prompt.run, "number": prompt.number}


def runs(store: Store, session_id: str, query: str, stars: Collection[int], offset: int, limit: int) -> Json:
    files = store.files(session_id)
    session = store.load_from(files)
    found = history.search(session, query, stars)
    page: list[Json] = []
    for one, prompts in found[offset : offset + limit]:
        pictures = picture_files.of_run(store, files.images, one.number)
        page.append({**_heading(one), "prompts": [_prompt(session_id, p, pictures.get(p.number, [])) for p in prompts]})
    return {"total": len(found), "runs": page, "trend": [point._asdict() for point in history.trend(session)]}


def _trait(trait: taste.Trait) -> Json:
    examples = sorted(trait.prompts, key=lambda prompt: -prompt.feedback.rating * trait.effect)[:EXAMPLES_PER_TRAIT]
    return {
        "phrase": trait.phrase,
        "effect": round(trait.effect, 2),
        "confidence": round(trait.confidence, 2),
        "count": len(trait.prompts),
        "mean_with": round(trait.mean_with, 2),
        "mean_without": round(trait.mean_without, 2),
        "examples": [{**place(p), "rating": p.feedback.rating, "text": p.text} for p in examples],
    }


def traits(session: Session) -> Json:
    learned = taste.learn(session)
    return {
        "replicate": [_trait(trait) for trait in learned.replicate],
        "avoid": [_trait(trait) for trait in learned.avoid],
        "ratings": learned.ratings,
        "rules": session.rules,
        "dismissed": session.dismissed,
    }


def reading(upcoming: Reading, output: str) -> Json:
    session, options = upcoming.session, upcoming.options
    view = {"token_budget": options.token_budget, "direction": options.direction, "frozen": upcoming.frozen}
    if output == "system_prompt":
        brief = briefing.brief(session, options)
        return {**view, "text": brief.text, "tokens": brief.tokens, "left_out": brief.left_out}
    text = (directives.memory if output == "session_memory" else directives.feedback)(session, upcoming.max_runs)
    return {**view, "text": text[-SHOWN_CHARACTERS:], "characters": len(text)}


def pause(waiting: Pause) -> Json:
    return {
        "token": waiting.token,
        "session": waiting.session,
        "run": waiting.runs[-1],
        "runs": waiting.runs,
        "node": waiting.node,
        "seconds_left": waiting.seconds_left,
    }


def sessions(store: Store) -> Json:
    """Most recently changed first. No file is read, so a damaged one is listed like any other."""
    found: list[Json] = []
    for session_id in store.session_ids():
        try:
            status = store.files(session_id).document.stat()
        except (OSError, SessionMemoryError):
            continue
        found.append({"session": names.clean(session_id), "changed": status.st_mtime, "bytes": status.st_size})
    return {"sessions": sorted(found, key=lambda one: -one["changed"])}


def rated_lines(session: Session, session_id: str) -> Iterator[str]:
    """JSON Lines. Escaped to ASCII, since some line readers also break at U+2028."""
    for prompt in sorted(judged(session), key=lambda prompt: (prompt.run, prompt.number)):
        if prompt.feedback.rating:
            feedback = {"rating": prompt.feedback.rating, "notes": prompt.feedback.notes}
            yield json.dumps({"session": session_id, **place(prompt), "text": prompt.text, **feedback}) + "\n"
