"""The token estimate beside real tokenizers. With --write-words, first rebuild its list of one-token words."""

import argparse
import json
import random
import textwrap
from pathlib import Path

from transformers import AutoTokenizer

from comfyui_session_memory.session_core.learning.briefing import DIRECTIONS, Options, brief
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.text import tokens
from simulation import with_rated_run

TOKENIZERS = ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "openai-community/gpt2")
BUDGETS = (200, 500, 1000, 2000)
SAMPLES = Path(__file__).parents[1] / "tests" / "fixtures" / "token_counts.json"


def session_like(sample: str) -> Session:
    """300 randomly rated prompts made of the sample's words."""
    rng, session = random.Random(0), Session()
    words, gap = (sample.split(), " ") if " " in sample else (list(sample), "")
    for _ in range(75):
        prompts = [gap.join(rng.choices(words, k=rng.randint(10, 40))) for _ in range(4)]
        session = with_rated_run(session, prompts, rng.choices(range(1, 6), k=4))
    return session


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write-words", action="store_true")
    args = parser.parse_args()
    tokenizers = {name: AutoTokenizer.from_pretrained(name) for name in TOKENIZERS}
    if args.write_words:
        shared = set.intersection(*(set(tokenizer.get_vocab()) for tokenizer in tokenizers.values()))
        # U+0120 is how both vocabularies spell a leading space.
        words = sorted(t[1:] for t in shared if t[0] == "\u0120" and t[1:].isascii() and t[1:].isalpha())
        lines = textwrap.wrap(" ".join(word for word in words if word.islower() or word.istitle()), 120)
        tokens.WORDS_FILE.write_text("\n".join(lines) + "\n", "ascii")

    # The real counts are stored with the samples, so that the tests need no tokenizer.
    samples = json.loads(SAMPLES.read_bytes())
    print("| Session written in | Least share of the budget used | Most |\n|---|---|---|")
    for sample in samples:
        sample["tokens"] = {name: len(tokenizer.encode(sample["text"])) for name, tokenizer in tokenizers.items()}
        session = session_like(sample["text"])
        shares = [
            len(tokenizer.encode(brief(lessons_of(session), Options(budget, direction)).text)) / budget
            for tokenizer in tokenizers.values()
            for budget in BUDGETS
            for direction in DIRECTIONS
        ]
        print(f"| {sample['name']} | {min(shares):.0%} | {max(shares):.0%} |")
    SAMPLES.write_text(json.dumps(samples, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
