"""Which of a workflow's outputs is the result, and so the one to rate. Pure."""

import re
from dataclasses import dataclass

from . import recipes
from .batches import Prompt
from .survey import Survey
from .workflow import EDITOR, Wire

_SAVES = re.compile(r"save|videocombine|export", re.IGNORECASE)
_SHOWS = re.compile(r"view|show|compar", re.IGNORECASE)
_COMPOSES = re.compile(r"stitch|compar|grid|collage|image.*concat|concat.*image", re.IGNORECASE)


@dataclass(frozen=True)
class Ending:
    """Pictures or clips that arrive at an output node."""

    node: str
    input: str
    source: Wire
    is_video: bool
    is_sampled: bool
    prompts: frozenset[Prompt]

    @property
    def is_typed(self) -> bool:
        """Each picture of a batch may have a prompt of its own, but a clip has only one."""
        return all(isinstance(one, str) for one in self.prompts) and not (self.is_video and len(self.prompts) > 1)

    @property
    def computed(self) -> Wire | None:
        """The output that gives the prompt of all the pictures."""
        first, *others = self.prompts
        return first if isinstance(first, Wire) and not others else None


def every(survey: Survey) -> list[Ending]:
    """Each workflow output's, and each Feedback Editor's."""
    found = []
    for node_id, node in survey.workflow.nodes.items():
        for name, wire in node.wires.items():
            kind = survey[node_id].inputs.get(name)
            if survey[node_id].is_output and kind in ("IMAGE", "VIDEO"):
                source = survey.workflow.source(node_id, name) or wire
                parts = recipes.parts(survey.workflow, source)
                prompts = frozenset(part.positive for part in parts)
                found.append(Ending(node_id, name, source, kind == "VIDEO", any(p.sampled for p in parts), prompts))
    return found


def results(survey: Survey, endings: list[Ending]) -> list[Ending]:
    """Made before loaded, saved before shown, and the last step before those that lead to it."""
    kinds = {one: survey.workflow[one.node].kind for one in endings if survey.workflow[one.node].kind != EDITOR}
    saved = [one for one, kind in kinds.items() if _SAVES.search(kind)]
    shown = [one for one, kind in kinds.items() if _SHOWS.search(kind)]
    made = [one for one in saved if one.is_sampled] or [one for one in shown if one.is_sampled]
    by_source = {one.source: one for one in reversed(made or saved or shown or list(kinds))}
    found = list(reversed(by_source.values()))
    feeding = {one: set(survey.feeding(one.source.node)) for one in found}

    def follows(later: Ending, earlier: Ending) -> bool:
        return feeding[earlier] < feeding[later]

    def sets_beside(later: Ending, earlier: Ending) -> bool:
        steps = (survey.workflow[node].kind for node in feeding[later] - feeding[earlier])
        return follows(later, earlier) and later.prompts == earlier.prompts and any(map(_COMPOSES.search, steps))

    single = [one for one in found if not any(sets_beside(one, other) for other in found)]
    return [one for one in single if not any(follows(other, one) for other in single)]
