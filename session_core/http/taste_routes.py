"""The routes for seeing and steering what the LLM is told."""

from dataclasses import replace
from typing import Any

from ..learning import briefing, taste
from ..model import limits
from ..nodes.lessons import lessons_of, taste_of
from ..nodes.studio import Studio
from ..store import steering
from ..text import directives
from .endpoints import Arguments
from .views import Json, place

OUTPUTS = ("system_prompt", "session_memory", "session_feedback")
EXAMPLES_PER_TRAIT = 5
SHOWN_CHARACTERS = 200_000


class TasteRoutes:
    def __init__(self, studio: Studio) -> None:
        self._studio, self._library = studio, studio.library

    def taste(self, given: Arguments) -> Json:
        session = given.session(self._library).load()
        learned = taste_of(session)
        return {
            "replicate": [_trait(trait) for trait in learned.replicate],
            "avoid": [_trait(trait) for trait in learned.avoid],
            "ratings": learned.ratings,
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

        session = self._studio.reader.upcoming(stored, frozen)
        view = {"token_budget": options.token_budget, "direction": options.direction, "frozen": frozen}
        view["settings_known"] = bool(last or changes or "token_budget" in given)
        if output == "system_prompt":
            brief = briefing.brief(lessons_of(session), options)
            return {**view, "text": brief.text, "tokens": brief.tokens, "left_out": brief.left_out}
        text = (directives.memory if output == "session_memory" else directives.feedback)(session, max_runs)
        return {**view, "text": text[-SHOWN_CHARACTERS:], "characters": len(text)}


def _trait(trait: taste.Trait) -> Json:
    examples = sorted(trait.prompts, key=lambda prompt: -prompt.rating * trait.effect)[:EXAMPLES_PER_TRAIT]
    return {
        "phrase": trait.phrase,
        "effect": round(trait.effect, 2),
        "confidence": round(trait.confidence, 2),
        "count": len(trait.prompts),
        "mean_with": round(trait.mean_with, 2),
        "mean_without": round(trait.mean_without, 2),
        "examples": [{**place(p), "rating": p.rating, "text": p.text} for p in examples],
    }
