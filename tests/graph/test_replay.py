import copy
import json
from random import Random

import pytest

from comfyui_session_memory.session_core.graph.replay import pinned
from comfyui_session_memory.session_core.graph.workflow import PICK, PROMPT_LIST, WRITER, Wire, Workflow
from support.recipes import Graph, damaged, output

TEXT, REPLY = "a {red|blue} fox", "PROMPT 1: a {red|blue} fox"


@pytest.fixture
def g():
    return Graph()


def replayed(g, editor, drawn=None, **more):
    return pinned(g.api, drawn or g.drawn(), editor, "thumbnail_images", TEXT, REPLY, **more)


def typed(result, kind, name):
    """What the first node of a kind gets on an input, which must be the same in both graphs."""
    workflow = Workflow.from_api(result["prompt"])
    value = workflow.value(workflow.of_kind(kind)[0], name)
    assert value in feeder(result, drawn_node(result, kind), name)["widgets_values"]
    return value


def drawn_node(result, kind):
    return next(node for node in result["workflow"]["nodes"] if node["type"] == kind)


def feeder(result, node, name):
    link = next((slot["link"] for slot in node["inputs"] if slot["name"] == name), None)
    origin = next((one[1] for one in result["workflow"]["links"] if one[0] == link), node["id"])
    return next(one for one in result["workflow"]["nodes"] if one["id"] == origin)


def kinds(result):
    found = sorted(node["class_type"] for node in result["prompt"].values())
    assert sorted(node["type"] for node in result["workflow"]["nodes"]) == found
    return found


def loop(g, **changes):
    """Reader, LLM, Prompt List, a style suffix, a painter, Writer and Editor."""
    llm = g.llm(system=g("SessionMemory_Reader", session_id="my project", base_prompt="My orders"))
    styled = g("StringConcatenate", string_a=g(PROMPT_LIST, text=llm), string_b="oil paint")
    return g.editor(g("Painter", text=styled, **{"seed": 5} | changes), llm)


def test_the_prompt_is_pinned_and_only_what_made_the_picture_stays(g):
    editor = loop(g)
    g("PreviewImage", images=["5", 0])
    drawn = g.drawn() | {"extra": {"prompt": copy.deepcopy(g.api)}}
    drawn["nodes"].append({"id": 50, "type": "Note", "widgets_values": ["about my project"]})
    drawn["groups"] = [{"title": t, "bounding": [x, -9, 20, 20]} for t, x in (("My orders", 90), ("Paint", 490))]
    drawn["definitions"] = {"subgraphs": [{"id": "unused", "name": "My orders", "nodes": []}]}
    result = replayed(g, editor, drawn)
    assert kinds(result) == ["Painter", "PrimitiveStringMultiline", "SaveImage", "StringConcatenate"]
    assert result["prompt"]["5"] == g.api["5"]
    assert (typed(result, "StringConcatenate", "string_a"), typed(result, "StringConcatenate", "string_b")) == (
        TEXT,
        "oil paint",
    )
    assert drawn_node(result, "Painter")["widgets_values"] == [5, "fixed"]
    assert feeder(result, drawn_node(result, "SaveImage"), "images")["type"] == "Painter"
    assert [group["title"] for group in result["workflow"]["groups"]] == ["Paint"]
    assert [word for word in ("my project", "My orders", "llama") if word in json.dumps(result)] == []


def test_an_llm_wired_straight_to_the_encoder_is_replaced_by_its_whole_reply(g):
    llm = g.llm()
    assert typed(replayed(g, g.editor(g("Painter", text=llm), llm)), "Painter", "text") == REPLY


def test_a_context_manager_that_passes_the_reply_on_is_replaced_by_it(g):
    llm = g.llm()
    context = g("SessionMemory_ContextManager", mode="Append_and_Prune", new_generation=llm)
    editor = g.editor(g("Painter", text=context), llm)
    assert typed(replayed(g, editor), "Painter", "text") == REPLY
    g.inputs(context)["mode"] = "Read_Context"
    assert replayed(g, editor) is None


@pytest.mark.parametrize("written", ["picked", "all"])
def test_a_picked_prompt_is_pinned(g, written):
    prompts = g(PROMPT_LIST, text=g.llm())
    picked = g(PICK, prompts=prompts, keep=2)
    editor = g.editor(g("Painter", text=picked), picked if written == "picked" else prompts)
    assert typed(replayed(g, editor), "Painter", "text") == TEXT
    assert g.workflow.is_split_already(g.workflow.of_kind(WRITER)[0])


def test_a_typed_prompt_stays_as_it_is(g):
    prompt = g("PrimitiveString", value="an owl")
    result = replayed(g, g.editor(g("Painter", text=prompt), prompt))
    assert (kinds(result), typed(result, "Painter", "text")) == (["Painter", "PrimitiveString", "SaveImage"], "an owl")


def test_a_clip_is_saved_as_a_video(g):
    editor = g("SessionMemory_FeedbackEditor", video=g("Filmer", text=(llm := g.llm())), prompt=llm)
    result = pinned(g.api, g.drawn(), editor[0], "video", TEXT)
    assert kinds(result) == ["Filmer", "PrimitiveStringMultiline", "SaveVideo"]
    assert typed(result, "Filmer", "text") == TEXT


def test_a_favorites_seed_is_pinned_if_it_is_on_record(g):
    favorites = g("SessionMemory_Favorites", session_id="my project")
    editor = g.editor(g("Painter", text=favorites, seed=output(favorites, 2)), favorites)
    assert replayed(g, editor) is None
    assert typed(replayed(g, editor, carried={Wire(favorites[0], 2): 77}), "Painter", "seed") == 77


@pytest.mark.parametrize(
    "changes",
    [
        lambda g: {"reference": output(g("SessionMemory_Favorites"), 1)},
        lambda g: {"negative_prompt": g("PreviewAny", source=g.llm())},
        lambda g: {"negative_prompt": g(PROMPT_LIST, text="fog\nrain")},
        lambda g: {"model": ["404", 0]},
    ],
)
def test_there_is_no_graph_if_the_picture_needs_what_is_not_on_record(g, changes):
    assert replayed(g, loop(g, **changes(g))) is None


def test_an_image_service_is_not_taken_for_an_llm(g):
    llm = g.llm()
    service = g("GeminiImage", prompt=llm, system_prompt="Draw", seed=1)
    assert "GeminiImage" in kinds(replayed(g, g.editor(g("Blur", image=service), llm)))


def test_the_editors_own_writer_says_which_text_is_the_prompt(g):
    first = g.llm()
    g("SessionMemory_Writer", session_id="ideas", prompt=first)
    second = g.llm(prompt=first)
    assert typed(replayed(g, g.editor(g("Painter", text=second), second)), "Painter", "text") == REPLY
    assert replayed(g, g.editor(g("Painter", text=first), second)) is None


@pytest.mark.parametrize("promoted", [False, True])
def test_an_llm_that_a_switch_passes_over_is_removed(g, promoted):
    prompt = "an owl" if promoted else g("PrimitiveStringMultiline", value="an owl")
    switch = g("ComfySwitchNode", switch=False, on_false=prompt, on_true=g.llm(prompt=prompt))
    result = replayed(g, g.editor(g("Painter", text=switch), prompt))
    assert kinds(result) == ["ComfySwitchNode", "Painter", "PrimitiveStringMultiline", "SaveImage"]
    assert typed(result, "ComfySwitchNode", "on_true") == "an owl"


def test_the_front_ends_graph_gets_the_values_that_were_queued(g):
    editor = loop(g, style="{ink|oil}", mode="increment")
    drawn = g.drawn()
    g.api["5"]["inputs"] |= {"style": "oil", "seed": 6}
    result = replayed(g, editor, drawn)
    assert [typed(result, "Painter", name) for name in ("style", "seed", "mode")] == ["oil", 6, "increment"]


def test_wires_that_only_the_front_end_has_are_followed(g):
    editor = loop(g, model=g.model(), vae=g("VAELoader", vae_name="v"))
    drawn = g.drawn()
    painter = next(node for node in drawn["nodes"] if node["type"] == "Painter")
    model, vae = painter["inputs"][1:]
    drawn["nodes"] += [
        {"id": 50, "type": "SetNode", "widgets_values": ["m"], "inputs": [dict(model)]},
        {"id": 51, "type": "GetNode", "widgets_values": ["m"], "outputs": [{}]},
    ]
    drawn["links"][model["link"] - 1][3:5] = [50, 0]
    drawn["links"].append([99, 51, 0, painter["id"], 1, "*"])
    model["link"], vae["link"] = 99, None
    result = replayed(g, editor, drawn)
    assert feeder(result, drawn_node(result, "Painter"), "model")["widgets_values"] == ["m"]
    assert feeder(result, drawn_node(result, "SetNode"), "model")["type"] == "CheckpointLoaderSimple"
    assert feeder(result, drawn_node(result, "Painter"), "vae")["type"] == "VAELoader"


def test_two_uses_of_one_subgraph_are_changed_apart(g):
    def instance(number, style):
        values = {
            "widgets_values": ["My orders", style],
            "properties": {"proxyWidgets": [["1", "system"], ["-1", "style"]]},
        }
        return {"id": number, "type": "both", "outputs": [{}], **values}

    inner = Graph()
    inner.llm(system="My orders"), inner("Painter", style=["-10", 0])
    definition = inner.drawn() | {"id": "both", "inputs": [{"name": "style"}], "outputs": [{"name": "image"}]}
    definition["nodes"][1]["inputs"][0]["widget"] = {"name": "style"}
    definition["links"].append([9, 2, 0, -20, 0, "IMAGE"])
    editor = g.editor(g("ImageBatch", image1=["7", 0], image2=["8", 0]), "a fox")
    drawn = g.drawn() | {"definitions": {"subgraphs": [definition]}}
    drawn["nodes"] += [instance(7, "oil"), instance(8, "{ink|clay}")]
    for number, style in ((7, "oil"), (8, "clay")):
        g.api[f"{number}:1"] = inner.api["1"]
        g.api[f"{number}:2"] = {"class_type": "Painter", "inputs": {"style": style}}
    g.inputs(["1", 0]).update(image1=["7:2", 0], image2=["8:2", 0])

    workflow = replayed(g, editor, drawn)["workflow"]
    definitions = {one["id"]: one["nodes"] for one in workflow["definitions"]["subgraphs"]}
    uses = [node for node in workflow["nodes"] if node["type"] in definitions]
    assert [node["widgets_values"] for node in uses] == [["oil"], []]
    assert [[one["widgets_values"] for one in definitions[node["type"]]] for node in uses] == [[[]], [[], ["clay"]]]


def test_a_front_end_graph_that_is_of_something_else_is_left_out(g):
    editor = loop(g)
    drawn = g.drawn()
    drawn["nodes"][4]["type"] = "Sculptor"
    assert replayed(g, editor, drawn) == {"prompt": replayed(g, editor)["prompt"], "workflow": None}


def test_damaged_graphs_raise_nothing_and_are_not_changed(g, size):
    random, editor, made = Random(3), loop(g, model=g.model("ink"), api_key="hunter2"), 0
    whole = {"api": g.api, "drawn": g.drawn()}
    for _ in range(size(1000, 50_000)):
        given = damaged(whole, random)
        before = copy.deepcopy(given)
        result = pinned(given.get("api"), given.get("drawn"), editor, "thumbnail_images", TEXT)
        assert given == before
        assert "hunter2" not in json.dumps(result and result["prompt"])
        made += bool(result and result["workflow"])
    assert made > 100
