import pytest

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_memory import Favorites, PromptList, Reader, Writer
from support.nodes import TWO, document, greys, load, rate, read, review, stored_greys, write


def test_a_run_is_a_pair_with_headers_and_inputs_pass_through():
    assert read() == ("", "", 0, "s", "", "", "")
    assert write(TWO, "Two animals.") == ("Two animals.", "s")
    (entry,) = document()["entries"]
    assert (entry["prompt"], entry["summary"]) == (f"--- RUN 1 ---\n{TWO}\n", "--- RUN 1 ---\nTwo animals.\n")
    assert read()[:4] == ("--- RUN 1 ---\nTwo animals.", "", 1, "s")


def test_a_run_without_a_summary_is_remembered_by_its_tags_or_prompts():
    write("<prompt>fox</prompt><summary>about a fox</summary>")
    write(f"<think>hmm</think>Sure!\n{TWO}")
    assert read()[0] == "--- RUN 1 ---\nabout a fox\n\n--- RUN 2 ---\na red fox\na grey owl"
    assert "hmm" not in str(document())


def test_a_list_is_one_run_and_its_items_stay_whole(store):
    write(["1. fox\n2. owl", "tram"])
    assert [run.texts for run in load("s").runs.values()] == [("1. fox\n2. owl", "tram")]


def test_a_list_of_whole_replies_is_one_run_of_all_their_prompts(store):
    write([TWO, "<prompt>a tram</prompt>", "a kite\nNEGATIVE PROMPT 1: blur"])
    assert load("s").runs[1].texts == ("a red fox", "a grey owl", "a tram", "a kite\nNEGATIVE PROMPT 1: blur")


def test_the_same_reply_is_another_pass_only_of_the_latest_run():
    for prompt, summary in (("a", ""), ("a", ""), ("a", "x"), ("b", ""), ("a", "")):
        write(prompt, summary)
    assert read()[2] == 4


@pytest.mark.parametrize(
    ("prompt", "summary"),
    [("", ""), (" \n", " "), ("Empty response from Gemini model...", "x"), (TWO, "No text output found in response"),
     ("<think>cut off", ""), ("x" * 1_000_001, ""), (["x"] * 1001, "")],
    ids=range(7),
)  # fmt: skip
def test_a_refused_run_stores_nothing(store, prompt, summary):
    with pytest.raises(InvalidInput):
        write(prompt, summary)
    assert store.session_ids() == []


def test_a_list_of_sessions_is_refused():
    with pytest.raises(InvalidInput, match="session_id was given a list"):
        Writer().write(["a", "b"], ["fox"], [""], [0])


def test_directives_quote_their_prompt_and_notes_always_pass():
    write(["one", "two", "three", "four", "five", "six", "seven"])
    for stars in range(1, 6):
        rate(1, stars, stars)
    rate(1, 6, notes="no stars")
    rate(1, 7, 3, notes="nearly")
    assert read()[1].split("\n") == [
        'AVOID (run 1, prompt 1, 1 of 5 stars): "one"',
        'AVOID (run 1, prompt 2, 2 of 5 stars): "two"',
        'REPLICATE (run 1, prompt 4, 4 of 5 stars): "four"',
        'REPLICATE (run 1, prompt 5, 5 of 5 stars): "five"',
        'NOTE (run 1, prompt 6): "six"',
        "  The artist's note: no stars",
        'NOTE (run 1, prompt 7, 3 of 5 stars): "seven"',
        "  The artist's note: nearly",
    ]


def test_the_readers_window_deletes_nothing():
    for number in (1, 2, 3):
        write(f"animal {number}")
        rate(number, 1, 5)
    memory, feedback, count, _, system_prompt = read(max_runs=2)[:5]
    assert "animal 1" not in memory + feedback
    assert "animal 2" in memory and "animal 2" in feedback and "animal 1" in system_prompt
    assert count == len(document()["entries"]) == 3


def test_the_writers_window_keeps_what_was_rated():
    for number in (1, 2, 3, 4):
        write([f"fox {number}", f"owl {number}"], max_runs=2)
        review([greys(10, 20)], keep_originals="none")
        if number == 1:
            rate(1, 2, 5, notes="keep")
    assert [entry["prompt"][:13] for entry in document()["entries"]] == ["--- RUN 3 ---", "--- RUN 4 ---"]
    assert [bool(stored_greys(number)) for number in (1, 2, 3, 4)] == [False, False, True, True]
    assert read()[1] == 'REPLICATE (run 1, prompt 2, 5 of 5 stars): "owl 1"\n  The artist\'s note: keep'
    assert "fox 1" not in str(document())


def test_reset_starts_again_without_the_old_images():
    write()
    review([greys(10, 20)])
    assert read(reset=True) == ("", "", 0, "s", "", "", "")
    write("new")
    assert (read()[2], stored_greys(1)) == (1, {})


def test_the_fingerprint_changes_with_the_session_and_never_comes_back():
    seen = []
    for change in (write, lambda: rate(1, 1, 5), lambda: read(reset=True), write, lambda: rate(1, 1, 5)):
        seen.append(Reader.IS_CHANGED("s"))
        read()
        write("elsewhere " * len(seen), session="other")
        assert Reader.IS_CHANGED("s") == seen[-1]
        change()
    assert len({*seen, Reader.IS_CHANGED("s")}) == 6


def test_freeze_holds_the_outputs_until_it_is_off_or_the_session_is_reset():
    write("fox")
    held = read()
    write("owl")
    assert read(freeze=True) == held
    fingerprint = Reader.IS_CHANGED("s", freeze=True)
    rate(1, 1, 5)
    assert (Reader.IS_CHANGED("s", freeze=True), read(freeze=True)) == (fingerprint, held)
    assert read()[2] == 2
    assert read(reset=True, freeze=True)[2] == 0


def test_prompt_list_gives_the_prompts_and_their_count():
    assert PromptList().split(TWO, 0) == (["a red fox", "a grey owl"], 2, ["", ""])


def test_a_python_list_is_a_list_of_prompts():
    assert (
        PromptList().split(["a fox", "an owl"], 0)
        == PromptList().split([["a fox\nan owl"]], 2)
        == (["a fox", "an owl"], 2, ["", ""])
    )
    write([["a fox", "an owl"]])
    assert load().runs[1].texts == ("a fox", "an owl")


def test_the_writer_takes_whatever_prompt_list_gives():
    prompts, *_ = PromptList().split(
        "PROMPT 1: I can't help falling in love, neon sign\nPROMPT 2: a <thought bubble>", 0
    )
    write(prompts)
    assert load().runs[1].texts == ("I can't help falling in love, neon sign", "a <thought bubble>")


def test_favorites_pair_the_best_prompts_with_their_best_images():
    assert Favorites().pick("s", 4, 9) == ([], [], [])
    write(["fox", "owl", "tram"])
    review([greys(10, 20, 30, 40, 50, 60)])
    write("no picture")
    for run, prompt, stars in ((1, 1, 4), (1, 2, 5), (1, 3, 3), (2, 1, 5)):
        rate(run, prompt, stars)
    rate(1, 2, best_image=1)
    prompts, pictures, _ = Favorites().pick("s", 4, 9)
    assert prompts == ["owl", "fox", "no picture"]
    assert [(picture.shape, round(float(picture.mean()) * 255)) for picture in pictures] == [
        ((1, 16, 16, 3), 50),
        ((1, 16, 16, 3), 10),
    ]
    fingerprint = Favorites.IS_CHANGED("s", 4, 9)
    write("unrated")
    assert Favorites.IS_CHANGED("s", 4, 9) == fingerprint
    rate(1, 3, 5)
    assert Favorites.IS_CHANGED("s", 4, 9) != fingerprint
    assert len(Favorites().pick("s", 5, 2)[0]) == 2
