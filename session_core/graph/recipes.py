"""Which sampler made each picture that arrives on a wire, and so its recipe and its prompt. Pure."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..model.recipe import Recipe
from .batches import MOST_PARTS, Batch, Flow, Order, Part, composed, is_counted, numbered, one, shared
from .samplers import Sampler, is_sampler
from .workflow import Wire, Workflow

_PICTURES = re.compile(
    r"(?:^|[._])(?:images?|pixels|samples?|latents?|videos?|frames)(?:_?(?:\d+|[a-d]|to|from|target))?$"
    r"|^(?:destination|source|anything|on_true|on_false|(?:inputs\.)?(?:any|input|(?:initial_)?value)_?\d*)$"
)
_LATENTS = re.compile(r"latent|sample")
# Input names cannot tell a node that joins two pictures from one that blends them, so here the class's name is read.
_REGROUPS = re.compile(r"rebatch|list_?(?:to|2).*batch|batch_?(?:to|2).*list")
_PICKS = re.compile(r"batch|list|select|pick|choos|filter|revers|shuffl|sort|range|split|^sessionmemory_")
_COMPOSES = re.compile(r"stitch|composite|blend|grid|createvideo|(?:video|image)_?concat", re.IGNORECASE)
_MAKES_LIST = re.compile(r"list|split|rebatch|favorites|_pick", re.IGNORECASE)
_LIST_ORDERS = {"CreateList": Order.AABB, "MergeImageLists": Order.AABB, "ImpactMakeImageList": Order.ABAB}
_DEEPEST = 150
_UNKNOWN = one(Part(Recipe(), stretch=""))


def read(workflow: Workflow, source: Wire | None, sizes: Sequence[int]) -> list[Recipe]:
    return [part.recipe for part in traced(workflow, source, sizes)]


def traced(workflow: Workflow, source: Wire | None, sizes: Sequence[int]) -> list[Part]:
    """Each picture's recipe and prompt. `sizes` holds the batch size of each list item that came from `source`."""
    return (_Tracer(workflow).flow(source.node) if source else _UNKNOWN).dealt(sizes)


def parts(workflow: Workflow, source: Wire) -> Batch:
    """What each branch behind an output makes, before it is known how many pictures arrive."""
    return _Tracer(workflow).flow(source.node).parts


def common(workflow: Workflow, sources: Sequence[Wire]) -> Part:
    """What holds for a picture that may be any of those from these outputs."""
    return shared([part for source in dict.fromkeys(sources) for part in parts(workflow, source)] or _UNKNOWN.parts)


class _Tracer:
    def __init__(self, workflow: Workflow) -> None:
        self._workflow = workflow
        self._flows: dict[str, Flow] = {}

    def flow(self, node_id: str, depth: int = 0) -> Flow:
        if node_id not in self._flows:
            # An old file's graph may be a circle, or deeper than the stack.
            self._flows[node_id] = _UNKNOWN
            if depth < _DEEPEST:
                flow = self._traced(node_id, depth + 1)
                self._flows[node_id] = flow if len(flow.parts) <= MOST_PARTS else one(shared(flow.parts))
        return self._flows[node_id]

    def _traced(self, node_id: str, depth: int) -> Flow:
        workflow, node = self._workflow, self._workflow[node_id]
        if made := _sampled([self.flow(end, depth) for end in workflow.expansion_ends(node_id)]):
            # A node expands once for each item of a list.
            return made[0] if len(made) == 1 else Flow(tuple(flow.batch for flow in made), Order.UNKNOWN)
        if passed := node.held or workflow.chosen(node_id):
            return self.flow(node.wires[passed].node, depth) if passed in node.wires else _UNKNOWN
        names = sorted(filter(_PICTURES.search, node.wires), key=lambda name: (len(name), name))
        names = [name for name in names if workflow.source(node_id, name)]
        sources = [node.wires[name].node for name in list(filter(_LATENTS.search, names)) or names]
        if is_sampler(node, takes_pictures=bool(names)):
            return self._sampler(node_id, sources, depth)
        if node.has("batch_size") and (node.has("width") or not names):
            return one(*self._blanks(node_id))
        if not sources:
            return one(Part(Recipe(), stretch=node_id))
        flows = [self.flow(source, depth) for source in sources]
        return self._changed(node_id, flows[0]) if len(flows) == 1 else self._joined(node_id, sources, flows)

    def _blanks(self, node_id: str) -> Batch:
        """The batch that an empty latent asks for. A video's becomes frames, which are not counted."""
        workflow, size = self._workflow, self._count(node_id, "batch_size")
        lengths = workflow[node_id].named("length", "video_frames", "num_frames")
        is_video = any(workflow.value(node_id, name) != 1 for name in lengths)
        if size and not is_video:
            return tuple(map(Part, numbered(Recipe(), size)))
        return (Part(Recipe(), stretch=node_id, frames=is_video),)

    def _sampler(self, node_id: str, sources: list[str], depth: int) -> Flow:
        sampler = Sampler(self._workflow, node_id)
        recipe, text, negative = sampler.recipe(), sampler.prompt("positive"), sampler.negative()
        made = Part(recipe, text, True, negative=negative if isinstance(negative, Wire) else None)
        flow = self.flow(sources[0], depth) if sources else _UNKNOWN
        continues = sampler.continues()
        if not (continues or self._workflow[node_id].has("latent_image", "latent", "samples")):
            flow = one(*self._blanks(node_id))
        # Latent From Batch keeps each latent's place, and with it its noise.
        keeps_places = bool(sources) and self._workflow[sources[0]].has("batch_index")

        def sampled(batch: Batch) -> Batch:
            if continues and all(part.sampled for part in batch):
                return tuple(replace(part, recipe=_refined(part.recipe, recipe)) for part in batch)
            if continues and any(part.sampled for part in batch):
                return (Part(Recipe(), text, True, stretch=""),)
            if not is_counted(batch):
                stretch = batch[0].stretch if len(batch) == 1 else ""
                frames = any(part.frames for part in batch)
                return (replace(made, stretch=stretch, in_order=not keeps_places, frames=frames),)
            if keeps_places and not any(part.sampled for part in batch):
                recipes = [replace(recipe, settings={**recipe.settings, **part.recipe.settings}) for part in batch]
            else:
                recipes = numbered(recipe, len(batch))
            return tuple(replace(made, recipe=each) for each in recipes)

        if flow.regrouped and not continues:
            flow = _UNKNOWN
        return replace(flow, items=tuple(map(sampled, flow.items)))

    def _changed(self, node_id: str, flow: Flow) -> Flow:
        """Most nodes with one picture input, such as decoders and upscalers, leave every picture in its place."""
        kind, batch = self._workflow[node_id].kind.lower(), flow.batch
        if _REGROUPS.search(kind):
            return replace(flow, regrouped=True)
        if "repeat" in kind and (amount := self._count(node_id, "amount")) and len(batch) * amount <= MOST_PARTS:
            return one(*batch * amount)
        if _COMPOSES.search(kind) and len(flow.items) == 1 and len({part.positive for part in flow.parts}) > 1:
            return one(composed(flow.parts))
        start, length = self._workflow.value(node_id, "batch_index"), self._count(node_id, "length")
        if type(start) is int and 0 <= start < len(batch) and length and is_counted(batch):
            return one(*batch[start : start + length])
        return one(shared(flow.parts)) if _PICKS.search(kind) and not kind.endswith("batched") else flow

    def _joined(self, node_id: str, sources: list[str], flows: list[Flow]) -> Flow:
        kind = self._workflow[node_id].kind
        if "list" in kind.lower():
            order = _LIST_ORDERS.get(kind, Order.UNKNOWN)
            if order is not Order.AABB:
                return Flow(tuple(flow.batch for flow in flows), order)
            if not self._run_alike(sources) or any(len(flow.items) > 1 for flow in flows):
                order = Order.UNKNOWN
            return Flow(tuple(b for flow in flows for b in ((flow.batch,) if flow.regrouped else flow.items)), order)
        if "batch" in kind.lower():
            return one(*(part for flow in flows for part in flow.batch))
        # A blend with a loaded picture is still its sampler's work, but a switch may give the loaded one alone.
        if not self._workflow[node_id].is_switch:
            flows = _sampled(flows) or flows
        same = all(flow == flows[0] for flow in flows)
        # Two batches are stitched pair by pair, so a picture shows only one of each.
        is_whole = _COMPOSES.search(kind) and all(len({part.positive for part in flow.parts}) == 1 for flow in flows)
        every = [part for flow in flows for part in flow.parts]
        return flows[0] if same else one(composed(every) if is_whole else shared(every))

    def _run_alike(self, sources: list[str]) -> bool:
        """Whether the same lists feed these nodes, so that each gives as many items."""
        workflow = self._workflow
        lists = {
            frozenset(node for node in workflow.upstream(source) if _MAKES_LIST.search(workflow[node].kind))
            for source in sources
        }
        return len(lists) == 1 and all(lists)

    def _count(self, node_id: str, name: str) -> int | None:
        count = self._workflow.value(node_id, name)
        return count if type(count) is int and 0 < count <= MOST_PARTS else None


def _sampled(flows: list[Flow]) -> list[Flow]:
    return [flow for flow in flows if any(part.sampled for part in flow.parts)]


def _refined(first: Recipe, later: Recipe) -> Recipe:
    """The first pass decides what a picture shows, so its recipe stands, with a note of what a later one changes."""
    settings, mine = dict(first.settings), first.settings.get("loras", [])
    if added := [lora for lora in later.settings.get("loras", ()) if lora not in mine]:
        settings["loras"] = [*mine, *added]
    changes = {"seed": later.seed} if later.seed not in (None, first.seed) else {}
    changes |= {k: v for k, v in later.settings.items() if k not in ("loras", "negative") and v != settings.get(k)}
    note = ", ".join(f"{key} {value}" for key, value in changes.items()) or "the same settings"
    settings["later_passes"] = "; ".join(filter(None, (settings.get("later_passes"), note)))
    return replace(first, settings=settings)
