"""The routes for seeing and steering what the LLM is told."""

from dataclasses import asdict, replace
from typing import Any

from ..learning import briefing, taste
from ..learning.looks import Look
from ..model import limits
from ..model.session import Session
from ..nodes.lessons import learned, lessons_of, taste_of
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
        session = stored.load()
        exact, seen, evidence = (
            taste_of(session),
            learned(stored, session, self._studio.sight),
            _Evidence(stored, session),
        )
        accuracy = seen.predictor.accuracy
        return {
            "replicate": [evidence.trait(trait) for trait in exact.replicate],
            "avoid": [evidence.trait(trait) for trait in exact.avoid],
            "looks": [evidence.look(look) for look in seen.looks],
            "winners": [asdict(winner) for winner in seen.winners],
            "accuracy": accuracy and {**asdict(accuracy), "beats_guessing": bool(accuracy.beats_guessing)},
            "sees": any(example.candidate.meaning is not None for example in seen.examples),
            "ratings": round(sum(example.weight for example in seen.examples if example.rating)),
            "rules": session.rules,
            "dismissed": session.dismissed,
        }

    def rule(self, given: Arguments) -> None:
        steering.save_rule(stored := given.session(self._library), given.text("old", ""), given.text("new", ""))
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
        steering.set_focus(stored, given.number("run"), given.run_id, given.number("prompt"), picture)

    def briefing(self, given: Arguments) -> Json:
        stored = given.session(self._library)
        last = self._studio.reader.latest(stored)
        options = last.options if last else briefing.Options()
        changes: dict[str, Any] = {name: given.text(name) for name in ("direction", "base_prompt") if name in given}
        options = replace(
            options, token_budget=given.number("token_budget", 0, default=options.token_budget), **changes
        )
        max_runs = given.number("max_runs", 0, default=last.max_runs if last else 0)
        frozen = given.flag("freeze") if "freeze" in given else bool(last and last.frozen)
        output = limits.choice(given.text("output", OUTPUTS[0]), "output", OUTPUTS)

        session, looks = self._studio.reader.upcoming(stored, frozen)
        view = {"token_budget": options.token_budget, "direction": options.direction, "frozen": frozen}
        view["settings_known"] = bool(last or changes or "token_budget" in given)
        if output == "system_prompt":
            brief = briefing.brief(lessons_of(session, looks), options)
            return {**view, "text": brief.text, "tokens": brief.tokens, "left_out": brief.left_out}
        text = (directives.memory if output == "session_memory" else directives.feedback)(session, max_runs)
        return {**view, "text": text[-SHOWN_CHARACTERS:], "characters": len(text)}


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
        examples = [self._example(one.rating, *one.place) for one in look.examples[:EXAMPLES_PER_TRAIT]]
        figures = {"effect": round(look.effect, 2), "confidence": round(look.confidence, 2)}
        return {"phrase": look.phrase, "aspect": look.aspect, **figures, "examples": examples}

    def _example(self, rating: int, run_number: int, prompt: int, number: int | None) -> Json:
        run = self._session.runs[run_number]
        pictures = {one.number: one for one in picture_files.catalogue(self._stored, run).get(prompt, ())}
        number = run.feedback_on(prompt).cover(pictures) if number is None else number
        url = thumbnail_url(self._stored.name, run_number, pictures[number]) if number in pictures else None
        view = {"run": run_number, "number": prompt, "rating": rating, "text": run.texts[prompt - 1]}
        return {**view, "picture": number, "url": url}
