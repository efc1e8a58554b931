"""What a picture file says of itself: its prompt, its recipe and its stars. What cannot be read is passed over."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from PIL import Image

from ..graph.saved_graphs import SavedGraph
from ..model import limits
from ..model.recipe import Recipe
from . import parameters, picture_texts

LONGEST_PROMPT = 20_000
_XMP_PREFIX = re.compile(r"""xmlns:([\w.-]{1,30})\s*=\s*["']http://ns\.adobe\.com/xap/1\.0/["']""")
_RATING = r"""[\s<](?:{}):Rating(?:\s*=\s*["']|(?:\s[^<>]{{0,200}})?>)\s*([1-5](?:\.\d{{1,9}})?)\s*["'<]"""


@dataclass(frozen=True)
class Embedded:
    prompt: str = ""
    """Empty if it cannot be known."""
    recipe: Recipe = field(default_factory=Recipe)
    """Without `width` and `height`, which are the pixels' to tell."""
    stars: int = 0
    """1 to 5, or 0 for none."""
    graphs: Mapping[str, Any] | None = None
    """ComfyUI's, as `prompt` and `workflow`, without secrets."""


def read(image: Image.Image, name: str = "") -> Embedded:
    """`image` has been loaded, as a PNG's text may follow its pixels. The file's `name` tells which node saved it."""
    texts = picture_texts.of(image)
    fields = {key: _json(text) for key, text in texts.items() if key != picture_texts.XMP}
    found = Embedded(*_stated(texts, fields), _stars(texts.get(picture_texts.XMP, "")))
    with suppress(RecursionError):
        if graph := _graph(fields):
            prompt, recipe = graph.made(name)
            if not prompt and found.prompt and not graph.is_no_prompt(found.prompt):
                prompt = found.prompt
            found = Embedded(prompt, recipe or found.recipe, found.stars, graph.redacted())
    settings = {key: _cleaned(value) for key, value in found.recipe.settings.items()}
    return replace(found, prompt=_cleaned(found.prompt), recipe=replace(found.recipe, settings=settings))


def _graph(fields: Mapping[str, Mapping[str, Any]]) -> SavedGraph | None:
    """A comment may hold both forms of the graph, or be the API form."""
    comment = fields.get(picture_texts.COMMENT, {})
    api = fields.get("prompt") or _json(comment.get("prompt")) or comment
    graph = SavedGraph(api, fields.get("workflow") or _json(comment.get("workflow")))
    return graph if graph.has_nodes else None


def _stated(texts: Mapping[str, str], fields: Mapping[str, Mapping[str, Any]]) -> tuple[str, Recipe]:
    for key in ("parameters", "invokeai_metadata", picture_texts.COMMENT):
        if fields.get(key):
            return parameters.from_json(_inner(fields[key]))
        # Cameras and screenshot tools write comments too.
        if key in texts and (found := parameters.from_text(texts[key], may_be_bare=key == "parameters")):
            return found
    return "", Recipe()


def _inner(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    """SwarmUI, Civitai and NovelAI each put their fields a level down."""
    inner = (_json(fields.get(key)) for key in ("sui_image_params", "extraMetadata", "Comment"))
    return next(filter(None, inner), fields)


def _json(value: object) -> dict[str, Any]:
    """ComfyUI writes NaN, which no browser reads."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value, parse_constant=lambda _: None)
    return value if isinstance(value, dict) else {}


def _stars(xmp: str) -> int:
    """XMP's -1, for a rejected picture, is not a number of stars. Other namespaces have ratings on other scales."""
    prefixes = "|".join(map(re.escape, ["xmp", "xap", *_XMP_PREFIX.findall(xmp)[:1]]))
    match = re.search(_RATING.format(prefixes), xmp)
    return int(float(match[1]) + 0.5) if match and float(match[1]) <= 5 else 0


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [{key: _cleaned(inner) for key, inner in lora.items()} for lora in value]
    if isinstance(value, str):
        return limits.whole_characters(value[:LONGEST_PROMPT]).replace("\r\n", "\n").strip()
    return value
