import pytest

from comfyui_session_memory.session_core.graph.workflow import Node, Wire, Workflow
from support.recipes import Graph, output

TYPED = {
    "primitive": lambda g: g("PrimitiveInt", value=100),
    "seed node": lambda g: g("Seed (rgthree)", seed=100),
    "constant": lambda g: g("INTConstant", value=100),
    "another pack's number": lambda g: g("easy int", value=100),
    "chain": lambda g: g("Reroute", input=g("PrimitiveInt", value=g("SeedNode", seed=100))),
    "switch": lambda g: g("ComfySwitchNode", switch=g("PrimitiveBoolean", value=False), on_true=5, on_false=100),
    "numbered switch": lambda g: g("ImpactSwitch", select=2, input1=5, input2=g("PrimitiveInt", value=100), input12=6),
}
COMPUTED = {
    "sum": lambda g: g("Add", value=100, amount=7),
    "one input": lambda g: g("Double", value=100),
    "seed with an offset": lambda g: g("SeedNode", seed=100, offset=7),
    "random seed": lambda g: g("RandomSeed", seed=100),
    "LLM": lambda g: g.llm(seed=100),
    "primitive behind a sum": lambda g: g("PrimitiveInt", value=g("Add", value=100, amount=7)),
    "second output": lambda g: output(g("PrimitiveInt", value=100), 1),
    "computed choice": lambda g: g("ComfySwitchNode", switch=g("Coin"), on_true=100, on_false=5),
    "circle": lambda g: g("Reroute", input=["1", 0]),
    "switch that chooses by itself": lambda g: g("ComfySwitchNode", switch=["1", 0], on_true=100, on_false=5),
}


@pytest.mark.parametrize("case", [*TYPED, *COMPUTED])
def test_a_value_is_known_only_if_it_is_typed(case):
    graph = Graph()
    sampler = graph("KSampler", seed=(TYPED | COMPUTED)[case](graph))
    assert graph.workflow.value(sampler[0], "seed") == (100 if case in TYPED else None)


def test_an_api_graph_is_read_without_its_junk():
    inputs = {"wire": ["2", 1], "size": [512, 512], "wrapped": {"__value__": ["2", 1]}}
    graph = {"1": {"class_type": "A", "inputs": inputs, "_meta": 3}, "2": {"class_type": 7, "inputs": []}, "3": "text"}
    assert Workflow.from_api(graph, {"2": "1"}).nodes == {
        "1": Node("A", {"size": [512, 512], "wrapped": ["2", 1]}, {"wire": Wire("2", 1)}),
        "2": Node(parent="1"),
    }
    assert Workflow.from_api([graph]).nodes == {}
