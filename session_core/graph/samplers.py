"""One sampling pass: its seed, settings, model and prompts, found by wires and input names. Pure."""

import re
from collections.abc import Iterable
from typing import Any

from ..model.recipe import Recipe
from . import loras
from .batches import Prompt, together
from .workflow import EDITOR, Node, Workflow

SEEDS = ("seed", "noise_seed")
_GUIDANCE = ("positive", "guider", "steps", "sigmas", "conditioning", "text_embeds", "pipe", "basic_pipe")
# The sockets by which a sampler's settings are spread over several nodes.
_PARTS = ("noise", "guider", "sampler", "sigmas", "scheduler", "pipe", "basic_pipe")
_MODELS = ("ckpt_name", "unet_name", "gguf_name", "model_name", "model", "model_path")
_MODEL_WIRES = ("model", "unet", "guider", "pipe", "basic_pipe")
_LORA_WIRES = ("lora_stack", "optional_lora_stack", "lora", "prev_lora")
_TEXTS = ("text", "prompt", "t5xxl", "text_g", "user_prompt", "prompt_text", "text_prompt", "clip_l", "populated_text")
_SHOTS = re.compile(r"(?:^|\.)(?:[a-z]+_\d+_prompt|prompt_\d+)$")
_CONDITIONING = re.compile(r"conditioning(?:_?\d|_to|_from)?|cond1?")
_BUNDLES = ("guider", "pipe", "basic_pipe", "text_embeds")
_IMPROVES = re.compile(r"upscal|enhanc|detailer|restor|seedvr|supir", re.IGNORECASE)
_FINDS = re.compile(r"segment|detect|grounding", re.IGNORECASE)
_LONGEST_CHAIN = 64


def is_sampler(node: Node, takes_pictures: bool) -> bool:
    """Whether a node makes pictures. Film grain has a seed, and a caption has text, but neither has more."""
    if node.kind == EDITOR or (takes_pictures and node.has("prompt") and _FINDS.search(node.kind)):
        return False
    prompted = bool(_texts(node))
    if node.has(*SEEDS, "noise"):
        return prompted or node.has(*_GUIDANCE) or not takes_pictures
    if node.has("positive", "guider"):
        return node.has("model", "sigmas", "steps")
    return node.has("prompt") or ((prompted or node.has("pipe")) and not takes_pictures)


def _texts(node: Node) -> list[str]:
    """A storyboard has a prompt for each shot."""
    return [*node.named(*_TEXTS), *filter(_SHOTS.search, node.inputs)]


class Sampler:
    def __init__(self, workflow: Workflow, node_id: str) -> None:
        self._workflow, self._id = workflow, node_id
        self._parts = self._chain([node_id], _PARTS)

    def recipe(self) -> Recipe:
        models = self._chain([self._id], _MODEL_WIRES)
        loaders = [node_id for node_id in models if self._chain([node_id], _MODEL_WIRES) == [node_id]]
        applied = reversed(self._chain(models, _LORA_WIRES))
        settings = {
            "model": _text(self._first(loaders[:1], _MODELS)),
            "loras": [lora for node_id in applied for lora in loras.of_node(self._workflow, node_id)] or None,
            "sampler": _text(self._setting("sampler_name", "sampler")),
            "scheduler": _text(self._setting("scheduler")),
            "steps": _number(self._setting("steps")),
            "cfg": _number(self._setting("cfg", "cfg_conds", "video_cfg", "cfg_scale", "guidance_scale")),
            "denoise": _number(self._setting("denoise")),
            "negative": _text(self.negative()),
        }
        seed = self._setting(*SEEDS)
        # Several packs take a negative seed to mean "choose one".
        known = type(seed) is int and seed >= 0
        return Recipe(seed if known else None, {key: value for key, value in settings.items() if value is not None})

    def continues(self) -> bool:
        """Whether it works on from its input picture, as a refiner or an upscaling pass does."""
        denoise, start = (_number(self._setting(name)) for name in ("denoise", "start_at_step"))
        noise = self._workflow.source(self._id, "noise")
        sigmas = self._workflow.source(self._id, "sigmas")
        positive = self._workflow.source(self._id, "positive")
        kinds = [self._workflow[node_id].kind for node_id in (self._id, positive.node if positive else "")]
        return (
            any(map(_IMPROVES.search, kinds))
            or (denoise is not None and denoise < 1)
            or bool(start)
            or self._setting("add_noise") in ("disable", False)
            or (noise is not None and not self._workflow[noise.node].inputs)
            or (sigmas is not None and sigmas.output == 1)
            or str(self._setting("sigmas")).startswith("0.")
        )

    def prompt(self, role: str) -> Prompt:
        """What reaches the sampler as `role`, positive or negative."""
        return self._prompt(self._id, role, role == "positive", [])

    def negative(self) -> Prompt:
        """At CFG 1 the negative has no effect, and one encoder is often wired to both sockets."""
        negative = self.prompt("negative")
        return None if negative == self.prompt("positive") else negative

    def _prompt(self, node_id: str, role: str, is_role: bool, visited: list[str]) -> Prompt:
        """`is_role`: a plain `text` or `conditioning` on this node belongs to the role."""
        workflow, node = self._workflow, self._workflow[node_id]
        visited.append(node_id)
        if len(visited) > _LONGEST_CHAIN or "zeroout" in node.kind.lower():
            return None
        own = node.named(role, f"{role}_prompt", f"{role}_text", f"text_{role}")[:1]
        # On a loader or an encoder, `positive` is text. Elsewhere it is conditioning.
        if own and (own != [role] or node.has("ckpt_name") or not workflow.source(node_id, role)):
            return together([workflow.given(node_id, own[0])])
        onward = own or [n for n in node.wires if is_role and _CONDITIONING.fullmatch(n)]
        # A node may add text of its own to the conditioning that it is given.
        texts = _texts(node) if is_role and not own else []
        if not own and not texts:
            onward += (name for name in node.wires if name in _BUNDLES)
        behind = [self._behind(node_id, name, role, visited) for name in onward]
        return together([*behind, *(workflow.given(node_id, name) for name in texts)])

    def _behind(self, node_id: str, name: str, role: str, visited: list[str]) -> Prompt:
        wire = self._workflow.source(node_id, name)
        if wire is None or (giver := self._workflow[wire.node]).is_like_llm:
            return None
        if name in _BUNDLES:
            return self._prompt(wire.node, role, role == "positive", visited)
        if giver.has("positive") and giver.has("negative") and not giver.has("model", "ckpt_name") and wire.output < 2:
            role = ("positive", "negative")[wire.output]
        # An encoder with one text and two outputs makes up its own negative.
        return self._prompt(wire.node, role, role == "positive" or wire.output == 0, visited)

    def _setting(self, *names: str) -> Any:
        return self._first(self._parts, names)

    def _first(self, node_ids: Iterable[str], names: tuple[str, ...]) -> Any:
        """The value of the first such input, unless that is a socket which leads on to another of the nodes."""
        for node_id in node_ids:
            for name in self._workflow[node_id].named(*names):
                if name not in _PARTS or not self._workflow.source(node_id, name):
                    return self._workflow.value(node_id, name)
        return None

    def _chain(self, starts: list[str], names: tuple[str, ...]) -> list[str]:
        """`starts`, and all that feed them through inputs of these names, nearest first."""
        chain = list(starts)
        for node_id in chain:
            wires = (self._workflow.source(node_id, name) for name in names if name in self._workflow[node_id].wires)
            chain += dict.fromkeys(wire.node for wire in wires if wire and wire.node not in chain)
        return chain


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


def _number(value: Any) -> float | None:
    return value if loras.is_number(value) else None
