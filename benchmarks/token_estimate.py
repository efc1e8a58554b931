"""How much of `token_budget` the system prompt uses, by Qwen's tokenizer. --write first rebuilds the vocabulary."""

import argparse
import json
import random
from itertools import pairwise
from pathlib import Path

from transformers import Qwen2Tokenizer
from transformers.convert_slow_tokenizer import bytes_to_unicode

from comfyui_session_memory.session_core.learning.briefing import DIRECTIONS, Options, brief
from comfyui_session_memory.session_core.model.session import Session
from comfyui_session_memory.session_core.nodes.lessons import lessons_of
from comfyui_session_memory.session_core.text import tokens
from simulation import with_rated_run

TOKENIZER = "comfy/text_encoders/qwen25_tokenizer"
ASCII_RANKS = 40_000
OTHER_RANKS = 146_000
"""Past these come rare English words and program code, and rare single characters."""
TOKENS_A_LINE = 20
BUDGETS = (200, 500, 1000, 2000)
SAMPLES = Path(__file__).parents[1] / "tests" / "fixtures" / "token_counts.json"


def write_vocabulary(tokenizer: Qwen2Tokenizer) -> None:
    byte_of = {character: byte for byte, character in bytes_to_unicode().items()}
    kept = []
    for rank, spelled in enumerate(tokenizer.convert_ids_to_tokens(list(range(OTHER_RANKS)))):
        token = bytes(byte_of[character] for character in spelled)
        if len(token) > 1 and min(token) >= 32 and b"\\" not in token and (rank < ASCII_RANKS or not token.isascii()):
            kept.append(token.decode("utf-8", "backslashreplace"))
    lines = ("\t".join(kept[at : at + TOKENS_A_LINE]) + "\n" for at in range(0, len(kept), TOKENS_A_LINE))
    tokens.VOCABULARY_FILE.write_bytes("".join(lines).encode())


def session_like(sample: str) -> Session:
    """300 randomly rated prompts made of the sample's words, or of pairs of its characters."""
    rng, session = random.Random(0), Session()
    words, gap = (sample.split(), " ") if sample.count(" ") > 10 else (list(map("".join, pairwise(sample))), "")
    for _ in range(75):
        prompts = [gap.join(rng.choices(words, k=rng.randint(10, 40))) for _ in range(4)]
        session = with_rated_run(session, prompts, rng.choices(range(1, 6), k=4))
    return session


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comfyui", type=Path, help="a ComfyUI folder, which has the tokenizer")
    parser.add_argument("--write", action="store_true")
    args = parser.parse_args()
    tokenizer = Qwen2Tokenizer.from_pretrained(args.comfyui / TOKENIZER)
    if args.write:
        write_vocabulary(tokenizer)

    # The real counts are stored with the samples, so that the tests need no tokenizer.
    samples = json.loads(SAMPLES.read_bytes())
    print("| Session written in | Least share of the budget used | Most |\n|---|---|---|")
    for sample in samples:
        sample["tokens"] = len(tokenizer.encode(sample["text"]))
        lessons = lessons_of(session_like(sample["text"]))
        shares = [
            len(tokenizer.encode(brief(lessons, Options(budget, direction)).text)) / budget
            for budget in BUDGETS
            for direction in DIRECTIONS
        ]
        print(f"| {sample['name']} | {min(shares):.0%} | {max(shares):.0%} |")
    SAMPLES.write_text(json.dumps(samples, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
