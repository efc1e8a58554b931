"""The Feedback Editor's work: put a pass's images under the prompts that made them, and pause after the last."""

import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..graph.host import Execution, Host
from ..graph.passes import Pass, Passes
from ..graph.pauses import Pauses, wait_until
from ..graph.workflow import WRITER
from ..model import limits, names
from ..model.errors import Conflict, InvalidInput
from ..model.session import LIKED, NO_FEEDBACK, Run, Session
from ..store import picture_files
from ..store.library import Store
from ..text import replies
from .writer import Writer

MODES = ("non_blocking", "blocking")
IMAGE_ORDERS = ("interleaved", "grouped")
MOST_SEEDS = 64


@dataclass(frozen=True)
class Settings:
    mode: str = "non_blocking"
    num_prompts: int = 0
    batch_count: int = 1
    image_order: str = "interleaved"
    timeout_seconds: float = 0

    def __post_init__(self) -> None:
        limits.choice(self.mode, "mode", MODES)
        limits.choice(self.image_order, "image_order", IMAGE_ORDERS)
        limits.number(self.num_prompts, "num_prompts", 0, limits.PROMPTS_PER_RUN)
        limits.number(self.batch_count, "batch_count", 1, limits.IMAGES_PER_PASS)


def prompt_numbers(batch_sizes: Sequence[int], prompts: int, grouped: bool) -> list[int]:
    """For each image of a list of batches, the prompt that made it."""

    def dealt(count: int) -> list[int]:
        return [at // -(-count // prompts) + 1 if grouped else at % prompts + 1 for at in range(count)]

    items, total = len(batch_sizes), sum(batch_sizes)
    if items > 1 and items % prompts == 0:
        owners = dealt(items)
    elif items <= 1 or (items < prompts and total % prompts == 0):
        return dealt(total)
    else:
        owners = range(1, items + 1)
    return [owner for owner, size in zip(owners, batch_sizes, strict=True) for _ in range(size)]


class Editor:
    def __init__(self, store: Store, host: Host, writer: Writer, passes: Passes, pauses: Pauses) -> None:
        self._store, self._host, self._writer, self._passes, self._pauses = store, host, writer, passes, pauses
        self._last_saved: dict[str, tuple[str, list[weakref.ref[Any]]]] = {}

    async def review(self, session_id: str, settings: Settings, batches: Sequence[Any]) -> list[Any]:
        """Returns the full-size images of the prompts that were liked during the pause."""
        session_id = names.clean(session_id)
        frames = _frames(batches)
        run = await self._own_run(session_id, self._host.execution())
        execution, blocking = self._host.execution(), settings.mode == "blocking"
        self._host.announce("editor", {"node": execution.node, "session": session_id})
        if run is None:
            if frames:
                self._host.warn(
                    f"The images were not stored, because no one Writer made a run for them in {session_id!r}. "
                    "Connect the Writer's session_id to the Feedback Editor."
                )
            if blocking and (latest := self._store.load(session_id).latest):
                await self._pauses.wait(session_id, [latest.number], execution.node, settings.timeout_seconds)
            return []

        placed = self._place(session_id, run, execution, settings, frames)
        if settings.batch_count > 1 or not self._saved_before(execution, run, batches):
            self._save(session_id, run, placed)
            self._last_saved[execution.node] = (run.id, [weakref.ref(batch) for batch in batches])
        kept = [(prompt, frame[None].cpu()) for prompt, frame in placed] if blocking else []
        finished = self._passes.add(session_id, execution, run, kept, settings.batch_count)
        if not (blocking and finished):
            return []
        numbers = list(dict.fromkeys(one.run.number for one in finished))
        await self._pauses.wait(session_id, numbers, execution.node, settings.timeout_seconds)
        return _liked(self._store.load(session_id), finished)

    async def _own_run(self, session_id: str, execution: Execution) -> Run | None:
        """The run that this execution stored: never just the latest, which may be another worker's or an old one."""
        workflow = execution.workflow
        written = self._writer.written(session_id, execution)
        if wired := [written[node] for node in workflow.upstream(execution.node) if node in written]:
            return wired[0]
        coming = [
            writer
            for writer in workflow.of_kind(WRITER)
            if writer in execution.outputs and execution.node not in workflow.upstream(writer)
        ]
        await wait_until(self._host, lambda: all(map(self._host.has_finished, coming)))
        runs = list({run.id: run for run in self._writer.written(session_id, execution).values()}.values())
        return runs[0] if len(runs) == 1 else None

    def _place(
        self, session_id: str, run: Run, execution: Execution, settings: Settings, frames: list[list[Any]]
    ) -> list[tuple[int, Any]]:
        """Pair each image with its prompt, and bring the stored run in line: its split, seed and model."""
        seed, model = execution.workflow.seed_and_model(execution.node)
        numbers: list[int] = []

        def change(session: Session) -> Session:
            before = after = session.run(run.number, run.id)
            if settings.num_prompts not in (0, len(before.texts)) and not self._is_settled(session_id, before):
                with suppress(InvalidInput):
                    after = replace(after, texts=tuple(replies.split(before.reply, settings.num_prompts)))
            count = settings.num_prompts or len(after.texts) or 1
            numbers[:] = prompt_numbers([len(batch) for batch in frames], count, settings.image_order == "grouped")
            widest = limits.number(max(numbers, default=0), "The number of prompts", 0, limits.PROMPTS_PER_RUN)
            seeds = tuple(dict.fromkeys(filter(None, (*after.seeds, seed))))[:MOST_SEEDS]
            after = replace(after.widened(widest), seeds=seeds, model=model or after.model)
            return session if after == before else session.with_run(after)

        try:
            self._store.update(session_id, change)
        except Conflict:
            return []
        return list(zip(numbers, (frame for batch in frames for frame in batch), strict=True))

    def _is_settled(self, session_id: str, run: Run) -> bool:
        return bool(run.feedback or picture_files.of_run(self._store, self._store.files(session_id).images, run.number))

    def _saved_before(self, execution: Execution, run: Run, batches: Sequence[Any]) -> bool:
        """When nothing in the graph has changed, the host hands over the very same tensors from its cache."""
        run_id, saved = self._last_saved.get(execution.node, ("", []))
        same = [id(reference()) for reference in saved] == [id(batch) for batch in batches]
        return bool(execution.id) and run_id == run.id and same

    def _save(self, session_id: str, run: Run, placed: Sequence[tuple[int, Any]]) -> None:
        if not placed:
            return
        from . import tensors

        step = self._host.progress(len(placed))
        try:
            for (prompt, _), jpeg in zip(placed, tensors.encoded(frame for _, frame in placed), strict=True):
                picture_files.add(self._store, session_id, run, prompt, jpeg)
                step()
        except Conflict:
            self._host.warn(f"Run {run.number} of {session_id!r} was deleted before its images could be stored.")
        finally:
            self._store.on_change(session_id)


def _frames(batches: Sequence[Any]) -> list[list[Any]]:
    if not batches:
        return []
    # Imported late here and elsewhere, so that serving the panel needs no torch.
    from . import tensors

    frames = [tensors.frames(batch) for batch in batches]
    limits.number(sum(map(len, frames)), "The number of images in one pass", 0, limits.IMAGES_PER_PASS)
    return frames


def _liked(session: Session, passes: Sequence[Pass]) -> list[Any]:
    liked = [
        (one.run.number, prompt, image)
        for one in passes
        if session.holds(one.run)
        for prompt, image in one.images
        if session.runs[one.run.number].feedback.get(prompt, NO_FEEDBACK).rating >= LIKED
    ]
    return [image for _, _, image in sorted(liked, key=lambda found: found[:2])]
