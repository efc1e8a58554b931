"""The LLM node behind a computed prompt: where it takes its instructions, and where its reply is used. Pure."""

import re
from dataclasses import dataclass

from .survey import Input, Survey
from .workflow import Wire

_SYSTEM = re.compile(r"(?:.*\.)?(?:sys(?:tem)?(?:_(?:prompt|message|msg|instructions?|content|role))?|instructions)")
_USER = re.compile(r"(?:.*\.)?(?:(?:user_|custom_|text_)?prompt|user(?:_input|_message)?|message|query|text)")
_PLAIN = ("STRING", "INT", "FLOAT", "BOOLEAN", "*")
_JOINS = re.compile(r"concat|join|prefix|suffix", re.IGNORECASE)
_CHAT_MARKUP = re.compile(r"\[INST\]|<\|[\w|]+>|<start_of_turn>")


class Unsteerable(Exception):
    """Why the Reader cannot be wired to an LLM."""


@dataclass(frozen=True)
class Llm:
    node: str
    instructions: Input
    reply: Wire
    """Its own output, or that of the last node that cleans it up."""
    takers: list[Input]
    """The inputs through which the reply goes on to the sampler."""


def takers(survey: Survey, text: Wire, output: str) -> list[Input]:
    """The inputs of encoders and services that get this text on the way to an output."""
    return [
        (node, name)
        for node in survey.feeding(output)[1:]
        for name in survey.wired(node)
        if survey.workflow.source(node, name) == text and "negative" not in name and not _passes_text_on(survey, node)
    ]


def behind(survey: Survey, prompt: Wire, users: list[Input]) -> Llm | None:
    """None if no LLM has a part in the prompt."""
    found = _nearest(survey, prompt.node)
    if not found:
        return None
    if len(found) > 1:
        raise Unsteerable(f"the prompt comes from several LLM nodes, {' and '.join(map(survey.name, found))}")
    instructions = _instructions(survey, found[0])
    reply, users = _before_joins(survey, prompt, users)
    if any(survey[node].is_shared for node, _ in (instructions, *users)):
        raise Unsteerable(f"the subgraph around {survey.name(found[0])} or its encoder is used more than once")
    if len({node.rpartition(":")[0] for node, _ in users}) > 1:
        raise Unsteerable(f"the reply of {survey.name(found[0])} is used in several subgraphs")
    return Llm(found[0], instructions, reply, users)


def _passes_text_on(survey: Survey, node: str) -> bool:
    return survey.workflow[node].is_switch or all(kind in _PLAIN for kind in survey[node].outputs)


def _text_sources(survey: Survey, node: str) -> dict[str, Wire]:
    """A picture that is captioned may have had an LLM of its own, so only text is followed."""
    workflow = survey.workflow
    names = [name for name in survey.wired(node) if survey[node].inputs.get(name) in ("STRING", "*")]
    return {name: workflow[node].wires[name] for name in (survey.wired(node) if workflow[node].is_switch else names)}


def _nearest(survey: Survey, start: str) -> list[str]:
    """The first LLM on each way back."""
    passed = [start]
    for node in passed:
        if not survey.workflow[node].is_like_llm:
            passed += dict.fromkeys(w.node for w in _text_sources(survey, node).values() if w.node not in passed)
    return [node for node in passed if survey.workflow[node].is_like_llm]


def _before_joins(survey: Survey, text: Wire, users: list[Input]) -> tuple[Wire, list[Input]]:
    """Words that are joined to the reply, such as a LoRA's trigger, are meant for each of its prompts."""
    workflow = survey.workflow
    for _ in workflow.nodes:
        is_direct = all(workflow[node].wires[name] == text for node, name in users)
        names = [name for name, wire in _text_sources(survey, text.node).items() if _nearest(survey, wire.node)]
        if not (is_direct and len(names) == 1 and (_JOINS.search(workflow[text.node].kind) or names == ["replace"])):
            break
        users = [(text.node, names[0])]
        text = workflow.source(*users[0]) or text
    return text, users


def _instructions(survey: Survey, llm: str) -> Input:
    """Its system prompt, which may be on a node of options. Without one, its only prompt."""
    options = [wire.node for name, wire in survey.workflow[llm].wires.items() if re.search("options|config", name)]
    texts = [(node, name) for node in (llm, *options) for name, kind in survey[node].inputs.items() if kind == "STRING"]
    fitting = [one for pattern in (_SYSTEM, _USER) for one in texts if pattern.fullmatch(one[1].lower())]
    if not fitting:
        raise Unsteerable(f"{survey.name(llm)} has no input for instructions")
    node, name = fitting[0]
    wire = survey.workflow[node].wires.get(name)
    sources = [survey.workflow[one] for one in survey.feeding(wire.node)] if wire else []
    typed = [value for one in sources for value in one.values.values()] or [survey.workflow[node].values.get(name)]
    if _CHAT_MARKUP.search(str(typed)):
        raise Unsteerable(f"the prompt of {survey.name(llm)} is written in chat markup, which nothing may follow")
    if not wire and name in survey[node].wildcards:
        raise Unsteerable(f"the prompt of {survey.name(llm)} has {{a|b}} choices, which base_prompt would not make")
    return node, name
