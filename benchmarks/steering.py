"""Does the system prompt make a real LLM write what a simulated rater likes? docs/benchmarks.md has the method."""

import argparse
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from statistics import mean, stdev
from unittest import mock

from comfyui_session_memory.session_core.learning import briefing
from comfyui_session_memory.session_core.learning.briefing import Options, Wording
from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.model.feedback import DISLIKED, LIKED
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.text import phrases, replies
from language_model import LanguageModel
from simulation import HELD_OUT, TUNING, Rater, Vocabulary, hidden_taste, rated_session

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BASE_PROMPT = "You write prompts for an image generator. Reply with one prompt of at most 30 words, and nothing else."
REQUEST = "Write a new image prompt."
NEAR_DUPLICATE = 0.7
SMALL_BUDGET = 340

Condition = Callable[[Session], str]


def whole_log(session: Session) -> str:
    """The earlier pack's method."""
    log = [f"--- RUN {run.number} ---\n{run.reply}" for run in session.runs.values()]
    directives = [
        f"RUN {p.run}, PROMPT {p.number}, {stars} stars, {'REPLICATE' if stars >= LIKED else 'AVOID'}"
        for run in session.runs.values()
        for p in run.prompts
        if not DISLIKED < (stars := p.rating) < LIKED
    ]
    return "\n".join([BASE_PROMPT, *log, *directives])


def ours(budget: int, direction: str = "balanced", wording: Mapping[str, Wording] = briefing.WORDING) -> Condition:
    def system_prompt(session: Session) -> str:
        with mock.patch.object(briefing, "WORDING", dict(wording)):
            return briefing.brief(lessons_of(session), Options(budget, direction, BASE_PROMPT)).text

    return system_prompt


def wordings() -> dict[str, Condition]:
    def variant(order: str = "", **changes: Wording) -> Condition:
        sections = briefing.WORDING | changes
        return ours(SMALL_BUDGET, wording={name: sections[name] for name in order.split() or sections})

    request = briefing.REQUESTS["balanced"] + "\n\n"
    return {
        "as shipped": variant(),
        "as shipped, but traits first": variant("rules replicate avoid notes best tried direction"),
        "traits under `The artist likes:`": variant(replicate=Wording("The artist likes:", ", ")),
        "without the closing request": lambda session: variant()(session).replace(request, ""),
        "`direction` explore": ours(SMALL_BUDGET, "explore"),
        "`direction` refine": ours(SMALL_BUDGET, "refine"),
    }


def new_prompts(llm: LanguageModel, system: str, count: int, seed: int) -> list[str]:
    """One prompt from each of `count` replies, as Prompt List would hand it on. A refused reply counts as blank."""
    prompts = [""] * count
    for at, reply in enumerate(llm.replies(system, REQUEST, count, seed)):
        with suppress(InvalidInput):
            prompts[at] = " ".join(replies.split(reply)[0].split())
    return prompts


def near_duplicates(prompts: Iterable[str], earlier: Sequence[str]) -> float:
    known = [phrases.content_words(text) for text in earlier]
    return mean(any(phrases.overlap(phrases.content_words(p), k) >= NEAR_DUPLICATE for k in known) for p in prompts)


def expected_rating(rater: Rater, prompts: Sequence[str]) -> float:
    """Averaged over the rater's noise, which belongs in what is learned from, not in the score."""
    rng = random.Random(0)
    return mean(rater.rate(prompt, rng) for prompt in prompts for _ in range(200))


def compare(llm: LanguageModel, conditions: dict[str, Condition], vocabulary: Vocabulary, seeds: range) -> None:
    results: dict[str, list[tuple[float, int, float, float]]] = {name: [] for name in conditions}
    for seed in seeds:
        rng = random.Random(seed)
        rater = hidden_taste(vocabulary, rng)
        session = rated_session(vocabulary, rater, 40, rng)
        earlier = [prompt.text for prompt in session.newest_first()]
        for name, condition in conditions.items():
            system = condition(session)
            prompts = new_prompts(llm, system, 12, seed)
            old_subjects = mean(any(s.split()[-1] in p.lower() for s in vocabulary.subjects) for p in prompts)
            rating, repeats = expected_rating(rater, prompts), near_duplicates(prompts, earlier)
            results[name].append((rating, llm.count(system), repeats, old_subjects))
            print(seed, name, results[name][-1], ascii(prompts[:3]), flush=True)
    print("| System prompt | Tokens | Mean rating (sd over tastes) | Near-duplicates | Earlier subjects |")
    print("|---|---|---|---|---|")
    for name, rows in results.items():
        ratings, sizes, repeats, subjects = zip(*rows, strict=True)
        rating = f"{mean(ratings):.2f} ({stdev(ratings):.2f})"
        print(f"| {name} | {mean(sizes):,.0f} | {rating} | {mean(repeats):.0%} | {mean(subjects):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--tastes", type=int, default=8)
    parser.add_argument("--wordings", action="store_true", help="compare wordings, on the tuning vocabulary")
    args = parser.parse_args()
    llm = LanguageModel(args.model)
    if args.wordings:
        compare(llm, wordings(), TUNING, range(args.tastes))
        return
    conditions = {
        "no memory": lambda _: BASE_PROMPT,
        "whole log and bare directives": whole_log,
        f"ours, `token_budget` {SMALL_BUDGET}": ours(SMALL_BUDGET),
        "ours, `token_budget` 1000": ours(1000),
    }
    compare(llm, conditions, HELD_OUT, range(1000, 1000 + args.tastes))


if __name__ == "__main__":
    main()
