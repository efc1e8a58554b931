"""Pictures on their way through real graphs."""

import io
import json

import av
import pytest

from support import comfy as real
from support import eventually, fetch
from support.graphs import Loop, node


def pictures(comfy, session, prompt=1):
    return comfy.run(session)["prompts"][prompt - 1]["pictures"]


def test_a_list_pairs_by_position_whatever_num_prompts_says(comfy, loop):
    graph = loop.graph(editor={"num_prompts": 4, "thumbnail_images": ["gate", 0]})
    comfy.execute({**graph, "gate": node("ProbeGate", image=["sampler", 0], until="", count=4)})
    assert loop.greys(1) == [[10, 11, 12, 13], [110, 111, 112, 113]]


@pytest.mark.parametrize("wired", [True, False])
def test_nodes_made_by_expansion_store_their_pictures(comfy, loop, wired):
    comfy.execute({"turns": node("ProbeTurns", session=loop.session, wired=wired, turn=1)})
    runs = {comfy.run(loop.session, run=run)["prompts"][0]["text"]: loop.greys(run) for run in (1, 2)}
    assert runs == {"fox 1": [[10]], "fox 2": [[20]]}


def test_the_same_pixels_are_stored_once(comfy, loop):
    graph = loop.graph(reader={"freeze": True})
    comfy.execute(graph)
    comfy.post("free", free_memory=True)
    comfy.execute({"other": node("PreviewAny", source="another workflow")})
    comfy.execute({**graph, "pasted": graph["editor"]})
    assert (loop.run_count, loop.greys(1)) == (1, [[10], [110]])


def test_a_computed_seed_is_not_guessed(comfy, loop):
    comfy.execute({**loop.graph(sampler={"seed": ["sum", 0]}), "sum": node("ProbeSum", value=100, other=7)})
    assert (loop.greys(1)[0], comfy.run(loop.session)["seeds"]) == ([107], [])


def test_a_python_list_is_a_list_of_prompts(comfy, loop):
    comfy.execute({**loop.graph(), "llm": node("ProbeCaptioner")})
    assert [prompt["text"] for prompt in comfy.run(loop.session)["prompts"]] == ["a fox", "an owl"]
    assert loop.greys(1) == [[10], [110]]


def test_a_bypassed_writer_is_named_as_the_cause(comfy, loop):
    for source in ("llm", "list"):
        result = comfy.result(comfy.queue(loop.graph(writer=None, editor={"session_id": [source, 0]})))
        assert "Writer is bypassed" in result["status"]["messages"][-1][1]["exception_message"]


def test_with_no_writer_the_editor_stores_the_prompts_wired_to_it(comfy, loop):
    loop.execute(writer=None, editor={"session_id": loop.session, "prompt": ["list", 0]})
    assert (loop.run_count, loop.greys(1)) == (1, [[10], [110]])


def test_a_picture_made_from_the_readers_tags_can_be_made_again(comfy, loop):
    graph = loop.graph(
        writer=None, sampler={"text": ["joined", 0]}, editor={"session_id": loop.session, "prompt": "owl"}
    )
    comfy.execute({**graph, "joined": node("StringConcatenate", string_a="owl", string_b=["reader", 5], delimiter=" ")})
    again = fetch(comfy.url + pictures(comfy, loop.session)[0]["workflow"])[1]["prompt"]
    assert "SessionMemory" not in str(again)
    assert comfy.execute({**again, "sink": node("ProbeSink", image=["sampler", 0])})["sink"] == {"greys": [110]}


def test_favorites_never_pair_a_prompt_with_anothers_picture(comfy, loop):
    favorites = node("SessionMemory_Favorites", session_id=loop.session, min_rating=4, limit=4)
    if "BatchImagesNode" in comfy.get("object_info/BatchImagesNode"):
        batched = {"f": favorites, "batch": node("BatchImagesNode", **{"images.image0": ["f", 1]})}
        assert comfy.execute({**batched, "sink": node("ProbeSink", image=["batch", 0])}) == {}
    loop.execute()
    loop.execute(editor=None, liked=None)
    for run in (1, 2):
        comfy.rate(loop.session, run, {1: 5, 2: 4})
    shown = {name: node("PreviewAny", source=["f", output]) for name, output in (("texts", 0), ("seeds", 2))}
    outputs = comfy.execute({"f": favorites, **shown, "sink": node("ProbeSink", image=["f", 1])})
    assert outputs["texts"]["text"] == [prompt["text"] for prompt in comfy.run(loop.session, run=1)["prompts"]]
    assert (outputs["sink"]["greys"], outputs["seeds"]["text"]) == ([10, 110], ["10", "10"])
    assert len(comfy.execute({"f": favorites, "texts": shown["texts"]})["texts"]["text"]) == 4


def test_a_clip_is_one_picture(comfy, loop):
    graph = loop.graph(reader={"freeze": True}, editor={"thumbnail_images": None, "video": ["clip", 0]})
    graph["frames"] = node("ProbeGate", image=["sampler", 0], until="", count=9)
    graph["clip"] = node("CreateVideo", images=["frames", 0], fps=8)
    for _ in range(2):
        comfy.execute(graph)
    assert loop.greys(1) == [[pytest.approx(10, abs=3)], [pytest.approx(110, abs=3)]]
    (clip,) = pictures(comfy, loop.session, 2)
    assert (clip["video"], clip["seed"], clip["original_name"][-4:]) == (True, 10, ".mp4")
    with av.open(io.BytesIO(fetch(comfy.url + clip["original"])[1])) as container:
        assert json.loads(container.metadata["prompt"]) == fetch(comfy.url + clip["workflow"])[1]["prompt"]
        assert len(list(container.decode(video=0))) == 9
    status, part = fetch(comfy.url + clip["original"], headers={"Range": "bytes=4-7"})
    assert (status, part) == (206, b"ftyp")


def test_a_reset_on_the_appending_node_comes_before_the_read(comfy, tmp_path):
    path = tmp_path / "story.txt"

    def graph(reset):
        common = {"file_path": str(path), "history_count": 9}
        return {
            "read": node("SessionMemory_ContextManager", **common, mode="Read_Context", force_reset=False),
            "next": node("StringConcatenate", string_a=["read", 0], string_b="more", delimiter=" "),
            "append": node(
                "SessionMemory_ContextManager",
                **common,
                mode="Append_and_Prune",
                force_reset=reset,
                new_generation=["next", 0],
            ),
        }

    path.write_text("PROMPT: the old story\nSTATE: 1\n")
    comfy.execute({"read": graph(False)["read"]})
    comfy.execute(graph(True))
    assert path.read_text() == "PROMPT: more\nSTATE: (none)\n"
    assert [item["name"] for item in comfy.get("session_memory/trash")["items"]].count(str(path.resolve())) == 1


def test_a_gbk_console_and_a_small_upload_limit(make_base, tmp_path):
    base = make_base()
    real.copy_pack(base / "custom_nodes" / "pack")
    flags = ("--disable-api-nodes", "--max-upload-size", "0.01")
    with real.started(base, *flags, environment={"PYTHONIOENCODING": "gbk"}) as comfy:
        loop = Loop(comfy, "s", tmp_path / "calls")
        failing = comfy.queue(loop.graph(list={"text": "1. 狐狸 🦊\n2. owl", "count": 3}))
        assert "狐狸" in comfy.result(failing)["status"]["messages"][-1][1]["exception_message"]
        loop.execute()
        assert eventually(lambda: loop.run_count)
        status, answer = fetch(f"{comfy.url}/session_memory/import", bytes(20_000), {"Content-Type": "application/zip"})
        assert (status, "--max-upload-size" in answer["error"]) == (400, True)
