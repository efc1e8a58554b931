"""What a head start is worth on real people's ratings: a parent session, imported favourites, or the order of asking.

docs/prediction.md has the method.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from comfyui_session_memory.session_core.learning import asking, prediction
from comfyui_session_memory.session_core.learning.examples import Example
from held_out import Vectors, arguments, draw, print_table, spearman
from people import PEOPLE, Figures, Pictures

INHERITED = 56


def _of_anyone(pictures: Pictures, people: np.ndarray, among: np.ndarray, rng: np.random.Generator) -> list[Example]:
    return pictures.examples(pictures.stars[rng.choice(people)], rng.permutation(among))[:INHERITED]


def measure(pictures: Pictures, unrelated: Pictures, person: int, rng: np.random.Generator) -> Figures:
    def fit(examples: list[Example], *inherited: list[Example]) -> prediction.Predictor:
        return prediction.fit(examples, pictures.vectors.phrases, [fit(each) for each in inherited])

    stars = pictures.stars[person]
    rated = np.flatnonzero(np.isfinite(stars))
    pool, held = (rated[places] for places in draw(pictures.groups[rated], len(rated), rng))
    own = pictures.examples(stars, pool)
    wrong = _of_anyone(pictures, np.delete(np.arange(len(pictures.stars)), person), pool, rng)
    far = _of_anyone(unrelated, np.arange(len(unrelated.stars)), np.arange(len(unrelated.candidates)), rng)
    right, mistaken = ([replace(one, rating=5) for one in some if one.rating >= 4] for some in (own[8:64], wrong))
    asked = [own[at] for at in asking.order([example.candidate for example in own], fit([]))]
    predictors = {
        **{f"{count} of the person's own": fit(own[:count]) for count in (8, 16, 32, 64)},
        f"8, inheriting their other {INHERITED}": fit(own[:8], own[8:64]),
        "32, inheriting from another person": fit(own[:32], wrong),
        "32, inheriting from another person and set": fit(own[:32], far),
        "8, and their favourites imported": fit(own[:8], right),
        "8, and another person's favourites": fit(own[:8], mistaken),
        **{f"{count}, the most informative first": fit(asked[:count]) for count in (8, 16)},
    }
    unseen = [pictures.candidates[at] for at in held]
    return ((name, spearman(predictor.stars(unseen), stars[held])) for name, predictor in predictors.items())


def main() -> None:
    parser = arguments(__doc__, "holds a folder for each set of pictures")
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--people", choices=PEOPLE, default="held-out")
    args = parser.parse_args()
    vectors, rng = Vectors(args.encoder, args.cache), np.random.default_rng(0)
    sets = {path.parent.name: Pictures(path.parent, vectors) for path in sorted(args.folder.glob("*/ratings.csv"))}
    found = defaultdict(lambda: defaultdict(list))
    for (title, pictures), unrelated in zip(sets.items(), np.roll(list(sets), 1), strict=True):
        for person in np.repeat(np.arange(len(pictures.stars))[PEOPLE[args.people]], args.draws):
            for name, figure in measure(pictures, sets[unrelated], person, rng):
                found[name][title].append(figure)
    means = {name: {title: np.mean(figures) for title, figures in row.items()} for name, row in found.items()}
    print_table("Ratings", {name: {"Mean": np.mean(list(row.values())), **row} for name, row in means.items()})


if __name__ == "__main__":
    main()
