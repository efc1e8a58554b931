import json
import random
import shutil

import pytest

from comfyui_session_memory.session_core.http import views
from comfyui_session_memory.session_core.model.errors import Unreadable
from comfyui_session_memory.session_core.store import session_file
from support import FIXTURES
from support.nodes import document, load, rate, read, stored, stored_greys, write
from support.processes import restart

EXPECTED = json.loads((FIXTURES / "earlier-packs" / "expected.json").read_bytes())["sessions"]


def assert_reads_as_expected(store, name):
    expected = EXPECTED[name]
    for run in expected["runs"]:
        shown = views.run(stored(name), run["run"])["prompts"]
        assert len(shown) == len(run["prompts"])
        for got, want in zip(shown, run["prompts"], strict=True):
            assert want["text"] in got["text"]
            assert "SESSION TALLY" not in got["text"]
            assert [got[key] for key in ("number", "rating", "notes")] == [
                want[key] for key in ("number", "rating", "notes")
            ]
            levels = stored_greys(run["run"], name).get(want["number"], [])
            assert levels == pytest.approx(want.get("image_grey_levels", []), abs=2)
        assert f"--- RUN {run['run']} ---\n{run['summary'] or ''}".strip() in read(name)[0]
    for orphan in expected.get("orphans", ()):
        shown = {str(prompt["number"]): prompt for prompt in views.run(stored(name), orphan["run"])["prompts"]}
        for number, given in orphan["feedback"].items():
            assert (shown[number]["rating"], shown[number]["notes"]) == (given["rating"], given["notes"])
            assert given["notes"] in read(name)[1]
        assert {number: len(p["images"]) for number, p in shown.items() if p["images"]} == orphan["images"]
    assert "provided for this run" not in read(name)[0]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_earlier_packs_sessions_open_and_continue(earlier_sessions, store, name):
    before = document(name)
    assert read(name)[2] == EXPECTED[name]["run_count"]
    assert_reads_as_expected(store, name)
    write(session=name)
    assert_reads_as_expected(restart(), name)
    after = document(name)
    assert after["run_count"] == EXPECTED[name]["next_run"]
    assert after["entries"][-1]["prompt"].startswith(f"--- RUN {after['run_count']} ---\n")
    for old, new in zip(before["entries"], after["entries"], strict=False):
        old = {"prompt": old, "summary": old} if isinstance(old, str) else old
        assert old.items() <= new.items()
    assert {run: given["prompts"] for run, given in after["feedback"].items()} == {
        run: given["prompts"] for run, given in before["feedback"].items()
    }


def test_a_format_1_file_opens_whole(store):
    store.root.mkdir()
    shutil.copy(FIXTURES / "format-1.json", store.root / "s.json")
    session = load("s")
    assert [(p.run, p.text, p.rating, p.feedback.notes) for p in session.newest_first()] == [
        (3, 'a "quoted" kite', 0, ""),
        (2, "東京の雪", 1, "寒い"),
        (2, "a night tram", 0, ""),
        (1, "a grey owl", 5, "Keep the light"),
    ]
    assert (session.rules, session.dismissed, session.run_count) == (("No text",), ("sepia",), 3)
    assert (session.runs[2].seeds, session.runs[2].model, session.runs[2].summary) == (("7",), "m.safetensors", "Two.")
    assert session.runs[2].feedback[2].best_image == 0


def put(store, content):
    store.root.mkdir(exist_ok=True)
    (store.root / "s.json").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def test_unknown_keys_and_values_are_kept_at_every_level(store):
    feedback = {
        "1": {"who": 3, "prompts": {"1": {"rating": 9, "tag": 4}, "2": {"rating": "5"}, "x": 5}},
        "abc": {"a": 6},
    }
    entry = {"prompt": "--- RUN 1 ---\n1. fox\n2. owl", "summary": "", "extra": [2]}
    put(
        store,
        {"run_count": 1, "mine": {"a": 1}, "entries": [entry], "feedback": feedback | {"2": {"prompts": {"1": {}}}}},
    )
    first, second = views.run(stored("s"), 1)["prompts"]
    assert (first["rating"], second["rating"]) == (0, 5)
    assert "9" in first["warning"]
    write()
    after = document()
    assert (after["mine"], after["entries"][0]["extra"], after["feedback"]["abc"]) == ({"a": 1}, [2], {"a": 6})
    assert after["feedback"]["1"]["who"] == 3
    assert after["feedback"]["1"]["prompts"]["1"] == {"rating": 9, "notes": "", "tag": 4}
    assert after["feedback"]["1"]["prompts"]["x"] == 5
    assert not load("s").runs[2].feedback
    rate(1, 1, 4)
    assert document()["feedback"]["1"]["prompts"]["1"]["rating"] == 4


def test_an_earlier_rating_of_unmarked_text_stays_on_all_of_it(store):
    put(store, {"entries": ["--- RUN 1 ---\n1. fox\n2. owl\n"], "feedback": {"1": {"prompts": {"1": {"rating": 5}}}}})
    assert load("s").runs[1].texts == ("1. fox\n2. owl",)


def test_a_header_pasted_with_no_break_spaces_still_gives_the_number(store):
    put(store, {"entries": ["---\u00a0RUN\u00a07\u00a0---\nfox"]})
    assert load("s").runs[7].texts == ("fox",)


def test_a_prompt_edited_by_hand_keeps_its_rating(store):
    write()
    rate(1, 2, 5)
    path = store.root / "s.json"
    path.write_bytes(path.read_bytes().replace(b"a red fox", b"a very red fox"))
    assert [(p.text, p.rating) for p in load("s").runs[1].prompts] == [
        ("a very red fox", 0),
        ("a grey owl", 5),
    ]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("removed", range(3))
def test_a_prompt_removed_by_hand_takes_no_others_stars(store, version, removed):
    texts = ["a red fox", "an owl in a tower", "a tram"] if version == 1 else ["a fox", "a cat", "a bee"]
    write("\n".join(f"PROMPT {n}: {text}" for n, text in enumerate(texts, 1)))
    for number, stars in enumerate((5, 1, 4), 1):
        rate(1, number, stars)
    edited = document()
    (entry,) = edited["entries"]
    entry["prompt"] = entry["prompt"].replace(f"PROMPT {removed + 1}: {texts[removed]}\n", "")
    entry["split"] = [span[: 1 + version] for span in entry["split"]]
    put(store, edited)
    texts[removed] = ""
    assert [(p.text, p.rating) for p in load().runs[1].prompts] == list(zip(texts, (5, 1, 4), strict=True))
    assert [line.split('"')[1] for line in read()[1].split("\n")] == [text for text in texts if text]


@pytest.mark.parametrize("version", [1, 2])
def test_prompts_stored_with_their_negatives_open_whole_and_keep_their_stars(store, version):
    texts = ["a red fox\nNegative prompt: blur", "an owl in a tower\nNegative prompt: text", "a tram\nAvoid: rain"]
    write(texts)
    for number, stars in enumerate((5, 1, 4), 1):
        rate(1, number, stars)
    edited = document()
    (entry,) = edited["entries"]
    entry["split"] = [span[: 1 + version] for span in entry["split"]]
    put(store, edited)
    assert list(load().runs[1].texts) == texts
    entry["prompt"] = entry["prompt"].replace(f"PROMPT 1: {texts[0]}\n", "")
    put(store, edited)
    assert [(p.text, p.rating) for p in load().runs[1].prompts] == [("", 5), (texts[1], 1), (texts[2], 4)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_as_windows_saves_it_reads_the_same(earlier_sessions, store, encoding):
    text = (store.root / "paired.json").read_text("utf-8")
    put(store, (text.replace("\n", "\r\n") + "\r\n").encode(encoding))
    assert load("s") == load("paired")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "line 1"),
        (b'{"entries": [\n"a",\n', "line 3"),
        ('{"entries":\n["café"]}'.encode("cp1252"), "line 2: the text is not UTF-8"),
        (b"[]", "not a session"),
        (b'{"name": "some other file"}', "not a session"),
        (b'{"entries": [7]}', "entry 1"),
        (b'{"entries": ["--- RUN 1 ---\\na", "--- RUN 1 ---\\nb"]}', "also RUN 1"),
        (b'{"entries": [], "feedback": [1]}', '"feedback" should be an object'),
        (b'{"entries": [], "format_version": 3}', "newer release"),
        (b"[" * 100_000, "recursion|line 1|Stack"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_unreadable_file_is_named_and_left_alone(store, content, cause):
    put(store, content)
    for action in (read, write, lambda: rate(1, 1, 5)):
        with pytest.raises(Unreadable, match=cause) as caught:
            action()
        assert str(store.root / "s.json") in str(caught.value)
    assert (store.root / "s.json").read_bytes() == content


@pytest.mark.parametrize("seed", range(5))
def test_after_any_changes_the_file_and_its_backup_equal_what_is_in_memory(store, seed):
    rng = random.Random(seed)
    pieces = ["fox", '"', "\\", "\n", "東京", "🎨", "\ud83d", "--- RUN 9 ---", "\u2028", "\0", " "]

    def text():
        return "a " + "".join(rng.choices(pieces, k=6))

    for _ in range(40):
        runs = [run for run in load("s").runs.values() if run.texts]
        if not runs or rng.random() < 0.4:
            write([text() for _ in range(rng.randint(1, 3))], rng.choice(["", text()]), max_runs=rng.choice([0, 0, 3]))
        else:
            run = rng.choice(runs)
            rate(run.number, rng.randint(1, len(run.texts)), rng.randint(0, 5), notes=rng.choice(["", text()]))
        files = store.files("s")
        assert session_file.decode(files.document.read_bytes(), "s") == load("s")
        assert files.backup.read_bytes() == files.document.read_bytes()
