"""The secrets here are made up."""

import json

import pytest

from comfyui_session_memory.session_core.graph.replay import pinned
from support.recipes import Graph

SECRETS = (
    "api_key apiKey APIKEY openai_api_key api_key_comfy_org key secret_key access_key_id token hf_token auth_token "
    "password db_pass client_secret Authorization credentials model.api_key api_key_override key2 headers"
).split()
PLAIN = (
    "max_tokens keyframe keyframes token_normalization tokenizer keyword monkey key_light chroma_key second_pass "
    "bypass author trigger_token api_key_env_var text"
).split()


@pytest.fixture
def g():
    return Graph()


def stored(g, painter, change=lambda nodes, links: None):
    editor, drawn = g.editor(painter, "a fox"), g.drawn()
    change(drawn["nodes"], drawn["links"])
    result = pinned(g.api, drawn, editor, "thumbnail_images", "a fox")
    assert result["workflow"]
    return result


@pytest.mark.parametrize("name", SECRETS + PLAIN)
def test_an_input_is_blanked_if_its_name_says_that_it_is_secret(g, name):
    result = stored(g, g("Painter", style="oil", **{name: "hunter2"}, steps=4))
    value = "" if name in SECRETS else "hunter2"
    assert result["prompt"]["1"]["inputs"] == {"style": "oil", name: value, "steps": 4}
    assert result["workflow"]["nodes"][0]["widgets_values"] == ["oil", value, 4]


def test_the_text_that_is_wired_into_a_secret_input_is_blanked(g):
    key = g("StringConcatenate", string_a=g("PrimitiveString", value="hunter"), string_b="swordfish")
    text = json.dumps(stored(g, g("Painter", api_key=key, style=g("PrimitiveString", value="oil"))))
    assert (text.count("hunter"), text.count("swordfish"), text.count('"oil"')) == (0, 0, 2)


def test_copies_and_leftovers_in_the_front_ends_graph_are_blanked(g):
    def change(nodes, links):
        nodes[0]["properties"] = {"last": "hunter2", "login": {"password": "swordfish"}, "colour": "teal"}
        nodes[1]["widgets_values"].append("an-older-key")
        nodes[1]["widgets_values_named"] = {"api_key": "an-older-key"}

    text = json.dumps(stored(g, g("Painter", api_key=g("PrimitiveString", value="hunter2")), change))
    assert [word for word in ("hunter2", "swordfish", "an-older-key", "teal") if word in text] == ["teal"]


def test_a_bypassed_node_keeps_only_what_is_plainly_harmless(g):
    def change(nodes, links):
        bypassed = {"id": 50, "type": "Service", "mode": 4, "inputs": [{"name": "model", "link": 99}], "outputs": [{}]}
        nodes.append(bypassed | {"widgets_values": ["hunter2", "ink.safetensors", 0.5, "oil"]})
        nodes.append({"id": 51, "type": "Service", "mode": 2, "widgets_values": ["swordfish"]})
        links[0][1] = 50
        links.append([99, 1, 0, 50, 0, "*"])

    result = stored(g, g("Painter", model=g.model(), style="oil"), change)
    values = {node["id"]: node["widgets_values"] for node in result["workflow"]["nodes"]}
    assert (values[50], 51 in values) == (["", "ink.safetensors", 0.5, "oil"], False)


@pytest.mark.parametrize(
    ("value", "left"),
    [
        ("https://me:p@ss@host.invalid/v1", "https://host.invalid/v1"),
        ("https://host.invalid/m?size=2&api_key=hunter2&x=1", "https://host.invalid/m?size=2&api_key=&x=1"),
        ('{"x-api-key": "hunter2", "key": "soft light"}', '{"x-api-key": "", "key": "soft light"}'),
        ("use Bearer abc123abc123abc123", "use Bearer "),
        ("sk-" + "a1" * 20, ""),
        ("send the-key-of-the-llm along", "send  along"),
        ("none", "none"),
        ("a Bearer of a secret key, a token of love, mail@host.invalid", None),
        ("hf_" + "a1" * 12 + ".safetensors", None),
    ],
)
def test_secrets_are_cut_out_of_other_values(g, value, left):
    g.llm(api_key="the-key-of-the-llm"), g.llm(api_key="none")
    result = stored(g, g("Painter", option=value))
    left = value if left is None else left
    assert (result["prompt"]["3"]["inputs"], result["workflow"]["nodes"][0]["widgets_values"]) == (
        {"option": left},
        [left],
    )


def test_a_key_that_looks_up_a_value_stays(g):
    text = g("JsonExtractString", json_string="{}", key="style")
    assert stored(g, g("Painter", text=text))["prompt"]["1"]["inputs"]["key"] == "style"
