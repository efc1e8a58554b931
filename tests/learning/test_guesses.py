"""With made-up vectors: each phrase has a direction of its own, and a prompt means the sum of its phrases."""

from dataclasses import replace

import numpy as np
import pytest

from comfyui_session_memory.session_core.learning import briefing, guesses, looks, prediction
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.learning.vectors import WIDTH, unit
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of

PHRASES = dict(zip(looks.PHRASES, unit(np.random.default_rng(0).normal(size=(len(looks.PHRASES), WIDTH))), strict=True))
RATED = {
    ("moonlight", "film noir"): 5,
    ("moonlight", "boats"): 4,
    ("bright midday sun", "boats"): 1,
    ("bright midday sun", "pop art"): 2,
}


def guessed(rated, phrases=PHRASES, named=(), dismissed=()):
    meanings = unit(np.array([sum(PHRASES[phrase] for phrase in shown) for shown in rated]))
    examples = [Example(Candidate(meaning=one), stars) for one, stars in zip(meanings, rated.values(), strict=True)]
    return guesses.completed(named, prediction.fit(examples, phrases), phrases, dismissed)


def test_four_ratings_steer_the_llm_but_give_no_tags():
    found = guessed(RATED)
    assert [look.phrase for look in found[:2]] == ["moonlight", "film noir"]
    assert not {"bright midday sun", "pop art"} & {look.phrase for look in found}
    lessons = lessons_of(Session(), found)
    assert "moonlight; film noir" in briefing.brief(lessons, briefing.Options()).text
    assert briefing.tags(lessons) == ("", "")


def test_a_dismissed_look_is_not_guessed():
    assert guessed(RATED, dismissed=["Moonlight"])[0].phrase == "film noir"


def test_a_named_look_comes_first_and_once():
    named = replace(guessed(RATED)[1], confidence=0.9)
    found = guessed(RATED, named=[named])
    assert found[0] is named
    assert [look.phrase for look in found].count(named.phrase) == 1


@pytest.mark.parametrize(
    ("rated", "phrases"),
    [(dict.fromkeys(RATED, 3), PHRASES), (dict(list(RATED.items())[1:]), PHRASES), (RATED, {})],
    ids=["equal stars", "three ratings", "no encoder"],
)
def test_nothing_is_guessed_from_nothing(rated, phrases):
    assert guessed(rated, phrases) == []
