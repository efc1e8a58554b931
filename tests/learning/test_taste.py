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
    assert mean(traits.claims_on_noise(HELD_OUT, 60, seed) for seed in range(1000, 1100)) <= 0.05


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
        ("{}, {}", ["<lora:Ink_Wash:0.7>", "no fog", "sepia", "bokeh"]),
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


def test_dismissing_a_word_leaves_the_phrases_that_hold_it():
    rng, styles = random.Random(0), ["neon light", "soft light", "neon sign", "sepia"]
    session = session_of([(f"{scene(rng)}, {styles[n % 4]}", 3 if n % 4 else 5) for n in range(40)])
    assert learned(replace(session, dismissed=("light",))) == (["neon light"], [])
    assert learned(replace(session, dismissed=("neon light",))) == ([], [])


@pytest.mark.parametrize("style", [("film grain", "expired film", "halation"), ("胶片质感", "逆光", "低饱和")])
def test_tags_that_always_go_together_are_all_named(style):
    rng = random.Random(0)
    rows = [(", ".join([scene(rng), *(["sepia"] if n % 3 else style)]), 3 if n % 3 else 5) for n in range(30)]
    rows += [(f"{scene(rng)}, ink", 3) for _ in range(10)]
    assert sorted(learned(session_of(rows))[0]) == sorted(style)


def test_in_the_demos_loop_success_erases_no_trait_and_credits_no_bystander():
    found, wrong = zip(*map(traits.after_success, range(1000, 1012)), strict=True)
    assert (found.count(False), sum(wrong)) == (0, 0)


@pytest.mark.parametrize("successes", [60, 900])
def test_a_trait_outlasts_any_run_of_success(successes):
    rng = random.Random(0)
    styles = ["sepia", "teal", "ink", "golden hour"] * 2 + ["golden hour"] * successes
    rows = [(f"{scene(rng)}, {style}, take{n}", 5 if style == "golden hour" else 2) for n, style in enumerate(styles)]
    assert learned(session_of(rows)) == (["golden hour"], [])


@pytest.mark.parametrize(
    ("letters", "gap", "word"),
    [
        ("山水花鸟风云雪月林海桥船楼灯猫狐", "", "从"),
        ("山水花鸟风云雪月林海桥船楼灯猫狐", "", "沿"),
        ("山川花鳥風雲雪月森海橋船塔灯猫狐", "", "から"),
        ("гора река птица ветер снег луна лес море мост лодка башня кот", " ", "через"),
        ("hegy folyó madár szél felhő hold erdő tenger csónak torony macska róka", " ", "egy"),
    ],
)
def test_a_function_word_is_no_trait_however_well_it_predicts(letters, gap, word):
    rng, words = random.Random(0), letters.split() if gap else list(letters)
    rows = [
        (gap.join([*rng.sample(words, 5), *[word] * (n % 3 == 0), *rng.sample(words, 5)]), 3 if n % 3 else 5)
        for n in range(45)
    ]
    assert learned(session_of(rows)) == ([], [])


def test_what_a_prompt_leaves_out_is_not_in_it():
    text = "concept: A Fox, without any fog\nNEGATIVE PROMPT 1: blur\n(rim light:1.3) --no text"
    assert phrases.clauses(text) == [("a", "fox"), ("without any fog",), ("rim", "light")]
