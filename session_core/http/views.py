"""The JSON that the routes answer with."""

import json
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any
from urllib.parse import quote

from ..graph.passes import Batch
from ..graph.pauses import Pause
from ..model import names
from ..model.errors import NotFound
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt, Run, Session
from ..nodes import lessons
from ..nodes.lessons import Learned
from ..nodes.sight import Sight
from ..store import original_files, restoring
from ..store.fields import present
from ..store.handover import Handover
from ..store.library import Library
from ..store.picture_files import RunFolder
from ..store.stored_session import StoredSession
from ..store.trash import Item
from .search import Entry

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
    view, original = _judged(run, prompt, picture), original_files.ending_of(picture)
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
    return {
        "run": run.number,
        "run_id": run.id,
        "created": run.created,
        "dropped": run.dropped,
        "imported": run.imported,
    }


def _numbered(run: Run, number: int) -> Prompt | None:
    return next((prompt for prompt in run.prompts if prompt.number == number), None)


def _neighbours(session: Session, run: Run) -> Json:
    """From one of the artist's own runs no way leads into an import, which may be hundreds of runs long."""
    own = [one.number for one in session.runs.values() if not one.imported]
    numbers = list(session.runs) if run.imported else own
    at = bisect_left(numbers, run.number)
    return {
        "previous": numbers[at - 1] if at else None,
        "next": numbers[at + 1] if at + 1 < len(numbers) else None,
        "latest": own[-1] if own else 0,
        "imported_runs": len(session.runs) - len(own),
    }


def _focus(stored: StoredSession, session: Session) -> Json | None:
    focus = session.focused
    prompt = focus and _numbered(session.runs[focus.run], focus.prompt)
    if not (focus and prompt):
        return None
    view = {**place(prompt), "run_id": focus.run_id, "picture": focus.picture, "text": prompt.text, "url": None}
    with suppress(NotFound):
        if focus.picture is not None:
            picture = RunFolder(stored, focus.run).picture(focus.prompt, focus.picture)
            view["url"] = thumbnail_url(stored.name, focus.run, picture)
    return view


def _predicted(learned: Learned, run: Run, texts: Mapping[int, Prompt], pictures: Sequence[Picture]) -> Predicted:
    if not learned.predictor.knows_anything:
        return {}
    stars, _ = learned.predictor.predict([learned.candidate(run, texts[one.prompt].text, one) for one in pictures])
    return dict(zip(((one.prompt, one.number) for one in pictures), stars.tolist(), strict=True))


def run(stored: StoredSession, number: int | None, sight: Sight | None = None) -> Json:
    """With `sight`, each picture has the stars predicted for it."""
    session = stored.load()
    view = {"session": stored.name, "identity": session.identity, "version": session.version}
    view |= {"run_count": session.run_count, "now": time.time(), "focus": _focus(stored, session)}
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
    return {
        **view,
        **_heading(found),
        **_neighbours(session, found),
        "seeds": list(dict.fromkeys([*found.seeds, *(str(one.seed) for one in recipes if one.seed is not None)])),
        "model": models[-1] if models else found.model,
        "prompts": [_prompt(stored.name, found, shown[n], pictures.get(n, []), predicted) for n in sorted(shown)],
    }


def place(prompt: Prompt) -> Json:
    return {"run": prompt.run, "number": prompt.number}


def whole_run(stored: StoredSession, found: Run) -> Json:
    pictures = RunFolder(stored, found.number).pictures()
    prompts = [_prompt(stored.name, found, prompt, pictures.get(prompt.number, ()), {}) for prompt in found.prompts]
    return {**_heading(found), "prompts": prompts}


def run_or_prompt(stored: StoredSession, session: Session, number: int, only: int | None = None) -> Json | None:
    """A run, or a run with only one of its prompts. None if that is not there."""
    found = session.runs.get(number)
    if found is None or only is None:
        return found and whole_run(stored, found)
    if (prompt := _numbered(found, only)) is None:
        return None
    pictures = RunFolder(stored, number).pictures_of(only)
    return {**_heading(found), "prompts": [_prompt(stored.name, found, prompt, pictures, {})]}


def part_of_run(stored: StoredSession, entries: Sequence[Entry]) -> Json:
    """The entries are of one run. Their pictures are listed afresh, since an original may have come or gone."""
    found, prompts = entries[0].run, []
    folder = RunFolder(stored, found.number)
    predicted = {(one.prompt.number, one.picture.number): one.predicted for one in entries if one.picture}
    for prompt, _ in groupby(entries, lambda entry: entry.prompt):
        pictures = [one for one in folder.pictures_of(prompt.number) if (prompt.number, one.number) in predicted]
        prompts.append(_prompt(stored.name, found, prompt, pictures, predicted))
    return {**_heading(found), "prompts": prompts}


def handover(selection: Handover) -> Json:
    clips = sum(one.picture.record.video for one in selection.pictures)
    view = {"pictures": len(selection.pictures), "clips": clips, "rejects": selection.rejects}
    return {**view, "thumbnails": selection.thumbnails(), "digest": selection.digest}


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
