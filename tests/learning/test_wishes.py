"""What the briefing asks for and forbids."""

import random
from dataclasses import replace

import pytest

from comfyui_session_memory.session_core.learning import briefing
from comfyui_session_memory.session_core.learning.briefing import Options, brief
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from comfyui_session_memory.session_core.learning.looks import Look
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from simulation import TUNING, with_rated_run

PICTURE = Example(Candidate(), 5)


def lessons_from(stars_by_style):
    rng, rows = random.Random(0), list(stars_by_style.items()) * 10
    prompts = [f"{rng.choice(TUNING.subjects)} {rng.choice(TUNING.places)}, {style}" for style, _ in rows]
    return lessons_of(with_rated_run(Session(), prompts, [stars for _, stars in rows]))


def told(lessons, **options):
    return brief(lessons, Options(**options)).text.split("\n")


def look(phrase, aspect, effect, prompt=""):
    return Look(phrase, aspect, effect, 0.9, (Example(Candidate(prompt), 5) if prompt else PICTURE,))


def test_alternatives_are_never_asked_for_together():
    lessons = lessons_from({"black and white": 5, "vivid colors": 5, "sepia": 2, "pastel": 2, "teal": 2, "rust": 2})
    lines = told(lessons)
    assert {"- black and white", "- vivid colors"} <= set(lines)
    assert not [line for line in lines if "black and white" in line and "vivid colors" in line]
    assert briefing.tags(lessons)[0] in ("black and white", "vivid colors")


def test_traits_that_were_liked_together_are_asked_for_together():
    lessons = lessons_from({"sepia, bokeh": 5, "sepia, haze": 3, "teal, bokeh": 3, "rust, flash": 1, "ink, grain": 1})
    assert sorted(briefing.tags(lessons)[0].split(", ")) == ["bokeh", "sepia"]
    assert f"Use these exact words: {briefing.tags(lessons)[0]}" in told(lessons)


def test_part_of_what_is_asked_for_is_not_forbidden():
    reds = {f"red {thing}": 1 for thing in ("sky", "door", "wall", "hat", "moon", "sail", "kite", "lamp")}
    lessons = lessons_from({"red dress": 5, **reds, **dict.fromkeys(TUNING.traits[0], 3)})
    assert [trait.phrase for trait in lessons.taste.avoid] == ["red"]
    assert briefing.tags(lessons) == ("red dress", "")
    assert not [line for line in told(lessons) if line.startswith("Never use")]


@pytest.mark.parametrize(
    "tag",
    [
        "<lora:FilmLook_v2:0.8>",
        "<lora:Ink (wash) v1.5:1:0.5>",
        "score_9",
        "score_8_up",
        "embedding:EasyNeg_V2",
        r"fox \(animal\)",
        "bow_(weapon)",
        "Kodak Portra 400",
        "f/1.8",
        "和服",
    ],
)
def test_a_trait_keeps_its_spelling(tag):
    lessons = lessons_from({tag: 5, "Harsh_Flash": 1, "<lora:FilmLook_v3:0.8>": 3, "score_7": 3, "sepia": 3})
    assert briefing.tags(lessons) == (tag, "Harsh_Flash")
    assert f"Use these exact words: {tag}" in told(lessons)


def test_a_disliked_lora_is_forbidden_but_not_sent_to_the_negative_prompt():
    lessons = lessons_from({"<lora:Gloss:1>": 1, "teal": 3, "sepia": 3})
    assert "Never use: <lora:Gloss:1>" in told(lessons)
    assert briefing.tags(lessons) == ("", "")


def test_looks_of_one_aspect_are_alternatives():
    looks = [look("moonlight", "light", 1), look("candlelight", "light", 0.8), look("neon lighting", "light", -1)]
    looks += [look("calm and serene", "mood", 0.5), look("film grain", "texture", 0.5)]
    lessons = replace(lessons_from({"film grain": 5, "teal": 3, "sepia": 3}), looks=looks)
    assert briefing.tags(lessons) == ("film grain, moonlight, calm and serene", "neon lighting")
    assert f"{briefing.WORDING['looks'].heading} moonlight or candlelight; calm and serene" in told(lessons)
    assert "Never use: neon lighting" in told(lessons)


def test_asking_for_traits_leaves_room_for_something_new():
    lessons = lessons_from({"sepia": 5, "teal": 3, "ink": 3})
    assert briefing.EXPERIMENT in told(lessons)
    assert briefing.EXPERIMENT not in told(lessons, direction="refine")
    assert briefing.EXPERIMENT not in told(lessons_from({"sepia": 3, "teal": 3}))


def test_looks_that_no_example_joins_are_alternatives():
    looks = [look("film noir", "style", 1, "an alley"), look("candy colors", "palette", 1, "a fair")]
    lessons = replace(lessons_of(Session()), looks=looks)
    assert told(lessons)[0] == f"{briefing.WORDING['looks'].heading} film noir or candy colors"


def test_a_look_that_belongs_to_one_alternative_is_not_asked_of_the_other():
    lessons = lessons_from({"black and white": 5, "vivid colors": 5, "sepia": 2, "pastel": 2, "teal": 2, "rust": 2})
    lessons = replace(lessons, looks=[look("candy colors", "palette", 1, "a fair, vivid colors")])
    assert "candy colors" not in brief(lessons, Options()).text
