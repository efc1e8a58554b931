"""Made-up vectors: every phrase is a random direction, and a picture or a meaning is the sum of its looks."""

import numpy as np

from comfyui_session_memory.session_core.learning import looks
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.learning.vectors import WIDTH, unit
from comfyui_session_memory.session_core.model.recipe import Recipe

_ROWS = unit(np.random.default_rng(0).normal(size=(len(looks.PHRASES), WIDTH)).astype(np.float32))
PHRASES = dict(zip(looks.PHRASES, _ROWS, strict=True))
FOG, NEON = "fog and mist", "neon lighting"


def meaning(rng, *shown, phrases=PHRASES):
    return unit(unit(rng.normal(size=WIDTH).astype(np.float32)) + sum(phrases[look] for look in shown))


def prompt(rng, *shown):
    return Candidate(meaning=meaning(rng, *shown))


def picture(rng, *shown):
    return Candidate(picture=np.tile(meaning(rng, *shown), 2))


def lora(name):
    return Recipe(settings={"model": "base", "steps": 20, "loras": [{"name": name, "strength": 1.0}]})


def session(rng, count, make=picture, liked=FOG, disliked=NEON):
    return [Example(make(rng, disliked), 1) if at % 2 else Example(make(rng, liked), 5) for at in range(count)]


def four_loras():
    rated = zip("abcd", (2, 1, 5, 1), strict=True)
    return [Example(Candidate("a fox in snow", recipe=lora(name)), stars) for name, stars in rated]
