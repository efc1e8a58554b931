"""Keys, tokens and passwords are taken out of a graph before it is stored. Pure."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any

from .workflow import Wire, Workflow

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = re.compile(
    r"(?:\b(?:key|token|pwd|pass|auth|authorization|bearer|cookies?|headers|credentials?|webhook url)"
    r"|(?:api|access|auth|secret|private|hf) ?(?:keys?|token)|passw(?:or)?d|passphrase|secrets?)"
    r"(?: (?:id|value|string|text|input|override|optional|here|json))*$"
    r"|\b(?:api ?key|password)\b(?!.*\b(?:name|env|var|variable|file|path|source|mode|type)$)"
)
_PLAIN_NAME = re.compile(
    r"\b(?:chroma|luma|colou?r|cache|sort|hot|high|low|json|dict|music|start|end) key$"
    r"|\b(?:start|end|stop|eos|bos|pad|mask|special|trigger|class|instance|placeholder) token$"
    r"|\b(?:first|second|final|high|low|band|upscale|hires|refiner|render|single|multi|two) pass$"
)
_LOOKS_UP = re.compile(r"json|dict|cache|extract|lookup|keyer|chroma", re.IGNORECASE)
_BUILDS_TEXT = re.compile(r"string|text|concat", re.IGNORECASE)
# What each alternative captures stays; the rest of its match goes.
_IN_TEXT = re.compile(
    r"(://)[^\s/]+@"
    r"|([?&][\w-]{0,30}(?i:key|token|secret|password|signature|sig|auth|credential)=)[^\s&#\"']+"
    r"|(\"[\w-]{0,30}(?i:api[_-]?key|access_token|authorization|password|secret)\"\s*:\s*\")[^\"]+"
    r"|(Bearer )(?=\S*\d)[\w.~+/=-]{12,}"
    r"|\b(?:sk-|hf_|gsk_|xai-|r8_|ghp_|AIza|comfyui-)(?=[\w-]{0,99}?[A-Za-z0-9]{20})[\w-]+(?![\w-]*\.\w)"
)
_MODEL_FILE = re.compile(r"\.(?:safetensors|sft|ckpt|pth?|gguf|bin|onnx)$")
_CONTROLS = ("fixed", "randomize", "increment", "decrement")
# Local LLMs are given keys such as "none" and "ollama", which must not be cut out of other values.
_DISTINCTIVE = 12


@lru_cache(maxsize=4096)
def is_secret(name: str) -> bool:
    words = " ".join(_WORD.findall(name)).lower()
    return bool(_SECRET_NAME.search(words)) and not _PLAIN_NAME.search(words)


def leaves(value: Any) -> Iterator[Any]:
    """All the plain values inside nested lists and objects."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield value


class Redaction:
    def __init__(self, workflow: Workflow, kept: Collection[str]) -> None:
        """Secrets are looked for in all of `workflow`, since one may be repeated in a node that is `kept`."""
        self._workflow = workflow
        self._inputs = _secret_inputs(workflow)
        self.with_secrets = self._inputs.keys()
        held = [workflow[node_id].values.get(name) for node_id, names in self._inputs.items() for name in names]
        self._secrets = {leaf.strip() for leaf in leaves(held) if isinstance(leaf, str)}
        self._distinctive = sorted((one for one in self._secrets if len(one) >= _DISTINCTIVE), key=len, reverse=True)
        self._values = {node_id: self._redacted_values(node_id) for node_id in kept}
        self._public = {leaf for leaf in leaves(self._values) if isinstance(leaf, str)}

    def values(self, node_id: str) -> dict[str, Any]:
        """A kept node's typed inputs."""
        return self._values[node_id]

    def node(self, node_id: str, wires: Mapping[str, Wire]) -> dict[str, Any]:
        """A kept node in the API's form, with these wires."""
        node, values = self._workflow[node_id], self._values[node_id]
        inputs = {name: {"__value__": value} if isinstance(value, list) else value for name, value in values.items()}
        described = {"class_type": node.kind, "inputs": inputs | {name: list(wire) for name, wire in wires.items()}}
        return {**described, "_meta": {"title": self._scrubbed_text(node.title)}} if node.title else described

    def scrubbed(self, value: Any) -> Any:
        """A copy of any JSON value, less the secrets that can be recognised in it."""
        return _mapped(value, self._scrubbed_text)

    def properties(self, value: Any) -> Any:
        """The same, for where a node may keep copies of its values."""
        return _mapped(value, lambda text: "" if self._is_private(text) else self._scrubbed_text(text))

    def widgets(self, node_id: str, value: Any) -> Any:
        """A front-end node's values, which have no names.

        The API graph tells nothing of a bypassed node's inputs, nor of an old key left in a widget that now has a
        wire. So wherever a secret might stand, only text that is known to be harmless stays.
        """
        is_described = node_id in self._values and node_id not in self._inputs
        return self.properties(value) if is_described else self.unnamed(value)

    def unnamed(self, value: Any) -> Any:
        """Values of which any may be a secret."""

        def harmless(text: str) -> str:
            text = self._scrubbed_text(text)
            return text if text in self._public or text in _CONTROLS or _MODEL_FILE.search(text) else ""

        return _mapped(value, harmless)

    def _redacted_values(self, node_id: str) -> dict[str, Any]:
        secret = self._inputs.get(node_id, ())
        return {
            name: _mapped(value, _blank if name in secret else self._scrubbed_text)
            for name, value in self._workflow[node_id].values.items()
        }

    def _is_private(self, text: str) -> bool:
        return text.strip() in self._secrets and text not in self._public

    def _scrubbed_text(self, text: str) -> str:
        if len(text) < _DISTINCTIVE:
            return text
        for secret in self._distinctive:
            text = text.replace(secret, "")
        return _IN_TEXT.sub(lambda match: "".join(filter(None, match.groups())), text)


def _secret_inputs(workflow: Workflow) -> dict[str, set[str]]:
    """By node, the inputs that are named for a secret, and those that are wired into one."""
    found: dict[str, set[str]] = {}
    for node_id, node in workflow.nodes.items():
        names = {
            name for name in node.inputs if is_secret(name) and not (name == "key" and _LOOKS_UP.search(node.kind))
        }
        if (node.held and is_secret(node.title)) or (len(node.inputs) == 1 and is_secret(node.kind)):
            names.update(node.inputs)
        if names:
            found[node_id] = names
    queue = [(node_id, name) for node_id, names in found.items() for name in names]
    for node_id, name in queue:
        if wire := workflow[node_id].wires.get(name):
            giver = workflow[wire.node]
            if giver.held or len(giver.inputs) == 1 or _BUILDS_TEXT.search(giver.kind) or giver.is_switch:
                names = found.setdefault(wire.node, set())
                queue += ((wire.node, name) for name in giver.inputs if name not in names)
                names.update(giver.inputs)
    return found


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_mapped(inner, change) for inner in value]
    if isinstance(value, dict):
        return {key: _mapped(inner, _blank if is_secret(str(key)) else change) for key, inner in value.items()}
    return value


def _blank(_: str) -> str:
    return ""
