"""The offer of the encoder, and what the views show once it sees."""

import re

import pytest
from playwright.sync_api import expect

from support import sight
from support.models import encoder_folder
from support.nodes import rate, review, write
from support.panel import PanelPage

SUBJECTS = ("fox", "owl", "tram", "kite", "boat", "barn", "lamp", "moth")


@pytest.fixture
def model(page):
    """What the page is told of the encoder. Asking for it starts a download that fetches nothing."""
    told = {"state": "absent", "waiting": 0, "bytes": 1_540_000_000, "fetched": 0}
    told |= {"folder": "/models/siglip", "error": "", "can_run": True}

    def answer(route):
        if route.request.method == "POST":
            told.update(state="downloading", error="")
        route.fulfill(json=told)

    page.route("**/session_memory/model", answer)
    return told


def test_the_offer_is_made_once_and_stays_available_in_taste(model, panel):
    download = panel.root.get_by_role("button", name="Download (1.5 GB)")
    expect(download).to_be_visible()
    assert panel.accessibility_faults() == []
    panel.click("Not now")
    expect(download).to_have_count(0)
    panel.page.reload()
    panel.click("Taste")
    expect(download).to_be_visible()
    expect(panel.root).to_contain_text("in /models/siglip yourself")
    panel.click("Review")
    expect(download).to_have_count(0)
    assert model["state"] == "absent"


def test_one_click_downloads_and_a_break_is_resumed(model, panel):
    offer = panel.root.locator(".sm-encoder:visible")
    panel.click("Download (1.5 GB)")
    model["fetched"] = 400_000_000
    expect(offer).to_contain_text("400 MB of 1.5 GB")
    expect(offer.get_by_role("progressbar")).to_have_js_property("value", 400_000_000)
    model.update(state="failed", error="The connection broke.")
    expect(offer).to_contain_text("The connection broke.")
    panel.click("Resume (1.1 GB to go)")
    expect(offer).to_contain_text("Downloading")
    model.update(state="ready", waiting=1200)
    expect(offer).to_contain_text("1,200 still to look at")
    model["waiting"] = 0
    expect(offer).to_have_count(0)


def test_nothing_is_offered_where_it_cannot_run(model, page, api):
    model["can_run"] = False
    with page.expect_response("**/session_memory/model"):
        panel = PanelPage(page).visit(api)
    panel.click("Taste")
    expect(panel.root).to_contain_text("No clear traits yet")
    expect(panel.root.locator(".sm-encoder:visible")).to_have_count(0)


def test_taste_names_looks_with_their_pictures_what_wins_and_how_well_it_predicts(panel, api):
    picture = api.get("run", session="s", run=1)["prompts"][1]["pictures"][1]
    example = {"run": 1, "number": 2, "picture": 1, "rating": 5, "text": "an owl", "url": picture["url"]}
    look = {"phrase": "soft light", "aspect": "light", "effect": 0.8, "confidence": 0.7, "examples": [example]}
    winner = {"kind": "lora", "value": "ink", "effect": -1.2, "confidence": 0.95, "count": 9}
    accuracy = {"ratings": 24, "agreement": 0.718, "error": 0.8, "plain_error": 1.12, "beats_guessing": True}
    taste = api.get("taste", session="s") | {"ratings": 24, "looks": [look], "accuracy": accuracy, "sees": True}
    taste["winners"] = [winner | {"mean_with": 2, "mean_without": 3.5}]
    panel.page.route("**/session_memory/taste?*", lambda route: route.fulfill(json=taste))
    panel.click("Taste")
    expect(panel.root).to_contain_text("soft light +0.8★ · light · likely")
    expect(panel.root).to_contain_text("LoRA ink \N{MINUS SIGN}1.2★ · 9 ratings")
    expect(panel.root).to_contain_text("better of two 72% of the time")
    expect(panel.root).to_contain_text("off by 0.8 stars on average, against 1.1")
    assert panel.accessibility_faults() == []
    panel.root.locator(".sm-thumbnail").click()
    expect(panel.title).to_have_text("Run 1 / 2")
    for told, words in ((accuracy | {"beats_guessing": False}, "no better than guessing"), (None, "too early")):
        taste["accuracy"] = told
        panel.click("Taste")
        expect(panel.root).to_contain_text(words)
        expect(panel.root).not_to_contain_text("72%")


def find_similar(panel, tile):
    panel.click("Similar pictures", panel.root.locator(".sm-cell", has_text=tile))


def coloured_session(page, api):
    """Red is liked and blue is not, whatever the prompt. The last run is unrated, and its second picture is red."""
    for run, subject in enumerate(SUBJECTS, 1):
        write([f"a {subject} by day", f"one {subject} at rest"])
        red = 1 if run % 2 else 2
        review([sight.coloured(*(("red", "blue") if red == 1 else ("blue", "red")), shade=2 * run)])
        if run < len(SUBJECTS):
            rate(run, red, 5)
            rate(run, 3 - red, 1)
    sight.caught_up(api)
    return PanelPage(page).visit(api)


@pytest.mark.parametrize("encoder", ["stand-in", "real"])
def test_history_ranks_by_promise_likeness_and_meaning(page, api, studio, monkeypatch, encoder):
    if encoder == "real":
        monkeypatch.setattr(studio.sight.files, "folder", encoder_folder())
    else:
        sight.install(studio, monkeypatch)
    panel = coloured_session(page, api)
    tiles = panel.root.locator(".sm-tiles .sm-thumbnail")
    panel.click("History")
    panel.root.get_by_label("Order").select_option(label="Most promising")
    expect(panel.root).to_contain_text("16 results, the unrated first")
    expect(tiles.first).to_have_accessible_name("Run 8, prompt 2, image 1")
    expect(panel.root.locator("figcaption").first).to_contain_text(re.compile(r"guess [345]\.\d★"))

    find_similar(panel, "Run 8, prompt 1, image 1")
    expect(panel.root).to_contain_text("the most alike first")
    expect(tiles.nth(2)).to_contain_text("1★")
    assert panel.accessibility_faults() == []
    panel.click("Stop showing similar pictures")
    panel.root.get_by_label("Order").select_option(label="Newest first")
    panel.root.get_by_role("searchbox").fill("a vixen by day")
    expect(panel.root).to_contain_text("the closest in meaning first")
    expect(panel.root.locator("figcaption").first).to_contain_text("fox")
    tiles.first.click()
    panel.click("Open its run", panel.dialog)
    expect(panel.title).to_have_text("Run 1 / 8")


def test_without_the_encoder_similar_pictures_says_what_to_do(panel):
    panel.click("History")
    find_similar(panel, "Run 2, prompt 1, image 1")
    expect(panel.root).to_contain_text("Download it in the panel's Taste tab")
    panel.click("Stop showing similar pictures")
    expect(panel.root).not_to_contain_text("Download it in the panel's Taste tab")
