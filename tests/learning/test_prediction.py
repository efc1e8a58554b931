from dataclasses import replace

import numpy as np
import pytest

from comfyui_session_memory.session_core.learning import prediction, process, settings, similarity
from comfyui_session_memory.session_core.learning.examples import Candidate, Example
from support.tastes import FOG, NEON, PHRASES, four_loras, lora, picture, prompt, session


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def stars(examples, *candidates):
    return prediction.fit(examples, PHRASES).predict(candidates)[0]


@pytest.mark.parametrize("rated", [picture, prompt])
@pytest.mark.parametrize("asked", [picture, prompt])
def test_pictures_and_prompts_predict_each_other(rng, rated, asked):
    fog, neon = stars(session(rng, 12, rated), asked(rng, FOG), asked(rng, NEON))
    assert 1 <= neon < fog - 1 and fog <= 5


def test_words_predict_without_the_encoder():
    rated = {"a glowing barn": 5, "glowing reeds": 5, "a cluttered shop": 1, "cluttered desks": 2}
    predictor = prediction.fit([Example(Candidate(text), rating) for text, rating in rated.items()], {})
    glow, neither, clutter = predictor.predict([Candidate("it glows"), Candidate(), Candidate("much clutter")])[0]
    assert glow > neither > clutter


@pytest.mark.parametrize("asked", [picture, prompt])
def test_liked_pictures_alone_point_to_their_kind(rng, asked):
    fog, neon = stars([Example(picture(rng, FOG), 5) for _ in range(5)], asked(rng, FOG), asked(rng, NEON))
    assert fog > neon + 0.1


def test_a_lora_is_credited_and_the_prompt_is_not_blamed():
    fox, other = stars(four_loras(), Candidate("a fox in snow"), Candidate("a barn"))
    assert fox > other >= 3
    assert stars(four_loras(), *(Candidate("a barn", recipe=lora(name)) for name in "abcd")).argmax() == 2
    best = settings.winners(four_loras())[0]
    assert (best.kind, best.value, best.count, best.mean_with) == ("lora", "c", 1, 5)


def test_settings_seldom_win_by_chance(rng):
    def noise():
        return [Example(Candidate(recipe=lora(f"l{at % 5}")), int(rng.integers(1, 6))) for at in range(40)]

    assert sum(bool(settings.winners(noise())) for _ in range(60)) <= 12


def test_flawed_renders_count_against_a_recipe_and_not_a_prompt(rng):
    idea = replace(prompt(rng, FOG), text="hands in fog")
    sound = [replace(one, candidate=replace(one.candidate, recipe=lora("good"))) for one in session(rng, 10)]
    broken = replace(idea, picture=picture(rng, FOG).picture, recipe=lora("bad"))
    both = [Example(broken, 0, flawed=True), Example(broken, 1, flawed=True), *sound]
    assert stars(both, idea) == stars(sound, idea)
    assert stars(both, broken) < stars(sound, broken) - 1


def test_stars_given_together_are_one_judgement(rng):
    one, others = picture(rng, "rain"), session(rng, 6)
    once, together, apart = (
        stars([Example(one, 5, weight)] * count + others, one)[0] for count, weight in ((1, 1), (8, 1 / 8), (8, 1))
    )
    assert together == pytest.approx(once, abs=0.2) and together < apart


@pytest.mark.parametrize("earlier", [30, 400])
def test_a_changed_taste_is_followed(rng, earlier):
    changed = session(rng, 10, liked=NEON, disliked=FOG) + session(rng, earlier)
    fog, neon = stars(changed, picture(rng, FOG), picture(rng, NEON))
    assert neon > 4 and fog < 2


def test_a_long_session_is_bounded_and_keeps_its_old_dislikes(rng):
    predictor = prediction.fit([Example(picture(rng, FOG), 5) for _ in range(500)] + session(rng, 20), PHRASES)
    assert len(predictor.examples) == prediction.MOST_EXAMPLES
    assert predictor.predict([picture(rng, NEON)])[0] < 2


def test_the_unfamiliar_is_less_certain(rng):
    examples = session(rng, 12)
    _, (seen, new) = prediction.fit(examples, PHRASES).predict([examples[0].candidate, picture(rng, "rain")])
    assert seen < new


def test_accuracy_is_claimed_for_a_taste_and_not_for_remembering_prompts(rng):
    assert prediction.fit(session(rng, 7), PHRASES).accuracy is None
    assert prediction.fit(session(rng, 20), PHRASES).accuracy.beats_guessing
    noise = [Example(replace(picture(rng), text=f"scene{at}"), int(rng.integers(1, 6))) for at in range(20)]
    assert not prediction.fit([one for one in noise for _ in range(3)], PHRASES).accuracy.beats_guessing


def test_leaving_out_a_group_equals_fitting_without_it(rng):
    rows, targets = rng.normal(size=(70, 9)), rng.normal(size=70)
    covariance = rows @ rows.T + np.eye(70)
    direct = covariance[:2, 2:] @ np.linalg.solve(covariance[2:, 2:], targets[2:])
    assert process.left_out(process.whitener(covariance), targets, np.arange(70) // 2)[:2] == pytest.approx(direct)


def test_similarity_passes_over_what_is_missing_or_unlike(rng):
    fog, neon = picture(rng, FOG, FOG, FOG), picture(rng, NEON)
    near = picture(rng, FOG, FOG, FOG).picture
    assert similarity.similar_pictures(fog.picture, [None, near, neon.picture, fog.picture]) == [3, 1]
    assert similarity.rewordings(PHRASES[FOG], [PHRASES[NEON], None, PHRASES[FOG]]) == [2]
    assert similarity.search(PHRASES[FOG], [Candidate(), prompt(rng, NEON), fog, prompt(rng, FOG)], PHRASES) == [2, 3]


def test_a_rewording_is_judged_against_how_alike_the_sessions_prompts_are(rng):
    first, *others = (prompt(rng, *[FOG] * 4).meaning for _ in range(9))
    assert min(similarity.likeness(first, others)) > 0.93
    assert similarity.rewordings(first, [*others, first]) == [8]
