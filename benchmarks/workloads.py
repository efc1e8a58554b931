"""The sessions and pictures that are timed. They are synthetic, and the same on every run."""

import random
from itertools import accumulate
from typing import Any

import torch

from simulation import HELD_OUT, hidden_taste, synthetic_prompt

_letters = random.Random(0)
WORDS = ["".join(_letters.choices("eeetaaoinshrdlcumwfgypb", k=_letters.randint(3, 9))) for _ in range(4000)]
WORD_WEIGHTS = list(accumulate(1 / rank for rank in range(5, len(WORDS) + 5)))
RATER = hidden_taste(HELD_OUT, random.Random(0))


def prompts(rng: random.Random) -> list[str]:
    """Four of 600-1,200 characters: a synthetic prompt, then clauses of words with a natural spread of frequency."""

    def one() -> str:
        words = rng.choices(WORDS, cum_weights=WORD_WEIGHTS, k=240)
        clauses = (" ".join(words[at : at + 6]) for at in range(0, len(words), 6))
        return ", ".join([synthetic_prompt(HELD_OUT, rng), *clauses])[: rng.randint(600, 1200)].strip()

    return [one() for _ in range(4)]


def reply(texts: list[str]) -> str:
    return "\n\n".join(f"PROMPT {number}: {text}" for number, text in enumerate(texts, 1))


def document(runs: int) -> dict[str, Any]:
    """In the earlier pack's format, with every prompt rated and one in ten annotated."""
    rng, entries, feedback = random.Random(runs), [], {}
    for run in range(1, runs + 1):
        texts, header = prompts(rng), f"--- RUN {run} ---\n"
        entries.append({"prompt": f"{header}{reply(texts)}\n", "summary": f"{header}{texts[0][:450]}\n"})
        notes = [" ".join(rng.choices(WORDS, k=6)) if rng.random() < 0.1 else "" for _ in texts]
        given = {str(n + 1): {"rating": RATER.rate(text, rng), "notes": notes[n]} for n, text in enumerate(texts)}
        feedback[str(run)] = {"prompts": given}
    return {"run_count": runs, "entries": entries, "feedback": feedback}


def picture(side: int, batch: int = 4) -> torch.Tensor:
    smooth = torch.nn.functional.interpolate(torch.rand(batch, 3, 48, 48), (side, side), mode="bicubic")
    return smooth.permute(0, 2, 3, 1).contiguous().add_(0.03 * torch.randn(batch, side, side, 1))
