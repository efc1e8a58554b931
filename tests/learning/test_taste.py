import random
from dataclasses import replace
from statistics import mean

import pytest

import traits
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import taste_of
from comfyui_session_memory.session_core.text import phrases
from simulation import HELD_OUT, TUNING, with_rated_run


def session_of(rows):
    session = Session()
    for text, stars in rows:
        session = with_rated_run(session, [text], [max(1, min(5, round(stars)))])
    return session


def learned(session):
    found = taste_of(session)
    return [trait.phrase for trait in found.replicate], [trait.phrase for trait in found.avoid]


def scene(rng):
    return f"{rng.choice(TUNING.subjects)} {rng.choice(TUNING.places)}"


def test_hidden_traits_are_found_and_noise_finds_none():
    assert mean(traits.recall(HELD_OUT, 60, seed)[0] for seed in range(1000, 1100)) >= 0.8
    assert mean(traits.claims_on_noise(HELD_OUT, 60, seed) for seed in range(1000, 1100)) < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_a_phrase_that_only_goes_along_and_boilerplate_get_no_credit(seed):
    rng, rows = random.Random(seed), []
    for _ in range(60):
        golden = rng.random() < 0.35
        flare = rng.random() < (0.8 if golden else 0.15)
        text = f"masterpiece, {scene(rng)}" + ", golden hour" * golden + ", lens flare" * flare
        rows.append((text, 2.7 + 1.6 * golden + rng.gauss(0, 0.5)))
    liked, disliked = learned(session_of(rows))
    assert liked[0] == "golden hour"
    assert not {"lens flare", "masterpiece"} & {*liked, *disliked}


@pytest.mark.parametrize(("old", "new"), [(12, 12), (30, 30), (100, 30)])
def test_newer_ratings_outweigh_older(old, new):
    rng, rows = random.Random(old), []
    for age in range(old + new):
        neon = age % 5 < 2
        rows.append((scene(rng) + ", neon glow" * neon, 3 + 1.8 * neon * (1 if age < old else -1) + rng.gauss(0, 0.5)))
    liked, disliked = learned(session_of(rows))
    assert disliked[0] == "neon glow"
    assert "neon glow" not in liked


@pytest.mark.parametrize(
    ("form", "styles"),
    [
        ("{} seen with {} on a quiet day.", ["shallow depth of field", "harsh flash", "long shadows", "soft haze"]),
        ("{}, ({}:1.2)", ["film grain", "bad anatomy", "sepia", "bokeh"]),
        ("{}, {}", ["<lora:ink_wash>", "no fog", "sepia", "bokeh"]),
        ("{}的画面是{}的，高清细节", ["水彩风格", "霓虹灯光", "胶片质感", "极简构图"]),
        ("{}を{}で描く", ["水彩画", "ネオン", "油絵", "モノクロ"]),
        ("{}, {}", ["수채화", "네온 조명", "유화", "흑백"]),
    ],
)
def test_traits_in_prose_tags_and_cjk(form, styles):
    rng = random.Random(3)
    rows = [(form.format(scene(rng), styles[n % 4]), [5, 1, 3, 3][n % 4]) for n in range(40)]
    assert learned(session_of(rows)) == ([styles[0]], [styles[1]])


def test_thin_evidence_claims_nothing():
    rng = random.Random(0)
    assert learned(session_of([("a fox, sepia", 5), ("an owl, neon", 1)] * 20)) == ([], [])
    rows = [(scene(rng) + ", sepia" * (n < 2), 5 if n < 2 else 3) for n in range(30)]
    assert learned(session_of(rows)) == ([], [])


def test_a_dismissed_trait_is_gone_and_nothing_takes_its_place():
    rng = random.Random(0)
    session = session_of([(scene(rng) + ", golden hour" * (n % 3 == 0), 5 if n % 3 == 0 else 3) for n in range(30)])
    assert learned(session) == (["golden hour"], [])
    assert learned(replace(session, dismissed=("Golden Hour",))) == ([], [])


def test_what_a_prompt_leaves_out_is_not_in_it():
    text = "concept: A Fox, without any fog\nNEGATIVE PROMPT 1: blur\n(rim light:1.3) --no text"
    assert phrases.clauses(text) == [("a", "fox"), ("without any fog",), ("rim", "light")]
