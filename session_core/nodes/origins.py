"""What the running graph tells of each picture on one of the Editor's inputs."""

from collections.abc import Sequence
from typing import Any

from ..graph import recipes, replay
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
) -> list[Render]:
    """`prompts` holds the number of each picture's prompt."""
    workflow = execution.workflow
    source = workflow[execution.node].wires.get(input_name)
    read = recipes.read(workflow, source, [len(batch) for batch in batches]) if source else [Recipe()] * len(prompts)
    texts = written.stored.load().run(written.run.number, written.run.id).texts

    def graphs_of(prompt: int) -> Graphs:
        if execution.graph is None:
            return Graphs(None)
        text, received = texts[prompt - 1], written.received
        reply = received[0] if len(received) == 1 else received[prompt - 1] if len(received) == len(texts) else None
        carried = {Wire(node, 1): len(texts) for node in workflow.of_kind(PROMPT_LIST)} | given(written.stored, text)
        graphs = (execution.graph, execution.front_end_graph)
        return Graphs(replay.pinned(*graphs, execution.node, input_name, text, reply, carried))

    graphs = {prompt: graphs_of(prompt) for prompt in set(prompts)}
    contents = (content for batch in batches for content in batch)
    made = zip(prompts, contents, read, strict=True)
    return [Render(prompt, content, recipe, graphs[prompt]) for prompt, content, recipe in made]
