"""The sample replies here are model-written."""

import json
import random

import pytest

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.text import replies

FOX, OWL = "a red fox, dawn light", "an owl in a tower, 35mm"
BLUR, TEXT = "blurry, lowres", "text, watermark"
LABELS = [
    "Negative prompt: {}", "NEGATIVE PROMPT {n}: {}", "negative: {}", "Neg: {}", "negative_prompt: {}", "Negatives: {}",
    "**Negative prompt:** {}", "**Negative Prompt**: {}", "*Negative:* `{}`", "   - Negative: {}", "Avoid: {}",
    'Negative prompt: "{}"', "Negative prompt:\n{}", "### Negative Prompt\n{}", "Negative:\n```\n{}\n```",
    "负面提示词：{}", "ネガティブプロンプト：{}", "<negative>{}</negative>", "[NEGATIVE]{}[/NEGATIVE]",
    "Negative prompt - {}",
    "🚫 Negative prompt: {}", "Negative prompt (optional): {}", "Negative-prompt: {}", "(Negative prompt: {})",
    "Negative prompt: {}\nSteps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1",
]  # fmt: skip
PROMPTS = [
    "PROMPT {n}: {}", "{n}. {}", "**Prompt {n}:** {}", "### Prompt {n}\n{}", "Positive: {}", 'Prompt {n}: "{}"',
    "<prompt>{}</prompt>", "Scene {n}:\nPrompt: {}", "Prompt {n}:\n```\n{}\n```",
]  # fmt: skip


@pytest.mark.parametrize("label", LABELS, ids=ascii)
def test_each_prompt_gets_the_negative_below_it(label):
    rng = random.Random(label)
    for form in PROMPTS:
        for _ in range(12):
            pairs = [(f"{FOX} {n}", rng.choice([f"{BLUR} {n}", ""])) for n in range(1, rng.randint(2, 5))]
            if label.startswith("#") and not any(negative for _, negative in pairs[:-1]):
                continue  # Under a heading at the end, it is for them all.
            items = [
                form.format(positive, n=n) + ("\n" + label.format(negative, n=n) if negative else "")
                for n, (positive, negative) in enumerate(pairs, 1)
            ]
            reply = rng.choice(["", "Sure! Here you go:\n\n"]) + rng.choice(["\n", "\n\n"]).join(items)
            assert replies.read(reply) == replies.read(reply, len(pairs)) == pairs, reply


@pytest.mark.parametrize(
    "reply",
    [
        f"PROMPT 1: {FOX} Negative prompt: {BLUR}\nPROMPT 2: {OWL} | Negative: {TEXT}",
        f"1. {FOX} (Negative: {BLUR})\n2. {OWL}, **negative prompt:** {TEXT}",
        f"{FOX}\nNegative prompt: {BLUR}\nSteps: 20, Seed: 1\n\n{OWL}\nNegative prompt: {TEXT}\nSteps: 9, Seed: 2",
        f"{FOX}\nNegative prompt: blurry,\nlowres\n{OWL}\nNegative prompt: {TEXT}",
        f"Negative: {BLUR}\nPrompt: {FOX}\n\nNegative: {TEXT}\nPrompt: {OWL}",
        f"PROMPT 1: {FOX}\nPROMPT 2: {OWL}\nNEGATIVE 2: {TEXT}\nNEGATIVE 1: {BLUR}",
        f"1. {FOX}\n2. {OWL}\n\nNegative prompts:\n1. {BLUR}\n2. {TEXT}",
        f"1. {FOX}\n\n**Negative:**\n- blurry\n- lowres\n\n2. {OWL}\n\n**Negative:**\n- text\n- watermark",
        f"| Prompt | Negative |\n|---|---|\n| {FOX} | {BLUR} |\n| {OWL} | {TEXT} |",
        f"<prompt>{FOX}<negative>{BLUR}</negative></prompt><prompt>{OWL}\nNegative prompt: {TEXT}</prompt>",
        f"```\n{FOX}\nNegative prompt: {BLUR}\n```\n```\n{OWL}\n```\n```\nNegative prompt: {TEXT}\n```",
        json.dumps([{"prompt": FOX, "negative_prompt": BLUR}, {"negativePrompt": TEXT, "prompt": OWL}]),
        json.dumps({"shots": [{"description": FOX, "avoid": BLUR.split(", ")}, {"text": OWL, "negative": TEXT}]}),
        json.dumps({"prompts": [FOX, OWL], "negative_prompts": [BLUR, TEXT]}),
        json.dumps({"prompt_1": FOX, "negative_prompt_1": BLUR, "prompt_2": OWL, "negative_prompt_2": TEXT}),
        json.dumps([{"prompt": {"positive": FOX, "negative": BLUR}}, {"prompt": OWL, "settings": {"neg": TEXT}}]),
        json.dumps([f"{FOX}\nNegative prompt: {BLUR}", f"{OWL} Negative prompt: {TEXT}"]),
    ],
)
def test_other_ways_to_pair_them(reply):
    assert replies.read(reply) == replies.read(reply, 2) == [(FOX, BLUR), (OWL, TEXT)]


@pytest.mark.parametrize(
    "reply",
    [
        f"PROMPT 1: {FOX}\nPROMPT 2: {OWL}\n\nNegative prompt: {BLUR}",
        f"PROMPT 1: {FOX}\nPROMPT 2: {OWL}\nNegative prompt (for both): {BLUR}\n\nLet me know what you think.",
        f"Negative prompt: {BLUR}\n\n1. {FOX}\n2. {OWL}",
        f"1. {FOX}\n2. {OWL}\n\n### Shared negative prompt\n- blurry\n- lowres",
        f"<prompt>{FOX}</prompt>\n<prompt>{OWL}</prompt>\n\n<negative>{BLUR}</negative>",
        f'["{FOX}", "{OWL}"]\nNegative prompt: {BLUR}',
        json.dumps({"prompts": [FOX, OWL], "negative_prompt": BLUR.split(", ")}),
        json.dumps([{"prompt": FOX}, {"prompt": OWL}, {"negative_prompt": BLUR}]),
    ],
)
def test_one_negative_apart_from_the_prompts_is_for_all(reply):
    assert replies.read(reply) == [(FOX, BLUR), (OWL, BLUR)]


def test_a_shared_negative_joins_a_prompts_own():
    reply = f"1. {FOX}\nNegative: {TEXT}\n2. {OWL}\nNegative: none\n\nNegative prompt for all: {BLUR}"
    assert replies.read(reply) == [(FOX, f"{TEXT}, {BLUR}"), (OWL, BLUR)]


def test_an_object_that_is_the_prompt_loses_its_negative():
    reply = json.dumps({"subject": "a fox", "style": "ink", "negative_prompt": BLUR})
    assert replies.read(reply) == [(json.dumps({"subject": "a fox", "style": "ink"}), BLUR)]


def test_a_count_of_one_keeps_negatives_out_of_the_whole_answer():
    assert replies.read(f"1. {FOX}\nNegative: {BLUR}\n2. {OWL}", 1) == [(f"1. {FOX}\n2. {OWL}", BLUR)]


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize("reply", [f"Negative prompt: {BLUR}", f"```\nNegative prompt: {BLUR}\n```"])
def test_a_negative_alone_is_no_prompt(reply, count):
    with pytest.raises(InvalidInput, match="no prompt"):
        replies.read(reply, count)


@pytest.mark.parametrize(
    "prompt",
    [
        "Film negative: a harbour at night",
        "inverted negative: a harbour at night",
        "a scratched glass negative: two sisters, 1890",
        "a fox\nNegative space: wide and white",
        "cyclists who avoid the puddles, negative space",
        "a fox on the ice --no text",
        "Steps: worn stone, moss",
    ],
)
def test_a_prompt_that_only_sounds_negative_stays_whole(prompt):
    assert replies.read(prompt) == [(prompt, "")]
    assert replies.split(replies.joined([FOX, prompt, OWL])) == [FOX, prompt, OWL]


def test_a_short_prompt_that_runs_into_its_negative_is_not_lost():
    assert replies.read(f"PROMPT 1: a fox Negative prompt: {BLUR}\nPROMPT 2: {OWL}") == [("a fox", BLUR), (OWL, "")]
