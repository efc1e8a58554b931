import json

import numpy as np
import pytest
import torch
from PIL import Image

from comfyui_session_memory.session_core.learning import similarity
from comfyui_session_memory.session_core.learning.encoder import Encoder
from comfyui_session_memory.session_core.learning.examples import Candidate
from comfyui_session_memory.session_core.learning.siglip import Tower
from comfyui_session_memory.session_core.learning.vectors import WIDTH, unit
from support.models import encoder_folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A SigLIP with random weights, and its folder."""
    transformers, folder = pytest.importorskip("transformers"), tmp_path_factory.mktemp("siglip")
    torch.manual_seed(0)
    tower = {"hidden_size": WIDTH, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.SiglipConfig(
        text_config=tower | {"vocab_size": 40, "max_position_embeddings": 16},
        vision_config=tower | {"image_size": 32, "patch_size": 16},
    )
    model = transformers.SiglipModel(config).eval()
    model.save_pretrained(folder)
    tokens = ["<pad>", "<eos>", "<unk>", *"abcdefghijklmnopqrstuvwxyz▁,."]
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": {one: at for at, one in enumerate(tokens)}}}))
    return model, folder


@pytest.fixture(scope="module")
def real():
    return Encoder(encoder_folder())


@torch.no_grad()
def test_the_towers_compute_what_transformers_does(tiny):
    (model, folder), rng = tiny, np.random.default_rng(0)
    pictures, tokens = rng.integers(0, 256, (2, 32, 32, 3), np.uint8), rng.integers(0, 40, (2, 16))
    theirs = model(torch.from_numpy(tokens), torch.from_numpy(pictures).permute(0, 3, 1, 2) / 127.5 - 1)
    vision, text = (Tower(folder, name, lambda: None) for name in ("vision", "text"))
    assert np.allclose(unit(vision.see(pictures)[0]), theirs.image_embeds.numpy(), atol=1e-5)
    assert np.allclose(unit(text.read(tokens)), theirs.text_embeds.numpy(), atol=1e-5)


def test_a_text_is_the_mean_of_its_sentences_and_its_end_is_read(tiny):
    tags = "red, green, blue, pink, grey, "
    both, fox, owl, gold, teal = Encoder(tiny[1]).texts(
        ["A fox. An owl.", "a fox.", "an owl.", tags + "gold", tags + "x"]
    )
    assert np.allclose(both, unit(fox + owl), atol=1e-5)
    assert not np.allclose(gold, teal, atol=1e-4)


def test_odd_pictures_and_texts_get_unit_vectors(tiny):
    encoder = Encoder(tiny[1])
    pictures = encoder.pictures([Image.new("RGBA", (1, 1)), Image.new("L", (300, 2), 9)])
    texts = encoder.texts(["", "...", "x" * 9000, "half \ud83d"])
    assert np.allclose(np.linalg.norm(np.vstack([pictures.reshape(4, WIDTH), texts]), axis=1), 1, atol=1e-4)
    assert (encoder.pictures([]).shape, encoder.texts([]).shape) == ((0, 2 * WIDTH), (0, WIDTH))


def test_a_folder_without_the_model_says_what_it_lacks(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"model\.safetensors"):
        Encoder(tmp_path)


def test_the_real_model_finds_pictures_in_english_and_chinese(real):
    pictures = [
        Candidate(picture=row) for row in real.pictures([Image.new("RGB", (64, 64), c) for c in ("red", "blue")])
    ]
    assert [similarity.search(query, pictures, {})[0] for query in real.texts(["a red background", "蓝色背景"])] == [
        0,
        1,
    ]


def test_the_real_model_tells_a_rewording_from_another_prompt(real):
    first, *others = real.texts(
        ["a red fox sleeping in the snow", "a tram at night", "a red fox asleep in snow", "a cake"]
    )
    assert similarity.rewordings(first, others) == [1]
