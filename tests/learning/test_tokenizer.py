import json
import random

import tokenizers

from comfyui_session_memory.session_core.learning.tokenizer import Tokenizer
from support import FIXTURES, models


def test_words_merge_by_id_and_unknown_characters_become_bytes(tmp_path):
    tokens = ["<pad>", "<eos>", "<unk>", "<0xC3>", "<0xA9>", "ox", "fo", "▁f", "f", "o", "x", "▁", '"']
    (path := tmp_path / "tokenizer.json").write_text(
        json.dumps({"model": {"vocab": {t: n for n, t in enumerate(tokens)}}})
    )
    row = Tokenizer(path).row('fox  fox"é', 9)
    assert [tokens[one] for one in row] == ["f", "ox", "▁f", "ox", '"', "<0xC3>", "<0xA9>", "<eos>", "<pad>"]
    assert [tokens[one] for one in Tokenizer(path).row("fox fox", 2)] == ["f", "<eos>"]


def test_the_real_vocabulary_gives_the_librarys_ids():
    path, rng = models.encoder_folder() / "tokenizer.json", random.Random(0)
    ours, theirs = Tokenizer(path), tokenizers.Tokenizer.from_file(str(path))
    theirs.enable_truncation(64)
    samples = [sample["text"].lower() for sample in json.loads((FIXTURES / "token_counts.json").read_bytes())]
    for _ in range(2000):
        text = rng.choice(samples)
        text = " ".join(text[(start := rng.randrange(len(text))) : start + rng.randint(1, 150)].split())
        assert ours.row(text, 64) == theirs.encode(text).ids, text
