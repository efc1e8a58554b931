"""Stars that came with an import make a first guess, and never crowd out the artist's own."""

from dataclasses import replace

import pytest

from comfyui_session_memory.session_core.model.feedback import Feedback, Verdict
from comfyui_session_memory.session_core.model.session import Run
from comfyui_session_memory.session_memory import Favorites, Pick
from support.nodes import judge, load, rate, read, review, stored, write
from support.sight import caught_up, coloured, install


def came(stars):
    return Feedback(pictures={0: Verdict(stars)})


def import_prompts(rated):
    def change(session):
        feedback = {number: Feedback(stars) for number, stars in enumerate(rated.values(), 1)}
        number = session.run_count + 1
        return session.with_run(Run(number, str(number), texts=tuple(rated), feedback=feedback, imported=True))

    stored().update(change)


def import_pictures(colours, stars=5):
    write([f"picture {at} of {load().run_count}" for at in range(len(colours))])
    review([coloured(*colours, shade=load().run_count)])
    feedback = dict.fromkeys(range(1, len(colours) + 1), came(stars))
    changes = {"texts": ("",) * len(colours), "reply": "", "feedback": feedback, "imported": True}
    stored().update_run(load().run_count, None, lambda run: replace(run, **changes))


def best_of(*prompts):
    return Pick().pick(["s"], [1], prompts, ())[0][0]


def test_a_thousand_favourites_leave_a_dozen_ratings_in_charge():
    write([f"{thing} {n}, {style}" for n in range(6) for thing, style in (("fox", "sepia"), ("owl", "neon glow"))])
    for prompt in range(1, 13):
        rate(1, prompt, 4 if prompt % 2 else 1)
    before = read()
    for run in range(10):
        import_prompts({f"tower {run}x{n}, neon glow": 5 for n in range(100)})
    after = read()
    assert (after.system_prompt, after.run_count, after.liked_tags) == (before.system_prompt, 1, before.liked_tags)
    assert best_of("a barn, neon glow", "a barn, sepia") == "a barn, sepia"
    assert all("fox" in text for text in Favorites().pick("s", 4, 6)[0])


def test_imported_stars_steer_until_the_artists_own_contradict_them():
    import_prompts({f"scene {n}, {'linocut' if n % 2 else 'pixel art'}": 5 if n % 2 else 1 for n in range(40)})
    outputs = read()
    assert (outputs.liked_tags, outputs.avoid_tags) == ("linocut", "pixel art")
    assert outputs.system_prompt.count(", linocut") <= 6 and "already made" not in outputs.system_prompt
    assert best_of("a barn, pixel art", "a barn, linocut") == "a barn, linocut"
    write(["a fox, linocut", "an owl, linocut"])
    rate(2, 1, 1)
    rate(2, 2, 2)
    assert read().liked_tags == ""


def test_favourites_with_no_prompts_are_a_moodboard(api, studio, monkeypatch):
    import_pictures(["red"] * 6)
    assert api.ask("focus", {"session": "s", "run": 1, "prompt": 1})[0] == 400
    install(studio, monkeypatch)
    kept = Pick().pick(["s"], [1], (), [coloured("blue", "red", shade=20)])[1]
    assert int(kept[0][0, 0, 0].argmax()) == 0
    caught_up(api)
    taste = api.get("taste", session="s")
    assert taste["ratings"] == 0 and taste["trying"] and all(look["imported"] for look in taste["trying"])
    assert taste["trying"][0]["phrase"] in read().system_prompt
    api.post("focus", session="s", run=1, prompt=1, image=0)
    assert "more like this" in read().system_prompt and read().system_prompt.count(", ") >= 4


@pytest.mark.parametrize("stars", [1, 5])
def test_rating_an_imported_picture_makes_the_rating_the_artists_own(api, stars):
    import_pictures(["red"] * 3, 4)
    judge(1, 2, 0, stars)
    assert api.get("taste", session="s")["ratings"] == 1
