"""Workflows without the pack, and "Add Session Memory" in ComfyUI's page."""

from itertools import combinations

from playwright.sync_api import expect

COMMAND = "app.extensionManager.command.execute('SessionMemory.Add')"
BOXES = """() => {
    const boxes = (graph) => graph.nodes.map((node) => {
        const drawn = graph === app.canvas.graph && document.querySelector(`.lg-node[data-node-id="${node.id}"]`);
        node.updateArea(app.canvas.ctx);
        const box = [...node.getBounding()];
        if (drawn) [box[2], box[3]] = [drawn.offsetWidth, drawn.offsetHeight];
        return { kind: node.type, box };
    });
    const top = app.rootGraph ?? app.graph;
    return [top, ...top.subgraphs.values()].map(boxes);
}"""


def node(kind, **inputs):
    return {"class_type": kind, "inputs": inputs}


def text_to_image(text="a red fox\n\na barn owl"):
    """ComfyUI's default workflow in miniature."""
    wires = {"model": ["1", 0], "positive": ["2", 0], "negative": ["3", 0], "latent_image": ["4", 0]}
    return {
        "1": node("ProbeLoader", ckpt_name="model.safetensors", hf_token=""),
        "2": node("ProbeEncoder", text=text),
        "3": node("ProbeEncoder", text="blurry"),
        "4": node("EmptyLatentImage", width=64, height=64, batch_size=1),
        "5": node("ProbeNoiseSampler", **wires, seed=1, steps=4),
        "6": node("SaveImage", images=["5", 0], filename_prefix="test"),
    }


def job(page):
    return page.evaluate("async () => (await app.graphToPrompt()).output")


def of_kind(graph, kind):
    """The inputs of the one such node."""
    (inputs,) = (one["inputs"] for one in graph.values() if one["class_type"] == kind)
    return inputs


def add(page, says):
    page.evaluate(COMMAND)
    expect(page.get_by_text(says).last).to_be_visible()


def overlaps(page):
    """The pack's nodes that lie on another."""
    return [
        (one["kind"], other["kind"])
        for nodes in page.evaluate(BOXES)
        for one, other in combinations(nodes, 2)
        if "SessionMemory_" in one["kind"] + other["kind"] and _meet(one["box"], other["box"])
    ]


def _meet(one, other):
    return all(one[at] < other[at] + other[at + 2] and other[at] < one[at] + one[at + 2] for at in (0, 1))
