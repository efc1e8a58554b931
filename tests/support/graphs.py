"""The loop as a graph in ComfyUI's API format."""

import io

from . import eventually, fetch
from .nodes import grey_of


def node(kind, **inputs):
    return {"class_type": kind, "inputs": inputs}


class Loop:
    def __init__(self, comfy, session, log):
        self.comfy, self.session, self._log = comfy, session, log

    def graph(self, seed=10, **changes):
        """`changes` maps a node's name to inputs to set; None removes an input, or the node."""
        graph = {
            "name": node("PrimitiveString", value=self.session),
            "reader": node("SessionMemory_Reader", session_id=["name", 0], reset_session=False, max_runs=0),
            "llm": node("ProbeLlm", system=["reader", 0], log=str(self._log), seed=0),
            "list": node("SessionMemory_PromptList", text=["llm", 0], count=0),
            "sampler": node("ProbeSampler", text=["list", 0], seed=seed, ckpt_name="model.safetensors"),
            "writer": node("SessionMemory_Writer", session_id=["reader", 3], prompt=["llm", 0], summary="", max_runs=0),
            "editor": node(
                "SessionMemory_FeedbackEditor",
                session_id=["writer", 1],
                mode="non_blocking",
                num_prompts=0,
                batch_count=1,
                thumbnail_images=["sampler", 0],
            ),
            "liked": node("ProbeSink", image=["editor", 0]),
            "feedback": node("PreviewAny", source=["reader", 1]),
        }
        for name, inputs in changes.items():
            if inputs is None:
                del graph[name]
            else:
                graph[name]["inputs"] = {k: v for k, v in (graph[name]["inputs"] | inputs).items() if v is not None}
        return graph

    def execute(self, seed=10, **changes):
        return self.comfy.execute(self.graph(seed, **changes))

    @property
    def calls(self):
        return len(self._log.read_text())

    @property
    def run_count(self):
        return self.comfy.run(self.session)["run_count"]

    def greys(self, run):
        prompts = self.comfy.run(self.session, run=run)["prompts"]
        return [[grey_of(io.BytesIO(fetch(self.comfy.url + url)[1])) for url in p["images"]] for p in prompts]

    def pause(self):
        (pause,) = eventually(self.comfy.pauses)
        return pause

    def resume(self):
        self.comfy.post("session_memory/resume", token=self.pause()["token"])
