"""Graphs written as nested calls, for the tests of recipes and replays."""

import copy

from comfyui_session_memory.session_core.graph import recipes
from comfyui_session_memory.session_core.graph.workflow import Wire, Workflow

JUNK = (
    None,
    True,
    -1,
    0,
    2,
    10**30,
    0.5,
    "",
    "1",
    "x",
    [],
    {},
    ["1", 0],
    ["2", 7],
    [[]],
    ["1"],
    {"on": 1},
    [None, None],
)


class Graph:
    def __init__(self):
        self.api, self.parents = {}, {}

    def __call__(self, kind, **inputs):
        """Adds a node, and gives a wire from its first output."""
        node_id = str(len(self.api) + 1)
        self.api[node_id] = {"class_type": kind, "inputs": inputs}
        return [node_id, 0]

    def inputs(self, wire):
        return self.api[wire[0]]["inputs"]

    @property
    def workflow(self):
        return Workflow.from_api(self.api, self.parents)

    def model(self, *loras, name="base.safetensors"):
        model = self("CheckpointLoaderSimple", ckpt_name=name)
        for lora in loras:
            model = self("LoraLoader", model=model, lora_name=lora, strength_model=0.5, strength_clip=1)
        return model

    def text(self, text):
        return self("CLIPTextEncode", text=text)

    def latent(self, batch_size=1):
        return self("EmptyLatentImage", width=512, height=512, batch_size=batch_size)

    def sampler(self, seed=1, kind="KSampler", **changes):
        inputs = {"seed": seed, "steps": 20, "cfg": 7, "sampler_name": "euler", "scheduler": "karras", "denoise": 1}
        sockets = {"model": self.model, "latent_image": self.latent}
        sockets |= {"positive": lambda: self.text("a fox"), "negative": lambda: self.text("blurry")}
        inputs |= {name: make() for name, make in sockets.items() if name not in changes}
        return self(kind, **{name: value for name, value in (inputs | changes).items() if value is not None})

    def picture(self, seed=1, **changes):
        return self("VAEDecode", samples=self.sampler(seed, **changes))

    def llm(self, **changes):
        return self("OllamaGenerate", **{"prompt": "Write prompts", "model": "llama", "seed": 999} | changes)

    def read(self, wire, *sizes):
        return recipes.read(self.workflow, Wire(*wire), sizes or [1])

    def settings(self, wire):
        return self.read(wire)[0].settings

    def positive(self, wire):
        return recipes.common(self.workflow, [Wire(*wire)]).prompt or None

    def editor(self, images, prompt, session="my project"):
        """A Writer and an Editor. Gives the Editor's id."""
        writer = self("SessionMemory_Writer", session_id=session, prompt=prompt)
        return self("SessionMemory_FeedbackEditor", session_id=[writer[0], 1], thumbnail_images=images)[0]

    def drawn(self):
        """The front end's form, in which a seed is followed by its control."""
        nodes, links = [], []
        for node_id, node in self.api.items():
            sockets, values = [], []
            for name, value in node["inputs"].items():
                if isinstance(value, list):
                    links.append([len(links) + 1, int(value[0]), value[1], int(node_id), len(sockets), "*"])
                    sockets.append({"name": name, "type": "*", "link": len(links)})
                else:
                    values += [value, "randomize"] if name == "seed" else [value]
            outputs = [{"name": "out", "type": "*"} for _ in range(5)]
            described = {"id": int(node_id), "type": node["class_type"], "pos": [int(node_id) * 100, 0], "mode": 0}
            nodes.append(described | {"inputs": sockets, "outputs": outputs, "widgets_values": values})
        return {"nodes": nodes, "links": links, "version": 0.4}


def output(wire, number):
    return [wire[0], number]


def damaged(value, random):
    """A copy of a JSON value with a few of its parts replaced by junk, or removed."""
    value = copy.deepcopy(value)
    for _ in range(random.randint(1, 4)):
        holder = value
        while holder:
            key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if isinstance(holder[key], dict | list) and random.random() < 0.85:
                holder = holder[key]
                continue
            holder[key] = copy.deepcopy(random.choice(JUNK))
            if random.random() < 0.2:
                del holder[key]
            break
    return value
