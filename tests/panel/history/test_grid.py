"""A filter's pictures: the grid, the lightbox, and the export."""

import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from support import eventually
from support.imported import add_imported
from support.nodes import grey_of, greys, judge, review, write
from support.panel import PanelPage, verdicts

LIKED = "4\u20135 stars"


def tiles_of(panel):
    return panel.root.locator(".sm-tiles .sm-thumbnail")


def expect_shown(panel, *names):
    expect(panel.dialog.locator(".sm-pane:visible strong")).to_have_text([re.compile(f"^{name}") for name in names])


@pytest.fixture
def liked(panel):
    """History, on three liked pictures out of sixteen."""
    for place, stars in {(1, 1, 1): 4, (1, 3, 0): 5, (2, 2, 0): 5, (2, 2, 1): 1}.items():
        judge(*place, stars)
    panel.click("History")
    panel.root.get_by_label("Filter by stars").select_option(label=LIKED)
    expect(tiles_of(panel)).to_have_count(3)
    return panel


def download(panel):
    with panel.page.expect_download() as coming:
        panel.click("Download zip", panel.dialog)
    return zipfile.ZipFile(coming.value.path())


def test_the_lightbox_steps_through_the_filter_only_and_no_tile_moves_unasked(liked, api):
    assert len({tile.bounding_box()["y"] for tile in tiles_of(liked).all()}) == 1
    expect(tiles_of(liked).first.locator("img")).to_have_css("object-fit", "contain")
    tiles_of(liked).first.click()
    for name in ("Run 2, prompt 2, image 1", "Run 1, prompt 1, image 2", "Run 1, prompt 3, image 1"):
        expect_shown(liked, name)
        liked.press("ArrowRight")
    liked.press("c")
    expect_shown(liked, "Run 2, prompt 2, image 1", "Run 1, prompt 1, image 2")
    assert liked.accessibility_faults() == []
    liked.dialog.get_by_role("button", name="4 stars").first.click()
    liked.press("Shift+1", "3")
    eventually(lambda: verdicts(api, 1) == [[0, 3], [0, 0], [5, 0], [0, 0]])
    assert verdicts(api, 2)[1] == [4, 1]
    expect(liked.dialog.get_by_role("heading")).to_have_text("3 of 3")
    liked.press("Escape")
    expect(tiles_of(liked).last).to_be_focused()
    expect(liked.root.get_by_role("button", name="Update")).to_be_visible()
    expect(tiles_of(liked).locator(".sm-badge")).to_have_text(["4★", "3★", "5★"])
    liked.click("Update")
    expect(tiles_of(liked).locator(".sm-badge")).to_have_text(["4★", "5★"])
    liked.click("Review")
    expect(liked.title).to_have_text("Run 2 / 2")


def test_a_tile_that_stays_through_a_change_of_filter_opens_its_own_picture(liked):
    liked.root.get_by_label("Filter by stars").select_option(label="5 stars")
    expect(tiles_of(liked)).to_have_count(2)
    tiles_of(liked).last.click()
    expect_shown(liked, "Run 1, prompt 3, image 1")


def test_a_picture_is_deleted_from_the_lightbox_and_comes_back(liked, api):
    tiles_of(liked).nth(1).click()
    expect_shown(liked, "Run 1, prompt 1, image 2")
    release = liked.hold("**/delete_image")
    liked.press("Delete", "Delete", "1")
    liked.page.wait_for_timeout(300)
    release()
    expect_shown(liked, "Run 1, prompt 3, image 1")
    assert verdicts(api, 1)[:3] == [[0], [0, 0], [5, 0]]
    liked.press("Escape")
    expect(liked.root.get_by_text("Deleted", exact=True)).to_be_visible()
    liked.click("Undo")
    expect(tiles_of(liked)).to_have_count(3)
    assert verdicts(api, 1)[0] == [0, 4]


def test_the_export_is_the_grid_and_waits_for_unsaved_stars(liked):
    liked.page.route("**/feedback", lambda route: route.abort())
    tiles_of(liked).first.click()
    expect_shown(liked, "Run 2, prompt 2")
    liked.press("1", "Escape")
    liked.click("Export selection")
    expect(liked.dialog).to_contain_text("must be saved first")
    liked.page.unroute_all()
    liked.click("Try again", liked.dialog)
    expect(liked.dialog).to_contain_text("2 pictures")
    assert liked.accessibility_faults() == []
    liked.dialog.get_by_label("Title").fill("For Ana")
    liked.dialog.get_by_label("Show prompts").check()
    judge(2, 4, 1, 5)
    liked.click("Download zip", liked.dialog)
    expect(liked.dialog).to_contain_text(re.compile("3 pictures.*has just changed"))
    archive = download(liked)
    assert [grey_of(archive.open(name)) for name in archive.namelist()[:-1]] == [160, 100, 60]
    assert re.search("<h1.*?>For Ana.*kite number 2", archive.read("contact-sheet.html").decode(), re.DOTALL)


def test_the_sheet_opens_alone_with_whole_pictures_and_the_dialog_names_what_has_no_original(page, api, tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(14)]
    for number, path in enumerate(paths):
        Image.new("RGB", (90, 30) if number % 2 else (30, 90), "teal").save(path)
    add_imported(14, lambda _: "a secret", originals=paths)
    judge(1, 1, 0, 2)
    paths[3].unlink()
    panel = PanelPage(page).visit(api)
    panel.click("History")
    panel.click("Export selection")
    expect(panel.dialog).to_contain_text(re.compile(r"13 pictures.*Left out: 1 picture.*for 1 picture \(no\. 3\)"))
    sheet, asked = download(panel).extract("contact-sheet.html", tmp_path / "client"), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"file://{sheet}")
    assert [url for url in asked if not url.startswith("data:")] == [f"file://{sheet}"]
    assert page.evaluate("[...document.images].map(one => one.naturalWidth > one.naturalHeight)") == [
        *[True, False] * 6,
        True,
    ]
    expect(page.locator("body")).not_to_contain_text("secret")
    assert panel.accessibility_faults() == []
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 2


def test_the_informative_are_rated_one_after_another_through_a_bad_network(page, api):
    add_imported(60)
    panel = PanelPage(page).visit(api)
    order = [place[::2][:2] for place in api.get("outline", session="s", order="informative")["pictures"]]
    page.route("**/outline?*", lambda route: route.abort())
    release = panel.hold("**/prompts?*")
    panel.click("Rate the most informative")
    expect(panel.dialog).to_contain_text("not answering")
    page.unroute("**/outline?*")
    expect(panel.dialog).to_contain_text(re.compile("1 of 60.*Loading", re.DOTALL))
    panel.press("1", "1")
    release()
    expect_shown(panel, "Run {}, prompt {},".format(*order[0]))
    panel.press(*"54321")
    expect(panel.dialog).to_contain_text("6 of 60")
    eventually(lambda: [verdicts(api, run)[prompt - 1][0] for run, prompt in order[:6]] == [5, 4, 3, 2, 1, 0])
    assert len(api.get("outline", session="s", stars="0")["pictures"]) == 55
    panel.press("Escape")
    panel.click("History")
    panel.root.get_by_label("Order").select_option(label="Most informative")
    expect(panel.root).to_contain_text("55 results")
    panel.click("Rate these")
    expect(panel.dialog).to_contain_text("1 of 55")


def test_a_long_grid_holds_only_what_is_near_and_keeps_its_place(page, api):
    add_imported(1200)
    panel = PanelPage(page).visit(api)
    panel.click("History")
    panel.root.get_by_label("Filter by stars").select_option(label="Unrated")
    expect(panel.root).to_contain_text("1,200 results")
    page.route("**/prompts?*", lambda route: route.abort())
    panel.root.locator(".sm-history .sm-scroll").evaluate("list => list.scrollTop = list.scrollHeight")
    expect(panel.root).to_contain_text("not answering")
    page.unroute_all()
    expect(tiles_of(panel).last).to_have_accessible_name("Run 1, prompt 24, image 1")
    expect(panel.root).not_to_contain_text("not answering")
    assert tiles_of(panel).count() < 100
    panel.click("Review")
    add_imported(48)
    panel.click("History")
    expect(panel.root).to_contain_text("1,248 results")
    expect(panel.root.get_by_role("button", name="Run 1, prompt 24,")).to_be_in_viewport()


def test_an_import_waits_behind_update_while_the_artists_own_runs_come(simple):
    simple.click("History")
    headings = simple.root.locator(".sm-run strong")
    expect(headings).to_have_count(3)
    expect(simple.root.get_by_label("Source")).to_be_hidden()
    add_imported(2)
    write()
    review([greys(1, 2)])
    expect(headings).to_have_text(["Run 5", "Run 3", "Run 2", "Run 1"])
    simple.click("Update")
    expect(headings).to_have_count(5)
    expect(simple.root.get_by_role("button", name="Update")).to_be_hidden()
    simple.root.get_by_label("Source").select_option(label="Imported")
    expect(headings).to_have_text(["Run 4"])


@pytest.mark.parametrize(("width", "height"), [(300, 560), (1366, 650)])
def test_in_a_sidebar_or_on_a_laptop_every_control_is_in_view(simple, width, height):
    add_imported(3)
    judge(1, 1, 0, 5)
    simple.page.set_viewport_size({"width": width, "height": height})
    simple.press("m")
    expect(simple.star(1, 5)).to_be_in_viewport(ratio=1)
    simple.click("History")
    simple.root.get_by_label("Order").select_option(label="Most informative")
    expect(simple.root).to_contain_text("14 results")
    judge(1, 2, 0, 5)
    for name in ("Update", "Rate these", "Export selection", "Clear the focus", "Save Feedback"):
        expect(simple.root.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    for shown in (simple.root.get_by_label("Source"), tiles_of(simple).first, tiles_of(simple).nth(1)):
        expect(shown).to_be_in_viewport(ratio=1)
    assert simple.accessibility_faults() == []
    simple.click("Export selection")
    expect(simple.dialog.get_by_role("button", name="Download zip")).to_be_in_viewport(ratio=1)
