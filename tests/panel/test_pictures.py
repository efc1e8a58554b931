"""Judging single pictures, and getting them back."""

import asyncio
import io
import json
from concurrent.futures import ThreadPoolExecutor

import av
import pytest
from PIL import Image
from playwright.sync_api import expect

from comfyui_session_memory.session_memory import FeedbackEditor
from support import eventually
from support.nodes import greys, review, write
from support.panel import PanelPage, stored, verdicts


def amend(panel, *changes):
    """Give the first prompt's pictures what only a real graph would."""

    def answer(route):
        run = route.fetch().json()
        for picture, change in zip(run["prompts"][0]["pictures"], changes, strict=False):
            picture.update(change)
        route.fulfill(json=run)

    panel.page.route("**/run?*", answer)
    panel.page.reload()
    expect(panel.card(1)).to_be_visible()


def on_show(panel):
    return panel.dialog.locator("img:visible")


def expect_on_show(panel, *names):
    expect(panel.dialog.locator(".sm-pane:visible strong")).to_have_text([f"Prompt {name}" for name in names])


def test_each_picture_takes_one_key_and_a_whole_prompt_one_too(panel, api):
    panel.press("2", "5", "x", "4", "Shift+3", "x", "Shift+1")
    panel.expect_saved()
    assert verdicts(api, 2) == [[2, 5], ["x", 4], [3, 3], ["x", 1]]
    assert stored(api, 2) == [5, 4, 3, 1]
    expect(panel.card(2)).to_contain_text("Flawed")
    assert panel.accessibility_faults() == []


def test_pictures_are_rated_by_touch(browser, panel, api):
    with browser.new_context(viewport={"width": 320, "height": 640}, has_touch=True, is_mobile=True) as phone:
        touched = PanelPage(phone.new_page()).visit(api)
        assert touched.star(1, 4, image=2).bounding_box()["width"] >= 36
        for control in (
            touched.star(1, 4, image=2),
            touched.star(2, 2),
            touched.card(1).get_by_role("button", name="Flawed render").first,
        ):
            control.tap()
        eventually(lambda: verdicts(api, 2)[:2] == [["x", 4], [2, 2]])
        touched.card(2).locator("img").first.tap(force=True)
        expect(touched.dialog.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)


def test_a_prompt_with_one_picture_has_one_row_of_stars_and_a_later_render_comes_unrated(simple, api):
    expect(simple.card(1).get_by_role("group")).to_have_count(1)
    simple.star(1, 5).click()
    simple.expect_saved()
    review([greys(30, 70, 110, 150)])
    expect(simple.card(1).get_by_role("group")).to_have_count(3)
    for image, stars in ((1, 5), (2, 0), (None, 0)):
        simple.expect_stars(1, stars, image)
    simple.press("3")
    eventually(lambda: verdicts(api, 3)[0] == [3, 0])


def test_the_lightbox_rates_and_marks_each_picture_and_leaves_the_selection_there(panel, api):
    panel.card(1).get_by_role("button", name="image 2").click()
    panel.press("b", "4", "x")
    expect_on_show(panel, "2, image 2 of 2")
    panel.press("Escape")
    expect(panel.card(2)).to_be_focused()
    panel.press("1")
    eventually(lambda: verdicts(api, 2)[:2] == [[0, 4], ["x", 1]])
    expect(panel.card(1)).to_contain_text("Best")


def test_beside_a_pinned_picture_rating_neither_skips_nor_goes_round(simple, api):
    simple.press("ArrowDown", "Enter", "c")
    expect_on_show(simple, "2, image 1 of 1", "3, image 1 of 1")
    simple.press("ArrowLeft", "1", "3", "5", "4")
    expect_on_show(simple, "2, image 1 of 1", "4, image 1 of 1")
    eventually(lambda: stored(api, 3) == [1, 0, 3, 4])


def test_deleting_the_pinned_picture_keeps_the_other_and_a_double_click_deletes_one(panel, api):
    panel.press("5", "ArrowUp", "Enter", "c", "ArrowRight")
    panel.dialog.get_by_role("button", name="Delete this image").first.dblclick(delay=200)
    expect_on_show(panel, "2, image 1 of 2")
    panel.dialog.get_by_role("button", name="Delete this image").dblclick(delay=200)
    expect_on_show(panel, "2, image 1 of 1")
    assert stored(api, 2, "image_numbers") == [[1], [1], [0, 1], [0, 1]]
    panel.press("Escape")
    panel.click("Undo")
    expect(panel.card(2).locator("img")).to_have_count(2)


def test_zoom_shows_the_original_and_pans(page, api):
    write("a wall")
    review([greys(90, size=1600)])
    panel = PanelPage(page).visit(api)
    panel.press("Enter")
    expect(on_show(panel)).to_have_js_property("naturalWidth", 1000)
    width = on_show(panel).bounding_box()["width"]
    panel.press("z")
    expect(on_show(panel)).to_have_js_property("naturalWidth", 1600)
    before = on_show(panel).bounding_box()
    assert before["width"] == pytest.approx(3 * width)
    page.mouse.move(700, 500)
    page.mouse.down()
    page.mouse.move(800, 560, steps=4)
    page.mouse.up()
    after = on_show(panel).bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((100, 60))
    with page.expect_download() as download:
        panel.dialog.get_by_role("link", name="Download").click()
    with Image.open(io.BytesIO(download.value.path().read_bytes())) as image:
        assert (image.format, image.size) == ("PNG", (1600, 1600))
    assert download.value.suggested_filename == stored(api, 1, "pictures")[0][0]["original_name"]
    expect(panel.dialog.get_by_text("Only the thumbnail").last).to_be_hidden()


def test_a_picture_with_no_original_or_workflow_says_so(page, api):
    write("a wall")
    review([greys(90)], keep_originals="none")
    panel = PanelPage(page).visit(api)
    panel.press("Enter")
    expect(panel.dialog.get_by_text("Only the thumbnail is kept").last).to_be_visible()
    expect(panel.dialog.get_by_role("button", name="Open workflow")).to_have_count(0)


def test_the_recipe_is_shown_and_what_differs_is_marked(panel):
    settings = {"model": "<b>dream</b>", "steps": 20, "cfg": 0, "width": 832, "height": 1216, "shift": 3}
    seed, loras = str(2**64 - 1), [{"name": "ink", "strength": 0.8}]
    amend(
        panel,
        {"seed_text": seed, "settings": settings | {"batch_index": 0, "batch_size": 2}},
        {
            "seed_text": "18446744073709551615",
            "settings": settings | {"batch_index": 1, "batch_size": 2, "loras": loras},
        },
    )
    panel.press("Enter")
    facts = panel.dialog.locator("dl:visible > div")
    shown = ["Seed18446744073709551615", "In batch1 of 2", "Size832 \N{MULTIPLICATION SIGN} 1216", "Model<b>dream</b>"]
    expect(facts).to_have_text([*shown, "Steps20", "CFG0", "shift3"])
    panel.press("c")
    expect(panel.dialog.locator("mark")).to_have_text(["1 of 2", "—", "2 of 2", "ink at 0.8"])
    assert panel.accessibility_faults() == []
    panel.page.unroute_all(behavior="wait")


@pytest.mark.parametrize("workflow", [{"nodes": []}, None])
def test_the_full_page_downloads_a_pictures_workflow(panel, workflow):
    graphs = {"prompt": {"1": {"class_type": "KSampler"}}, "workflow": workflow}
    amend(panel, {"workflow": "/session_memory/workflow?of=1"})
    panel.press("Enter")
    panel.click("Open workflow", panel.dialog)
    expect(panel.dialog).to_contain_text("The workflow could not be opened")
    panel.page.route("**/workflow?*", lambda route: route.fulfill(json=graphs))
    with panel.page.expect_download() as download:
        panel.click("Open workflow", panel.dialog)
    assert download.value.suggested_filename == "s run 2 prompt 1 image 1.json"
    assert json.loads(download.value.path().read_text()) == (workflow or graphs["prompt"])
    expect(panel.dialog).not_to_contain_text("could not be opened")
    panel.page.unroute_all(behavior="wait")


class Video:
    """Two seconds of rising grey. VP9, since not every Chromium has H.264."""

    def save_to(self, path, **_):
        with av.open(path, "w", format="mp4") as container:
            stream = container.add_stream("libvpx-vp9", rate=8, width=64, height=64)
            for level in range(16):
                container.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 64), (level * 16,) * 3))))
            container.mux(stream.encode())


def test_a_clip_is_one_tile_that_plays_and_takes_one_rating(page, api):
    write("a tram passes")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, FeedbackEditor().review(["s"], video=[Video()])).result(60)
    panel = PanelPage(page).visit(api)
    expect(panel.card(1).get_by_role("group")).to_have_count(1)
    tile = panel.card(1).locator("video").element_handle()
    eventually(lambda: tile.evaluate("video => video.currentTime > 0 && video.muted && video.videoWidth === 64"))
    panel.press("Enter", "4")
    large = panel.dialog.locator("video")
    eventually(lambda: large.evaluate("video => video.currentTime > 0 && video.controls"))
    panel.expect_saved()
    assert verdicts(api, 1) == [[4]]
    assert tile.evaluate("video => video.isConnected")
    assert panel.accessibility_faults() == []
