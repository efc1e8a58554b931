import numpy as np
import pytest

from comfyui_session_memory.session_core.learning import asking, inheritance, portable, prediction
from comfyui_session_memory.session_core.learning.examples import Example
from comfyui_session_memory.session_core.learning.looks import GUESSED, Look
from comfyui_session_memory.session_core.learning.taste import Taste
from support.tastes import FOG, NEON, PHRASES, picture, session

LOOKS = "35mm film|Golden Hour|soft window light|black and white|Portra|shallow depth of field|earth tones|ink wash"
SUBJECTS = """wool cardigan|red|red dress|soft wool|golden retriever|film star|oil rig|street light|flashlight|painter|
soft fabric|a woman|forest|fashion editorial photography|<lora:film:1>|Hartwell style|shot glass|
毛衣|红色毛衣|光头|свитер"""


@pytest.mark.parametrize("phrase", [*LOOKS.split("|"), "oil_painting", "暖色调", "胶片摄影", "мягкий свет"])
def test_looks_and_media_are_portable(phrase):
    assert portable.aspect_of(phrase)


@pytest.mark.parametrize("phrase", SUBJECTS.replace("\n", "").split("|"))
def test_whatever_tells_of_a_subject_is_not(phrase):
    assert portable.aspect_of(phrase) is None


def look(phrase, aspect, confidence=0.9):
    return Look(phrase, aspect, 1, confidence, ())


def test_own_looks_come_first_and_no_other_sources_look_contradicts_them():
    seen = [look("forest", "setting"), look("moonlight", "light"), look("sepia tones", "palette")]
    offers = [inheritance.offered(name, Taste(), some) for name, some in (("a", seen), ("b", [look("pink tones", "")]))]
    own = [look("film grain", "texture", GUESSED), look("candlelight", "light")]
    asked = inheritance.blended(own, (), offers, ())
    assert [(one.phrase, one.source) for one in asked] == [("candlelight", ""), ("pink tones", "b"), ("film grain", "")]


@pytest.mark.parametrize(("count", "inherited_wins"), [(0, True), (24, False)])
def test_an_inherited_taste_is_the_first_guess_and_own_ratings_overrule_it(count, inherited_wins):
    rng = np.random.default_rng(0)
    parent = prediction.fit(session(rng, 60), PHRASES)
    child = prediction.fit(session(rng, count, liked=NEON, disliked=FOG), PHRASES, [parent])
    fog, neon = child.stars([picture(rng, FOG), picture(rng, NEON)])
    assert (fog - neon if inherited_wins else neon - fog) > 1.5


def test_a_moodboard_still_counts_beside_ratings_that_say_nothing_of_it():
    rng = np.random.default_rng(0)
    moodboard = prediction.fit([Example(picture(rng, "forest"), 5) for _ in range(20)], PHRASES)
    forest, desert = prediction.fit(session(rng, 8), PHRASES, [moodboard]).stars(
        [picture(rng, "forest"), picture(rng, "desert")]
    )
    assert forest > desert + 0.25


def test_the_first_pictures_to_rate_cover_the_kinds_that_are_not_yet_known():
    rng = np.random.default_rng(0)
    kinds = [kind for kind in (FOG, NEON, "forest", "desert") for _ in range(20)]
    known = prediction.fit([Example(picture(rng, FOG), 5) for _ in range(6)], PHRASES)
    order = asking.order([picture(rng, kind) for kind in kinds], known)
    assert sorted(order) == list(range(80))
    assert {kinds[at] for at in order[:3]} == {NEON, "forest", "desert"}
    assert asking.order([], known) == []
