"""An artist in ComfyUI's own page."""

import json
import re
import secrets

import pytest

from . import ROOT, eventually
from .browser import load_workflow, look_at, open_comfy
from .panel import PanelPage

READER = "SessionMemory_Reader"
EDITOR = "SessionMemory_FeedbackEditor"
WORKFLOWS = "app.extensionManager.workflow"
TRACKER = f"{WORKFLOWS}.activeWorkflow.changeTracker"
TEMPLATES = ROOT / "example_workflows"
START, PAUSE = "Start here (no model)", "Pause, pick and upscale"


class Artist(PanelPage):
    def __init__(self, page, comfy, nodes_2):
        super().__init__(page)
        self.comfy, self.nodes_2, self.session = comfy, nodes_2, f"s-{secrets.token_hex(4)}"

    def open(self, template, url=None, **settings):
        open_comfy(self.page, self.comfy, url, **{"Comfy.VueNodes.Enabled": self.nodes_2, **settings})
        if self.nodes_2 and not self.page.evaluate("LiteGraph.vueNodesMode"):
            pytest.skip("this front end has no Nodes 2.0")
        text = (TEMPLATES / f"{template}.json").read_text("utf-8")
        self.workflow = json.loads(re.sub("first_try|pause_and_pick|local_llm|hosted_llm|best_few", self.session, text))
        load_workflow(self.page, self.workflow)
        look_at(self.page, EDITOR)
        return self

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
