"""What holds for every reply: generated from structure, chat and decoration, or from noise."""

import json
import random
import time
from contextlib import suppress

import pytest

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.text import reasoning, replies

SUBJECTS = [
    "a heron in a rice field",
    "An old tram at night",
    "1girl with a kite",
    "雨夜的老街与红灯笼",
    "(red fox:1.2) on ice",
]
STYLES = ["oil on linen", "35mm, grainy", "<lora:ink:0.8>", "a <thought bubble> above", 'a sign saying "STOP" --ar 3:2']
STRUCTURES = [
    "PROMPT {n}: {p}", "**Prompt {n}:** {p}", "### Prompt {n}\n{p}", "**Prompt {n}: Quiet Hours**\n{p}", "{n}. {p}",
    "{n}. **Quiet Hours**\n   {p}", "- {p}", "Scene {n}: {p}", "/imagine prompt: {p}", "Enhanced prompt: {p}",
    "## Option {n}: Quiet Hours\n**Mood:** calm\n**Prompt:** {p}", "Title: Quiet Hours\nPrompt: {p}",
    "【Prompt】\n```\n{p}\n```", "### {n}. Quiet Hours\n```text\n{p}\n```", "提示词{n}：{p}",
]  # fmt: skip
DECORATIONS = ["{}", "{}", "**{}**", "*{}*", "`{}`", "“{}”"]
ASIDES = ["", "", "\n\n**Negative prompt:** blur", "\n\n### Negative\n```\nblur\n```", "\n\n**Why it works:** depth."]
REASONING = ["", "<think>\n1. a draft\n</think>\n", "Be brief.\n</think>\n\n", "<unused94>thought\n- x<unused95>"]
OPENINGS = ["", "Sure! Here you go:\n\n", "The user wants pictures. Let me think.\n\n", "好的，以下是提示词：\n\n"]
CLOSINGS = [
    "",
    "\n\nPlease let me know what you think.",
    "\n\n---\n\n**Tips:**\n- use 30 steps",
    "\n\n如需修改请告诉我。",
]


def some_prompts(rng):
    return [f"{rng.choice(SUBJECTS)}, {rng.choice(STYLES)}, dawn" for _ in range(rng.randint(1, 5))]


def in_chat(rng, text):
    return rng.choice(REASONING) + rng.choice(OPENINGS) + text + rng.choice(CLOSINGS)


@pytest.mark.parametrize("structure", STRUCTURES, ids=ascii)
def test_prompts_come_out_of_any_chat_and_decoration(structure):
    rng = random.Random(structure)
    for _ in range(150):
        prompts, decoration, aside = some_prompts(rng), rng.choice(DECORATIONS), rng.choice(ASIDES)
        items = [structure.format(n=n, p=decoration.format(prompt)) + aside for n, prompt in enumerate(prompts, 1)]
        reply = in_chat(rng, rng.choice(["\n\n", "\n\n---\n\n"]).join(items))
        assert replies.split(reply) == replies.split(reply, len(prompts)) == prompts, reply


def test_prompts_come_out_of_json_however_it_is_nested():
    rng = random.Random(0)
    for _ in range(300):
        prompts, key = some_prompts(rng), rng.choice(["prompt", "imagePrompt", "scene_description", "T5"])
        value = [{"title": "Quiet Hours", "negative_prompt": "blur", key: prompt} for prompt in prompts]
        value = rng.choice([value, {"panels": value}, {"story": {"title": "x", "shots": value}}])
        text = json.dumps(value, indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)
        reply = in_chat(rng, rng.choice([text, f"```json\n{text}\n```"]))
        assert replies.split(reply) == prompts, reply


PIECES = [
    *'\n\n\n\n  *#>|-:."`[]{}【】\ufeff\r',
    "\n\n",
    "\n1. ",
    "\n2. ",
    "\n- ",
    "\n```\n",
    "\n---\n",
    "**",
    "a fox, dawn",
]
PIECES += ["Prompt:", "Prompt 2:", "Scene 1:", "Negative:", "Notes:", "CLIP:", "Style:", "/imagine ", "Title", "Error:"]
PIECES += ["<think>", "</think>", "<unused94>", "<unused95>", "<|im_end|>", "<prompt>", "</prompt>", "<answer>", '["']
PIECES += ['"]', "Sure!", "Here is a prompt:", "The user wants", "Let me know", "I can't help with that.", "\\r"]


def test_whatever_comes_out_passes_the_writers_check_and_a_count_of_one_takes_any_answer(size):
    rng = random.Random(0)
    for _ in range(size(6000, 300_000)):
        reply = "".join(rng.choices(PIECES, k=rng.randint(1, 16)))
        try:
            whole = reasoning.answer(reply)
        except InvalidInput:
            continue
        assert reasoning.answer(whole) == whole, repr(reply)
        found = []
        with suppress(InvalidInput):
            found = replies.split(reply)
        if whole and "Negative:" not in whole:
            one = replies.split(reply, 1)
            assert one == (found if len(found) == 1 else [whole.strip()]), repr(reply)
            found += one
        assert [reasoning.answer(prompt) for prompt in found] == found, repr(reply)


FLOODS = [
    "<unused94>",
    "<think> a ",
    "x</think>",
    "<a_prompt>",
    "<answer>\n",
    "/imagine x\n",
    "【Prompt】\n",
    "### Title\n",
]
FLOODS += ["Negative:\n", "Notes:\n- x\n", "Sure!\n", "Here is a prompt:\nx\n", "The user wants x\n", "Let me know:\n"]
FLOODS += [
    '"a fox, dawn"\n',
    "Scene 1:\nPrompt: x\n",
    "```\nx\n",
    "|a|\n",
    "sorry, ",
    "error ",
    "[a]",
    "\t",
    "> ",
    "x\n",
]
FLOODS += ['{"a":', "{'", "Prompt 2:\n", "Alternative prompt: x\n", "2. x\n", "Prompt: ```\n", "<a ", "(", "#"]
FLOODS += ["x\nNegative: y\n", "x. Negative: ", "<negative>x</negative>", "(Negative: ", "x PROMPT 1: "]


@pytest.mark.parametrize("flood", FLOODS, ids=ascii)
def test_a_flood_of_one_marker_takes_linear_time(flood, size):
    """Processor time, capped far above what linear work needs and far below what quadratic work would."""
    length = size(100_000, 999_000)
    start = time.process_time()
    with suppress(InvalidInput):
        replies.read((flood * length)[:length] + "x", 2)
    assert time.process_time() - start < length / 20_000
