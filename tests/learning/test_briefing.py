import random
from dataclasses import replace

import pytest

from comfyui_session_memory.session_core.learning import briefing
from comfyui_session_memory.session_core.learning.briefing import DIRECTIONS, Options, brief
from comfyui_session_memory.session_core.learning.looks import Look
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.text import tokens
from simulation import TUNING, Rater, rated_session, with_rated_run
from support.nodes import rate, read, write


def big_session(prompts=400):
    return rated_session(TUNING, Rater(["watercolor"], ["neon glow"]), prompts, random.Random(0))


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("budget", [0, 7, 60, 300, 1000])
def test_all_but_the_base_prompt_fits_and_fills_the_budget(direction, budget):
    session, base = big_session(), "Be brief. " * 500
    result = brief(lessons_of(session), Options(budget, direction, base))
    assert result.text.startswith(base)
    assert tokens.estimate(result.text.removeprefix(base)) <= result.tokens <= budget
    assert result.tokens >= 0.9 * budget or budget < 300
    assert result.left_out["tried"] > 0


def test_items_are_whole_or_absent():
    rng = random.Random(2)
    for _ in range(40):
        rules = tuple(f"rule{n} " + "word " * rng.randrange(60) + f"end{n}" for n in range(5))
        result = brief(lessons_of(replace(big_session(40), rules=rules)), Options(rng.randrange(300)))
        included = [rule in result.text for rule in rules]
        assert included == [f"rule{n}" in result.text for n in range(5)]
        assert result.left_out.get("rules", 0) == included.count(False)


def test_traits_come_before_examples_when_room_is_short():
    text = brief(lessons_of(big_session()), Options(45)).text
    assert f"{briefing.WORDING['replicate'].heading} watercolor" in text
    assert f"{briefing.WORDING['avoid'].heading} neon glow" in text
    assert briefing.WORDING["best"].heading not in text


def test_an_empty_session_adds_nothing():
    assert brief(lessons_of(Session()), Options(base_prompt="Write.")).text == "Write."


def test_it_prevents_repeats_before_anything_is_rated():
    for subject in ("a heron in river fog", "a brick kiln at dusk", "a night tram in rain", "雪山上的老虎"):
        write(f"masterpiece, best quality, {subject}, 35mm")
    lines = read()[4].split("\n")
    assert lines[1:3] == ["- 雪山上的老虎", "- night tram in rain"]
    assert lines[5:] == ["", briefing.REQUESTS["balanced"]]


def test_notes_go_word_for_word_whatever_the_rating():
    write(["a fox on ice", "an owl at night", "a tram in rain"])
    rate(1, 1, 5, notes='Keep "THIS"\nlight')
    rate(1, 2, 3, notes="雪がいい ❄")
    rate(1, 3, notes="No water from now on")
    text = read()[4]
    assert 'Liked "fox on ice": Keep "THIS"\nlight' in text
    assert "雪がいい ❄" in text
    assert "No water from now on" in text


def test_the_best_prompts_are_varied():
    same = [f"a red fox crossing a frozen lake at dawn, pale light, long shadows, take {n}" for n in range(8)]
    session = with_rated_run(Session(), ["an owl in a bell tower", *same], [4] + [5] * 8)
    examples = brief(lessons_of(session), Options()).text.partition(briefing.WORDING["best"].heading)[2]
    assert examples.count("pale light") == 1
    assert "an owl in a bell tower" in examples


def quoted(told):
    return told.text.partition("\n\n")[0].count("\n- ")


def test_once_looks_are_known_two_prompts_are_quoted_and_they_come_first():
    looks = [Look("moonlight", "light", 1, 0.9, ()), Look("film grain", "texture", 1, 0.9, ())]
    without, with_looks = (brief(lessons_of(big_session(), seen), Options()) for seen in ((), looks))
    assert with_looks.text.startswith(briefing.WORDING["best"].heading)
    assert quoted(with_looks) == 2 < quoted(without) and with_looks.tokens > 900


def test_direction_shifts_the_budget_between_examples_and_subjects():
    session = big_session()
    explore, refine = (brief(lessons_of(session), Options(500, direction)) for direction in ("explore", "refine"))
    assert quoted(explore) == 2 < quoted(refine)
    assert explore.left_out["tried"] < refine.left_out["tried"]
    assert "close variations" in refine.text
    assert "new subjects" in explore.text
    assert "watercolor" in explore.text
