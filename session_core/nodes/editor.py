"""The Feedback Editor's work: put a pass's pictures under the prompts that made them, and pause after the last."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..graph import recipes
from ..graph.host import Execution
from ..graph.passes import Passes
from ..graph.pauses import Pauses, wait_until
from ..graph.workflow import PROMPT_LIST, WRITER
from ..model import limits, names
from ..model.errors import Conflict, InvalidInput
from ..store.library import Library
from ..store.new_pictures import Intake
from ..store.originals import Originals
from ..store.stored_session import StoredSession
from . import lone_runs, placing
from .held_images import HeldImages
from .lone_runs import LoneRuns, Traced
from .writer import Given, Writer, Written

MODES = ("non_blocking", "blocking")
IMAGE_ORDERS = ("interleaved", "grouped")
KEEP_ORIGINALS = ("liked", "all", "none")
IMAGES, VIDEO = "thumbnail_images", "video"

Pictures = dict[str, list[list[Any]]]
"""By input, the batches that came on it."""


@dataclass(frozen=True)
class Settings:
    mode: str = "non_blocking"
    num_prompts: int = 0
    batch_count: int = 1
    image_order: str = "interleaved"
    timeout_seconds: float = 0
    keep_originals: str = "liked"

    def __post_init__(self) -> None:
        limits.choice(self.mode, "mode", MODES)
        limits.choice(self.image_order, "image_order", IMAGE_ORDERS)
        limits.choice(self.keep_originals, "keep_originals", KEEP_ORIGINALS)
        limits.number(self.num_prompts, "num_prompts", 0, limits.PROMPTS_PER_RUN)
        limits.number(self.batch_count, "batch_count", 1, limits.IMAGES_PER_PASS)


@dataclass(frozen=True)
class Inputs:
    batches: Sequence[Any] = ()
    videos: Sequence[Any] = ()
    prompts: Sequence[str] = ()
    """For a graph with no Writer."""


class Editor:
    def __init__(
        self,
        library: Library,
        originals: Originals,
        writer: Writer,
        given: Given,
        passes: Passes,
        pauses: Pauses,
    ) -> None:
        self._library, self._host, self._originals = library, library.host, originals
        self._writer, self._given, self._passes, self._pauses = writer, given, passes, pauses
        self._lone_runs = LoneRuns(library, passes, writer)

    async def review(self, session_ids: Sequence[str], settings: Settings, inputs: Inputs) -> list[Any]:
        """Returns the full-size images that were liked during the pause."""
        execution, blocking = self._host.execution(), settings.mode == "blocking"
        pictures = {VIDEO: [[video] for video in inputs.videos]} if inputs.videos else {}
        if inputs.batches or not pictures:
            pictures[IMAGES] = _frames(inputs.batches)
        wires = execution.workflow[execution.node].wires
        traced = {
            name: recipes.traced(execution.workflow, wires.get(name), _sizes(pictures[name])) for name in pictures
        }
        session_id = _session_id(session_ids, execution, traced)
        written = await self._writers_run(session_id, execution, has_prompts=bool(inputs.prompts))
        texts, places = ([], {}) if written else lone_runs.prompts(execution, inputs.prompts, traced)
        if texts:
            written = self._lone_runs.write(session_id, execution, texts, traced)
            settings = replace(settings, num_prompts=0)
        stored = written.stored if written else StoredSession.for_job(self._library, session_id)
        shown_on = _on_canvas(execution)
        self._host.announce("editor", {"node": shown_on, "session": stored.name})
        self._host.flag(shown_on, lone_runs.problems(execution, texts, traced) if texts else [])
        with self._passes.passing(execution, settings.batch_count, stored.name) as batch:
            batch.identity = stored.identity
            if written:
                batch.note(execution.id, written.writer, written.run)
                images = self._store(written, execution, settings, pictures, traced, places)
                if blocking:
                    batch.kept.append(HeldImages(stored, written.run, images))
            elif any(pictures.values()):
                self._host.warn(_why_no_run(execution, stored.name))
            if blocking and batch.ends_with(execution.id):
                passes, batch.kept = batch.kept, []
                return await self._pause(stored, passes, shown_on, settings.timeout_seconds)
            for held in batch.kept[-1:]:
                held.put_aside()
            return []

    async def _pause(self, stored: StoredSession, passes: Sequence[HeldImages], node: str, seconds: float) -> list[Any]:
        """On the batch's runs. An Editor that has had none pauses on the latest."""
        session = stored.load()
        own = dict.fromkeys(one.run.number for one in passes if session.holds(one.run))
        latest = [session.latest.number] if session.latest and not session.latest.imported else []
        if runs := list(own) if passes else latest:
            await self._pauses.wait(stored.name, session.identity, runs, node, seconds)
        liked = {place: image for one in passes for place, image in one.liked().items()}
        return [liked[place] for place in sorted(liked)]

    async def _writers_run(self, session_id: str, execution: Execution, has_prompts: bool) -> Written | None:
        """The run that this job stored: never just the latest, which may be another worker's or an old one."""
        workflow, editor = execution.workflow, execution.node
        written = self._writer.written(session_id, execution)
        if wired := [written[node] for node in workflow.upstream(editor) if node in written]:
            return wired[0]
        # A loop makes its nodes again for each turn, and the Writer that was made with this Editor is its own.
        writers = [w for w in workflow.of_kind(WRITER) if w in execution.outputs and editor not in workflow.upstream(w)]
        siblings = [writer for writer in writers if workflow[writer].parent == workflow[editor].parent]
        await wait_until(self._host, lambda: all(map(self._host.has_finished, siblings or writers)))
        written = self._writer.written(session_id, execution)
        found = [written[node] for node in siblings if node in written] or written.values()
        runs = {one.run.id: one for one in found if one.writer in writers or not execution.id}
        return next(iter(runs.values())) if len(runs) == 1 and (execution.id or not has_prompts) else None

    def _store(
        self,
        written: Written,
        execution: Execution,
        settings: Settings,
        pictures: Pictures,
        traced: Traced,
        places: dict[str, list[int]],
    ) -> list[tuple[int, int, Any]]:
        """Returns each image that the run now has from this pass, with the numbers of its prompt and its picture.

        `places` holds each picture's prompt, for the inputs on which the graph tells it.
        """
        stored, run, grouped = written.stored, written.run, settings.image_order == "grouped"
        intake = Intake(stored, run, self._originals)
        images: list[tuple[int, int, Any]] = []
        step = self._host.progress(sum(map(len, traced.values())))
        try:
            for name, batches in pictures.items():
                num_prompts = 0 if _follows_prompt_list(execution, name) else settings.num_prompts
                if prompts := places.get(name) or placing.place(stored, run, _sizes(batches), num_prompts, grouped):
                    from . import origins, saving

                    renders = origins.renders(execution, name, written, self._given, prompts, batches, traced[name])
                    numbers = saving.Saving(intake, settings.keep_originals).store(renders, as_clips=name == VIDEO)
                    for render, number in zip(renders, numbers, strict=True):
                        step()
                        if name == IMAGES and number is not None:
                            images.append((render.prompt, number, render.content))
        except Conflict:
            self._host.warn(f"Run {run.number} of {stored.name!r} was deleted before its images could be stored.")
        finally:
            stored.changed()
        if intake.without_original:
            self._host.warn(f"The disk is nearly full, so {intake.without_original} picture(s) have only a thumbnail.")
        if any(pictures.values()):
            self._originals.tidy_soon()
        return images


def _sizes(batches: Sequence[Sequence[Any]]) -> list[int]:
    return [len(batch) for batch in batches]


def _session_id(given: Sequence[str], execution: Execution, traced: Traced) -> str:
    """A bypassed Writer hands on its prompt in place of the session's name."""
    workflow = execution.workflow
    wire = workflow[execution.node].wires.get("session_id")
    giver = workflow.source(execution.node, "session_id")
    from_llm = giver is not None and (workflow[giver.node].kind == PROMPT_LIST or workflow[giver.node].is_like_llm)
    positives = {part.positive for parts in traced.values() for part in parts} - {None}
    is_prompt = from_llm or any(one in (giver, *given) for one in positives)
    is_prose = any(isinstance(one, str) and (len(one) > limits.ID_CHARACTERS or "\n" in one.strip()) for one in given)
    if wire and not workflow.of_kind(WRITER) and (is_prompt or is_prose):
        raise InvalidInput(
            "session_id was given a prompt, not a session's name. That happens when the Writer is bypassed: "
            "switch it on again, or bypass the Feedback Editor too."
        )
    return names.clean(limits.single(given, "session_id"))


def _on_canvas(execution: Execution) -> str:
    """The Editor's node, or the one whose expansion made it."""
    node = execution.node
    while parent := execution.workflow[node].parent:
        node = parent
    return node


def _follows_prompt_list(execution: Execution, input_name: str) -> bool:
    """Then the sampler got the very prompts that were stored, whatever num_prompts says."""
    workflow = execution.workflow
    wire = workflow[execution.node].wires.get(input_name)
    return wire is not None and any(workflow[node].kind == PROMPT_LIST for node in workflow.upstream(wire.node))


def _why_no_run(execution: Execution, session_id: str) -> str:
    if execution.workflow.of_kind(WRITER):
        cause = f"no one Writer made a run for them in {session_id!r}. Connect the Writer's session_id to"
    else:
        cause = "no Writer has run. Add one, or connect the prompt to"
    return f"The images were not stored, because {cause} the Feedback Editor."


def _frames(batches: Sequence[Any]) -> list[list[Any]]:
    if not batches:
        return []
    # Imported late here and elsewhere, so that serving the panel needs no torch.
    from . import tensors

    frames = [tensors.frames(batch) for batch in batches]
    limits.number(sum(map(len, frames)), "The number of images in one pass", 0, limits.IMAGES_PER_PASS)
    return frames
