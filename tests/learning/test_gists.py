"""How the briefing speaks of earlier prompts. The prompts are model-written."""

import pytest

from comfyui_session_memory.session_core.learning import briefing
from comfyui_session_memory.session_core.learning.briefing import Options, brief
from comfyui_session_memory.session_core.learning.gists import Gists
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from simulation import with_rated_run
from support.nodes import rate, read, write

SCENES = ("ferry at anchor", "plum orchard", "laundrette", "salt marsh", "tram depot", "bell tower")
MANNERS = ("An easy, unposed", "A hushed, tender", "A loose, breezy", "A plain, honest", "A wry, fond", "A slow, rapt")


def section(text, name):
    return text.partition(briefing.WORDING[name].heading)[2].partition("\n\n")[0].split("\n- ")[1:]


@pytest.mark.parametrize(
    "form",
    [
        "{manner} photograph of a woman beside the {scene}. Low sun warms her face. Shot on 35mm film.",
        "Soft window light, muted palette. A woman beside the {scene}.",
        "masterpiece, score_9, <lora:Film:0.8>, 1girl, solo, {scene}, film grain",
    ],
)
def test_made_prompts_and_notes_are_known_by_their_scene_not_their_style(form):
    write([form.format(manner=manner, scene=scene) for manner, scene in zip(MANNERS, SCENES, strict=True)])
    rate(1, 2, 5, notes="More like this")
    assert section(read()[4], "tried") == list(SCENES[::-1])
    assert section(read()[4], "notes") == ['Liked "plum orchard": More like this']


def test_a_chinese_prompt_is_known_by_its_scene():
    scenes = ["雪山老虎", "江南古桥", "深夜电车", "沙漠驼队"]
    gists = Gists(texts := [f"一张自然抓拍的照片，{scene}，温暖的逆光" for scene in scenes], [], [])
    assert [gists.scene(text) for text in texts] == scenes


def test_a_wanted_phrase_is_in_no_gist():
    gists = Gists([], [], ["red dress"])
    assert gists.scene("a dancer in a red dress on a pier") == "dancer, pier"
    assert gists.faults("a dancer in a red dress on a pier, harsh flash") == "dancer, pier, harsh flash"


@pytest.mark.parametrize("direction", briefing.DIRECTIONS)
@pytest.mark.parametrize("budget", [150, 1000])
def test_a_one_star_prompt_is_a_dislike_for_what_the_loved_ones_lack(direction, budget):
    prompts = ["a heron in reeds, film grain", "a clown in a car park, film grain, harsh flash", "a kiln, film grain"]
    text = brief(lessons_of(with_rated_run(Session(), prompts, [5, 1, 3])), Options(budget, direction)).text
    assert section(text, "worst") == ["clown in a car park, harsh flash"]
