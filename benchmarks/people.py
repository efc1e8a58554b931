"""How well real people's ratings of pictures are predicted. docs/prediction.md describes the folder and the method."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from comfyui_session_memory.session_core.learning import looks, prediction
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.learning.vectors import CONTENT
from held_out import Vectors, arguments, draw, print_table, spearman

COUNTS = (8, 16, 32, 64)
NAMED_AT = (16, 64)
PEOPLE = {"held-out": slice(1, None, 2), "tuning": slice(0, None, 2), "all": slice(None)}
Figures = Iterator[tuple[str, float]]


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text("utf-8").splitlines())) if path.exists() else []


class Pictures:
    def __init__(self, folder: Path, vectors: Vectors) -> None:
        rows = [row for row in _rows(folder / "ratings.csv") if row["showing"] == "1"]
        prompts = {row["picture"]: row["prompt"] for row in _rows(folder / "pictures.csv")}
        people, names = (sorted({row[key] for row in rows}) for key in ("person", "picture"))
        self.stars = np.full((len(people), len(names)), np.nan)
        for row in rows:
            self.stars[people.index(row["person"]), names.index(row["picture"])] = float(row["rating"])
        self.stars = np.round(1 + (self.stars - 1) * 4 / (np.nanmax(self.stars) - 1))
        self.vectors, self.groups = vectors, np.array([prompts.get(name, name) for name in names])
        self.candidates = [
            Candidate(text, vectors.of(text) if text else None, vectors.of(folder / "pictures" / name))
            for name, text in ((name, prompts.get(name, "")) for name in names)
        ]
        content = np.array([candidate.picture[CONTENT] for candidate in self.candidates])
        self.content = content - content.mean(axis=0)
        self.generic = self.content @ (vectors.of("beautiful") - vectors.of("ugly"))

    def measure(self, person: int, count: int, rng: np.random.Generator) -> Figures:
        stars = self.stars[person]
        rated = np.flatnonzero(np.isfinite(stars))
        known, held = (rated[places] for places in draw(self.groups[rated], count, rng))
        examples, unseen = self.examples(stars, known), [self.candidates[at] for at in held]
        predictor = prediction.fit(examples, self.vectors.phrases)
        predicted, spread = predictor.predict(unseen)
        liked = prediction.fit([example for example in examples if example.rating >= 4], self.vectors.phrases)
        scores = {
            "Session Memory": predicted,
            "From the liked pictures alone": liked.predict(unseen)[0],
            "Generic scorer": self.generic[held],
            "Ridge regression": self._ridge(stars, known, held),
            "Everyone else": np.nanmean(np.delete(self.stars, person, axis=0)[:, held], axis=0),
        }
        yield from ((name, spearman(score, stars[held])) for name, score in scores.items())
        batches = [same for group in set(self.groups[held]) if (same := self.groups[held] == group).sum() > 1]
        for same in batches:
            yield "Stars gained by picking", stars[held][same][predicted[same].argmax()] - stars[held][same].mean()
        yield "Ratings within one spread", np.mean(abs(predicted - stars[held]) < spread)
        yield "Ratings within two spreads", np.mean(abs(predicted - stars[held]) < 2 * spread)
        if predictor.accuracy and (pairs := np.subtract.outer(stars[held], stars[held]) > 0).any():
            yield "Agreement claimed", predictor.accuracy.agreement
            yield "Agreement found", np.mean(np.subtract.outer(predicted, predicted)[pairs] > 0)
        if count in NAMED_AT:
            other = rng.choice(np.delete(np.arange(len(self.stars)), person))
            yield from self._named("Own looks", stars, known, stars, held)
            yield from self._named("Another person's looks", self.stars[other], known, stars, held)
            yield from self._named("Looks of shuffled ratings", rng.permutation(stars), known, stars, held)

    def examples(self, stars: np.ndarray, known: np.ndarray) -> list[Example]:
        return [Example(self.candidates[at], int(stars[at])) for at in known if np.isfinite(stars[at])]

    def _named(self, title: str, taught: np.ndarray, known: np.ndarray, stars: np.ndarray, held: np.ndarray) -> Figures:
        named = looks.name(self.examples(taught, known), self.vectors.phrases)
        yield f"{title}: share that name any", bool(named)
        if named:
            usual = np.mean(list(self.vectors.phrases.values()), axis=0)
            taste = sum(np.sign(look.effect) * (self.vectors.phrases[look.phrase] - usual) for look in named)
            yield title, spearman(self.content[held] @ taste, stars[held])

    def _ridge(self, stars: np.ndarray, known: np.ndarray, held: np.ndarray) -> np.ndarray:
        """On centred embeddings, with the generic scorer as the prior."""
        prior, gram = 0.25 * self.generic / self.generic.std(), self.content @ self.content[known].T
        left = stars[known] - prior[known]
        ridge = np.trace(gram[known]) / len(known) * np.eye(len(known))
        return prior[held] + gram[held] @ np.linalg.solve(gram[known] + ridge, left - left.mean())


def main() -> None:
    parser = arguments(__doc__, "holds a folder for each set of pictures")
    parser.add_argument("--draws", type=int, default=10)
    args = parser.parse_args()
    vectors, rng = Vectors(args.encoder, args.cache), np.random.default_rng(0)
    found = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for path in sorted(args.folder.glob("*/ratings.csv")):
        pictures = Pictures(path.parent, vectors)
        for person, count, _ in np.ndindex(len(pictures.stars), len(COUNTS), args.draws):
            for name, figure in pictures.measure(person, COUNTS[count], rng):
                for title, chosen in PEOPLE.items():
                    if person in range(len(pictures.stars))[chosen]:
                        found[title][name, COUNTS[count]][path.parent.name].append(figure)
    for title, figures in found.items():
        rows = defaultdict(dict)
        for (name, count), sets in figures.items():
            means = {its_set: np.mean(values) for its_set, values in sets.items()}
            rows[name][str(count)] = np.mean(list(means.values()))
            for its_set, mean in means.items() if name == "Session Memory" else ():
                rows[f"on {its_set}"][str(count)] = mean
        print_table(f"People: {title}. From so many ratings", rows)


if __name__ == "__main__":
    main()
