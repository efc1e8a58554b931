"""How well the ratings of prose prompts are predicted, and how often shuffled ratings get a trait named."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from comfyui_session_memory.session_core.learning import looks, prediction, taste
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.model.session import Prompt
from held_out import Vectors, arguments, draw, print_table, spearman

COUNTS = (8, 16)


def named(examples: list[Example], vectors: Vectors) -> list[str]:
    """The exact traits and the looks."""
    learned = taste.learn([Prompt(at, 1, one.candidate.text, rating=one.rating) for at, one in enumerate(examples)])
    phrases = vectors.phrases | {phrase: vectors.of(phrase) for phrase in looks.wanted(examples)}
    found = (*learned.replicate, *learned.avoid, *looks.name(examples, phrases))
    return [f"{trait.phrase} {trait.effect:+.1f}" for trait in found]


def measure(path: Path, vectors: Vectors, draws: int) -> dict[str, float]:
    prompts, rng = json.loads(path.read_bytes())["prompts"], np.random.default_rng(0)
    stars, figures = np.array([prompt["rating"] for prompt in prompts]), defaultdict(list)
    encoded = [Candidate(prompt["text"], vectors.of(prompt["text"])) for prompt in prompts]
    ways = (("", encoded, vectors.phrases), (", no encoder", [Candidate(one.text) for one in encoded], {}))
    for _ in range(draws):
        known, held = draw(np.arange(len(stars)), max(COUNTS), rng)
        for way, candidates, phrases in ways:
            for count in COUNTS:
                predictor = prediction.fit([Example(candidates[at], int(stars[at])) for at in known[:count]], phrases)
                predicted, _ = predictor.predict([candidates[at] for at in held])
                figures[f"From {count}{way}"].append(spearman(predicted, stars[held]))
        sessions = {
            "Names any at 16": [Example(encoded[at], int(stars[at])) for at in known],
            "Shuffled, 16": list(map(Example, [encoded[at] for at in known], rng.permutation(stars[known]).tolist())),
            "Shuffled, all": list(map(Example, encoded, rng.permutation(stars).tolist())),
        }
        for title, examples in sessions.items():
            figures[title].append(bool(named(examples, vectors)))
    print(f"{path.stem}: {', '.join(named(list(map(Example, encoded, stars.tolist())), vectors))}")
    return {title: float(np.mean(values)) for title, values in figures.items()}


def main() -> None:
    parser = arguments(__doc__, "holds a JSON file for each session, as benchmarks/data does")
    parser.add_argument("--draws", type=int, default=100)
    args = parser.parse_args()
    vectors = Vectors(args.encoder, args.cache)
    paths = [path for path in sorted(args.folder.glob("*.json")) if "prompts" in json.loads(path.read_bytes())]
    print_table("Session", {path.stem: measure(path, vectors, args.draws) for path in paths})


if __name__ == "__main__":
    main()
