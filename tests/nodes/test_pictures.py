"""Stars for each picture, and what follows from them."""

import gc
import io
import json
import os
import weakref

import numpy as np
import pytest
import torch
from PIL import Image

from comfyui_session_memory.session_core.nodes import png
from comfyui_session_memory.session_memory import Favorites
from support import eventually, fetch
from support.nodes import document, greys, judge, load, rate, read, review, start_review, stored_greys, write


def shown(api, prompt=1):
    view = api.get("run", session="s")["prompts"][prompt - 1]
    return view["rating"], ["flawed" if one["flawed"] else one["rating"] for one in view["pictures"]]


@pytest.fixture
def four():
    write("a fox")
    review([greys(10, 20, 30, 40)])


def test_a_prompt_shows_its_best_pictures_stars(api, four):
    for picture, stars in enumerate((2, 1, 5, 1)):
        judge(1, 1, picture, stars)
    assert (shown(api), api.get("taste", session="s")["ratings"]) == ((5, [2, 1, 5, 1]), 4)
    assert read()[1] == 'REPLICATE (run 1, prompt 1, 5 of 5 stars): "a fox"'
    assert int(Favorites().pick("s", 4, 4)[1][0].mean() * 255) == 30


def test_rating_a_prompt_rates_the_pictures_that_it_has_as_one_judgement(api, four):
    rate(1, 1, 4)
    review([greys(50)])
    judge(1, 1, 0, 2)
    assert shown(api) == (4, [2, 4, 4, 4, 0])
    assert [verdict.together for verdict in load().runs[1].feedback[1].pictures.values()] == [False, True, True, True]
    assert api.get("taste", session="s")["ratings"] == 2
    rate(1, 1, 1, seen=[0, 1])
    assert shown(api) == (4, [1, 1, 4, 4, 0])
    rate(1, 1, 0)
    assert shown(api) == (0, [0] * 5)


def test_a_prompt_keeps_its_own_stars_until_a_picture_is_rated(api):
    write("a fox")
    rate(1, 1, 5)
    review([greys(10)])
    assert shown(api) == (5, [0])
    judge(1, 1, 0, 2)
    assert shown(api) == (2, [2])


def test_a_flawed_render_counts_for_nothing_against_its_prompt(api):
    write("a fox")
    review([greys(10)])
    rate(1, 1, 1)
    judge(1, 1, 0, flawed=True)
    assert (shown(api), read()[1], api.get("unrated", session="s")["next"]) == ((0, ["flawed"]), "", None)
    review([greys(20)])
    rate(1, 1, 5)
    assert shown(api) == (5, ["flawed", 5])


def test_liked_images_are_the_pictures_rated_4_or_5_and_still_there(api, studio):
    write("a fox")
    assert review([greys(10, 20, 30)], mode="blocking", batch_count=2) == []
    waiting = start_review([greys(40, 50, 10)], mode="blocking", batch_count=2)
    (pause,) = eventually(studio.pauses.current)
    for picture, stars in enumerate((5, 3, 5, 4, 5)):
        judge(1, 1, picture, stars)
    judge(1, 1, 4, flawed=True)
    api.post("delete_image", session="s", run=1, prompt=1, image=2)
    studio.pauses.end(pause.token)
    assert [image.tolist() for image in waiting.result(10)] == [greys(10).tolist(), greys(40).tolist()]


@pytest.mark.parametrize("device", ["cpu", *(["cuda"] if torch.cuda.is_available() else [])])
def test_images_on_any_device_are_stored_and_none_stays_on_a_gpu(device):
    write("a fox")
    review([greys(10, size=1100).to(device).half()], mode="blocking", batch_count=2)
    gc.collect()
    assert torch.cuda.memory_allocated() == 0
    rate(1, 1, 5)
    liked = review([greys(20).to(device)], mode="blocking", batch_count=2, timeout_seconds=0.1)
    assert (stored_greys(1), [(image.device.type, image.shape[1]) for image in liked]) == (
        {1: [10, 20]},
        [("cpu", 1100)],
    )


def test_earlier_passes_are_not_held_in_memory():
    write("a fox")
    batch = greys(10, size=64)
    storage = weakref.ref(batch.untyped_storage())
    review([batch], mode="blocking", batch_count=3)
    del batch
    eventually(lambda: storage() is None, 5)


def test_the_same_pixels_are_one_picture_and_a_deleted_one_stays_in_the_trash(api):
    write("a fox")
    nearly = greys(10, size=1200)
    nearly[0, 601, 601] += 1 / 255
    review([greys(10, 10, size=1200), nearly], num_prompts=1)
    assert stored_greys(1) == {1: [10, 10]}
    api.post("delete_image", session="s", run=1, prompt=1, image=1)
    review([nearly])
    assert api.get("run", session="s")["prompts"][0]["image_numbers"] == [0]
    api.post("empty_trash")
    review([nearly])
    assert api.get("run", session="s")["prompts"][0]["image_numbers"] == [0, 2]


def test_a_list_with_an_item_for_each_prompt_pairs_by_position():
    write(["fox", "owl", "tram"])
    review([greys(*range(level, level + 4)) for level in (10, 20, 30)], num_prompts=4)
    assert stored_greys(1) == {n: list(range(10 * n, 10 * n + 4)) for n in (1, 2, 3)}


def test_pictures_do_not_grow_the_session_file_nor_rescan_their_folder(monkeypatch):
    write("a fox")
    before, scans, scandir = document(), [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: scans.append(path) or scandir(path))
    review([greys(*range(100))])
    assert (len(scans) < 12, document()) == (True, before)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_the_original_is_lossless_at_full_size(api, channels):
    image = torch.rand(1, 1300, 900, channels, generator=torch.Generator().manual_seed(0))
    write("a fox")
    review([image])
    (picture,) = api.get("run", session="s")["prompts"][0]["pictures"]
    expected = (image[0].numpy() * 255).astype(np.uint8)
    assert (np.asarray(Image.open(io.BytesIO(fetch(api.url + picture["original"])[1]))) == expected).all()
    assert picture["settings"] == {"width": 900, "height": 1300}
    rate(1, 1, 5)
    assert Favorites().pick("s", 4, 1)[1][0].shape == (1, 1300, 900, 3)


def test_any_shape_of_png_reads_back(monkeypatch):
    monkeypatch.setattr(png, "STRIP_BYTES", 100)
    rng = np.random.default_rng(0)
    for _ in range(100):
        pixels = rng.integers(0, rng.choice([2, 256]), (*rng.integers(1, 50, 2), rng.choice([3, 4])), np.uint8)
        data = b"".join(png.encode(pixels, {"prompt": json.dumps("夜景")}))
        Image.open(io.BytesIO(data)).verify()
        image = Image.open(io.BytesIO(data))
        assert (np.asarray(image) == pixels).all() and json.loads(image.info["prompt"]) == "夜景"


def test_history_filters_and_searches_pictures(api, store, four):
    for picture, model in ((1, "Café Noir.safetensors"), (2, "other.safetensors")):
        path = store.root / "s" / "run_1" / "prompt_1" / f"img_{picture}.json"
        settings = {"model": model, "loras": [{"name": f"FilmLook_v{picture}", "strength": 1}]}
        path.write_text(json.dumps({**json.loads(path.read_bytes()), "settings": settings}))
    judge(1, 1, 0, 4)
    judge(1, 1, 1, 2)
    judge(1, 1, 3, flawed=True)

    def found(**query):
        runs = api.get("history", session="s", **query)["runs"]
        return [picture["number"] for run in runs for picture in run["prompts"][0]["pictures"]]

    assert [found(stars=stars) for stars in ("4", "2", "0", "5", "2,4")] == [[0], [1], [2], [], [0, 1]]
    assert (found(flawed=1), found(search="fox"), found(search="filmlook")) == ([3], [0, 1, 2, 3], [1, 2])
    assert (found(search="fox, cafe"), found(search="filmlook", stars="0")) == ([1], [2])
    assert api.get("unrated", session="s")["next"] == {"run": 1, "number": 1, "picture": 2}
    review([greys(50)])
    assert found(stars="0") == [2, 4]
