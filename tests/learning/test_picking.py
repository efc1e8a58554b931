"""The order in which Pick keeps candidates. The prompts are model-written."""

from dataclasses import replace

import numpy as np
import pytest

from comfyui_session_memory.session_core.learning import picking, prediction
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from support.tastes import FOG, NEON, PHRASES, picture, prompt, session


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def picked(texts, rated):
    """With no encoder. Returns the prompts in order, and the one that is predicted best."""
    examples = [Example(Candidate(text), stars) for text, stars in rated.items()]
    predictor, candidates = prediction.fit(examples, {}), list(map(Candidate, texts))
    order = picking.order(candidates, predictor, [example.candidate for example in examples])
    return [texts[at] for at in order], texts[predictor.stars(candidates).argmax()]


def test_the_best_come_first_and_copies_last(rng):
    best, made = prompt(rng, FOG), replace(prompt(rng, FOG), text="a pier in fog")
    candidates = [prompt(rng, NEON), best, best, made]
    order = picking.order(candidates, prediction.fit(session(rng, 12, prompt), PHRASES), [Candidate("pier in fog")])
    assert order[:2] == [1, 0]
    assert picking.order(candidates, prediction.fit([], PHRASES), [made]) == [0, 1, 2, 3]


def test_pictures_of_one_prompt_are_not_copies(rng):
    batch = [replace(picture(rng, look), text="a pier") for look in (NEON, FOG, "rain")]
    assert picking.order(batch, prediction.fit(session(rng, 12), PHRASES), [Candidate("a pier")]) == [1, 2, 0]


LOVED = "A lone grey wolf with piercing blue eyes stares across a frozen lake under pale moonlight in a misty forest."
REWORDED = "In a misty forest a lone wolf with piercing blue eyes gazes over a frozen lake that mirrors pale moonlight."
FRESH = "An old ferry waits at a misty pier under pale moonlight while its captain coils a wet rope."
LOUD = "A crowded carnival bursts with confetti and brass bands at noon."


def test_a_rewording_of_a_loved_prompt_gives_way_to_a_new_scene_in_its_mood():
    order, best = picked([REWORDED, "A noisy carnival parade.", FRESH], {LOVED: 5, LOUD: 1})
    assert (best, order[0]) == (REWORDED, FRESH)


def test_of_two_wordings_of_one_new_scene_only_one_is_kept_early():
    order, _ = picked([LOVED, REWORDED, FRESH], {"A misty forest.": 5, "A frozen lake.": 5, LOUD: 1})
    assert order[1] == FRESH


@pytest.mark.parametrize(
    ("liked", "disliked", "subjects"),
    [
        (
            "35mm film, soft window light, muted colors, fine grain, shallow depth of field, candid",
            "neon glow, glossy 3d render, vivid saturation",
            [
                "red fox",
                "barn owl",
                "night tram",
                "paper kite",
                "stone bridge",
                "white horse",
                "grey heron",
                "old mill",
            ],
        ),
        (
            "胶片质感，柔和窗光，低饱和度，细腻颗粒，浅景深，抓拍瞬间",
            "霓虹灯光，三维渲染，高对比",
            ["狐狸", "猫头鹰", "电车", "风筝", "石桥", "白马", "苍鹭", "磨坊"],
        ),
    ],
    ids=["english", "chinese"],
)
def test_the_tags_of_a_liked_style_do_not_make_a_new_subject_a_copy(liked, disliked, subjects):
    rated = {f"{one}, {liked}": 5 for one in subjects[:3]} | {f"{one}, {disliked}": 2 for one in subjects[3:6]}
    texts = [f"{subjects[0]}, {liked}", f"{subjects[6]}, {disliked}", f"{subjects[7]}, {liked}"]
    assert picked(texts, rated)[0] == texts[::-1]
