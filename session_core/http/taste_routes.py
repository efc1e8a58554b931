"""The routes for seeing and steering what the LLM is told."""

from dataclasses import asdict, replace
from typing import Any

from ..learning import briefing, taste
from ..learning.looks import Look
from ..model import limits
from ..model.session import Parent, Session
from ..nodes import lineage, outlook
from ..nodes.lessons import learned, readers_parents, taste_of
from ..nodes.studio import Studio
from ..store import picture_files, steering
from ..store.stored_session import StoredSession
from ..text import directives
from .endpoints import Arguments
from .views import Json, thumbnail_url

OUTPUTS = ("system_prompt", "session_memory", "session_feedback")
EXAMPLES_PER_TRAIT = 5
SHOWN_CHARACTERS = 200_000


class TasteRoutes:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._library = studio, studio.library

    def model(self, _: Arguments) -> Json:
        sight = self._studio.sight
        files = sight.files
        view = {"state": files.state, "error": files.error, "can_run": sight.can_run, "folder": str(files.folder)}
        waiting = self._studio.catching_up.waiting() if view["state"] == "ready" else 0
        return {**view, "bytes": files.size, "fetched": files.fetched, "waiting": waiting}

    def fetch_model(self, _: Arguments) -> None:
        self._studio.sight.get_ready()
        self._studio.catching_up.start()

    def taste(self, given: Arguments) -> Json:
        stored = given.session(self._library)
        session, sight = stored.load(), self._studio.sight
        exact, seen, evidence = taste_of(session), learned(stored, session, sight), _Evidence(stored, session)
        accuracy, named = seen.predictor.accuracy, readers_parents(stored, sight)
        asked = outlook.asked_for(seen, session, sight, seen.sources())
        return {
            "replicate": [evidence.trait(trait) for trait in exact.replicate],
            "avoid": [evidence.trait(trait) for trait in exact.avoid],
            "looks": [evidence.look(look) for look in seen.looks],
            "trying": [evidence.look(look) for look in asked if any(look.origin) or look.is_guess],
            "winners": [asdict(winner) for winner in seen.winners],
            "accuracy": accuracy and {**asdict(accuracy), "beats_guessing": bool(accuracy.beats_guessing)},
            "sees": any(one.candidate.is_seen for one in (*seen.examples, *seen.imported)),
            "ratings": round(sum(example.weight for example in seen.examples if example.rating)),
            "rules": session.rules,
            "everywhere": session.shared_rules,
            "dismissed": session.dismissed,
            "inherit_from": [
                *(_parent(stored, parent, "panel") for parent in session.parents),
                *(_parent(stored, parent, "reader") for parent in named),
            ],
        }

    def rule(self, given: Arguments) -> None:
        stored, everywhere = given.session(self._library), given.flag("everywhere") if "everywhere" in given else None
        steering.save_rule(stored, given.text("old", ""), given.text("new", ""), everywhere)
        self._studio.passes.abandon(stored.name)

    def inherit(self, given: Arguments) -> None:
        steering.inherit(stored := given.session(self._library), given.text("from"), given.flag("inherit", True))
        self._studio.passes.abandon(stored.name)

    def dismiss(self, given: Arguments) -> None:
        stored = given.session(self._library)
        steering.dismiss_trait(stored, given.text("phrase"), given.flag("dismissed", True))
        self._studio.passes.abandon(stored.name)

    def focus(self, given: Arguments) -> None:
        stored = given.session(self._library)
        if "run" not in given:
            return steering.clear_focus(stored)
        picture = given.number("image", 0) if "image" in given else None
        place = given.number("run"), given.run_id, given.number("prompt"), picture
        steering.set_focus(stored, *place, self._studio.sight.is_ready)
        self._studio.passes.abandon(stored.name)

    def briefing(self, given: Arguments) -> Json:
        stored = given.session(self._library)
        last = self._studio.reader.latest(stored)
        options = last.options if last else briefing.Options()
        texts = {name: given.text(name) for name in ("direction", "base_prompt", "inherit_from") if name in given}
        numbers = {name: given.number(name, 0) for name in ("token_budget", "prompts_per_run") if name in given}
        changes: dict[str, Any] = {**texts, **numbers}
        options = replace(options, **changes)
        max_runs = given.number("max_runs", 0, default=last.max_runs if last else 0)
        frozen = given.flag("freeze") if "freeze" in given else bool(last and last.frozen)
        output = limits.choice(given.text("output", OUTPUTS[0]), "output", OUTPUTS)

        held = self._studio.reader.upcoming(stored, frozen, options.inherit_from)
        session = held.session
        view = {"token_budget": options.token_budget, "direction": options.direction, "frozen": frozen}
        view["settings_known"] = bool(last or changes)
        if output == "system_prompt":
            brief = briefing.brief(held.extra.lessons(session), options)
            return {**view, "text": brief.text, "tokens": brief.tokens, "left_out": brief.left_out}
        text = (directives.memory if output == "session_memory" else directives.feedback)(session, max_runs)
        return {**view, "text": text[-SHOWN_CHARACTERS:], "characters": len(text)}


def _parent(stored: StoredSession, parent: Parent, set_by: str) -> Json:
    if source := lineage.find(stored, parent):
        return {"session": source.stored.name, "set_by": set_by, "missing": False, "rules": source.session.shared_rules}
    return {"session": StoredSession(stored.library, *parent).name, "set_by": set_by, "missing": True, "rules": []}


class _Evidence:
    """Traits, with the prompts and pictures that speak for them."""

    def __init__(self, stored: StoredSession, session: Session) -> None:
        self._stored, self._session = stored, session

    def trait(self, trait: taste.Trait) -> Json:
        examples = sorted(trait.prompts, key=lambda prompt: -prompt.rating * trait.effect)[:EXAMPLES_PER_TRAIT]
        return {
            "phrase": trait.phrase,
            "effect": round(trait.effect, 2),
            "confidence": round(trait.confidence, 2),
            "count": len(trait.prompts),
            "mean_with": round(trait.mean_with, 2),
            "mean_without": round(trait.mean_without, 2),
            "examples": [self._example(prompt.rating, prompt.run, prompt.number, None) for prompt in examples],
        }

    def look(self, look: Look) -> Json:
        shown = () if look.source else look.examples[:EXAMPLES_PER_TRAIT]
        examples = [self._example(one.rating, *one.place) for one in shown]
        figures = {"effect": round(look.effect, 2), "confidence": round(look.confidence, 2)}
        origin = {"source": look.source, "imported": look.imported}
        return {"phrase": look.phrase, "aspect": look.aspect, **origin, **figures, "examples": examples}

    def _example(self, rating: int, run_number: int, prompt: int, number: int | None) -> Json:
        run = self._session.runs[run_number]
        pictures = {one.number: one for one in picture_files.catalogue(self._stored, run).get(prompt, ())}
        number = run.feedback_on(prompt).cover(pictures) if number is None else number
        url = thumbnail_url(self._stored.name, run_number, pictures[number]) if number in pictures else None
        view = {"run": run_number, "number": prompt, "rating": rating, "text": run.texts[prompt - 1]}
        return {**view, "picture": number, "url": url}
