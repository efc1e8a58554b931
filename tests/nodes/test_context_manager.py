import json
import os
import random
import shutil
import sys
from pathlib import Path

import pytest

from comfyui_session_memory.context_manager import ContextManager
from comfyui_session_memory.session_core.model.errors import InvalidInput, SessionMemoryError, Unreadable
from comfyui_session_memory.session_core.text import blocks
from support import FIXTURES
from support.nodes import append, context

EXPECTED = json.loads((FIXTURES / "earlier-packs" / "expected.json").read_bytes())["context_files"]
A, B, C = (f"PROMPT: {name}\nSTATE: {name}" for name in "abc")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "story.txt"


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("windows", [False, True])
def test_the_earlier_packs_files_open_and_continue(path, name, windows):
    shutil.copy(FIXTURES / "earlier-packs" / EXPECTED[name]["file"], path)
    if windows:
        path.write_bytes(b"\xef\xbb\xbf\r\n" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    expected = EXPECTED[name]["blocks"]
    assert context(path, count=9) == "\n\n".join(expected)
    append(path, A, count=3)
    assert context(path, count=9) == "\n\n".join([*expected[1:], A])


def test_append_prunes_and_does_not_repeat_the_last_block(path):
    assert [append(path, block) for block in (A, B, C, C)] == [A, B, C, C]
    assert path.read_text() == f"{B}\n\n{C}\n"
    assert context(path, count=1) == C


def test_pruned_blocks_are_one_trash_item_and_come_back(path, api):
    story = [f"PROMPT: scene {n}\nSTATE: {n}" for n in range(503)]
    path.write_text("\n\n".join(story[:500]))
    for block in story[500:]:
        append(path, block)
    (item,) = api.get("trash")["items"]
    api.post("restore", id=item["id"])
    assert (context(path, count=999), api.get("trash")["items"]) == ("\n\n".join(story), [])


def test_what_two_stories_pruned_is_kept_apart(path, api):
    for _ in range(2):
        for block in (A, B, C):
            append(path, block)
        context(path, reset=True)
    assert sorted(item["kind"] for item in api.get("trash")["items"]) == ["context", "context", "pruned", "pruned"]


def test_reasoning_and_failures_are_no_part_of_the_story(path):
    append(path, f"<think>\nPROMPT: a draft\nSTATE: none\n</think>\n{A}")
    with pytest.raises(InvalidInput, match="failure message"):
        append(path, "Empty response from Claude model.")
    append(path, [B])
    assert context(path) == f"{A}\n\n{B}"


def test_a_seed_starts_only_an_empty_history(path):
    assert context(path) == ""
    assert not path.exists()
    assert context(path, text=A) == context(path, text=B) == A
    append(path, A)
    assert context(path) == A


def test_plain_text_is_kept(path):
    append(path, "just words")
    assert context(path) == "PROMPT: just words\nSTATE: (none)"


def test_one_append_is_one_block_whatever_it_holds():
    rng = random.Random(0)
    pieces = ["PROMPT:", "STATE:", "NEGATIVE PROMPT:", "prompt:", "**PROMPT:**", "## ", "---", "\n", "\r\n", " ", "fox"]
    for _ in range(3000):
        texts = ["".join(rng.choices(pieces, k=rng.randint(1, 9))) + "." for _ in range(3)]
        made = [blocks.as_block(text) for text in texts]
        assert blocks.parse(blocks.join(made)) == made == [blocks.as_block(block) for block in made]
        assert [block.count("fox") for block in made] == [text.count("fox") for text in texts]


def test_a_relative_path_starts_in_the_working_directory_and_is_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = ContextManager().manage("new/prompt.txt", 2, "Append_and_Prune", False, A)
    assert result["ui"] == {"path": [str(tmp_path.resolve() / "new" / "prompt.txt")]}


def test_a_read_is_cached_until_the_file_changes(path):
    append(path, A)
    fingerprint = ContextManager.IS_CHANGED(str(path), "Read_Context", False)
    context(path)
    assert ContextManager.IS_CHANGED(str(path), "Read_Context", False) == fingerprint
    append(path, B)
    assert ContextManager.IS_CHANGED(str(path), "Read_Context", False) != fingerprint


def test_writes_are_synced(path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_size))
    append(path, A)
    assert synced[0] == len(A) + 1


def test_reset_goes_to_the_trash_and_comes_back(path, api):
    append(path, A)
    assert context(path, reset=True) == ""
    assert not path.exists()
    append(path, B)
    api.post("restore", id=api.get("trash")["items"][0]["id"])
    assert context(path) == A
    assert [item["name"] for item in api.get("trash")["items"]] == [str(path.resolve())]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", b"my shopping list"),
        ("README.md", b"# Format\n\nPROMPT: text\nSTATE: text\n"),
        ("ideas.txt", b"PROMPT: one\nPROMPT: two\n"),
        ("script.py", A.encode()),
        ("custom_nodes/pack/requirements.txt", b""),
        ("utf16.txt", A.encode("utf-16")),
    ],
)
def test_other_files_are_never_changed(tmp_path, name, content):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    link = tmp_path / "link.txt"
    link.symlink_to(path)
    before = sorted(tmp_path.rglob("*"))
    for target in (path, link):
        for action in (lambda at: append(at, A), lambda at: context(at, reset=True)):
            with pytest.raises(SessionMemoryError, match=path.name):
                action(target)
    assert (path.read_bytes(), sorted(tmp_path.rglob("*"))) == (content, before)


def test_nothing_is_written_in_the_python_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    with pytest.raises(InvalidInput, match="Python's own files"):
        append(Path(sys.prefix, "story.txt"), A)


def test_bad_input_names_its_cause(path):
    with pytest.raises(InvalidInput, match="nothing to append"):
        append(path, " ")
    with pytest.raises(InvalidInput, match="not a file name"):
        context("")
    with pytest.raises(InvalidInput, match="network share"):
        context(r"\\localhost\share\story.txt")
    path.write_bytes("PROMPT: a\nSTATE: café".encode("cp1252"))
    with pytest.raises(Unreadable, match=r"not UTF-8 text \(line 2\)"):
        context(path)
