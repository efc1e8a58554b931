"""Seeded fuzzing, and worst cases under a cap on memory and processor time."""

import io
import json
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from comfyui_session_memory.session_core.http import history
from comfyui_session_memory.session_core.learning import briefing
from comfyui_session_memory.session_core.model.errors import InvalidInput, SessionMemoryError, Unreadable
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.store import archives, discarding, session_file
from comfyui_session_memory.session_core.text import blocks, directives, replies
from support import FIXTURES
from support.nodes import append, context, load, rate, read, stored, write
from support.processes import exit_code, needs_fork, spawn

PIECES = [*"\n\n\n  \t\r*_#>|-:.,)([]{}\"'`\\1290aA、：東🎨\ud83d\u2028\0²٣", "PROMPT", "Prompt 1", "prompt 2:"]
PIECES += ["STATE:", "NEGATIVE ", "<prompt>", "</prompt>", "<summary>", "</summary>", "<think>", "</think>", "```"]
PIECES += ["---", "\n- ", "\n1. ", '["', '{"prompts":', "Sure!", "Let me know", "fox", "no ", "<lora:", "\\ud83d"]
VALUES = [
    None,
    True,
    -1,
    0,
    9,
    2.5,
    1e300,
    10**30,
    "",
    "x",
    "7",
    "\ud83d",
    [],
    [[]],
    [[5, 1]],
    [1],
    {},
    {"1": 1},
    {"1": {}},
]


def test_the_text_parsers_answer_or_refuse_clearly(size):
    rng = random.Random(0)
    for _ in range(size(8000, 600_000)):
        text, count = "".join(rng.choices(PIECES, k=rng.randint(1, 14))), rng.choice([0, 0, 1, 2])
        with suppress(InvalidInput):
            found = replies.split(text, count)
            assert len(found) == (count or len(found)) > 0, repr(text)
            assert all(prompt.strip().encode() for prompt in found), repr(text)
        if text.strip():
            assert blocks.parse(blocks.join([block := blocks.as_block(text)] * 2)) == [block] * 2, repr(text)


def mutated(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.12:
        return rng.choice([*VALUES, "".join(rng.choices(PIECES, k=8))])
    copy, key = value.copy(), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        removed = copy.pop(key)
        return {**copy, rng.choice(["0", "01", "2", "99", "x", "\ud83d"]): removed} if isinstance(copy, dict) else copy
    copy[key] = mutated(copy[key], rng)
    return copy


def test_a_session_file_is_refused_or_usable_and_stable(size):
    rng = random.Random(0)
    paths = [*sorted(FIXTURES.glob("earlier-packs/sessions/*.json")), FIXTURES / "format-1.json"]
    documents = [json.loads(path.read_bytes()) for path in paths]
    for _ in range(size(1500, 60_000)):
        data = json.dumps(mutated(mutated(rng.choice(documents), rng), rng)).encode()
        if rng.random() < 0.1:
            data = data[: (cut := rng.randrange(len(data)))] + rng.randbytes(1) + data[cut + 1 :]
        try:
            session = session_file.decode(data, "fuzzed")
        except Unreadable:
            continue
        assert session_file.decode(b"".join(session_file.encode(session)), "rewritten") == session, data
        texts = (
            directives.memory(session, 0),
            directives.feedback(session, 0),
            briefing.brief(lessons_of(session), briefing.Options()).text,
        )
        assert "".join(texts).encode().decode() == "".join(texts)
        assert all(1 <= point.mean <= 5 for point in history.trend(session))


def test_a_damaged_zip_is_refused_or_imports_a_readable_session(earlier_sessions, store, size):
    rng = random.Random(0)
    archives.export_zip(stored("legacy"), archive := io.BytesIO())
    for _ in range(size(300, 3000)):
        data = bytearray(archive.getvalue())
        data[rng.choice([rng.randrange(60), -rng.randrange(1, 260), rng.randrange(len(data))])] = rng.randrange(256)
        with suppress(InvalidInput):
            imported = archives.import_zip(store, io.BytesIO(data), "imported")
            assert load(imported) == load("legacy")
            discarding.session(stored(imported))


def capped(work, seconds):
    """A cap far above what linear work needs: it tells a hang from a slow machine."""
    import resource

    def limited():
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**29,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        work()

    if not Path("/proc/self/statm").exists():
        pytest.skip("the memory cap needs Linux")
    return exit_code(spawn(limited))


FLOODS = ["PROMPT: x\n", "PROMPT 1: x\n", "<prompt>", "<think>", "</think>", "\n", " ", "*", "- ", "-", '["', "['"]
FLOODS += ['{"a":1}\n', ",", "1. ", "a", "a-", "no ", "東", ": ", "```\n", "|", "\n1.", "STATE:", "1"]


@needs_fork
@pytest.mark.parametrize("flood", FLOODS, ids=ascii)
def test_a_megabyte_of_one_marker_takes_linear_time(tmp_path, flood):
    text = (flood * 1_000_000)[:999_990] + "x"

    def work():
        (tmp_path / "raw.txt").write_text(text, "utf-8")
        with suppress(SessionMemoryError):
            context(tmp_path / "raw.txt")
        with suppress(InvalidInput):
            append(tmp_path / "story.txt", text)
        with suppress(InvalidInput):
            replies.split(text, 2)
        with suppress(InvalidInput):
            write(text)
            rate(1, 1, 5)
            read()
            write("next")
            history.repeats(session := load(), session.runs[2])

    assert capped(work, 20) == 0


@needs_fork
def test_a_zip_bomb_is_refused_within_the_cap(store):
    archive = io.BytesIO()
    with (
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("s.json", "w") as entry,
    ):
        for _ in range(600):
            entry.write(bytes(2**20))
    honest = archive.getvalue()
    lying = honest.replace((600 * 2**20).to_bytes(4, "little"), (100).to_bytes(4, "little"))

    def work():
        for data, cause in ((honest, "over the limit"), (lying, "not a readable zip")):
            with pytest.raises(InvalidInput, match=cause):
                archives.import_zip(store, io.BytesIO(data))

    assert capped(work, 10) == 0
    assert store.session_ids() == []
