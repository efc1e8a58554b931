"""The pack's real nodes called as a job would call them, in a graph that is only described."""

import secrets

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.graph.host import Execution
from comfyui_session_memory.session_core.graph.workflow import EDITOR, PROMPT_LIST, READER, WRITER

from .recipes import Graph


def output(wire, number):
    return [wire[0], number]


class Job(Graph):
    def __init__(self):
        super().__init__()
        self.id, self.problems = secrets.token_hex(4), {}
        comfy_host.studio.host.flag = self.problems.__setitem__

    def reader(self, session="s", **inputs):
        return self(READER, session_id=session, **inputs)

    def writer(self, prompt, session="s"):
        return self(WRITER, session_id=session, prompt=prompt)

    def prompt_list(self, text, count=0):
        return self(PROMPT_LIST, text=text, count=count)

    def at(self, wire):
        """Makes this the node that is running."""
        workflow = self.workflow
        outputs = [key for key, node in workflow.nodes.items() if node.kind in (WRITER, EDITOR, "Save", "PreviewAny")]
        comfy_host.studio.host.execution = lambda: Execution(self.id, wire[0], workflow, outputs)

    def said(self, wire):
        return " ".join(self.problems[wire[0]])
