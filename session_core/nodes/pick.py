"""The Pick node's work: of many prompts or pictures, the few that the artist is likeliest to like."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from PIL import Image

from ..graph import recipes
from ..graph.fingerprints import Fingerprints
from ..graph.host import Execution
from ..graph.passes import Passes
from ..graph.workflow import READER
from ..learning import picking
from ..learning.examples import Candidate
from ..learning.prediction import Predictor
from ..model import limits, names
from ..model.errors import InvalidInput
from ..model.recipe import Recipe
from ..store import pixels
from ..store.library import Library
from ..store.stored_session import StoredSession
from . import lessons, lineage, placing, sight
from .holds import Held, Holds
from .sight import Sight, Subject

PAST_PROMPTS = 400
RATINGS_AWAITED = 64
"""Of a session that is not encoded yet, the job waits for the newest only."""
AT_ONCE = 8


class _Entry(NamedTuple):
    text: str
    image: Any
    recipe: Recipe


class _Basis(NamedTuple):
    predictor: Predictor
    past: Sequence[Candidate]


class Pick:
    def __init__(self, library: Library, passes: Passes, sight: Sight) -> None:
        self._library, self._host, self._sight = library, library.host, sight
        self._fingerprints = Fingerprints()
        self.holds: Holds[_Basis] = Holds(library, passes)

    def fingerprint(self, session_id: str | None) -> str:
        slot = (self._host.execution().node, session_id)
        return self._fingerprints.of(slot, self.holds.first_time(session_id))

    def pick(
        self, session_id: str, keep: int, prompts: Sequence[str], batches: Sequence[Any]
    ) -> tuple[list[str], list[Any], list[float]]:
        limits.number(keep, "keep", 1, limits.IMAGES_PER_PASS)
        execution, stored = self._host.execution(), StoredSession.for_job(self._library, session_id)
        entries = _entries(execution, prompts, batches)
        held = self.holds.held(stored, execution.node, self._is_frozen(), execution.id) or self._present(stored)
        self.holds.remember(stored.name, execution.node, held)
        (foreseen,) = execution.foreseen(session_id=session_id)
        probe = self.holds.probe(session_id, execution.node, self._is_frozen, lambda now: self._family(now).version)
        slot, source = (execution.node, foreseen), names.key(session_id)
        self._fingerprints.record(slot, self.holds.first_time(foreseen), source, probe, held.version)

        predictor, past = held.extra
        order, stars = list(range(len(entries))), [0.0] * len(entries)
        if predictor.knows_anything:
            candidates = self._candidates(entries)
            # Pictures come when their prompts have been sampled, and may be in the session already.
            order = picking.order(candidates, predictor, () if batches else past)
            stars = predictor.predict(candidates)[0].tolist()
        kept = [entries[at] for at in order[:keep]]
        images = [entry.image[None] for entry in kept if batches]
        return [entry.text for entry in kept if prompts], images, [stars[at] for at in order[:keep]]

    def _is_frozen(self) -> bool:
        """With the Reader that steers it, so that tuning the sampler does not change the prompts."""
        execution = self._host.execution()
        workflow = execution.workflow
        readers = (node for node in workflow.upstream(execution.node) if workflow[node].kind == READER)
        return any(workflow.value(reader, "freeze") is True for reader in readers)

    def _family(self, stored: StoredSession) -> lineage.Family:
        return lineage.present(stored, lessons.readers_parents(stored, self._sight))

    def _present(self, stored: StoredSession) -> Held[_Basis]:
        session, parents, version = self._family(stored)
        if self._sight.is_ready:
            self._encode(self._awaited([lineage.Source(stored, session), *parents]))
        learned = lessons.learned(stored, session, self._sight)
        past = [prompt for prompt in islice(session.newest_first(), PAST_PROMPTS) if prompt.text]
        candidates = [learned.candidate(session.runs[one.run], one.text, None) for one in past]
        return Held(session, version, _Basis(learned.predictor, candidates))

    def _awaited(self, sources: Sequence[lineage.Source]) -> list[Subject]:
        subjects: list[Subject] = []
        room = RATINGS_AWAITED
        for source in sources:
            learned = lessons.learned(*source, self._sight)
            if examples := [*learned.examples, *learned.imported][:room]:
                subjects += [*lessons.subjects_of(*source, examples), *learned.phrase_subjects]
                room -= len(examples)
        return subjects

    def _candidates(self, entries: Sequence[_Entry]) -> list[Candidate]:
        if not self._sight.is_ready:
            return [Candidate(entry.text, recipe=entry.recipe) for entry in entries]
        texts = [sight.of_text(entry.text) for entry in entries]
        pictures = [None if entry.image is None else _of_image(entry.image) for entry in entries]
        self._encode([*texts, *filter(None, pictures)])
        vector = self._sight.vector
        return [
            Candidate(entry.text, vector(text), picture and vector(picture), entry.recipe)
            for entry, text, picture in zip(entries, texts, pictures, strict=True)
        ]

    def _encode(self, subjects: Sequence[Subject]) -> None:
        lacking = self._sight.lacking(subjects)
        starts = range(0, len(lacking), AT_ONCE)
        step = self._host.progress(len(starts))
        for start in starts:
            self._host.raise_if_cancelled()
            self._sight.encode(lacking[start : start + AT_ONCE])
            step()


def _of_image(image: Any) -> Subject:
    """Under the key that it will have if it is stored, so that it is not encoded again then."""
    from . import tensors

    digest = pixels.digest(tensors.to_bytes(image))
    return sight.of_pixels(digest, lambda: Image.fromarray(tensors.shrunk(tensors.to_bytes(image))))


def _entries(execution: Execution, prompts: Sequence[str], batches: Sequence[Any]) -> list[_Entry]:
    texts = [limits.text(prompt, "prompts", limits.RUN_CHARACTERS) for prompt in prompts]
    if not batches:
        if not texts:
            raise InvalidInput("There is nothing to pick from. Connect prompts, images or both.")
        return [_Entry(text, None, Recipe()) for text in texts]
    from . import tensors

    frames = [tensors.frames(batch, "images") for batch in batches]
    sizes, count = [len(batch) for batch in frames], len(texts) or 1
    if len(sizes) % count and (len(sizes) > count or sum(sizes) % count):
        raise InvalidInput(
            f"{sum(sizes)} images in {len(sizes)} batch(es) cannot be paired with {count} prompts. "
            "Connect the list of prompts that the sampler got."
        )
    source = execution.workflow[execution.node].wires.get("images")
    read = recipes.read(execution.workflow, source, sizes)
    images = (image for batch in frames for image in batch)
    owners = placing.prompt_numbers(sizes, count, grouped=False)
    return [
        _Entry(texts[owner - 1] if texts else "", image, recipe)
        for owner, image, recipe in zip(owners, images, read, strict=True)
    ]
