"""What passes from one session to another, and what must not. The prompts are model-written."""

import random

import pytest

from comfyui_session_memory.session_core.model.errors import NotFound
from comfyui_session_memory.session_memory import Pick, Reader
from simulation import with_rated_run
from support.nodes import judge, rate, read, review, stored, write
from support.sight import caught_up, coloured, install

PLACES = ("by a lake", "in a barn", "on a pier", "at a market", "in a shed", "on a hill", "near a mill")
PRIVATE = ("cardigan", "anorak", "Hartwell", "lora", "HartKnit", "sleeves", *PLACES)


@pytest.fixture
def knitwear(api):
    rng, rated = random.Random(0), {}
    for number in range(160):
        good = [rng.random() < 0.5 for _ in range(4)]
        tags = ["wool cardigan" * good[0], "35mm film" * good[1], "<lora:HartKnit:0.8>" * good[2]]
        tags += ["" if good[3] else "harsh flash", f"model {number} {rng.choice(PLACES)}"]
        rated[", ".join(filter(None, tags))] = 1 + sum(good)
    stored("knitwear").update(lambda session: with_rated_run(session, list(rated), list(rated.values())))
    rate(1, 1, session="knitwear", notes="Hartwell wants longer sleeves")
    api.post("rule", session="knitwear", new="Show the Hartwell label")
    api.post("rule", session="knitwear", new="No watermarks", everywhere=True)


def told(**options):
    return read(**options).system_prompt


@pytest.mark.parametrize("way", ["reader", "panel"])
def test_look_and_shared_rules_pass_and_nothing_else(api, knitwear, way):
    assert all(word in told(session="knitwear") for word in ("wool cardigan", "HartKnit", "Hartwell"))
    if way == "panel":
        api.post("inherit", session="s", **{"from": "knitwear"})
    outputs = read(inherit_from="knitwear" * (way == "reader"), token_budget=4000)
    assert all(part in outputs.system_prompt for part in ("35mm film", "Never use: harsh flash", "- No watermarks"))
    assert (outputs.liked_tags, outputs.avoid_tags) == ("35mm film", "harsh flash")
    assert not [word for word in PRIVATE if word in repr(outputs)]
    assert api.post("briefing", session="s")["text"] == outputs.system_prompt
    taste = api.get("taste", session="s")
    assert taste["inherit_from"] == [
        {"session": "knitwear", "set_by": way, "missing": False, "rules": ["No watermarks"]}
    ]
    assert {(look["phrase"], look["source"]) for look in taste["trying"]} == {
        ("35mm film", "knitwear"),
        ("harsh flash", "knitwear"),
    }


def test_historys_order_follows_a_change_that_is_only_in_the_parent(api):
    def most_promising():
        return api.get("history", session="s", order="promising")["runs"][0]["prompts"][0]["text"]

    write(["a barn, sepia", "a barn, neon"])
    write(["a fox, sepia", "an owl, neon"], session="parent")
    api.post("inherit", session="s", **{"from": "parent"})
    for liked, disliked, expected in ((1, 2, "a barn, sepia"), (2, 1, "a barn, neon")):
        rate(1, liked, 5, session="parent")
        rate(1, disliked, 1, session="parent")
        assert most_promising() == expected


def test_what_a_parent_inherits_does_not_pass_on_and_a_circle_is_harmless(api, knitwear):
    api.post("inherit", session="middle", **{"from": "knitwear"})
    api.post("inherit", session="knitwear", **{"from": "middle"})
    assert told(inherit_from="middle") == ""
    assert "35mm film" in told(session="middle", inherit_from="middle")
    assert api.get("taste", session="middle")["ratings"] == 0


def test_own_ratings_take_over(knitwear):
    write(["a bottle, 35mm film", "a flask, 35mm film"])
    rate(1, 1, 1)
    assert read(inherit_from="knitwear").liked_tags == "35mm film"
    rate(1, 2, 2)
    assert read(inherit_from="knitwear").liked_tags == ""
    stored().update(lambda session: with_rated_run(session, [f"scent {n}" for n in range(30)], [3] * 30))
    outputs = read(inherit_from="knitwear")
    assert outputs.avoid_tags == "" and "No watermarks" in outputs.system_prompt


@pytest.mark.parametrize("where", ["s", "knitwear"])
def test_a_look_that_either_session_has_dismissed_stays_behind(api, knitwear, where):
    write()
    api.post("dismiss", session=where, phrase="35mm film")
    assert "35mm" not in told(inherit_from="knitwear")


def test_names_as_people_type_them(api, knitwear):
    api.post("rule", session="Smith, Jones", new="No hands", everywhere=True)
    for typed in ("Smith, Jones,knitwear", " KNITWEAR ;smith, jones, ", "knitwear，Smith, Jones\n"):
        assert all(rule in told(inherit_from=typed) for rule in ("No hands", "No watermarks"))
    write()
    with pytest.raises(NotFound, match="'knitware', but there is no such session"):
        read(reset=True, inherit_from="knitwear, knitware")
    assert read().run_count == 1
    assert api.ask("briefing", {"session": "s", "inherit_from": "../x"})[0] == 404


def test_a_parent_is_followed_through_a_rename_and_never_mistaken_for_a_namesake(api, knitwear):
    api.post("inherit", session="s", **{"from": "knitwear"})
    api.post("rename", session="knitwear", to="autumn")
    api.post("rule", session="knitwear", new="A stranger's rule", everywhere=True)
    assert "No watermarks" in told() and "stranger" not in told()
    api.post("delete_session", session="autumn")
    assert told() == ""
    (parent,) = api.get("taste", session="s")["inherit_from"]
    assert parent["missing"]
    api.post("inherit", session="s", inherit=False, **{"from": parent["session"]})
    assert api.get("taste", session="s")["inherit_from"] == []


def test_a_parent_must_be_another_session_that_exists(api):
    write()
    assert [api.ask("inherit", {"session": "s", "from": name})[0] for name in ("S", "nowhere", "")] == [400, 404, 400]


def test_a_reworded_rule_stays_shared_and_a_removed_one_is_forgotten(api, knitwear):
    def shared():
        return api.get("taste", session="knitwear")["everywhere"]

    api.post("rule", session="knitwear", old="No watermarks", new="No logos")
    assert shared() == ["No logos"]
    api.post("rule", session="knitwear", old="No logos")
    api.post("rule", session="knitwear", new="No logos")
    assert shared() == []


def test_the_reader_runs_again_when_a_parent_changes_unless_it_is_frozen(api, knitwear):
    for freeze in (False, True):
        first = told(inherit_from="knitwear", freeze=freeze)
        before = Reader.IS_CHANGED("s", False, freeze)
        assert Reader.IS_CHANGED("s", False, freeze) == before
        api.post("rule", session="knitwear", new=f"Rule {freeze}", everywhere=True)
        assert (Reader.IS_CHANGED("s", False, freeze) == before) == freeze
        assert (told(inherit_from="knitwear", freeze=freeze) == first) == freeze


def test_pick_and_predictions_use_all_of_a_parents_ratings(api, studio, monkeypatch):
    for run in (1, 2, 3, 4):
        write(f"animal {run}", session="old")
        review([coloured("red", "blue", shade=2 * run)], "old")
        judge(run, 1, 0, 5, "old")
        judge(run, 1, 1, 1, "old")
    install(studio, monkeypatch)
    images = [coloured("blue", "red", shade=20)]
    assert Pick().pick(["s"], [1], (), images)[2] == [0]
    before = Pick.IS_CHANGED(["s"])
    read(inherit_from="old")
    assert Pick.IS_CHANGED(["s"]) != before
    assert int(Pick().pick(["s"], [1], (), images)[1][0][0, 0, 0].argmax()) == 0
    write("a vase")
    review(images)
    caught_up(api)
    blue, red = api.get("run", session="s")["prompts"][0]["pictures"]
    assert red["predicted"] > blue["predicted"] + 1
