"""What "Add Session Memory" plans, asked through its route."""

import random

import pytest

from comfyui_session_memory.session_core.graph.workflow import EDITOR, PROMPT_LIST, READER, WRITER
from comfyui_session_memory.session_core.http import adding_routes
from comfyui_session_memory.session_core.http.endpoints import Arguments
from comfyui_session_memory.session_core.model.errors import Conflict
from support.adding import node, text_to_image

TYPES = {"images": "IMAGE", "thumbnail_images": "IMAGE", "video": "VIDEO", "advanced_options": "CONFIG"}
GIVES = {"ProbeEncoder": "CONDITIONING", "ProbeNoiseSampler": "IMAGE", "ImageStitch": "IMAGE"}
NEW = {kind: f"new {kind}" for kind in (EDITOR, READER, WRITER, PROMPT_LIST)}


def request(graph, off=(), **extras):
    """`extras` maps a field to its value by node."""
    nodes = {
        key: {
            "inputs": {name: TYPES.get(name, "STRING") for name in one["inputs"]},
            "outputs": [GIVES.get(one["class_type"], "STRING")],
            "wildcards": [],
            "output": one["class_type"].startswith(("Save", "Preview", EDITOR, WRITER)),
            **{field: values[key] for field, values in extras.items() if key in values},
        }
        for key, one in graph.items()
    }
    return {"graph": graph, "nodes": nodes, "switched_off": list(off)}


def planned(graph, **extras):
    plan = adding_routes.plan(Arguments(request(graph, **extras)))
    plan["kinds"] = [one["kind"] for one in plan["nodes"]]
    plan["into"] = {wire["to"]: tuple(wire["source"] or wire["like"]) for wire in plan["wires"]}
    return plan


def with_llm(llm, **more):
    return {**text_to_image(["7", 0]), "7": llm, **{key.lstrip("n"): one for key, one in more.items()}}


GEMINI = node("GeminiNode", prompt="Go", system_prompt="Be brief.")


@pytest.mark.parametrize(
    ("llm", "instructions"),
    [
        (GEMINI, ("7", "system_prompt")),
        (node("TextGenerate", prompt="Go", max_length=9), ("7", "prompt")),
        (node("OllamaGenerateV2", prompt="Go", system="Be brief."), ("7", "system")),
        (node("Anything", user_prompt="Go", temperature=1), ("7", "user_prompt")),
        (node("ClaudeNode", **{"prompt": "Go", "model.system_prompt": ""}), ("7", "model.system_prompt")),
        (node("OpenAIChatNode", prompt="Go"), ("7", "prompt")),
        (node("OpenAIChatNode", prompt="Go", advanced_options=["8", 0]), ("8", "instructions")),
    ],
)
def test_the_reader_takes_over_an_llms_instructions(llm, instructions):
    plan = planned(with_llm(llm, n8=node("OpenAIChatConfig", instructions="Be brief.")))
    assert plan["into"] == {
        (NEW[EDITOR], "thumbnail_images"): ("6", "images"),
        (NEW[READER], "base_prompt"): instructions,
        instructions: (NEW[READER], 4),
        (NEW[WRITER], "session_id"): (NEW[READER], 3),
        (NEW[PROMPT_LIST], "text"): ("2", "text"),
        ("2", "text"): (NEW[PROMPT_LIST], 0),
        (NEW[WRITER], "prompt"): (NEW[PROMPT_LIST], 0),
        (NEW[EDITOR], "session_id"): (NEW[WRITER], 1),
        (NEW[EDITOR], "run_summary"): (NEW[WRITER], 0),
    }


@pytest.mark.parametrize(
    ("step", "split_before"),
    [
        (node("StringConcatenate", string_a="inkstyle", string_b=["8", 0]), ("7", "string_b")),
        (node("StringReplace", string="an etching of X", find="X", replace=["8", 0]), ("7", "replace")),
        (node("JsonExtractString", json_string=["8", 0], key="prompt"), ("2", "text")),
        (node("ComfySwitchNode", switch=True, on_true=["8", 0], on_false="a fox"), ("2", "text")),
    ],
)
def test_a_reply_is_split_after_what_cleans_it_and_before_what_adds_to_it(step, split_before):
    assert planned(with_llm(step, n8=GEMINI))["into"][NEW[PROMPT_LIST], "text"] == split_before


def test_an_llm_that_is_switched_off_or_writes_the_negative_is_left_alone():
    off = with_llm(node("ComfySwitchNode", switch=False, on_true=["8", 0], on_false="a fox"), n8=GEMINI)
    negative = {**text_to_image(), "3": node("ProbeEncoder", text=["7", 0]), "7": GEMINI}
    for graph in (off, negative):
        assert planned(graph)["into"] == {(NEW[EDITOR], "thumbnail_images"): ("6", "images")}


def test_a_clips_prompt_is_kept_whole():
    plan = planned(with_llm(GEMINI, n6=node("SaveVideo", video=["5", 0])))
    assert plan["into"][NEW[EDITOR], "video"] == ("6", "video")
    assert plan["nodes"][plan["kinds"].index(PROMPT_LIST)]["values"] == {"count": 1}


@pytest.mark.parametrize(
    ("graph", "extras", "reason"),
    [
        (with_llm(node("Join", a=["8", 0], b=["9", 0]), n8=GEMINI, n9=GEMINI), {}, "several LLM nodes"),
        (with_llm(node("TextGenerate", prompt="<|im_start|>user\nGo")), {}, "chat markup"),
        (with_llm(node("TextGenerate", prompt="a {fox|owl}")), {"wildcards": {"7": ["prompt"]}}, "{a|b}"),
        (with_llm(node("Florence2Run", task="caption")), {}, "no input for instructions"),
        (with_llm(GEMINI), {"shared": {"7": True}}, "used more than once"),
    ],
)
def test_an_llm_that_cannot_be_steered_is_named_and_its_prompt_still_rated(graph, extras, reason):
    plan = planned(graph, **extras)
    assert plan["kinds"] == [EDITOR] and plan["into"][NEW[EDITOR], "prompt"] == ("2", "text")
    assert reason in plan["left_out"][0]


@pytest.mark.parametrize(
    ("step", "output", "rated"),
    [
        (node("ImageScaleBy", image=["5", 0]), "SaveImage", "8"),
        (node("ImageScaleBy", image=["5", 0]), "PreviewImage", "6"),
        (node("ImageStitch", image1=["5", 0], image2=["9", 0]), "SaveImage", "6"),
        (node("LoadImage", image="pose.png"), "SaveImage", "6"),
    ],
)
def test_the_result_is_the_last_saved_picture_that_was_made(step, output, rated):
    graph = {**text_to_image(), "7": step, "8": node(output, images=["7", 0]), "9": node("LoadImage", image="a.png")}
    assert planned(graph)["into"][NEW[EDITOR], "thumbnail_images"] == (rated, "images")
    assert planned(graph, selected={"8": True})["into"][NEW[EDITOR], "thumbnail_images"] == ("8", "images")


def test_what_is_there_is_used():
    graph = with_llm(node(PROMPT_LIST, text=["8", 0]), n8=GEMINI, n9=node(EDITOR, session_id="mine"))
    plan = planned(graph)
    assert (plan["editor"], plan["kinds"]) == ("9", [READER, WRITER])
    assert plan["into"][NEW[READER], "session_id"] == ("9", "session_id")

    graph["9"] = node(WRITER, session_id="mine", prompt=["8", 0])
    plan = planned(graph)
    assert plan["kinds"] == [EDITOR] and plan["into"][NEW[EDITOR], "session_id"] == ("9", 1)


@pytest.mark.parametrize(
    ("graph", "off", "reason"),
    [
        ({}, (), "Nothing here saves or shows"),
        ({"1": node("LoadImage"), "2": node("SaveImage", images=["1", 0])}, (), "which one text"),
        ({**text_to_image(), "7": node(WRITER, prompt="other")}, (), "which Writer"),
        (text_to_image(), [WRITER], "muted or bypassed"),
        ({**text_to_image(), "7:1": node(EDITOR)}, (), "inside a subgraph"),
    ],
)
def test_where_it_cannot_tell_it_says_so(graph, off, reason):
    with pytest.raises(Conflict, match=reason):
        planned(graph, off=off)


def test_several_typed_prompts_suit_a_batch_but_not_one_clip():
    graph = {**text_to_image(), "7": node("ProbeEncoder", text="an owl")}
    graph["8"] = node("ProbeNoiseSampler", **{**graph["5"]["inputs"], "positive": ["7", 0]})
    graph["9"] = node("ImageBatch", image1=["5", 0], image2=["8", 0])
    assert planned({**graph, "6": node("SaveImage", images=["9", 0])})["kinds"] == [EDITOR]
    with pytest.raises(Conflict, match="which one text"):
        planned({**graph, "6": node("SaveVideo", video=["9", 0])})


def test_bad_input_is_refused(api):
    good = request(text_to_image())
    assert api.post("additions", **good)["editor"] == NEW[EDITOR]
    for bad in ({"graph": []}, {"nodes": {"1": {}}}, {"switched_off": "x"}):
        assert api.ask("additions", {**good, **bad})[1]["code"] == "invalid"


def test_a_plan_for_any_tangle_of_wires_names_only_nodes_that_exist():
    chance, plans = random.Random(1), 0
    steps = {"n8": node("StringConcatenate", string_a=["9", 0], string_b="x"), "n9": GEMINI}
    for _ in range(400):
        graph = with_llm(node("ComfySwitchNode", switch=True, on_true=["8", 0]), **steps)
        for key in chance.sample(sorted(graph), 2):
            rewired = {chance.choice(sorted(graph[key]["inputs"])): [str(chance.randint(1, 9)), chance.randint(0, 1)]}
            graph[key] = node(graph[key]["class_type"], **{**graph[key]["inputs"], **rewired})
        try:
            plan = planned(graph)
        except Conflict:
            continue
        plans += 1
        known = {*graph, *(one["id"] for one in plan["nodes"])}
        assert {end[0] for wire in plan["into"].items() for end in wire} <= known
    assert plans > 100
