"""A prompt and a recipe from the `parameters` of A1111 and Forge, or from the JSON that others put there. Pure."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..graph.loras import is_number
from ..model.recipe import Recipe

_WELL_KNOWN = re.compile(r"(?:^|, )(?:Steps: \d|Seed: -?\d|Sampler: |CFG [Ss]cale: \d|Size: \d+x\d|Model hash: )")
_SETTING = re.compile(r'(?:^|,) ?(\w[\w /.-]{0,40}): ?("(?:\\.|[^\\"])*"|[^,]*)')
_NEGATIVE = re.compile(r"^[ \t]*Negative prompt:", re.MULTILINE | re.IGNORECASE)
_LORA = re.compile(r"<(?:lora|lyco):([^:<>]+)(?::([^:<>]*))?[^<>]{0,200}>")
_PLACEHOLDER = "unknown"
"""What a save node writes if nothing is wired to it. Its other fields are then its defaults too."""
# Each program's names for a setting, in lower case with only letters.
_TEXTS = {
    "model": ("model", "basemodelname", "basemodel"),
    "sampler": ("sampler", "samplername"),
    "scheduler": ("scheduletype", "scheduler", "noiseschedule"),
    "negative": ("negativeprompt", "negative", "uc"),
}
_NUMBERS = {
    "steps": ("steps", "numinferencesteps"),
    "cfg": ("cfgscale", "cfg", "guidancescale", "scale"),
    "denoise": ("denoisingstrength", "denoise"),
}


def from_text(text: str, may_be_bare: bool) -> tuple[str, Recipe] | None:
    """The prompt, then "Negative prompt:", then a line of settings. None if it is not that. `bare`: a prompt alone."""
    lines = text.strip().split("\n")
    # Extensions add lines after the settings.
    at = next((at for at in reversed(range(len(lines))) if _is_settings(lines[at])), len(lines))
    prompt, *negatives = _NEGATIVE.split("\n".join(lines[:at]))
    if at == len(lines) and not negatives and (not may_be_bare or prompt.startswith('{"')):
        return None
    settings = reversed(_SETTING.findall(lines[at].strip())) if at < len(lines) else ()
    fields = {name: value.strip().strip('"') for name, value in settings}
    return from_json(fields | {"prompt": prompt, "negative": "".join(negatives[:1])})


def _is_settings(line: str) -> bool:
    return len(_WELL_KNOWN.findall(line)) > 1 or bool(re.fullmatch(r"Steps: \d+(?:, \w[\w ]*: .*|\s*)", line))


def from_json(described: Mapping[str, Any]) -> tuple[str, Recipe]:
    fields = {re.sub("[^a-z]", "", name.lower()): value for name, value in described.items()}
    prompt = _text(fields, ("prompt", "positiveprompt")) or ""
    if prompt == _PLACEHOLDER:
        return "", Recipe()
    settings: dict[str, Any] = {key: _text(fields, names) for key, names in _TEXTS.items()}
    settings |= {key: _number(*map(fields.get, names)) for key, names in _NUMBERS.items()}
    settings["loras"] = [
        {"name": name} if strength is None else {"name": name, "strength": strength}
        for name, strength in ((name, _number(weight or 1)) for name, weight in _LORA.findall(prompt))
        if strength != 0
    ] or None
    # With a hires fix, the denoising strength is the second pass's.
    if any(name.startswith("hires") for name in fields):
        later = {"steps": _number(fields.get("hiressteps")), "denoise": settings.pop("denoise")}
        settings["later_passes"] = ", ".join(f"{key} {value}" for key, value in later.items() if value) or None
    seed = _number(fields.get("seed"))
    known = {key: value for key, value in settings.items() if value is not None}
    return prompt, Recipe(seed if type(seed) is int and seed >= 0 else None, known)


def _text(fields: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    texts = (value.strip() for value in map(fields.get, names) if isinstance(value, str))
    return next((text for text in texts if text), None)


def _number(*values: Any) -> float | None:
    """The first that is one, be it spelt as text."""
    for value in values:
        with suppress(ValueError):
            if isinstance(value, str):
                value = int(value) if value.strip().isdigit() else float(value)
            if is_number(value):
                return value
    return None
