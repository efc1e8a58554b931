import io

import numpy as np
import pytest
import torch
from PIL import Image

from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.nodes import saving, tensors

DEVICES = ["cpu", *(["cuda"] if torch.cuda.is_available() else [])]


@pytest.mark.parametrize("torch_lanczos", [True, False])
@pytest.mark.parametrize("shape", [(1024, 1024), (1300, 2100), (40, 30_000)])
def test_within_50_db_of_pillow(shape, torch_lanczos, monkeypatch):
    if not torch_lanczos:
        monkeypatch.setattr(tensors, "_torch_has_lanczos", lambda: False)
    image = torch.rand(*shape, 3, generator=torch.Generator().manual_seed(0))
    ours = tensors.shrunk(tensors.to_bytes(image))
    assert 970_000 < ours.shape[0] * ours.shape[1] <= 1_000_000
    reference = Image.fromarray((image.numpy() * 255).astype(np.uint8)).resize(ours.shape[1::-1], Image.LANCZOS)
    assert np.mean((ours - np.asarray(reference, float)) ** 2) < 255**2 / 10**5


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize(
    ("pixel", "rgb"), [([0.5], [127] * 3), ([1, 0, 0.5], [255, 0, 127]), ([0, 0, 1, 0.5], [128, 128, 255])]
)
def test_channels_and_float_types(device, dtype, pixel, rgb):
    image = torch.tensor(pixel, dtype=dtype, device=device).expand(5, 7, -1)
    assert tensors.shrunk(tensors.to_bytes(image)).tolist() == [[rgb] * 7] * 5


@pytest.mark.filterwarnings("error")
def test_stray_values_are_clipped_and_the_tensor_is_untouched():
    image = torch.tensor([[[-1, 2, torch.nan], [torch.inf, -torch.inf, 3e38]]])
    before = image.clone()
    assert tensors.shrunk(tensors.to_bytes(image)).tolist() == [[[0, 255, 0], [255, 0, 255]]]
    torch.testing.assert_close(image, before, equal_nan=True)


def test_jpeg_85_in_order_with_few_in_hand():
    taken = []
    frames = (taken.append(level) or torch.full((8, 8, 3), (level + 0.5) / 255) for level in range(100))
    reference = io.BytesIO()
    Image.new("RGB", (8, 8)).save(reference, "JPEG", quality=85)
    for level, jpeg in enumerate(saving.in_order(lambda frame: tensors.thumbnail(tensors.to_bytes(frame)), frames)):
        image = Image.open(io.BytesIO(jpeg))
        assert image.getpixel((0, 0))[0] == level
        assert image.quantization == Image.open(reference).quantization
        assert len(taken) <= level + 9


@pytest.mark.parametrize("batch", ["text", torch.zeros(1, 4, 4, 2), torch.zeros(1, 0, 4, 3), torch.zeros(4, 4)])
def test_what_is_not_an_image_is_refused(batch):
    with pytest.raises(InvalidInput, match="thumbnail_images must be"):
        tensors.frames(batch)
