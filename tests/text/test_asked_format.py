import random
import re

import pytest

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.text import asked_format, replies

UNLISTED_FAILURES = [
    "Your plan has run dry. Top up at the billing page.",
    "Le modèle est occupé.\nRéessayez plus tard.",
    '{"detail": "upstream went away"}',
    "429. Slow down",
    "<think>Four prompts, then.</think>\nNope.",
]


@pytest.mark.parametrize("count", [1, 2, 3, 12])
def test_a_reply_that_follows_the_request_splits_exactly(count):
    request = asked_format.request(count)
    first, *_, last = re.findall(r'"(PROMPT \d+:)"', request) * 2
    assert (first, last) == ("PROMPT 1:", f"PROMPT {count}:")
    prompts = [f"a fox\n- {n} cubs\n- dawn" for n in range(count)]
    assert replies.read(replies.joined(prompts), asked=count) == [(prompt, "") for prompt in prompts]


@pytest.mark.parametrize("reply", UNLISTED_FAILURES)
@pytest.mark.parametrize(("count", "asked"), [(0, 1), (0, 2), (1, 1), (2, 2)])
def test_a_short_reply_with_no_prompt_is_shown_only_if_the_format_was_asked_for(reply, count, asked):
    assert len(replies.read(reply)) == 1
    with pytest.raises(InvalidInput, match="holds no prompt") as raised:
        replies.read(reply, count, asked)
    assert reply.splitlines()[-1] in str(raised.value)


@pytest.mark.parametrize("reply", ["Hello!\nHow can I help you today?", "[]", "PROMPT 1:\nPROMPT 2:"])
def test_so_is_one_of_chat_or_empty_marks(reply):
    with pytest.raises(InvalidInput, match="no prompt") as raised:
        replies.read(reply, asked=2)
    assert repr(reply) in str(raised.value)


@pytest.mark.parametrize(
    "reply",
    ["Prompt: fox", "1. fox", "<prompt>fox</prompt>", '{"prompt": "fox"}', "```\nPROMPT 1: fox\n```", "- fox\n- owl"],
)
def test_a_short_reply_in_another_format_is_taken(reply):
    assert replies.read(reply, asked=4)[0] == ("fox", "")


def test_a_long_unmarked_reply_is_divided_as_asked_if_it_can_be():
    prompts = [f"a {animal} crossing a frozen lake" + ", pale dawn light" * 10 for animal in ("fox", "hare")]
    reply = "\n\n".join(prompts)
    assert [pair.positive for pair in replies.read(reply, asked=2)] == prompts
    assert replies.read(reply, asked=3) == replies.read(reply, 1, asked=2) == [(reply, "")]


def test_as_many_plain_lines_as_were_asked_for_are_prompts():
    assert replies.read("a fox\nan owl\na hare", asked=3) == [("a fox", ""), ("an owl", ""), ("a hare", "")]


def test_labels_divide_a_reply_whatever_its_prompts_hold_and_wherever_its_lines_break():
    rng = random.Random(0)
    pieces = [
        "a fox on the ice",
        "1. dawn 2. dusk",
        'a sign saying "PROMPT 2:"',
        "Scene 3: a tram",
        "雨夜的老街",
        "(ink:1.2)",
    ]
    for _ in range(400):
        prompts = [f"linocut, {', '.join(rng.sample(pieces, 2))}" for _ in range(rng.randint(1, 12))]
        label, gap = rng.choice(["PROMPT {}: ", "**PROMPT {}:** "]), rng.choice([" ", "; ", "\n", "\n\n", "\r\n"])
        items = gap.join(label.format(n) + prompt for n, prompt in enumerate(prompts, 1))
        reply = rng.choice(["", "Here you go: ", "<think>PROMPT 1: a draft</think>"]) + items
        assert replies.read(reply, asked=len(prompts)) == [(prompt, "") for prompt in prompts], reply
