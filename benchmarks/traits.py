"""How many hidden traits are found, and how often random ratings produce one. No model needed."""

import argparse
import random
import sys
from pathlib import Path
from statistics import mean, stdev

from comfyui_session_memory.session_core.learning.briefing import Options, brief
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of, taste_of
from comfyui_session_memory.session_core.text import directives, replies
from simulation import HELD_OUT, TUNING, Vocabulary, hidden_taste, rated_session, with_rated_run

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import stand_ins


def recall(vocabulary: Vocabulary, prompts: int, seed: int) -> tuple[float, int]:
    """The share of hidden traits among the top five on their side, and the number of false traits."""
    rng = random.Random(seed)
    rater = hidden_taste(vocabulary, rng)
    learned = taste_of(rated_session(vocabulary, rater, prompts, rng))
    found = false = 0
    for hidden, traits in ((rater.liked, learned.replicate), (rater.disliked, learned.avoid)):
        found += sum(any(phrase in trait.phrase for trait in traits[:5]) for phrase in hidden)
        false += sum(not any(phrase in trait.phrase for phrase in hidden) for trait in traits)
    return found / (len(rater.liked) + len(rater.disliked)), false


def claims_on_noise(vocabulary: Vocabulary, prompts: int, seed: int) -> bool:
    learned = taste_of(rated_session(vocabulary, None, prompts, random.Random(seed)))
    return bool(learned.replicate or learned.avoid)


def after_success(seed: int, prompts: int = 60) -> tuple[bool, int]:
    """The demo's loop, with one liked phrase and no noise: whether it is named at the end, and how many others are."""
    rng, session = random.Random(seed), Session()
    liked = rng.choice([*stand_ins.PALETTES, *stand_ins.SKIES, *stand_ins.FINISHES])
    otherwise = rng.choice((2, 3))
    for _ in range(prompts // 4):
        told = f"{brief(lessons_of(session), Options()).text}\n\n{directives.feedback(session, 0)}"
        texts = replies.split(stand_ins.write_prompts(told, rng))
        session = with_rated_run(session, texts, [5 if liked in text else otherwise for text in texts])
    learned = taste_of(session)
    found = liked in [trait.phrase for trait in learned.replicate]
    return found, len(learned.replicate) + len(learned.avoid) - found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the tuning vocabulary")
    parser.add_argument("--tastes", type=int, default=300)
    args = parser.parse_args()
    vocabulary, seeds = (TUNING, range(args.tastes)) if args.tuning else (HELD_OUT, range(1000, 1000 + args.tastes))
    print("| Rated prompts | Hidden traits found (sd) | False traits a session | Random sessions with any trait |")
    print("|---|---|---|---|")
    for prompts in (20, 40, 60, 120, 400):
        found, false = zip(*(recall(vocabulary, prompts, seed) for seed in seeds), strict=True)
        noise = mean(claims_on_noise(vocabulary, prompts, seed) for seed in seeds)
        print(f"| {prompts} | {mean(found):.0%} ({stdev(found):.0%}) | {mean(false):.2f} | {noise:.0%} |")
    found, wrong = zip(*map(after_success, seeds), strict=True)
    print(f"Of {len(seeds)} demo loops, {found.count(False)} missed, {sum(map(bool, wrong))} named a wrong trait")


if __name__ == "__main__":
    main()
