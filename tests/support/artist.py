"""An artist in ComfyUI's own page."""

import json
import re
import secrets

import pytest

from . import FIXTURES, ROOT, eventually
from .browser import load_workflow, look_at, open_comfy
from .panel import PanelPage

READER = "SessionMemory_Reader"
EDITOR = "SessionMemory_FeedbackEditor"
WORKFLOWS = "app.extensionManager.workflow"
TRACKER = f"{WORKFLOWS}.activeWorkflow.changeTracker"
TEMPLATES = ROOT / "example_workflows"
START, PAUSE = (FIXTURES / "workflows" / f"{name}.json" for name in ("loop", "pause"))
"""Workflows as users have saved them, whose replies and pictures are the same on every run."""
BUILD = """graph => {
    const nodes = {};
    for (const [at, [id, { class_type: kind }]] of Object.entries(graph).entries()) {
        const node = Object.assign(LiteGraph.createNode(kind), { pos: [100 + 460 * (at >> 1), 160 + 420 * (at % 2)] });
        app.graph.add((nodes[id] = node));
        if (String(node.id) !== id) throw new Error("Number the nodes from 1.");
    }
    for (const [id, { inputs }] of Object.entries(graph)) {
        for (const [name, value] of Object.entries(inputs)) {
            if (Array.isArray(value)) nodes[value[0]].connect(value[1], nodes[id], nodes[id].findInputSlot(name));
            else nodes[id].widgets.find((widget) => widget.name === name).value = value;
        }
    }
}"""


class Artist(PanelPage):
    def __init__(self, page, comfy, nodes_2):
        super().__init__(page)
        self.comfy, self.nodes_2, self.session = comfy, nodes_2, f"s-{secrets.token_hex(4)}"

    def start(self, url=None, **settings):
        open_comfy(self.page, self.comfy, url, **{"Comfy.VueNodes.Enabled": self.nodes_2, **settings})
        if self.nodes_2 and not self.page.evaluate("LiteGraph.vueNodesMode"):
            pytest.skip("this front end has no Nodes 2.0")
        return self

    def open(self, path, url=None, **settings):
        self.start(url, **settings)
        text = path.read_text("utf-8")
        self.workflow = json.loads(re.sub("first_try|pause_and_pick", self.session, text))
        load_workflow(self.page, self.workflow)
        look_at(self.page, EDITOR)
        return self

    def build(self, graph):
        """Open a graph in the API's format in a new tab."""
        self.page.evaluate("app.extensionManager.command.execute('Comfy.NewBlankWorkflow')")
        self.page.evaluate(BUILD, graph)
        self.page.wait_for_timeout(500)
        return self

    def make_subgraph(self, *ids):
        """Returns the id of its node."""
        script = "ids => String(app.graph.convertToSubgraph(new Set(ids.map(id => app.graph.getNodeById(id)))).node.id)"
        made = self.page.evaluate(script, ids)
        self.page.wait_for_timeout(300)
        return made

    def run(self):
        self.page.get_by_test_id("queue-button").get_by_text("Run").click()

    def on_node(self, kind, script):
        return self.page.evaluate(f"kind => (node => {script})(app.graph.nodes.find(n => n.type === kind))", kind)

    def widget(self, kind, name):
        return self.on_node(kind, f"node.widgets.find(w => w.name === '{name}').value")

    def set_widget(self, kind, name, value):
        self.on_node(kind, f"void (node.widgets.find(w => w.name === '{name}').value = {json.dumps(value)})")

    def add_node(self, kind, **values):
        """Returns its id."""
        script = """([kind, values]) => {
            const node = LiteGraph.createNode(kind);
            app.graph.add(node);
            for (const [name, value] of Object.entries(values)) node.widgets.find(w => w.name === name).value = value;
            return String(node.id);
        }"""
        return self.page.evaluate(script, [kind, values])

    def wire(self, source, kind, name):
        """From the first output of the node with the id `source`."""
        slot = f"node.inputs.findIndex(input => input.name === '{name}')"
        self.on_node(kind, f"void app.graph.getNodeById('{source}').connect(0, node, {slot})")

    def paste_copy_of(self, kind, name):
        """Returns the value of a widget on the copy, which is removed again."""
        self.on_node(kind, "(app.canvas.copyToClipboard([node]), app.canvas.pasteFromClipboard(), null)")
        value = self.page.evaluate(f"app.graph.nodes.at(-1).widgets.find(w => w.name === '{name}').value")
        self.page.evaluate("void app.graph.remove(app.graph.nodes.at(-1))")
        return value

    def undo_an_edit(self):
        self.on_node(READER, f"(node.title += '!', {TRACKER}.checkState())")
        self.undo()

    def undo(self):
        self.page.evaluate(f"async () => void await {TRACKER}.undo()")

    @property
    def tab(self):
        return self.page.evaluate(f"{WORKFLOWS}.activeWorkflow.filename")

    def show_tab(self, name):
        self.page.locator(".workflow-tabs").get_by_text(name, exact=True).last.click()
        eventually(lambda: self.tab == name)

    def stored(self, field="rating"):
        return [prompt[field] for prompt in self.comfy.run(self.session, run=1)["prompts"]]

    def graph_state(self):
        return self.page.evaluate("app.graph.nodes.map(node => [node.id, node.mode, ...node.pos].join()).sort()")
