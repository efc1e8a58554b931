"""The Feedback Editor with no Writer, in a real ComfyUI."""

import secrets

import pytest
from playwright.sync_api import expect

from support import eventually
from support.artist import EDITOR, Artist
from support.browser import look_at, open_comfy
from support.graphs import Loop, node
from support.sidebar import Sidebar

SAMPLER = "ProbeNoiseSampler"
LISTED = "1. a fox\n2. an owl"


class Alone(Loop):
    def graph(self, seed=1, **changes):
        sockets = {name: [name, 0] for name in ("model", "positive", "negative", "latent_image")}
        graph = {
            "model": node("ProbeLoader", ckpt_name="base.safetensors", hf_token=""),
            "positive": node("ProbeEncoder", text=LISTED),
            "negative": node("ProbeEncoder", text="blurry"),
            "latent_image": node("EmptyLatentImage", width=16, height=16, batch_size=1),
            "sampler": node(SAMPLER, seed=seed, steps=20, **sockets),
            "llm": node("ProbeLlm", system="Write prompts", log=str(self._log), seed=0),
            "list": node("SessionMemory_PromptList", text=["llm", 0], count=0),
            "video": node("CreateVideo", images=["sampler", 0], fps=8),
            "editor": node(EDITOR, session_id=self.session, mode="non_blocking", num_prompts=0, batch_count=1),
            "liked": node("ProbeSink", image=["editor", 0]),
        }
        graph["editor"]["inputs"]["thumbnail_images"] = ["sampler", 0]
        for name, inputs in changes.items():
            graph[name]["inputs"] = {k: v for k, v in (graph[name]["inputs"] | inputs).items() if v is not None}
        return graph

    def prompts(self, run):
        return self.comfy.run(self.session, run=run)["prompts"]

    def seeds(self, run):
        return {prompt["text"]: [one["seed"] for one in prompt["pictures"]] for prompt in self.prompts(run)}


@pytest.fixture
def alone(comfy, tmp_path):
    return Alone(comfy, f"s-{secrets.token_hex(4)}", tmp_path / "calls")


def test_typed_text_is_one_prompt_and_a_cached_picture_is_stored_once(alone):
    for seed in (1, 1, 2):
        alone.execute(seed)
    alone.execute(3, positive={"text": "a hare"}, latent_image={"batch_size": 2})
    assert (alone.run_count, alone.seeds(1), alone.seeds(2)) == (2, {LISTED: [1, 2]}, {"a hare": [3, 3]})
    assert alone.prompts(1)[0]["pictures"][0]["settings"]["negative"] == "blurry"


def test_a_list_is_kept_unnamed_until_the_prompt_input_has_it(alone):
    listed = {"positive": {"text": ["list", 0]}}
    alone.execute(1, **listed)
    assert alone.seeds(1) == {"": [1, 1]}
    alone.execute(1, editor={"prompt": ["list", 0]}, **listed)
    assert [(text[:3], seeds) for text, seeds in alone.seeds(2).items()] == [("fox", [1]), ("owl", [1])]


def test_each_prompt_has_its_own_negative_from_the_prompt_list(alone):
    reply = "PROMPT 1: a fox\nNegative prompt: fog\nPROMPT 2: an owl\nNegative prompt: rain"
    texts = {"positive": {"text": ["list", 0]}, "negative": {"text": ["list", 2]}}
    alone.execute(list={"text": reply}, editor={"prompt": ["list", 0]}, **texts)
    assert [prompt["pictures"][0]["settings"]["negative"] for prompt in alone.prompts(1)] == ["fog", "rain"]


def test_a_clip(alone):
    alone.execute(1, editor={"thumbnail_images": None, "video": ["video", 0]}, latent_image={"batch_size": 4})
    assert alone.seeds(1) == {LISTED: [1]} and alone.prompts(1)[0]["pictures"][0]["video"]


def test_a_batch_pauses_once_on_the_runs_of_all_its_passes(comfy, alone):
    blocking = {"mode": "blocking", "batch_count": 3}
    passes = enumerate(("a fox", "an owl", "a fox"), 1)
    jobs = [comfy.queue(alone.graph(seed, editor=blocking, positive={"text": text})) for seed, text in passes]
    assert alone.pause()["runs"] == [1, 2]
    assert (alone.seeds(1), alone.seeds(2)) == ({"a fox": [1, 3]}, {"an owl": [2]})
    comfy.rate(alone.session, 1, {1: 5})
    alone.resume()
    assert len(comfy.outputs(jobs[-1])["liked"]["greys"]) == 2


def test_one_run_and_one_key_with_the_sampler_in_a_subgraph(page, comfy, alone):
    artist = Artist(page, comfy, nodes_2=False)
    open_comfy(page, comfy)
    page.evaluate("graph => app.loadApiJson(graph, 'alone')", alone.graph(positive={"text": "a {red|red} fox"}))
    artist.set_widget(EDITOR, "session_id", alone.session)
    folded = f"['ProbeEncoder', '{SAMPLER}'].includes(node.type)"
    page.evaluate(f"void app.graph.convertToSubgraph(new Set(app.graph.nodes.filter(node => {folded})))")
    look_at(page, EDITOR)

    def ratings():
        return [picture["rating"] for picture in alone.prompts(1)[0]["pictures"]]

    for count, key in enumerate("52", 1):
        artist.run()
        expect(artist.root.locator(".sm-thumbnail")).to_have_count(count)
        artist.root.press(key)
        eventually(lambda: all(ratings()))
    assert (list(alone.seeds(1)), ratings()) == (["a red fox"], [5, 2])


def test_an_editor_in_a_subgraph_is_rated_in_the_sidebar(page, comfy, alone):
    artist, sidebar = Artist(page, comfy, nodes_2=False), Sidebar(page)
    open_comfy(page, comfy)
    page.evaluate("graph => app.loadApiJson(graph, 'alone')", alone.graph(positive={"text": "a red fox"}))
    artist.set_widget(EDITOR, "session_id", alone.session)
    artist.make_subgraph(artist.on_node(EDITOR, "node.id"))
    sidebar.open()
    artist.run()
    expect(sidebar.root.locator(".sm-thumbnail")).to_have_count(1)
    sidebar.press("4")
    eventually(lambda: alone.prompts(1)[0]["rating"] == 4)
    assert alone.seeds(1) == {"a red fox": [1]}
