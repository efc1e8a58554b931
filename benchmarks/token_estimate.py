"""The token estimate beside real tokenizers. With --write-words, first rebuild its list of one-token words."""

import argparse
import json
import textwrap
from pathlib import Path

from transformers import AutoTokenizer

from comfyui_session_memory.session_core import tokens

TOKENIZERS = ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "openai-community/gpt2")
SAMPLES = Path(__file__).parents[1] / "tests" / "fixtures" / "token_counts.json"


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
    print("| Sample | Estimate | " + " | ".join(TOKENIZERS) + " |\n|---|---|---|---|")
    for sample in samples:
        sample["tokens"] = {name: len(tokenizer.encode(sample["text"])) for name, tokenizer in tokenizers.items()}
        estimate = tokens.estimate(sample["text"])
        shares = " | ".join(f"{count} ({count / estimate:.0%})" for count in sample["tokens"].values())
        print(f"| {sample['name']} | {estimate} | {shares} |")
    SAMPLES.write_text(json.dumps(samples, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
