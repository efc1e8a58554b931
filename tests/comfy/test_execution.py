"""The nodes under ComfyUI's real executor and cache, driven through its HTTP API."""

import pytest

from support import comfy as real
from support import eventually
from support.graphs import Loop, node

BLOCKING = {"mode": "blocking"}


@pytest.mark.parametrize("wired", [True, False])
def test_the_loop_closes_and_the_reader_is_cached_when_nothing_changed(comfy, loop, wired):
    reader = {} if wired else {"session_id": loop.session}
    assert "liked" not in loop.execute(reader=reader)
    assert loop.greys(1) == [[10], [110]]
    run = comfy.run(loop.session)
    assert (run["seeds"], run["model"]) == (["10"], "model.safetensors")

    only_reading = loop.graph(reader=reader, writer=None, editor=None, liked=None)
    only_reading["reply"] = node("PreviewAny", source=["llm", 0])
    comfy.execute(only_reading)
    comfy.post("session_memory/rule", session="another session", new=loop.session)
    comfy.execute(only_reading)
    assert loop.calls == 2
    comfy.rate(loop.session, 1, {1: 5, 2: 1})
    (text,) = comfy.execute(only_reading)["feedback"]["text"]
    assert [line.split()[0] for line in text.split("\n")] == ["REPLICATE", "AVOID"]


def test_three_passes_make_one_run_one_llm_call_and_one_pause(comfy, loop):
    for batch in (1, 2):
        queued = [comfy.queue(loop.graph(seed, editor=BLOCKING | {"batch_count": 3})) for seed in (10, 20, 30)]
        assert (loop.pause()["run"], loop.calls, loop.run_count) == (batch, batch, batch)
        assert loop.greys(batch) == [[10, 20, 30], [110, 120, 130]]
        comfy.rate(loop.session, batch, {2: 4})
        loop.resume()
        assert [comfy.outputs(one).get("liked") for one in queued] == [None, None, {"greys": [110, 120, 130]}]


def test_an_llm_that_answers_differently_each_pass_still_pauses(comfy, loop):
    queued = [comfy.queue(loop.graph(llm={"seed": n}, editor=BLOCKING | {"batch_count": 3})) for n in range(3)]
    assert loop.pause()["runs"] == [1, 2, 3]
    loop.resume()
    assert "liked" not in comfy.outputs(queued[-1])


def test_freeze_tunes_the_sampler_without_the_llm_and_an_idle_queue_adds_nothing(comfy, loop):
    for seed in (10, 20, 20):
        loop.execute(seed, reader={"freeze": True})
        comfy.rate(loop.session, 1, {1: seed // 10})
    assert (loop.calls, loop.run_count, loop.greys(1)) == (1, 1, [[10, 20], [110, 120]])


def test_an_unwired_editor_that_runs_first_waits_for_its_run(loop):
    loop.execute()
    early = {"editor": {"session_id": loop.session}, "sampler": {"text": "fox"}}
    graph = loop.graph(50, **early)
    loop.comfy.execute({"editor": graph.pop("editor"), **graph})
    assert (loop.greys(1), loop.greys(2)) == ([[10], [110]], [[50], []])

    failing = loop.graph(60, writer={"prompt": "Empty response from Claude model."}, **early)
    assert loop.comfy.result(loop.comfy.queue(failing))["status"]["status_str"] == "error"
    loop.execute(70, writer=None, **early)
    assert (loop.run_count, loop.greys(2), loop.greys(3)) == (3, [[50], []], [[70]])


def test_the_writer_splits_as_the_prompt_list_does(comfy, loop):
    lines = {"name": {"value": "fox\nowl"}, "reader": {"session_id": loop.session}}
    loop.execute(list={"text": ["name", 0], "count": 2}, writer={"prompt": ["name", 0]}, **lines)
    assert [prompt["text"] for prompt in comfy.run(loop.session)["prompts"]] == ["fox", "owl"]
    assert loop.greys(1) == [[10], [110]]


def test_cancel_ends_a_pause(comfy, loop):
    queued = comfy.queue(loop.graph(editor=BLOCKING))
    loop.pause()
    comfy.post("interrupt")
    assert comfy.result(queued)["status"]["messages"][-1][0] == "execution_interrupted"
    assert comfy.pauses() == []


def test_a_failure_in_another_branch_ends_a_pause(comfy, loop):
    graph = loop.graph(editor=BLOCKING)
    graph["bad"] = node("SessionMemory_PromptList", text=["writer", 1], count=9)
    graph["shown"] = node("PreviewAny", source=["bad", 0])
    assert comfy.result(comfy.queue(graph))["status"]["status_str"] == "error"
    assert eventually(lambda: comfy.pauses() == [])


def test_favorites_with_none_yet_skips_only_what_needs_them(comfy, loop):
    favorites = node("SessionMemory_Favorites", session_id=loop.session, min_rating=4, limit=4)
    needs, optional = (
        {"f": favorites, "sink": node(kind, image=["f", 1])} for kind in ("ProbeSink", "ProbeOptionalSink")
    )
    assert comfy.execute(optional) == {"sink": {"greys": [None]}}
    assert comfy.execute(needs) == {}
    loop.execute()
    comfy.rate(loop.session, 1, {2: 5})
    assert comfy.execute(needs) == {"sink": {"greys": [110]}}


def test_a_context_read_sees_the_last_append(comfy, tmp_path):
    def manager(mode, **inputs):
        return node(
            "SessionMemory_ContextManager",
            file_path=["path", 0],
            history_count=2,
            mode=mode,
            force_reset=False,
            **inputs,
        )

    graph = {
        "path": node("PrimitiveString", value=str(tmp_path / "story.txt")),
        "read": manager("Read_Context", new_generation="start"),
        "next": node("StringConcatenate", string_a=["read", 0], string_b="more", delimiter=" "),
        "append": manager("Append_and_Prune", new_generation=["next", 0]),
        "shown": node("PreviewAny", source=["read", 0]),
    }
    endings = [comfy.execute(graph)["shown"]["text"][0].count("more") for _ in range(3)]
    assert endings == [0, 1, 3]


@pytest.mark.parametrize("cache", [["--cache-lru", "100"], ["--cache-none"]], ids=lambda flags: flags[0])
def test_passes_and_resets_under_the_other_caches(make_base, tmp_path, cache):
    base = make_base()
    real.copy_pack(base / "custom_nodes" / "pack")
    with real.started(base, "--disable-api-nodes", *cache) as comfy:
        loop = Loop(comfy, "s", tmp_path / "calls")
        for _ in range(2):
            for seed in (10, 20):
                loop.execute(seed, editor={"batch_count": 2})
            comfy.rate("s", loop.run_count, {1: 5})
            assert loop.greys(loop.run_count) == [[10, 20], [110, 120]]
            assert "REPLICATE" in loop.execute()["feedback"]["text"][0]
            assert loop.execute(30, reader={"reset_session": True})["feedback"]["text"] == [""]
            assert (loop.run_count, loop.greys(1)) == (1, [[30], [130]])
