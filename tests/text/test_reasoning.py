import pytest

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.text import reasoning, replies


@pytest.mark.parametrize(
    "text",
    [
        "PROMPT 1: a fox\nPROMPT 2: comic panel, a <thought bubble> with a cat\nPROMPT 3: an owl",
        "a terminal showing <think> in green\nand a blinking cursor",
        "<thought bubble> over a sleeping dog",
        "<think> painted on a brick wall",
        'a mug that says "</think>" in red',
        "a fox\n<thought> hangs over it\nan owl",
        "PROMPT: I can't go on, she whispered.\nSTATE: the bridge is down",
        "I can't help with that, the clerk said. Mara turned away.",
        "Low key, model, studio",
        "no text",
        "I can't provide for my family, a farmer in the dust, images of drought",
        "The request failed. Mara stared at the dark console.",
    ],
)
def test_text_that_only_resembles_reasoning_or_a_failure_loses_nothing(text):
    assert reasoning.answer(text) == text


@pytest.mark.parametrize(
    "reply",
    [
        "<think>a</think><think>b</think>a fox",
        "</think>" * 9 + "a fox",
        "Keep it short.</think>a fox",
        "a fox\n<think>\nand now a second",
        "<|channel>thought\nshort<channel|>a fox",
        "<think>I could write <think> here</think>\n\na fox<|im_end|>",
    ],
)
def test_reasoning_is_removed(reply):
    assert reasoning.answer(reply) == "a fox"


def test_a_failure_is_refused_under_the_name_given():
    with pytest.raises(InvalidInput, match=r"^summary is a failure message: 'Rate limit exceeded"):
        reasoning.answer("<think>x</think>Rate limit exceeded. Please try again later.", "summary")


def test_a_refusal_among_the_prompts_stops_them_before_they_are_sampled():
    with pytest.raises(InvalidInput, match=r"^Prompt 2 is a failure message"):
        replies.split("PROMPT 1: a fox\nPROMPT 2: I'm sorry, but I can't help with that.")


def test_marked_prompts_are_labels_or_tags_with_text_in_them():
    marked = ["PROMPT 1: a fox", "Sure!\n### Prompt 1\n\na fox", "<prompt>a fox</prompt>"]
    mentioned = ["prompt 3", "a fox, like prompt 2 but at night", "a screen showing <prompt> in green", "1. a fox"]
    assert list(filter(reasoning.has_marked_prompts, marked + mentioned)) == marked
