"""Background encoding, and what the routes and the Pick node make of the vectors."""

import re
import threading

import pytest

from comfyui_session_memory.session_core.learning import looks
from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.nodes import catching_up, sight
from comfyui_session_memory.session_memory import Pick
from support import eventually
from support.nodes import judge, rate, read, review, write
from support.sight import StandIn, caught_up, coloured, install


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(catching_up, "QUIET_SECONDS", 0)
    monkeypatch.setattr(catching_up, "TICK_SECONDS", 0.01)


@pytest.fixture
def loves_red():
    """Four runs whose prompts say nothing of colour, with a red and a blue picture each."""
    for run, animal in enumerate(("fox", "owl", "heron", "wolf"), 1):
        write(animal)
        review([coloured("red", "blue", shade=2 * run)])
        judge(run, 1, 0, 5)
        judge(run, 1, 1, 1)


def pick(keep, prompts=(), images=()):
    return Pick().pick(["s"], [keep], prompts, images)


def colour(image):
    return "rgb"[int(image[0, 0, 0].argmax())]


def test_nothing_is_fetched_or_encoded_unasked(api, loves_red, store):
    model = api.get("model")
    assert (model["state"], model["waiting"], model["fetched"], model["bytes"] // 10**8) == ("absent", 0, 0, 15)
    assert not (store.root / ".models").exists() and not (store.root / ".cache").exists()
    assert api.ask("history", session="s", similar="1-1-0")[0] == 409


def test_old_sessions_are_caught_up_and_each_thing_is_encoded_once(earlier_sessions, api, studio, store, monkeypatch):
    write("a fox")
    review([coloured("red", "blue")])
    seen = install(studio, monkeypatch)
    api.post("model")
    caught_up(api)
    assert "a fox" in seen and any("heron" in one for one in seen if isinstance(one, str))
    count = len(seen)
    api.post("duplicate", session="s", to="copy")
    api.post("rename", session="paired", to="renamed")
    rate(1, 1, 5)
    caught_up(api)
    assert len(set(seen[count:]) & set(seen[:count])) == 0
    (store.root / ".cache").rename(store.root / ".gone")
    caught_up(api)
    assert seen.count("a fox") == 2


def test_it_waits_for_a_job_holds_up_no_rating_and_is_unloaded(api, studio, monkeypatch, loves_red):
    busy, entered, go_on = [True], threading.Event(), threading.Event()
    monkeypatch.setattr(studio.host, "is_busy", lambda: busy[0])
    monkeypatch.setattr(catching_up, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(sight, "IDLE_SECONDS", 0.2)
    install(studio, monkeypatch)
    texts = StandIn.texts
    monkeypatch.setattr(StandIn, "texts", lambda self, given: (entered.set(), go_on.wait(30), texts(self, given))[2])
    assert api.get("model")["waiting"] >= 12 + len(looks.PHRASES)
    assert not entered.wait(0.3)
    busy[0] = False
    assert entered.wait(30)
    api.post("feedback", session="s", run=1, prompts={"1": {"notes": "saved meanwhile"}})
    go_on.set()
    caught_up(api)
    eventually(lambda: not studio.sight.is_loaded)


def test_a_job_that_starts_stops_the_encoder_and_does_not_name_looks_itself(api, studio, monkeypatch, loves_red):
    busy, stopped, texts = [False], threading.Event(), StandIn.texts
    monkeypatch.setattr(studio.host, "is_busy", lambda: busy[0])
    seen = install(studio, monkeypatch)

    def with_a_job_starting(self, given):
        busy[0] = not stopped.is_set()
        try:
            return texts(self, given)
        finally:
            stopped.set()

    monkeypatch.setattr(StandIn, "texts", with_a_job_starting)
    api.post("model")
    assert (stopped.wait(30), seen) == (True, [])
    busy[0] = False
    caught_up(api)
    busy[0] = True
    rate(1, 1, notes="one more")
    monkeypatch.setattr(looks, "name", None)
    assert "one more" in read()[4]


def test_a_damaged_model_is_reported_and_the_pack_goes_on(api, studio, loves_red):
    studio.sight.files.folder.mkdir(parents=True)
    for name in sight.encoder.FILES:
        (studio.sight.files.folder / name).write_text("damaged")
    eventually(lambda: api.get("model")["state"] == "failed", 120)
    assert str(studio.sight.files.folder) in api.get("model")["error"]
    assert pick(1, ["fox", "tram"])[0] == ["tram"] and "REPLICATE" in read()[1]


def test_pictures_are_predicted_ranked_and_found_by_what_they_show(api, studio, monkeypatch, loves_red):
    write("tram")
    review([coloured("blue", "green", "red", shade=20)])
    install(studio, monkeypatch)
    caught_up(api)
    blue, green, red = (one["predicted"] for one in api.get("run", session="s")["prompts"][0]["pictures"])
    assert 1 <= blue < green < red <= 5
    assert api.get("run", session="s", predicted=0)["prompts"][0]["pictures"][0]["predicted"] is None

    def found(**query):
        answer = api.get("history", session="s", **query)
        return answer["ranked"], [(run["run"], run["prompts"][0]["pictures"][0]["number"]) for run in answer["runs"]]

    assert found(order="promising", limit=3) == ("promising", [(5, 2), (5, 1), (5, 0)])
    assert found(order="promising", stars="0", offset=1)[1] == [(5, 1), (5, 0)]
    reds = {(1, 0), (2, 0), (3, 0), (4, 0), (5, 2)}
    assert set(found(similar="1-1-0")[1]) == set(found(search="crimson")[1][:5]) == reds
    assert set(found(search="vixen")[1]) == {(1, 0), (1, 1)}
    assert "ranked" not in api.get("history", session="s", search="fox")
    assert api.get("taste", session="s")["sees"]


def test_what_only_the_pictures_show_reaches_the_llm(api, studio, monkeypatch, loves_red):
    blind = read()[4]
    install(studio, monkeypatch)
    caught_up(api)
    asked = [line for line in read()[4].split("\n") if line not in blind]
    assert any(re.match(r"Never use:.*\bblue\b", line) for line in asked), asked
    assert any(line.startswith("The look to aim for:") for line in asked), asked
    assert api.post("briefing", session="s")["text"] == read()[4]


def test_a_rewording_is_a_repeat(api, studio, monkeypatch):
    write("red fox icy lake")
    write(["an owl", "crimson vixen frozen lake"])
    install(studio, monkeypatch)
    caught_up(api)
    assert api.get("repeats", session="s", run=2)["repeats"] == {"2": {"run": 1, "number": 1}}


def test_with_no_ratings_pick_keeps_the_first():
    assert pick(2, ["a", "a", "b"]) == (["a", "a"], [], [0, 0])
    assert [colour(image) for image in pick(9, images=[coloured("blue", "red")])[1]] == ["b", "r"]


def test_pick_keeps_the_best_prompts_by_their_words_and_copies_go_last():
    scenes = ["fox on ice", "owl at dusk", "tram in rain", "kite over hills", "heron by reeds", "wolf under pines"]
    write([f"{scene}, {('sepia', 'neon')[n % 2]}" for n, scene in enumerate(scenes)])
    for number in range(1, 7):
        rate(1, number, 5 if number % 2 else 1)
    offered = ["a mill, neon", "fox on ice, sepia", "a quiet harbour, sepia", "a quiet harbour, sepia", "a barn"]
    prompts, _, stars = pick(3, offered)
    assert (prompts, stars) == (["a quiet harbour, sepia", "a barn", "a mill, neon"], sorted(stars, reverse=True))


def test_pick_keeps_pictures_paired_with_their_prompts(studio, monkeypatch, loves_red):
    monkeypatch.setattr(studio.host, "is_busy", lambda: True)
    monkeypatch.setattr(catching_up, "QUIET_SECONDS", 99)
    install(studio, monkeypatch)
    for batches in ([coloured("blue", "green"), coloured("blue", "red")], [coloured("blue", "blue", "green", "red")]):
        prompts, images, _ = pick(2, ["tram", "kite"], batches)
        assert list(zip(prompts, map(colour, images), strict=True)) == [("kite", "r"), ("tram", "g")]
    for prompts, batches in ((["a", "b"], [coloured("red", "red", "red")]), ([], [])):
        with pytest.raises(InvalidInput, match=r"cannot be paired|nothing to pick"):
            pick(1, prompts, batches)


def test_the_reader_gives_tags_for_a_workflow_with_no_llm():
    write([f"scene{n} {'xyzw'[n % 4]}{n}, {('sepia', 'neon glow', 'bokeh', 'haze')[n % 4]}" for n in range(40)])
    for number in range(40):
        rate(1, number + 1, (5, 1, 3, 3)[number % 4])
    assert read()[5:] == ("sepia", "neon glow")
