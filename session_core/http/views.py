"""The JSON that the routes answer with."""

import json
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ..graph.passes import Batch
from ..graph.pauses import Pause
from ..model import names
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt, Run
from ..nodes import lessons
from ..nodes.lessons import Learned
from ..nodes.sight import Sight
from ..store import restoring
from ..store.fields import present
from ..store.library import Library
from ..store.picture_files import RunFolder
from ..store.stored_session import StoredSession
from ..store.trash import Item
from . import history
from .ranking import Entry

Json = dict[str, Any]
Predicted = Mapping[tuple[int, int], float | None]
"""Stars, by prompt and picture."""
PREFIX = "/session_memory/"


def file_name(session_id: str, run: int, prompt: int, number: int, ending: str) -> str:
    return f"{names.for_download(session_id)} {run}-{prompt}-{number}{ending}"


def _judged(run: Run, prompt: Prompt, picture: Picture) -> Json:
    verdict, recipe = prompt.feedback.verdict(picture.number), run.recipe_of(picture)
    view = {"number": picture.number, "rating": verdict.rating, "flawed": verdict.flawed}
    return {**view, "seed": recipe.seed, "settings": recipe.settings}


def _where(session_id: str, run: int, picture: Picture) -> str:
    place = f"run={run}&prompt={picture.prompt}&image={picture.number}"
    return f"session={quote(session_id, safe='')}&{place}&v={picture.version}"


def thumbnail_url(session_id: str, run: int, picture: Picture) -> str:
    return f"{PREFIX}image?{_where(session_id, run, picture)}"


def _picture(session_id: str, run: Run, prompt: Prompt, picture: Picture, predicted: Predicted) -> Json:
    where = _where(session_id, run.number, picture)
    view, original = _judged(run, prompt, picture), picture.original
    return {
        **view,
        "url": thumbnail_url(session_id, run.number, picture),
        "seed_text": "" if view["seed"] is None else str(view["seed"]),
        "original": f"{PREFIX}original?{where}" if original else None,
        "original_name": file_name(session_id, run.number, prompt.number, picture.number, original)
        if original
        else None,
        "video": picture.record.video,
        "workflow": f"{PREFIX}workflow?{where}" if picture.has_workflow else None,
        "predicted": predicted.get((prompt.number, picture.number)),
    }


def _prompt(session_id: str, run: Run, prompt: Prompt, pictures: Sequence[Picture], predicted: Predicted) -> Json:
    feedback, numbers = prompt.feedback, [picture.number for picture in pictures]
    shown = [_picture(session_id, run, prompt, picture, predicted) for picture in pictures]
    view = {
        "number": prompt.number,
        "text": prompt.text,
        "rating": prompt.rating,
        "notes": feedback.notes,
        "images": [picture["url"] for picture in shown],
        "image_numbers": numbers,
        "best_image": feedback.best_image,
        "cover": feedback.cover(numbers),
        "pictures": shown,
    }
    if "rating" in feedback.unknown:
        view["warning"] = f"The file gives {feedback.unknown['rating']!r:.20} as the rating, not 0-5. Rate it again."
    return view


def _heading(run: Run) -> Json:
    return {"run": run.number, "run_id": run.id, "created": run.created, "dropped": run.dropped}


def _predicted(learned: Learned, run: Run, texts: Mapping[int, Prompt], pictures: Sequence[Picture]) -> Predicted:
    if not learned.predictor.knows_anything:
        return {}
    stars, _ = learned.predictor.predict([learned.candidate(run, texts[one.prompt].text, one) for one in pictures])
    return dict(zip(((one.prompt, one.number) for one in pictures), stars.tolist(), strict=True))


def run(stored: StoredSession, number: int | None, sight: Sight | None = None) -> Json:
    """With `sight`, each picture has the stars predicted for it."""
    session = stored.load()
    view = {"session": stored.name, "identity": session.identity, "version": session.version}
    view |= {"run_count": session.run_count, "now": time.time()}
    found = session.latest if number is None else session.run(number)
    if not session.version:
        view |= present(renamed_to=stored.successor(), good_copy=restoring.has_good_copy(stored))
    if found is None:
        return {**view, "run": 0, "prompts": []}
    pictures = RunFolder(stored, found.number).pictures()
    shown = {n: Prompt(found.number, n, "" if found.dropped else found.reply) for n in pictures}
    shown.update((prompt.number, prompt) for prompt in found.prompts)
    every = [picture for listed in pictures.values() for picture in listed]
    predicted = _predicted(lessons.learned(stored, session, sight), found, shown, every) if sight and every else {}
    recipes = [picture.record.recipe for picture in every]
    models = [recipe.settings["model"] for recipe in recipes if "model" in recipe.settings]
    numbers = list(session.runs)
    at = bisect_left(numbers, found.number)
    return {
        **view,
        **_heading(found),
        "previous": numbers[at - 1] if at else None,
        "next": numbers[at + 1] if at + 1 < len(numbers) else None,
        "latest": numbers[-1],
        "seeds": list(dict.fromkeys([*found.seeds, *(str(one.seed) for one in recipes if one.seed is not None)])),
        "model": models[-1] if models else found.model,
        "prompts": [_prompt(stored.name, found, shown[n], pictures.get(n, []), predicted) for n in sorted(shown)],
    }


def place(prompt: Prompt) -> Json:
    return {"run": prompt.run, "number": prompt.number}


def runs(stored: StoredSession, found: Sequence[tuple[Run, list[history.Match] | None]]) -> list[Json]:
    page: list[Json] = []
    for one, matches in yielding(found):
        pictures = RunFolder(stored, one.number).pictures()
        prompts = [_prompt(stored.name, one, m.prompt, m.among(pictures), {}) for m in history.all_of(one, matches)]
        page.append({**_heading(one), "prompts": prompts})
    return page


def ranked(stored: StoredSession, entries: Sequence[Entry]) -> list[Json]:
    page: list[Json] = []
    for one, prompt, picture, stars in yielding(entries):
        # Listed afresh, since an original may have come or gone.
        pictures = history.Match(prompt, [picture.number] if picture else []).among(
            RunFolder(stored, one.number).pictures()
        )
        predicted = {(prompt.number, picture.number): stars for picture in pictures}
        page.append({**_heading(one), "prompts": [_prompt(stored.name, one, prompt, pictures, predicted)]})
    return page


def _present_name(library: Library, session_id: str, identity: str) -> str:
    return StoredSession(library, session_id, identity).name if identity else session_id


def pause(library: Library, waiting: Pause) -> Json:
    return {
        "token": waiting.token,
        "session": _present_name(library, waiting.session, waiting.identity),
        "run": waiting.runs[-1],
        "runs": waiting.runs,
        "node": waiting.node,
        "seconds_left": waiting.seconds_left,
    }


def batch(library: Library, underway: Batch) -> Json:
    session_id, line = _present_name(library, underway.session, underway.identity), underway.line
    return {"session": session_id, "node": line.editor, "pass": underway.current_pass, "passes": line.size}


def item(kept: Item, name: str) -> Json:
    fields = ("kind", "run", "run_id", "prompt", "image", "deleted")
    return {"name": name, **{field: getattr(kept, field) for field in fields}}


def rated_lines(stored: StoredSession) -> Iterator[str]:
    """JSON Lines. Escaped to ASCII, since some line readers also break at U+2028."""
    for run in yielding(stored.load().runs.values()):
        prompts = [prompt for prompt in run.prompts if prompt.rating or prompt.feedback.has_flawed]
        listed = RunFolder(stored, run.number).pictures() if prompts else {}
        for prompt in prompts:
            line = {"session": stored.name, **place(prompt), "text": prompt.text, "rating": prompt.rating}
            pictures = [_judged(run, prompt, picture) for picture in listed.get(prompt.number, ())]
            yield json.dumps({**line, "notes": prompt.feedback.notes, "pictures": pictures}) + "\n"
