import random

import pytest

from comfyui_session_memory.session_core.model import names
from comfyui_session_memory.session_core.model.errors import InvalidInput
from support.nodes import read, write

IDS = ["my project", "myproject", "my_project", "my%20project", "a.b", "ab", "a", "a.json", "🎨", "🦊", "CON", "nul"]
IDS += ["..", "../x", "/x", "a\\b", "c:", ".trash", "東京", "a\0b", "a."]


def test_different_ids_never_share_a_file_or_leave_the_store(store, tmp_path):
    for number, session_id in enumerate(IDS):
        write(f"prompt number {number}.", session=session_id)
    for number, session_id in enumerate(IDS):
        assert read(session_id)[0] == f"--- RUN 1 ---\nprompt number {number}."
    assert sorted(store.session_ids()) == sorted(IDS)
    assert list(tmp_path.iterdir()) == [store.root]
    assert not {"CON.json", "nul.json"} & {path.name for path in store.root.iterdir()}


def test_case_spaces_and_composition_do_not_matter(store):
    for session_id in ("Café-1", " café-1 ", "CAFE\u0301-1"):
        write(f"a {session_id!a}", session=session_id)
    assert [path.name for path in store.root.glob("*.json")] == ["Café-1.json"]
    assert read("café-1")[2] == 3


@pytest.mark.parametrize("session_id", ["", "  ", None, 7, "x" * 121, "🎨" * 30, "\ud83d"], ids=lambda v: ascii(v)[:9])
def test_bad_ids_are_refused(session_id):
    with pytest.raises(InvalidInput, match="session id"):
        write(session=session_id)


def test_a_name_gives_back_its_id():
    rng = random.Random(0)
    for _ in range(1000):
        session_id = "x" + "".join(rng.choices("aZ9-_ %./\\:é東🎨\n41", k=8)) + "x"
        assert names.from_stem(names.to_stem(session_id)) == session_id
