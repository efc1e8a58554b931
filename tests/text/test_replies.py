import json
import random

import pytest

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.text import reasoning, replies
from support import FIXTURES

CASES = json.loads((FIXTURES / "llm-replies.json").read_bytes())["cases"]
SAMPLE_FILES = [FIXTURES / "reported-replies.json", *sorted(FIXTURES.glob("written-replies-*.json"))]
SAMPLES = [case for path in SAMPLE_FILES for case in json.loads(path.read_bytes())["cases"]]
FOX, OWL = BOTH = ["a red fox, dawn light", "an owl in a tower, 35mm"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_kind_of_reply(case, ending):
    reply = f"\ufeff{ending}" + case["reply"].replace("\n", ending) + ending
    if case["prompts"]:
        assert replies.split(reply, case["count"]) == case["prompts"]
    else:
        with pytest.raises(InvalidInput, match=r"only reasoning|failure message"):
            replies.split(reply)


@pytest.mark.parametrize("case", SAMPLES, ids=lambda case: ascii(case["name"]))
def test_reported_and_written_replies(case):
    if case["prompts"]:
        assert replies.split(case["reply"], case["count"]) == case["prompts"]
        assert [reasoning.answer(prompt) for prompt in case["prompts"]] == case["prompts"]
    else:
        with pytest.raises(InvalidInput, match=r"only reasoning|failure message|no prompt"):
            replies.split(case["reply"], case["count"])


FORMS = [
    "PROMPT {n}: {p}", "prompt {n}: {p}", "Prompt #{n}: {p}", "Prompt{n}:{p}", "Prompt {n}. {p}", "Prompt {n}) {p}",
    "Prompt {n} - {p}", "Prompt {n} — {p}", "Prompt {n}：{p}", "**Prompt {n}**: {p}", "**Prompt {n}:** {p}",
    "**Prompt {n}: {p}**", "**Prompt {n}**\n{p}", "*Prompt {n}:* {p}", "__Prompt {n}:__ {p}", "## PROMPT {n}:\n{p}",
    "### **Prompt {n}**\n\n{p}", "- Prompt {n}: {p}", "- **Prompt {n}:** {p}", "[Prompt {n}] {p}", "  Prompt {n}: {p}",
    "Image Prompt {n}: {p}", "Prompt {n} (winter): {p}", "Prompt {n}/2: {p}", 'Prompt {n}: "{p}"', "🎨 Prompt {n}: {p}",
    "Prompt {n}:\n```\n{p}\n```", "Prompt {n}:\n> {p}", "Prompt {n}: {p}\n\n---", "Option {a}: {p}", "SCENE {n}: {p}",
    "提示词{n}：{p}", "{n}. {p}", "{n}) {p}", "({n}) {p}", "{n}: {p}", "**{n}.** {p}", "{n}. **{p}**", "  {n}. {p}",
    "1. {p}", "{n}、{p}", "{n} - {p}", "{n}. “{p}”", "{n}. Prompt {n}: {p}", "{a}) {p}", "{a}. {p}", "({a}) {p}",
    "- {p}", "* {p}", "• {p}", "Prompt: {p}", "**Prompt:** {p}", "<prompt>{p}</prompt>", "<PROMPT>\n{p}\n</PROMPT>",
    '<prompt id="{n}">{p}</prompt>', "<prompt_{n}>{p}</prompt_{n}>", "```text\n{p}\n```", '{{"prompt": "{p}"}}',
    "{n}. Prompt: {p}",
]  # fmt: skip
BEFORE = ["", "Sure! Here are two ideas:\n\n", "Here are your prompts:\n", "<think>\n1. x\n2. y\n</think>\n\n"]
AFTER = ["", "\n\nWould you like more?", "\nLet me know if you want changes.", "\n\n---\n\nI hope these help!"]


@pytest.mark.parametrize("form", FORMS)
def test_the_ways_that_models_mark_prompts(form):
    items = [form.format(n=n, a="AB"[n - 1], p=prompt) for n, prompt in enumerate(BOTH, 1)]
    for gap in ("\n", "\n\n"):
        for before in BEFORE:
            for after in AFTER:
                reply = before + gap.join(items) + after
                assert replies.split(reply) == replies.split(reply, 2) == BOTH, reply


@pytest.mark.parametrize(
    "reply",
    [
        f'Here you go:\n```json\n["{FOX}", "{OWL}"]\n```\nEnjoy!',
        f'Sure: ["{FOX}", "{OWL}"]',
        f'[\n "{FOX}",\n "{OWL}",\n]',
        f"['{FOX}', '{OWL}']",
        json.dumps({"prompt_1": FOX, "prompt_2": OWL}),
        json.dumps({"prompts": {"1": FOX, "2": OWL}}),
        json.dumps({"Prompts": [{"title": "t", "negative_prompt": "blur", "Prompt": p} for p in BOTH]}),
        json.dumps([{"prompt_id": "x", "text": p} for p in BOTH]),
        f"```\nPROMPT 1: {FOX}\nPROMPT 2: {OWL}\n```",
        f"I wrapped each in <prompt> tags.\n<prompt>{FOX}</prompt>\n<prompt>{OWL}",
        f"Two ideas, both moody.\n\n- {FOX}\n- {OWL}",
        f'<Thinking mode="deep">1. no</Thinking>\n1. {FOX}\n2. {OWL}',
        f"[THINK]1. no[/THINK]1. {FOX}\n2. {OWL}",
        f"1. {FOX}\n2. {OWL}\n\nBoth lean on natural light.",
        f"PROMPT 1: {FOX}\n\nPROMPT 2: {OWL}\n\nSESSION TALLY: 4 concepts so far",
        f"| # | Prompt |\n|---|---|\n| 1 | {FOX} |\n| 2 | {OWL} |",
    ],
)
def test_other_shapes(reply):
    assert replies.split(reply) == BOTH


@pytest.mark.parametrize(
    "prompt",
    [
        "A fox on the ice.\n- dawn light\n- 35mm",
        "- Subject: a fox\n- Lighting: dawn\n- Lens: 35mm",
        "1.5 m tall robot\n2.5D render",
        "A. Lincoln at a desk",
        "[fox:owl:0.5], __animals__, *sparkles* and *stars*",
        'a sign that says "STOP" beside one that says "GO"',
        "Error 404 page as a linocut",
        "I can't believe it's morning, a tired baker yawns",
        "Scene 1 of a silent film, grainy",
        "a fox on the ice\n\nYou can see the mountains behind it.",
        "Here is a cat on a mat. It looks at you.\n\nSoft light falls from the left.",
        "**Subject:** a fox\n\n**Style:** ink\n\n**Notes:** keep the background white",
        "Stay positive: a smiling sun, poster",
        "prompt 3",
        "Scene 1",
        "a film set\nShot 1: wide",
        "Great Wall of China at dawn!\nmist in the valleys",
    ],
)
def test_one_prompt_is_left_alone(prompt):
    assert replies.split(prompt) == [prompt]


def test_details_stay_with_their_prompt():
    assert replies.split("1. fox\n   - dawn\n   - 35mm\n2. owl\n   - dusk") == [
        "fox\n   - dawn\n   - 35mm",
        "owl\n   - dusk",
    ]
    assert replies.split("PROMPT 1: fox\nPROMPT 2: owl\n\nThe ice is blue.") == ["fox", "owl\n\nThe ice is blue."]
    assert replies.split("fox\nNegative prompt: blur\nowl", 2) == ["fox", "owl"]
    assert replies.split("PROMPT 1: __animal__ at dawn") == ["__animal__ at dawn"]


@pytest.mark.parametrize(
    ("form", "prompts"),
    [
        ("1. {}\n\n2. {}", [FOX, "Notes: sheet music blowing down a street"]),
        ("1. {}\n\n2. {}", [FOX, "**Plan of a castle:** ink on vellum"]),
        ("{}\n{}", [FOX, "Happy dancing children in the rain"]),
        ("{}\n{}", [FOX, "The prompt box of a theatre, dusty"]),
        ("### Notes of Autumn\n{}\n\n### Night\n{}", BOTH),
        ("The user wants two.\n\n{}\n\n{}", ["a fox looking straight at you", OWL]),
        ("Sure!\n1. **Idea:** birds\n2. **Prompt:** {}\n3. **Prompt:** {}", BOTH),
        ("Video prompt 1: {}\nVideo prompt 2: {}", BOTH),
        ("Chinese garden prompt: {}\nSea prompt: {}", BOTH),
    ],
)
def test_a_prompt_that_sounds_like_an_aside_is_kept(form, prompts):
    assert replies.split(form.format(*prompts), 2) == prompts


def test_a_negative_in_a_list_is_no_prompt():
    assert replies.split(f"- {FOX}\n- Negative: blur\n- {OWL}") == BOTH


def test_chat_around_unmarked_prompts_is_dropped():
    assert replies.split(f'Sure! Here is a prompt:\n\n"{FOX}"\n\nLet me know what you think.') == [FOX]
    assert replies.split(f"Moody ones.\n- {FOX}\n- {OWL}", 2) == BOTH
    assert replies.split(f"Two for you:\n{FOX}\n{OWL}\n\nWould you like more?", 2) == BOTH


@pytest.mark.parametrize(
    ("reply", "count", "cause"),
    [
        ("  \n", 0, "empty"),
        ("Empty response from Claude model.", 0, "failure message"),
        ("No text output found in response", 0, "failure message"),
        ("Error: 429 rate limit", 0, "429"),
        ("I'm sorry, but I can't help with that.", 0, "failure message"),
        ('["a fox", "an ow', 0, "cut-off JSON"),
        ("[]", 0, "no prompt"),
        ("1. fox\n2. owl", 3, "Expected 3 .* found 2: 'fox'; 'owl'"),
        ("fox\nowl", 3, "found 2"),
        ("- x\n" * 1001, 0, "limit is 1,000"),
        ("x\n" * 20_001, 0, "over 20,000 lines"),
        ("x" * 1_000_001, 0, "limit is 1,000,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_their_cause(reply, count, cause):
    with pytest.raises(InvalidInput, match=cause):
        replies.split(reply, count)


def test_joined_prompts_split_back():
    rng = random.Random(1)
    words = ["fox", "(owl:1.2)", "東京", "1.5", "<lora:a:1>", "{a|b}", "--no", "café,", "\nmist"]
    for _ in range(300):
        prompts = [" ".join(["a", *rng.choices(words, k=6)]) for _ in range(rng.randint(1, 6))]
        assert replies.split(replies.joined(prompts)) == prompts
