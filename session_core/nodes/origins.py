"""What the running graph tells of each picture on one of the Editor's inputs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..graph import replay
from ..graph.batches import Part
from ..graph.host import Execution
from ..graph.workflow import PROMPT_LIST, Wire
from ..model.recipe import Recipe
from .saving import Graphs, Render
from .writer import Given, Written


def renders(
    execution: Execution,
    input_name: str,
    written: Written,
    given: Given,
    prompts: Sequence[int],
    batches: Sequence[Sequence[Any]],
    parts: Sequence[Part],
) -> list[Render]:
    """`prompts` holds the number of each picture's prompt."""
    workflow = execution.workflow
    texts = written.stored.load().run(written.run.number, written.run.id).texts
    carried = {prompt: given(written.stored, texts[prompt - 1]) for prompt in set(prompts)}

    def recipe_of(prompt: int, part: Part) -> Recipe:
        if negative := part.negative and carried[prompt].get(part.negative):
            return replace(part.recipe, settings={**part.recipe.settings, "negative": negative})
        return part.recipe

    def graphs_of(prompt: int) -> Graphs:
        if execution.graph is None:
            return Graphs(None)
        text, received = texts[prompt - 1], written.received
        reply = received[0] if len(received) == 1 else received[prompt - 1] if len(received) == len(texts) else None
        pins = {Wire(node, 1): len(texts) for node in workflow.of_kind(PROMPT_LIST)} | carried[prompt]
        graphs = (execution.graph, execution.front_end_graph)
        return Graphs(replay.pinned(*graphs, execution.node, input_name, text, reply, pins))

    graphs = {prompt: graphs_of(prompt) for prompt in set(prompts)}
    contents = (content for batch in batches for content in batch)
    made = zip(prompts, contents, parts, strict=True)
    return [Render(prompt, content, recipe_of(prompt, part), graphs[prompt]) for prompt, content, part in made]
