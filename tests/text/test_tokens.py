import json
import random

import pytest

from comfyui_session_memory.session_core.learning.briefing import Options, brief
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.text import tokens
from simulation import with_rated_run
from support import FIXTURES

SAMPLES = json.loads((FIXTURES / "token_counts.json").read_bytes())


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample["name"])
def test_the_estimate_is_never_under_qwens_count_nor_far_over_it(sample):
    assert 0.8 * tokens.estimate(sample["text"]) <= sample["tokens"] <= tokens.estimate(sample["text"])


@pytest.mark.parametrize("sample", SAMPLES[4:8], ids=lambda sample: sample["name"])
def test_other_scripts_fill_the_budget(sample):
    rng, text = random.Random(0), sample["text"]
    prompts = ["".join(text[(at := rng.randrange(len(text))) : at + 9] for _ in range(6)) for _ in range(200)]
    told = brief(lessons_of(with_rated_run(Session(), prompts, rng.choices(range(1, 6), k=200))), Options())
    assert 900 <= tokens.estimate(told.text) <= 1000


def test_half_an_emoji_and_an_endless_word_are_counted():
    assert tokens.estimate("\ud83d") == 1
    assert 10_000 <= tokens.estimate("光" * 20_000) <= 20_000
