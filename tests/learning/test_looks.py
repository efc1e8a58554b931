import numpy as np
import pytest

from comfyui_session_memory.session_core.learning import looks
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.learning.vectors import unit
from support.tastes import FOG, NEON, PHRASES, meaning, picture, prompt, session


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def named(examples, phrases=PHRASES, dismissed=()):
    return {look.phrase: np.sign(look.effect) for look in looks.name(examples, phrases, dismissed)}


@pytest.mark.parametrize("make", [picture, prompt])
def test_a_like_and_a_dislike_are_named_with_their_examples(rng, make):
    found = looks.name(session(rng, 12, make), PHRASES)
    assert {(look.phrase, look.aspect, look.effect) for look in found} == {(FOG, "weather", 4), (NEON, "light", -4)}
    assert all({one.rating for one in look.examples} == {3 + look.effect / 2} for look in found)


def test_random_ratings_seldom_name_anything(rng):
    def noise():
        shown = rng.choice([FOG, NEON, "rain", "forest"], 20)
        return [Example(picture(rng, look), int(rng.integers(1, 6))) for look in shown]

    assert sum(bool(named(noise())) for _ in range(50)) <= 5


def test_a_look_is_still_named_once_nearly_every_picture_has_it(rng):
    early = [Example(picture(rng), 2) for _ in range(8)] + [Example(picture(rng, FOG), 5) for _ in range(4)]
    assert named([Example(picture(rng, FOG), 5) for _ in range(400)] + early[::2] + early[1::2]) == {FOG: 1}


def test_a_moodboard_is_named_by_what_it_has_in_common(rng):
    assert named([Example(picture(rng, FOG, "blurry low detail"), 5) for _ in range(4)]) == {FOG: 1}


def test_a_synonym_is_not_named_beside_a_look_nor_when_that_is_dismissed(rng):
    phrases, examples = PHRASES | {"soft haze": unit(PHRASES[FOG] + 0.7 * PHRASES["soft haze"])}, session(rng, 16)
    assert named(examples, phrases) == {FOG: 1, NEON: -1}
    assert named(examples, phrases, ["Fog and mist", "lighting"]) == {NEON: -1}


def test_the_sessions_own_phrases_are_asked_for_and_named(rng):
    phrases = PHRASES | {"gentle halation": meaning(rng)}
    liked = [
        Candidate(f"barn{at}, gentle halation", meaning(rng, "gentle halation", phrases=phrases)) for at in range(8)
    ]
    examples = [example for one in liked for example in (Example(one, 5), Example(prompt(rng), 2))]
    assert looks.wanted(examples) == ["gentle halation"]
    assert named(examples, phrases) == {"gentle halation": 1}


def test_flawed_renders_and_a_missing_vocabulary_name_nothing(rng):
    assert named([Example(one.candidate, one.rating, flawed=True) for one in session(rng, 16)]) == {}
    assert named(session(rng, 16), {FOG: PHRASES[FOG]}) == {}
