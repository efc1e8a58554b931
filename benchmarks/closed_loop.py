"""Ten runs from an empty session: a real LLM writes, a simulated rater rates, and the ratings steer the next run."""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

from matplotlib.figure import Figure

from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.text import phrases
from language_model import LanguageModel
from simulation import Rater, with_rated_run
from steering import BASE_PROMPT, MODEL, REQUEST, SMALL_BUDGET, expected_rating, near_duplicates, new_prompts, ours

RUNS = 10
PROMPTS = 8
PLOT = Path(__file__).parents[1] / "docs" / "images" / "closed-loop.png"


def taste_in_own_words(sample: Sequence[str], rng: random.Random) -> Rater:
    """Nobody can learn a liking for what never comes up, so tastes are drawn from words the LLM uses unprompted."""
    asked = phrases.content_words(f"{BASE_PROMPT} {REQUEST}")
    counts = Counter(word for prompt in sample for word in phrases.content_words(prompt) - asked if len(word) > 3)
    usual = sorted(word for word, count in counts.items() if 0.08 <= count / len(sample) <= 0.3)
    # The rater matches the starts of words, so "tree" stands for "trees" too.
    words = rng.sample([word for word in usual if word.removesuffix("s") == word or word[:-1] not in usual], 8)
    return Rater(words[:4], words[4:])


def loop(llm: LanguageModel, rater: Rater, rng: random.Random) -> tuple[list[float], list[float]]:
    """For each run the mean rating, and from the second run on the share of near-duplicates."""
    session, ratings, repeats = Session(), [], []
    for run in range(RUNS):
        prompts = new_prompts(llm, ours(SMALL_BUDGET)(session), PROMPTS, rng.randrange(2**31))
        ratings.append(expected_rating(rater, prompts))
        if run:
            repeats.append(near_duplicates(prompts, [prompt.text for prompt in session.newest_first()]))
        session = with_rated_run(session, prompts, [rater.rate(prompt, rng) for prompt in prompts])
        print(rater, run + 1, f"{ratings[-1]:.2f}", repeats[-1:], ascii(prompts[:2]), flush=True)
    return ratings, repeats


def plot(curves: Sequence[Sequence[float]], without_memory: float) -> None:
    figure = Figure((6.4, 3.2), layout="constrained")
    axes, runs = figure.subplots(), range(1, RUNS + 1)
    for number, curve in enumerate(curves):
        axes.plot(runs, curve, color="#1a63d0", alpha=0.25, label=None if number else "one taste")
    axes.plot(runs, [mean(run) for run in zip(*curves, strict=True)], "o-", color="#1a63d0", label="mean")
    axes.axhline(without_memory, color="grey", linestyle="--", label="no memory")
    axes.set(xlabel="Run", ylabel="Mean rating (simulated rater)", xticks=runs, ylim=(1, 5))
    axes.legend(frameon=False, loc="lower right", ncols=3)
    figure.savefig(PLOT, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--tastes", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    llm = LanguageModel(args.model)
    sample = [prompt for seed in range(4) for prompt in new_prompts(llm, BASE_PROMPT, 24, seed)]
    rngs = [random.Random(args.seed + taste) for taste in range(args.tastes)]
    raters = [taste_in_own_words(sample, rng) for rng in rngs]
    curves, repeats = zip(*(loop(llm, rater, rng) for rater, rng in zip(raters, rngs, strict=True)), strict=True)
    without_memory = mean(expected_rating(rater, sample) for rater in raters)
    plot(curves, without_memory)
    print(f"No memory: {without_memory:.2f}")
    for name, runs in (("1-3", slice(3)), ("8-10", slice(-3, None))):
        means = [mean(curve[runs]) for curve in curves]
        print(f"Runs {name}: {mean(means):.2f} (sd over tastes {stdev(means):.2f})")
    by_taste = [mean(shares) for shares in repeats]
    print(f"Near-duplicates: {mean(by_taste):.1%}; by taste", ", ".join(f"{share:.0%}" for share in by_taste))


if __name__ == "__main__":
    main()
