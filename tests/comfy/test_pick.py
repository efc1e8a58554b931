"""The Pick node in the loop, and the real encoder inside ComfyUI."""

import pytest

from support import comfy as real
from support import eventually, models
from support.graphs import node

OFFERED = "\n".join(f"{n}. {text}" for n, text in enumerate(("a fox on ice", "a fox at dusk by reeds", "an owl"), 1))


def picking(loop, seed=10, **changes):
    graph = loop.graph(seed, sampler={"text": ["pick", 0]}, writer={"prompt": ["pick", 0]}, **changes)
    graph["llm"] = node("RegexReplace", string=["reader", 0], regex_pattern=r"(?s)\A.*\Z", replace=OFFERED)
    return {**graph, "pick": node("SessionMemory_Pick", session_id=["reader", 3], keep=1, prompts=["list", 0])}


def texts(loop, run):
    return [prompt["text"] for prompt in loop.comfy.run(loop.session, run=run)["prompts"]]


def test_pick_follows_ratings_but_holds_still_with_the_reader(comfy, loop):
    comfy.execute(picking(loop))
    comfy.rate(loop.session, 1, {1: 1})
    comfy.execute(picking(loop, 20, reader={"freeze": True}))
    assert (loop.run_count, texts(loop, 1), loop.greys(1)) == (1, ["a fox on ice"], [[10, 20]])
    for seed in (30, 40):
        comfy.execute(picking(loop, seed, editor={"batch_count": 2}))
    assert (loop.run_count, texts(loop, 2), loop.greys(2)) == (2, ["an owl"], [[130, 140]])


def test_a_pick_that_comes_after_the_writer_sees_new_ratings_in_the_next_batch(comfy, loop):
    def batch():
        graph = loop.graph(editor={"batch_count": 2})
        graph["pick"] = node("SessionMemory_Pick", session_id=["writer", 1], keep=1, images=["sampler", 0])
        graph["stars"] = node("PreviewAny", source=["pick", 2])
        return [float(comfy.execute(graph)["stars"]["text"][0]) for _ in range(2)]

    assert batch() == [0, 0]
    comfy.rate(loop.session, 1, {1: 5})
    assert min(batch()) > 3


def test_the_real_encoder_learns_a_colour_that_no_prompt_names(make_base):
    folder, base = models.encoder_folder(), make_base()
    real.copy_pack(base / "custom_nodes" / "pack")

    def colours(*values):
        graph = {str(n): node("EmptyImage", width=64, height=64, batch_size=1, color=v) for n, v in enumerate(values)}
        last = "0"
        for n in range(1, len(values)):
            graph[f"b{n}"], last = node("ImageBatch", image1=[last, 0], image2=[str(n), 0]), f"b{n}"
        return graph, [last, 0]

    with real.started(base, "--disable-api-nodes") as comfy:
        graph, images = colours(0xD02010, 0x1030C0, 0xB04020, 0x3050E0)
        settings = {"mode": "non_blocking", "num_prompts": 0, "batch_count": 1, "prompt": "a wall"}
        comfy.execute(
            {**graph, "e": node("SessionMemory_FeedbackEditor", session_id="s", thumbnail_images=images, **settings)}
        )
        stars = {n: {"rating": 1 if n % 2 else 5} for n in range(4)}
        comfy.post("session_memory/feedback", session="s", run=1, prompts={1: {"pictures": stars}})
        assert comfy.get("session_memory/model")["state"] == "absent"

        (base / "models" / "session_memory").mkdir(parents=True)
        (base / "models" / "session_memory" / models.NAME).symlink_to(folder)
        comfy.post("session_memory/model")
        eventually(lambda: comfy.get("session_memory/model")["waiting"] == 0, 900)
        assert comfy.get("session_memory/model")["state"] == "ready"
        graph, images = colours(0x2040A0, 0xE03030)
        graph["pick"] = node("SessionMemory_Pick", session_id="s", keep=1, images=images)
        outputs = comfy.execute({**graph, "sink": node("ProbeSink", image=["pick", 1])})
        assert outputs["sink"]["greys"] == [pytest.approx((0xE0 + 0x30 + 0x30) / 3, abs=1)]
        found = comfy.get("session_memory/history", session="s", search="plain blue background")
        assert found["runs"][0]["prompts"][0]["pictures"][0]["number"] in (1, 3)
