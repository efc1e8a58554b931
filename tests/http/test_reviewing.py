import io
import random

import pytest
from PIL import Image

from simulation import TUNING, Rater, rated_session
from support import eventually, fetch
from support.nodes import document, grey_of, greys, rate, read, review, start_review, stored, write


def test_a_run_shows_raw_prompts_and_working_image_urls(api):
    assert api.get("run", session="a&b é")["prompts"] == []
    write(summary="never shown", session="a&b é")
    review([greys(10, 20, size=600)], session="a&b é")
    run = api.get("run", session="a&b é")
    assert (run["run"], run["run_count"], [p["text"] for p in run["prompts"]]) == (1, 1, ["a red fox", "a grey owl"])
    assert "never shown" not in str(run)
    (url,) = run["prompts"][1]["images"]
    assert url.startswith("/session_memory/")
    assert grey_of(io.BytesIO(fetch(api.url + url)[1])) == 20
    assert Image.open(io.BytesIO(fetch(f"{api.url}{url}&size=128")[1])).size == (128, 128)


def test_after_a_reset_an_image_has_another_url(api):
    urls = set()
    for _ in range(2):
        read(reset=True)
        write()
        review([greys(10)])
        urls.update(api.get("run", session="s")["prompts"][0]["images"])
    assert len(urls) == 2


def feedback(api, **fields):
    api.post("feedback", session="s", run=1, prompts={"1": fields})
    prompt = api.get("run", session="s")["prompts"][0]
    return prompt["rating"], prompt["notes"]


def test_feedback_changes_only_the_fields_sent(api):
    write()
    assert feedback(api, rating=4) == (4, "")
    assert feedback(api, notes="half \ud83d emoji") == (4, "half \ufffd emoji")
    assert feedback(api, rating=0) == (0, "half \ufffd emoji")


def test_two_edits_of_one_note_are_both_kept(api):
    write()
    assert feedback(api, notes="from one tab", notes_was="")[1] == "from one tab"
    for _ in ("sent", "sent again"):
        assert feedback(api, notes="from another", notes_was="")[1] == "from one tab\nfrom another"
    assert feedback(api, notes="from the other", notes_was="from another")[1] == "from one tab\nfrom the other"


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        *(({"prompts": {"1": {"rating": 5}, "2": {"rating": bad}}}, 400) for bad in (9, -1, "x", 2.5, True, None, [])),
        *(({"run": bad}, 400) for bad in ("abc", 0, None, 1e99)),
        *(({"prompts": bad}, 400) for bad in (None, [], {"1": 5}, {"x": {}}, {"1": {"notes": 5}}, {"1": {"stars": 5}})),
        ({"prompts": {"1": {"notes": "x" * 20_001}}}, 400),
        ({"session": 7}, 400),
        ({"run": 2}, 404),
        ({"session": "other"}, 404),
        ({"prompts": {"3": {"rating": 5}}}, 404),
        ({"prompts": {"1": {"best_image": 3}}}, 404),
        ({"run_id": "from before a reset"}, 409),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_feedback_is_refused_whole(api, store, changes, status):
    write()
    before = document()
    got, body = api.ask("feedback", {"session": "s", "run": 1, "prompts": {"1": {"rating": 5}}} | changes)
    assert (got, document(), store.session_ids()) == (status, before, ["s"])
    assert body["error"].endswith(".")


def test_bodies_must_be_json_objects_of_bounded_size(api):
    assert api.ask("empty_trash", {}, {"Content-Type": "text/plain"})[0] == 415
    assert [api.ask("feedback", body)[0] for body in (b"{", b"[]", b"\xff", b"[" * 99_999)] == [400] * 4
    assert "limit" in api.ask("feedback", b" " * (8 * 2**20 + 1))[1]["error"]


def test_the_preview_shows_what_is_rated_during_a_pause(api):
    read()
    write()
    waiting = start_review(mode="blocking")
    (pause,) = eventually(lambda: api.get("pauses")["pauses"])
    rate(1, 1, 5)
    preview = api.post("briefing", session="s", output="session_feedback")["text"]
    api.post("resume", token=pause["token"])
    assert ("REPLICATE" in preview, waiting.result(10)) == (True, [])


def test_a_pause_is_listed_and_resumed(api):
    write()
    waiting = start_review(mode="blocking")
    (pause,) = eventually(lambda: api.get("pauses")["pauses"])
    assert (pause["session"], pause["run"]) == ("s", 1)
    api.post("rename", session="s", to="t")
    assert api.get("pauses")["pauses"][0]["session"] == "t"
    api.post("resume", token=pause["token"])
    assert waiting.result(10) == api.get("pauses")["pauses"] == []
    assert api.ask("resume", {"token": pause["token"]})[0] == 404


def test_taste_gives_evidence_and_can_be_dismissed(api, store):
    stored().update(lambda _: rated_session(TUNING, Rater(["sepia"], ["pixel art"]), 120, random.Random(0)))
    learned = api.get("taste", session="s")
    liked = learned["replicate"][0]
    assert (liked["phrase"], learned["avoid"][0]["phrase"]) == ("sepia", "pixel art")
    assert liked["mean_with"] > liked["mean_without"]
    assert liked["count"] > 5
    assert all("sepia" in example["text"] for example in liked["examples"])
    api.post("dismiss", session="s", phrase="sepia")
    assert "sepia" not in [trait["phrase"] for trait in api.get("taste", session="s")["replicate"]]
    api.post("dismiss", session="s", phrase="sepia", dismissed=False)
    assert api.get("taste", session="s") == learned


def test_rules_reach_the_system_prompt_and_the_preview_is_exact(api):
    for old, new in (("", "No text"), ("", "No cats"), ("", "No dogs"), ("No text", "No logos"), ("No cats", "")):
        api.post("rule", session="s", old=old, new=new)
    assert api.get("taste", session="s")["rules"] == ["No logos", "No dogs"]
    read(token_budget=80, base_prompt="Write.", direction="refine")
    write()
    rate(1, 1, 5)
    outputs = ("session_memory", "session_feedback", "system_prompt")
    previews = [api.post("briefing", session="s", output=output)["text"] for output in outputs]
    memory, directives, _, _, system_prompt = read(token_budget=80, base_prompt="Write.", direction="refine")[:5]
    assert previews == [memory, directives, system_prompt]
    assert "- No logos\n- No dogs" in system_prompt
    assert api.post("briefing", session="s", token_budget=0)["left_out"] == {"rules": 2, "best": 1, "tried": 2}


def test_the_preview_says_whether_it_knows_the_readers_settings(api):
    write()
    assert api.post("briefing", session="s")["settings_known"] is False
    read(token_budget=80)
    api.post("rename", session="s", to="t")
    preview = api.post("briefing", session="t")
    assert (preview["settings_known"], preview["token_budget"]) == (True, 80)


def test_search_ignores_accents_and_punctuation(api):
    write(["Café with zebra stripes", "a cafe"])
    found = [api.get("history", session="s", search=query)["runs"] for query in ("cafe", "CAFÉ", "zebra, stripes")]
    assert [len(runs[0]["prompts"]) for runs in found] == [2, 2, 1]


def test_history_searches_filters_and_pages(api, earlier_sessions):
    def found(**query):
        runs = api.get("history", session="paired", **query)["runs"]
        return [(run["run"], prompt["number"]) for run in runs for prompt in run["prompts"]]

    assert found(search="RIVER heron") == [(1, 1)]
    assert found(search="horizon") == [(2, 1)]
    assert found(search="東京") == [(3, 1)]
    assert found(stars="4,5") == [(3, 1), (1, 1)]
    assert found(offset=1, limit=1) == [(2, 1), (2, 2)]
    assert [point["mean"] for point in api.get("history", session="paired")["trend"]] == [3, 3, 4]
    assert api.get("unrated", session="paired", run=3, prompt=2)["next"] == {"run": 2, "number": 2, "picture": 0}


def test_a_new_subject_in_one_of_several_styles_is_no_repeat(api):
    film = "35mm film, soft window light, muted colors, fine grain, shallow depth of field"
    write([f"fox, {film}", f"owl, {film}", f"tram, {film}", "kite, neon glow", "barn, neon glow"])
    write([f"heron, {film}", f"fox, {film}, candid", f"{film}, owl"])
    assert api.get("repeats", session="s", run=2)["repeats"] == {"3": {"run": 1, "number": 2}}


def test_a_near_repeat_is_told_from_shared_boilerplate(api):
    stock = "masterpiece, best quality, ultra detailed, sharp focus, award winning, studio lighting, trending, 8k"
    write([f"{subject}, {stock}" for subject in ("red fox crossing frozen lake at dawn", "owl", "tram", "kite")])
    write([f"{subject}, {stock}" for subject in ("heron", "red fox crossing frozen lake at early dawn", "kite")])
    assert api.get("repeats", session="s", run=2)["repeats"] == {
        "2": {"run": 1, "number": 1},
        "3": {"run": 1, "number": 4},
    }
