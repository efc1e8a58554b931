import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image

from support.imported import add_imported
from support.nodes import grey_of, greys, judge, rate, review, write


def exported(api, **query):
    archive = zipfile.ZipFile(io.BytesIO(api.get("export_selection", session="s", **query)))
    assert archive.testzip() is None
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def rated(api):
    write(["a secret fox", "a secret owl", "<b>a tram</b> & a kite"], "a secret summary")
    review([greys(10, 30, 50, 20, 40, 60, size=1200)])
    for (prompt, picture), stars in {(1, 0): 5, (1, 1): 2, (2, 0): 3, (3, 1): 4}.items():
        judge(1, prompt, picture, stars)
    judge(1, 2, 1, flawed=True)
    rate(1, 3, notes="a secret note")
    write(["a secret of another client"], session="other")
    review([greys(99)], session="other")
    rate(1, 1, 5, session="other")


@pytest.mark.parametrize(
    ("query", "levels"),
    [({"stars": "4,5"}, [10, 60]), ({}, [10, 30, 50, 60]), ({"search": "fox"}, [10]), ({"stars": "0"}, [50])],
)
def test_a_selection_is_its_filter_at_full_size_without_rejects_or_words(api, rated, query, levels):
    files = exported(api, **query)
    sheet, names = files.pop("contact-sheet.html").decode(), [f"0{n + 1}.png" for n in range(len(levels))]
    assert list(files) == re.findall('href="(.*?)"', sheet) == names
    assert [grey_of(io.BytesIO(data)) for data in files.values()] == levels
    assert [(one.size, one.text) for one in map(Image.open, map(io.BytesIO, files.values()))] == [
        ((1200, 1200), {})
    ] * len(levels)
    assert not re.search(r"\b(a secret|a tram)\b|://|<script", re.sub('base64,[^"]*', "", sheet))


def test_ticked_prompts_are_text_on_the_sheet_and_bring_nothing_else(api, rated):
    files = exported(api, stars="4", prompts=1, title="<i>Café</i> 東京")
    sheet = files["contact-sheet.html"].decode()
    assert "&lt;b&gt;a tram&lt;/b&gt; &amp; a kite" in sheet
    assert "<title>&lt;i&gt;Café&lt;/i&gt; 東京</title>" in sheet
    assert "a secret" not in sheet
    assert files["01.png"] == exported(api, stars="4")["01.png"]


def test_nothing_is_exported_that_was_not_previewed(api, rated):
    preview = api.get("export_preview", session="s")
    assert [preview[key] for key in ("pictures", "rejects", "thumbnails")] == [4, 2, []]
    assert len(exported(api, digest=preview["digest"])) == 5
    judge(1, 1, 1, 4)
    assert api.ask("export_selection", session="s", digest=preview["digest"])[0] == 409
    assert "never exported" in api.ask("export_selection", session="s", flawed=1)[1]["error"]
    assert api.ask("export_selection", session="nowhere")[0] == 404


def test_a_picture_without_its_original_says_so_and_keeps_its_number(api, tmp_path):
    paths = [tmp_path / f"secret name {n}{ending}" for n, ending in enumerate((".jpg", ".png", ".png", ".webp"))]
    for path in paths:
        Image.new("RGB", (300, 200), "red").save(path)
    add_imported(4, originals=paths)
    paths[1].unlink()
    Image.fromarray(np.zeros((200, 300, 3), np.uint8)).save(paths[2])
    assert api.get("export_preview", session="s")["thumbnails"] == [2, 3]
    files = exported(api)
    assert list(files) == ["01.jpg", "02-preview.jpg", "03-preview.jpg", "04.webp", "contact-sheet.html"]
    assert re.findall(rb"<b>(..)</b> <span>Preview only", files["contact-sheet.html"]) == [b"02", b"03"]
    assert not any(b"secret name" in data for data in files.values())
    pictures = [prompt["pictures"][0] for prompt in api.get("run", session="s")["prompts"]]
    assert [one["original_name"] for one in pictures] == ["s 1-1-0.jpg", None, None, "s 1-4-0.webp"]
    assert api.get("original", session="s", run=1, prompt=4, image=0) == paths[3].read_bytes()
    assert api.ask("original", session="s", run=1, prompt=3, image=0)[0] == 404
