"""An artist in ComfyUI's own page."""

import json
import secrets

import pytest

from . import ROOT
from .browser import load_workflow, look_at, open_comfy
from .panel import PanelPage

EDITOR = "SessionMemory_FeedbackEditor"
TRACKER = "app.extensionManager.workflow.activeWorkflow.changeTracker"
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
        self.workflow = json.loads(text.replace("first_try", self.session).replace("pause_and_pick", self.session))
        load_workflow(self.page, self.workflow)
        look_at(self.page, EDITOR)
        return self

    def run(self):
        self.page.get_by_test_id("queue-button").get_by_text("Run").click()

    def on_node(self, kind, script):
        return self.page.evaluate(f"kind => (node => {script})(app.graph.nodes.find(n => n.type === kind))", kind)

    def widget(self, kind, name):
        return self.on_node(kind, f"node.widgets.find(w => w.name === '{name}').value")

    def stored(self, field="rating"):
        return [prompt[field] for prompt in self.comfy.run(self.session, run=1)["prompts"]]

    def graph_state(self):
        return self.page.evaluate("app.graph.nodes.map(node => [node.id, node.mode, ...node.pos].join()).sort()")
