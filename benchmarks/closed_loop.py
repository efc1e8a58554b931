"""A real LLM writes, a simulated artist rates, and the ratings steer the next run. docs/taste.md has the method."""

import argparse
import random
import shelve
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray

import judging
from comfyui_session_memory.session_core.learning import briefing, encoder, guesses, looks, picking, prediction
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.model.session import Session, judged
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.text import replies
from language_model import LanguageModel, Request
from simulation import NOISE, with_rated_run

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
BASE_PROMPT = (
    "You write prompts for an image generator. Reply with one sentence of at most 30 words that describes a picture: "
    "its subject, setting, light, colors and style."
)
USER = "Describe a new picture."
CLOSING = "Write what the artist will rate highly. " + briefing.REQUESTS["balanced"]
RUNS = (4, 4, 4, 8, 8, 12, 8)
"""The prompts in each. The fourth run follows the 12th rating, and the last the 40th."""
RATED = (0, *accumulate(RUNS[:-1]))
WRITTEN_FOR_EACH_PICK = 3
UNSTEERED = 192
REQUESTS_AT_ONCE = 6
PLOT = Path(__file__).parents[1] / "docs" / "images" / "closed-loop.png"


class Models:
    """Each is loaded when it is first needed, and what it gives is kept on disk, so that a run can resume."""

    def __init__(self, encoder_folder: Path, cache: shelve.Shelf[Any]) -> None:
        self._encoder, self._cache = encoder.Encoder(encoder_folder), cache

    @cached_property
    def _llm(self) -> LanguageModel:
        return LanguageModel(MODEL)

    @cached_property
    def _judge(self) -> judging.Judge:
        return judging.Judge()

    def prompts(self, requests: Sequence[Request]) -> list[list[str]]:
        written = self._kept(MODEL, requests, lambda some: self._llm.replies(some), REQUESTS_AT_ONCE)
        return [list(map(_prompt, each)) for each in written]

    def meanings(self, texts: Sequence[str]) -> NDArray:
        return np.array(self._kept(encoder.VERSION, texts, self._encoder.texts, 16))

    def judged(self, texts: Sequence[str]) -> NDArray:
        return np.array(self._kept(judging.MODEL, texts, lambda some: self._judge.vectors(some), 16))

    def _kept(self, model: str, inputs: Sequence[Any], work: Callable[[Any], Any], at_once: int) -> list[Any]:
        missing = [one for one in dict.fromkeys(inputs) if repr((model, one)) not in self._cache]
        for start in range(0, len(missing), at_once):
            some = missing[start : start + at_once]
            self._cache.update({repr((model, one)): made for one, made in zip(some, work(some), strict=True)})
            self._cache.sync()
        return [self._cache[repr((model, one))] for one in inputs]


def _prompt(reply: str) -> str:
    """As Prompt List would hand it on. A reply that it refuses is blank."""
    with suppress(InvalidInput):
        return " ".join(replies.split(reply)[0].split())
    return ""


def whole_history(session: Session, _: Models) -> str:
    rated = [f"- {prompt.text} ({prompt.rating} of 5 stars)" for prompt in judged(session)[::-1]]
    return "\n".join([BASE_PROMPT, "", "Earlier prompts, with the artist's ratings:", *rated, "", CLOSING])


def best_and_worst(session: Session, _: Models) -> str:
    ranked = [f"- {prompt.text}" for prompt in sorted(judged(session), key=lambda prompt: -prompt.rating)]
    best, worst = ranked[: min(5, len(ranked) * 5 // 8)], ranked[-min(3, len(ranked) * 3 // 8) :]
    lists = ["The artist's least favourite prompts:", *worst, "", "The artist's favourite prompts:", *best]
    return "\n".join([BASE_PROMPT, "", *lists, "", CLOSING])


def ours(session: Session, models: Models) -> str:
    examples, phrases = evidence(session, models)
    seen = guesses.completed(looks.name(examples, phrases), prediction.fit(examples, phrases), phrases)
    return briefing.brief(lessons_of(session, seen), briefing.Options(base_prompt=BASE_PROMPT)).text


def candidates(texts: Sequence[str], models: Models) -> list[Candidate]:
    return list(map(Candidate, texts, models.meanings(texts)))


def evidence(session: Session, models: Models) -> tuple[list[Example], looks.Phrases]:
    rated = [prompt for prompt in judged(session) if prompt.text]
    examples = list(map(Example, candidates([p.text for p in rated], models), [p.rating for p in rated]))
    needed = [*looks.PHRASES, *looks.wanted(examples)]
    return examples, dict(zip(needed, models.meanings(needed), strict=True))


@dataclass(frozen=True)
class Arm:
    name: str
    system_prompt: Callable[[Session, Models], str]
    written_for_each: int = 1


ARMS = (
    Arm("the rated history, whole", whole_history),
    Arm("the best five and worst three", best_and_worst),
    Arm("ours", ours),
    Arm("ours with Pick", ours, WRITTEN_FOR_EACH_PICK),
)


@dataclass
class Loop:
    """One arm on one taste."""

    arm: Arm
    taste: judging.Taste
    models: Models
    unsteered: Sequence[str]
    session: Session = field(default_factory=Session)
    gains: list[float] = field(default_factory=list)
    copies: list[float] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Every arm starts from the same prompts, with the same stars."""
        self.rate(self._random().sample(self.unsteered, RUNS[0]))

    def _random(self) -> random.Random:
        return random.Random(f"{self.taste.likes} {self.session.run_count}")

    def request(self, count: int) -> Request:
        system = self.arm.system_prompt(self.session, self.models)
        return Request(system, USER, count * self.arm.written_for_each, self._random().randrange(2**31))

    def picked(self, written: Sequence[str], count: int) -> list[str]:
        if len(written) == count:
            return list(written)
        written = sorted(written, key=bool, reverse=True)[: max(count, sum(map(bool, written)))]
        examples, phrases = evidence(self.session, self.models)
        past = [example.candidate for example in examples]
        order = picking.order(candidates(written, self.models), prediction.fit(examples, phrases), past)
        return [written[at] for at in order[:count]]

    def rate(self, prompts: Sequence[str]) -> None:
        """The session gets whole stars with noise. The score has no noise, and a copy gains nothing."""
        texts = [*(prompt.text for prompt in self.session.newest_first()), *prompts]
        vectors, taste, unsteered = map(self.models.judged, (texts, self.taste, self.unsteered))
        stars = judging.stars(vectors[-len(prompts) :], taste, unsteered)
        copies = judging.copies(texts, vectors)[-len(prompts) :]
        without_memory = judging.stars(unsteered, taste, unsteered).clip(1, 5).mean()
        self.gains.append(float(np.where(copies, 0, stars.clip(1, 5) - without_memory).mean()))
        self.copies.append(float(copies.mean()))
        rng = self._random()
        ratings = [max(1, min(5, round(float(star) + rng.gauss(0, NOISE)))) for star in stars]
        self.session = with_rated_run(self.session, prompts, ratings)


def unsteered_prompts(models: Models) -> list[str]:
    written = models.prompts([Request(BASE_PROMPT, USER, 24, seed) for seed in range(UNSTEERED // 24)])
    return [prompt for prompts in written for prompt in prompts if prompt]


def run(loops: Sequence[Loop], models: Models, ratings: int) -> None:
    for count in RUNS[1 : RATED.index(ratings) + 1]:
        for loop, written in zip(loops, models.prompts([loop.request(count) for loop in loops]), strict=True):
            loop.rate(loop.picked(written, count))
        print(f"{loops[0].arm.name}: {np.mean([loop.gains[-1] for loop in loops]):.2f}", flush=True)


def report(by_arm: dict[str, list[Loop]], ratings: int) -> None:
    rated = RATED[: RATED.index(ratings) + 1]
    print("| System prompt |", *(f"After {count} |" for count in rated[1:]), "Copies |")
    print("|---" * (len(rated) + 1) + "|")
    figure = Figure((6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="grey", linestyle="--", label="no memory")
    for name, loops in by_arm.items():
        gains = np.array([loop.gains for loop in loops])
        means, errors = gains.mean(axis=0), gains.std(axis=0, ddof=1) / len(loops) ** 0.5
        copies = np.average([loop.copies[1:] for loop in loops], 1, RUNS[1 : len(rated)]).mean()
        print(f"| {name} |", *map("{:.2f} ({:.2f}) |".format, means[1:], errors[1:]), f"{copies:.0%} |")
        axes.errorbar(rated, means, errors, marker="o", capsize=2, label=name)
    axes.set(xlabel="Ratings so far", ylabel="Stars gained (simulated rater)", xticks=rated)
    figure.legend(frameon=False, loc="outside lower center", ncols=3, fontsize="small")
    figure.savefig(PLOT, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder", type=Path, help=f"a folder with {encoder.NAME}")
    parser.add_argument("--cache", default=".venv/closed-loop", help="where to keep replies and vectors")
    parser.add_argument("--tuning", action="store_true", help="use the tuning tastes")
    parser.add_argument("--tastes", type=int, help="use only the first so many")
    parser.add_argument("--ratings", type=int, choices=RATED[1:], default=RATED[-1], help="stop after so many")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    with shelve.open(args.cache) as cache:
        models = Models(args.encoder, cache)
        unsteered, tastes = unsteered_prompts(models), judging.TUNING if args.tuning else judging.HELD_OUT
        by_arm = {arm.name: [Loop(arm, taste, models, unsteered) for taste in tastes[: args.tastes]] for arm in ARMS}
        for loops in by_arm.values():
            run(loops, models, args.ratings)
    report(by_arm, args.ratings)


if __name__ == "__main__":
    main()
