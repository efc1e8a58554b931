"""What "Add Session Memory" adds to a workflow, and how it wires it. Pure."""

from dataclasses import dataclass, field
from typing import Any

from ..model.errors import Conflict
from . import endings, llms
from .endings import Ending
from .survey import Input, Survey
from .workflow import EDITOR, PICK, PROMPT_LIST, READER, SESSION_OUTPUT, SYSTEM_PROMPT_OUTPUT, WRITER, Wire

_OURS = (READER, WRITER, EDITOR, PROMPT_LIST)
_NAMED_AT_MOST = 4
_SUMMARY_OF_WRITER = 0


@dataclass(frozen=True)
class NewNode:
    id: str
    kind: str
    beside: str
    inside: bool = False
    """It joins the subgraph that `beside` is in, and stands before that node. The others stand after it, at the top."""
    values: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class NewWire:
    to: Input
    source: Wire | None = None
    like: Input | None = None
    """It gets what that input has now: the same wire, which keeps bypassed nodes on the way, or else the same text."""


@dataclass
class Plan:
    """Carried out in order. No wire leads into a subgraph, so none makes a circle of the nodes around it."""

    editor: str
    nodes: list[NewNode] = field(default_factory=list)
    wires: list[NewWire] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def add(self, kind: str, beside: str, inside: bool = False, **values: Any) -> str:
        self.nodes.append(NewNode(f"new {kind}", kind, beside, inside, values))
        return self.nodes[-1].id


def plan(survey: Survey) -> Plan:
    """Whatever is there already is kept and used. Raises Conflict, with what to do, if the graph does not tell."""
    workflow, found = survey.workflow, endings.every(survey)
    ending = _ending(survey, found)
    rating = [one.node for one in found if workflow[one.node].kind == EDITOR and one.source == ending.source]
    idle = [node for node in workflow.of_kind(EDITOR) if all(one.node != node for one in found)]
    made = Plan(next(iter(rating + idle), ""))
    if not rating:
        _add_pictures(made, survey, ending)
    if not workflow.of_kind(WRITER):
        _add_prompt(made, survey, ending, must_know=not rating and not survey[ending.node].is_selected)
    elif not rating:
        _join_writer(made, _writer_of(survey, ending))
    if made.wires and any(kind in survey.switched_off and not workflow.of_kind(kind) for kind in _OURS):
        raise Conflict("One of Session Memory's nodes here is muted or bypassed. Switch it on or delete it first.")
    if made.wires and ":" in made.editor:
        raise Conflict(f"{survey.name(made.editor)} is inside a subgraph, and lacks a wire. Move it out or delete it.")
    return made


def _ending(survey: Survey, found: list[Ending]) -> Ending:
    selected = endings.results(survey, [one for one in found if survey[one.node].is_selected])
    rated = [one for one in found if survey.workflow[one.node].kind == EDITOR]
    choices = selected or rated[:1] or endings.results(survey, found)
    if not choices:
        raise Conflict("Nothing here saves or shows a picture or a video. Add Save Image or switch it on first.")
    if len(choices) > 1:
        names = [survey.name(one.node) for one in choices[:_NAMED_AT_MOST]]
        more = f" and {len(choices) - len(names)} more" if len(choices) > len(names) else ""
        raise Conflict(f"There are several results: {', '.join(names)}{more}. Select the one to rate, and try again.")
    return choices[0]


def _add_pictures(made: Plan, survey: Survey, ending: Ending) -> None:
    made.done.append(f"The Feedback Editor gets the same pictures as {survey.name(ending.node)}.")
    made.editor = made.editor or made.add(EDITOR, ending.node)
    same, rates = (ending.node, ending.input), survey.workflow[ending.node].named("fps", "frame_rate")
    if ending.is_video or not rates:
        made.wires.append(NewWire((made.editor, "video" if ending.is_video else "thumbnail_images"), like=same))
        return
    # Frames on their way to a clip would be rated one by one.
    clip = made.add("CreateVideo", ending.node, inside=True)
    made.wires += [NewWire((clip, "images"), like=same), NewWire((clip, "fps"), like=(ending.node, rates[0]))]
    made.wires.append(NewWire((made.editor, "video"), Wire(clip, 0)))


def _add_prompt(made: Plan, survey: Survey, ending: Ending, must_know: bool) -> None:
    workflow, prompt = survey.workflow, ending.computed
    users = llms.takers(survey, prompt, ending.node) if prompt else []
    is_wired = workflow[made.editor].has("prompt")
    if not (prompt and users):
        if ending.is_typed or is_wired:
            return
        if must_know:
            raise Conflict(
                f"The graph does not show which one text makes the pictures of {survey.name(ending.node)}. "
                "To rate them all the same, select that node and try again."
            )
        made.left_out.append("The prompt is not known: connect it to the Feedback Editor's prompt input.")
        return
    try:
        llm = None if workflow.of_kind(READER) else llms.behind(survey, prompt, users)
    except llms.Unsteerable as reason:
        llm = None
        made.left_out.append(f"Ratings will not reach the LLM, because {reason}. Wire a Reader to it by hand.")
    if llm:
        _add_loop(made, survey, ending, llm)
    elif not is_wired:
        made.wires.append(NewWire((made.editor, "prompt"), like=users[0]))
        made.done.append(f"Its prompt comes from {survey.name(prompt.node)}.")


def _add_loop(made: Plan, survey: Survey, ending: Ending, llm: llms.Llm) -> None:
    reader, writer = made.add(READER, llm.instructions[0], inside=True), made.add(WRITER, ending.node)
    if "session_id" in survey.workflow[made.editor].wires:
        raise Conflict(
            "The Feedback Editor's session_id is wired, so a new Reader cannot share it. Disconnect it first."
        )
    if made.editor in survey.workflow.nodes:
        made.wires.append(NewWire((reader, "session_id"), like=(made.editor, "session_id")))
    made.wires.append(NewWire((reader, "base_prompt"), like=llm.instructions))
    made.wires.append(NewWire(llm.instructions, Wire(reader, SYSTEM_PROMPT_OUTPUT)))
    made.wires.append(NewWire((writer, "session_id"), Wire(reader, SESSION_OUTPUT[READER])))
    if survey.workflow[llm.reply.node].kind in (PROMPT_LIST, PICK):
        made.wires.append(NewWire((writer, "prompt"), like=llm.takers[0]))
    else:
        # A clip's one prompt often lists its shots, and each would become a clip.
        is_clip = any(wire.to == (made.editor, "video") for wire in made.wires) or ending.is_video
        prompts = made.add(PROMPT_LIST, llm.takers[0][0], inside=True, count=int(is_clip))
        made.wires.append(NewWire((prompts, "text"), like=llm.takers[0]))
        made.wires += [NewWire(to, Wire(prompts, 0)) for to in (*llm.takers, (writer, "prompt"))]
    _join_writer(made, writer)
    made.done.append(
        f"Ratings reach {survey.name(llm.node)} through the Reader. Its instructions are now in base_prompt."
    )


def _join_writer(made: Plan, writer: str) -> None:
    made.wires.append(NewWire((made.editor, "session_id"), Wire(writer, SESSION_OUTPUT[WRITER])))
    made.wires.append(NewWire((made.editor, "run_summary"), Wire(writer, _SUMMARY_OF_WRITER)))


def _writer_of(survey: Survey, ending: Ending) -> str:
    """The one that stores a text which goes into these pictures."""
    feeding, workflow = survey.feeding(ending.node), survey.workflow
    texts = {w: (workflow[w].wires.get("prompt"), workflow.source(w, "prompt")) for w in workflow.of_kind(WRITER)}
    writers = [writer for writer, wires in texts.items() if any(wire and wire.node in feeding for wire in wires)]
    if len(writers) != 1:
        raise Conflict(
            f"The graph does not show which Writer stores the prompts of {survey.name(ending.node)}. "
            "Give one Writer the text that the sampler gets, and try again."
        )
    return writers[0]
