"""One sampling pass: its seed, settings, model and prompts, found by wires and input names. Pure."""

import re
from collections.abc import Iterable
from typing import Any

from ..model.recipe import Recipe
from . import loras
from .workflow import Node, Workflow

SEEDS = ("seed", "noise_seed")
_GUIDANCE = ("positive", "guider", "steps", "sigmas", "conditioning", "text_embeds", "pipe", "basic_pipe")
# The sockets by which a sampler's settings are spread over several nodes.
_PARTS = ("noise", "guider", "sampler", "sigmas", "scheduler", "pipe", "basic_pipe")
_MODELS = ("ckpt_name", "unet_name", "gguf_name", "model_name", "model", "model_path")
_MODEL_WIRES = ("model", "unet", "guider", "pipe", "basic_pipe")
_LORA_WIRES = ("lora_stack", "optional_lora_stack", "lora", "prev_lora")
_TEXTS = ("text", "prompt", "t5xxl", "text_g", "user_prompt", "prompt_text", "text_prompt", "clip_l", "populated_text")
_CONDITIONING = re.compile(r"conditioning(?:_?\d|_to|_from)?|cond1?|guider|(?:basic_)?pipe|text_embeds")
_LONGEST_CHAIN = 64


def is_sampler(node: Node, takes_pictures: bool) -> bool:
    """Whether a node makes pictures. Film grain has a seed, and a caption has text, but neither has both."""
    prompted = node.has(*_TEXTS)
    if node.has(*SEEDS, "noise"):
        return prompted or node.has(*_GUIDANCE) or not takes_pictures
    if node.has("positive", "guider"):
        return node.has("model", "sigmas", "steps")
    return prompted and (not takes_pictures or "model" in node.values or "model_name" in node.values)


class Sampler:
    def __init__(self, workflow: Workflow, node_id: str) -> None:
        self._workflow, self._id = workflow, node_id
        self._parts = self._chain([node_id], _PARTS)

    def recipe(self) -> Recipe:
        models = self._chain([self._id], _MODEL_WIRES)
        applied = reversed(self._chain(models, _LORA_WIRES))
        settings = {
            "model": _text(self._first(models, _MODELS, typed_only=True)),
            "loras": [lora for node_id in applied for lora in loras.of_node(self._workflow, node_id)] or None,
            "sampler": _text(self._setting("sampler_name", "sampler")),
            "scheduler": _text(self._setting("scheduler")),
            "steps": _number(self._setting("steps")),
            "cfg": _number(self._setting("cfg", "cfg_conds", "cfg_scale", "guidance_scale")),
            "denoise": _number(self._setting("denoise")),
            "negative": _text(self.prompt("negative")),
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
        return (
            (denoise is not None and denoise < 1)
            or bool(start)
            or self._setting("add_noise") in ("disable", False)
            or (noise is not None and not self._workflow[noise.node].inputs)
            or (sigmas is not None and sigmas.output == 1)
        )

    def prompt(self, role: str) -> str | None:
        """The typed text that reaches the sampler as `role`, positive or negative."""
        return self._prompt(self._id, role, False, [])

    def _prompt(self, node_id: str, role: str, reached: bool, visited: list[str]) -> str | None:
        """`reached`: a wire of that role has been followed, so plain `text` here belongs to it."""
        node = self._workflow[node_id]
        if "zero" in node.kind.lower() or len(visited) > _LONGEST_CHAIN:
            return None
        visited.append(node_id)
        own = [name for name in (role, f"{role}_prompt", f"{role}_text", f"text_{role}") if node.has(name)]
        plain = reached or role == "positive"
        if not own and plain and node.has(*_TEXTS):
            return _text(self._first([node_id], _TEXTS))
        onward = [name for name in node.wires if _CONDITIONING.fullmatch(name) and (plain or "cond" not in name)]
        texts = []
        for name in own[:1] or onward:
            if wire := self._workflow.source(node_id, name):
                texts.append(self._prompt(wire.node, role, reached or bool(own), visited))
            else:
                texts.append(_text(self._workflow.value(node_id, name)))
        return "\n".join(dict.fromkeys(filter(None, texts))) if texts and all(texts) else None

    def _setting(self, *names: str) -> Any:
        return self._first(self._parts, names, typed_only=True)

    def _first(self, node_ids: Iterable[str], names: tuple[str, ...], typed_only: bool = False) -> Any:
        for node_id in node_ids:
            for name in filter(self._workflow[node_id].has, names):
                value = self._workflow.value(node_id, name)
                if value is not None or not (typed_only and name in _PARTS + _MODEL_WIRES):
                    return value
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
