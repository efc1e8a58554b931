"""A simulated artist: hidden tastes, noisy ratings, and sessions of synthetic prompts rated by them.

The word lists are model-written. Wordings and thresholds are tuned on TUNING; figures come from HELD_OUT.
"""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from comfyui_session_memory.session_core.model.feedback import Feedback
from comfyui_session_memory.session_core.model.session import Run, Session

NOISE = 0.6
"""Standard deviation, in stars, added before rounding."""


@dataclass(frozen=True)
class Vocabulary:
    subjects: Sequence[str]
    places: Sequence[str]
    traits: Sequence[Sequence[str]]
    """One list for each aspect of a picture."""


def _items(text: str) -> list[str]:
    return [" ".join(item.split()) for item in text.split(",")]


TUNING = Vocabulary(
    _items("""a red fox, an old fisherman, a night tram, a ballet dancer, a stone bridge, a white horse, a street
        vendor, a lighthouse, a barn owl, a vintage car, a young monk, a paper boat, a windmill, a jazz trio, a stray
        cat, a cargo ship, a beekeeper, a glass tower, a child with a kite, a herd of deer"""),
    _items("""by a lake, in a market, on a hill, in an alley, at the harbour, in a field, near a waterfall,
        on a rooftop, in the desert, at a station, in a garden, on the coast"""),
    [
        _items("watercolor, oil painting, charcoal sketch, pixel art, 35mm film, woodblock print"),
        _items("golden hour, neon glow, candlelight, moonlight, harsh flash, overcast sky"),
        _items("pastel colors, monochrome, earth tones, teal and orange, sepia, vivid saturation"),
        _items("close-up, aerial view, wide angle, symmetry, shallow depth of field, silhouette"),
    ],
)
HELD_OUT = Vocabulary(
    _items("""a snow leopard, a tired nurse, a hot air balloon, a chess player, a wooden chapel, a grey wolf,
        a flower seller, an observatory, a sea turtle, a steam engine, a blacksmith, a rope swing, a ferris wheel,
        two violinists, a hedgehog, a submarine, a potter, a clock shop, a girl on a bicycle, a flock of geese"""),
    _items("""beside a canal, in a library, on a glacier, in a courtyard, at a carnival, in a vineyard,
        under a viaduct, on a pier, in a canyon, at an airfield, in a greenhouse, on an island"""),
    [
        _items("gouache, linocut, stained glass, claymation, ink wash, polaroid"),
        _items("rim lighting, dappled sunlight, bioluminescence, thick fog, lantern light, lightning storm"),
        _items("jewel tones, cobalt blue, crimson accents, faded colors, iridescent, black and gold"),
        _items("isometric, fisheye lens, long exposure, minimalist, low angle, tilt-shift"),
    ],
)

_FORMS = (
    "{scene}, {0}, {1}, {2}, highly detailed",
    "{0}, {scene}, {1}, {2}, highly detailed",
    "A highly detailed picture of {scene}, with {0} and {1}, featuring {2}.",
    "{scene} shown with {0}. The highly detailed image uses {1} and has {2}.",
)


@dataclass(frozen=True)
class Rater:
    liked: Sequence[str]
    disliked: Sequence[str]

    def rate(self, prompt: str, rng: random.Random) -> int:
        """Three stars, one more for each liked trait, one fewer for each disliked one, and noise."""
        text = prompt.lower().replace("-", " ")

        def found(traits: Sequence[str]) -> int:
            return sum(bool(re.search(rf"\b{re.escape(trait.replace('-', ' '))}", text)) for trait in traits)

        return max(1, min(5, round(3 + found(self.liked) - found(self.disliked) + rng.gauss(0, NOISE))))


def hidden_taste(vocabulary: Vocabulary, rng: random.Random) -> Rater:
    picked = rng.sample([trait for aspect in vocabulary.traits for trait in aspect], 6)
    return Rater(picked[:3], picked[3:])


def synthetic_prompt(vocabulary: Vocabulary, rng: random.Random) -> str:
    scene = f"{rng.choice(vocabulary.subjects)} {rng.choice(vocabulary.places)}"
    traits = [rng.choice(aspect) for aspect in rng.sample(list(vocabulary.traits), 3)]
    return rng.choice(_FORMS).format(*traits, scene=scene)


def with_rated_run(session: Session, prompts: Sequence[str], ratings: Sequence[int]) -> Session:
    number = session.run_count + 1
    reply = "\n".join(f"PROMPT {n}: {prompt}" for n, prompt in enumerate(prompts, 1))
    feedback = {n: Feedback(rating) for n, rating in enumerate(ratings, 1)}
    return session.with_run(Run(number, str(number), reply, texts=tuple(prompts), feedback=feedback))


def rated_session(vocabulary: Vocabulary, rater: Rater | None, prompts: int, rng: random.Random) -> Session:
    """Runs of four prompts. With no rater the stars are random."""
    session = Session()
    for _ in range(prompts // 4):
        texts = [synthetic_prompt(vocabulary, rng) for _ in range(4)]
        session = with_rated_run(session, texts, [rater.rate(t, rng) if rater else rng.randint(1, 5) for t in texts])
    return session
