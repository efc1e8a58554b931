"""A stored picture's graph, queued again in a real ComfyUI, gives the same pixels and calls no LLM."""

import io
import json
import secrets

import av
import pytest
from PIL import Image

from support import comfy as real
from support import eventually, fetch
from support.browser import load_workflow, open_comfy
from support.graphs import node

KEY, TOKEN, ORDERS = "open-sesame", "tiny", "You write prompts for a secret campaign"
NAMES = "name reader llm list writer suffix positive negative loader lora latent sampler editor preview".split()
ID = {name: str(number) for number, name in enumerate(NAMES, 1)}


def wire(name, output=0):
    return [ID[name], output]


class Bench:
    def __init__(self, comfy, log):
        self.comfy, self.session, self._log = comfy, f"s-{secrets.token_hex(4)}", log

    def graph(self, text=("suffix", 0), negative="blurry"):
        reading = {"reset_session": False, "max_runs": 0, "base_prompt": ORDERS}
        reviewing = {"mode": "non_blocking", "num_prompts": 0, "batch_count": 1, "keep_originals": "all"}
        sampling = {"model": wire("lora"), "positive": wire("positive"), "negative": wire("negative"), "steps": 20}
        nodes = {
            "name": node("PrimitiveString", value=self.session),
            "reader": node("SessionMemory_Reader", session_id=wire("name"), **reading),
            "llm": node("ProbeKeyedLlm", system=wire("reader", 4), api_key=KEY, log=str(self._log), seed=99),
            "list": node("SessionMemory_PromptList", text=wire("llm"), count=0),
            "writer": node("SessionMemory_Writer", session_id=wire("name"), prompt=wire("llm"), summary="", max_runs=0),
            "suffix": node("StringConcatenate", string_a=wire("list"), string_b="oil paint", delimiter=", "),
            "positive": node("ProbeEncoder", text=wire(*text)),
            "negative": node("ProbeEncoder", text=negative),
            "loader": node("ProbeLoader", ckpt_name="base.safetensors", hf_token=TOKEN),
            "lora": node("ProbeLora", model=wire("loader"), lora_name="ink.safetensors", strength_model=0.75),
            "latent": node("EmptyLatentImage", width=16, height=16, batch_size=2),
            "sampler": node("ProbeNoiseSampler", latent_image=wire("latent"), seed=7, **sampling),
            "editor": node(
                "SessionMemory_FeedbackEditor",
                session_id=wire("writer", 1),
                thumbnail_images=wire("sampler"),
                **reviewing,
            ),
            "preview": node("PreviewImage", images=wire("sampler")),
        }
        return {ID[name]: one for name, one in nodes.items()}

    @property
    def calls(self):
        return len(self._log.read_text())

    def download(self, url):
        status, body = fetch(self.comfy.url + url)
        assert status == 200, body
        return body

    def pictures(self):
        return [prompt["pictures"] for prompt in self.comfy.run(self.session)["prompts"]]

    def originals(self, pictures):
        return [pixels(self.download(picture["original"])) for picture in pictures]

    def saved(self, prompt_id):
        """The pixels from a job's only output node."""
        (output,) = self.comfy.outputs(prompt_id).values()
        return [pixels(self.comfy.get("view", **image)) for image in output["images"]]

    def assert_nothing_private_is_stored(self):
        files = [path.read_bytes() for path in self.comfy.store.rglob("*") if path.is_file()]
        for picture in (picture for pictures in self.pictures() for picture in pictures):
            files.append(json.dumps(self.download(picture["workflow"])).encode())
            original = self.download(picture["original"])
            files.append(original if picture["video"] else repr(Image.open(io.BytesIO(original)).text).encode())
        assert [word for word in (KEY, f'"{TOKEN}', ORDERS) for file in files if word.encode() in file] == []


def pixels(png):
    return Image.open(io.BytesIO(png)).convert("RGB").tobytes()


def frames(mp4):
    with av.open(io.BytesIO(mp4)) as clip:
        return [frame.to_image().tobytes() for frame in clip.decode(video=0)]


@pytest.fixture
def bench(comfy, tmp_path):
    return Bench(comfy, tmp_path / "calls")


def run_in_page(page, comfy):
    """Queue as the Run button does, which also moves the seeds on."""
    before = set(comfy.get("history"))
    page.evaluate("app.queuePrompt(0, 1)")
    (prompt_id,) = eventually(lambda: set(comfy.get("history")) - before, 90)
    return prompt_id


def fold(page, names, promote=()):
    """Turn nodes into a subgraph, with some of their widgets shown on its node. "inner" is the last one made."""
    page.evaluate(
        """([ids, promote]) => {
            const nodes = ids.map((id) => (id ? app.graph.getNodeById(id) : window.inner));
            const { subgraph, node } = app.graph.convertToSubgraph(new Set(nodes));
            window.inner = node;
            for (const [kind, name] of promote) {
                const owner = subgraph.nodes.find((one) => one.type === kind);
                const slot = owner.inputs.find((input) => input.name === name);
                if (slot.link == null) subgraph.addInput(name, slot.type).connect(slot, owner);
            }
        }""",
        [[ID.get(name) for name in names], promote],
    )


SAMPLING = ["suffix", "positive", "negative", "loader", "lora", "latent", "sampler"]
PROMOTED = [("ProbeKeyedLlm", "api_key"), ("ProbeLoader", "hf_token"), ("ProbeNoiseSampler", "seed")]
LAYOUTS = {
    "plain": (("llm", 0), []),
    "prompt list": (("suffix", 0), []),
    "sampler in a subgraph": (("suffix", 0), [(SAMPLING, PROMOTED[1:])]),
    "LLM in a subgraph": (("suffix", 0), [(["llm", "list"], PROMOTED[:1])]),
    "all in nested subgraphs": (
        ("suffix", 0),
        [(["llm", "list", *SAMPLING], PROMOTED), (["inner", "writer", "editor"], [])],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_both_stored_graphs_make_the_picture_again(bench, page, layout):
    comfy, (text, folds) = bench.comfy, LAYOUTS[layout]
    graph = bench.graph(text, negative="{" + "|".join(f"blur {number}" for number in range(500)) + "}")
    if layout == "plain":
        del graph[ID["list"]], graph[ID["suffix"]]
    open_comfy(page, comfy)
    page.evaluate("graph => app.loadApiJson(graph, 'replay')", graph)
    for names, promote in folds:
        fold(page, names, promote)
    comfy.outputs(run_in_page(page, comfy))

    pictures = bench.pictures()[-1]
    stored = bench.download(pictures[0]["workflow"])
    originals = bench.originals([p for one in bench.pictures() for p in one] if layout == "plain" else pictures)
    assert len(set(originals)) == 2
    assert bench.saved(comfy.queue(stored["prompt"])) == originals
    load_workflow(page, stored["workflow"])
    # Twice, since a seed that is not fixed changes only after a run.
    for _ in range(2):
        assert bench.saved(run_in_page(page, comfy)) == originals
    assert bench.calls == 1
    assert bench.session not in json.dumps(stored)
    bench.assert_nothing_private_is_stored()

    carried = Image.open(io.BytesIO(bench.download(pictures[0]["original"]))).text
    assert {name: json.loads(carried[name]) for name in stored} == stored


def test_four_loras_give_four_recipes_and_each_prompts_graph_makes_its_pictures(bench):
    graph = bench.graph()
    graph[ID["latent"]]["inputs"]["batch_size"] = 1
    joined = wire("sampler")
    for number in (1, 2, 3):
        graph[f"lora{number}"] = node("ProbeLora", model=wire("loader"), lora_name=f"l{number}", strength_model=1)
        inputs = graph[ID["sampler"]]["inputs"] | {"model": [f"lora{number}", 0], "seed": number}
        graph[f"sampler{number}"] = node("ProbeNoiseSampler", **inputs)
        graph[f"join{number}"] = node("ImageBatch", image1=joined, image2=[f"sampler{number}", 0])
        joined = [f"join{number}", 0]
    graph[ID["editor"]]["inputs"]["thumbnail_images"] = joined
    bench.comfy.execute(graph)

    assert len(bench.pictures()) == 2
    for pictures in bench.pictures():
        recipes = [(picture["seed"], picture["settings"]["loras"][0]["name"]) for picture in pictures]
        assert recipes == [(7, "ink.safetensors"), (1, "l1"), (2, "l2"), (3, "l3")]
        stored = bench.download(pictures[0]["workflow"])
        assert bench.saved(bench.comfy.queue(stored["prompt"])) == bench.originals(pictures)
    assert bench.calls == 1


def test_a_clips_graph_saves_the_same_frames(bench):
    graph = bench.graph()
    graph["clip"] = node("CreateVideo", images=graph[ID["editor"]]["inputs"].pop("thumbnail_images"), fps=8)
    graph[ID["editor"]]["inputs"]["video"] = ["clip", 0]
    bench.comfy.execute(graph)

    (clip,) = bench.pictures()[-1]
    (output,) = bench.comfy.execute(bench.download(clip["workflow"])["prompt"]).values()
    assert frames(bench.comfy.get("view", **output["images"][0])) == frames(bench.download(clip["original"]))
    assert (clip["seed"], bench.calls) == (7, 1)
    bench.assert_nothing_private_is_stored()


def test_no_graph_is_stored_when_metadata_is_disabled(make_base, tmp_path):
    base = make_base()
    real.copy_pack(base / "custom_nodes" / "session-memory")
    with real.started(base, "--disable-metadata") as comfy:
        bench = Bench(comfy, tmp_path / "calls")
        comfy.execute(bench.graph())
        pictures = [picture for pictures in bench.pictures() for picture in pictures]
        assert [picture["workflow"] for picture in pictures] == [None] * 4
        assert Image.open(io.BytesIO(bench.download(pictures[0]["original"]))).text == {}
        assert [path for path in comfy.store.rglob("*") if path.is_file() and b"class_type" in path.read_bytes()] == []
