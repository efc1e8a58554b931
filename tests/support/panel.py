"""The panel as a user finds things in it: by role and name."""

from playwright.sync_api import expect

from . import ROOT

FOUR = ("fox", "owl", "tram", "kite")


class PanelPage:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".sm-panel:visible").first
        self.title = self.root.locator(".sm-run-title")
        self.footer = self.root.locator(".sm-footer")
        self.dialog = page.locator("dialog.sm-dialog").last

    def visit(self, api, session="s"):
        self.page.goto(f"{api.url}/session_memory/page?session={session}")
        expect(self.root.locator(".sm-card, .sm-message").first).to_be_visible()
        return self

    def card(self, number):
        return self.root.get_by_role("article", name=f"Prompt {number}", exact=True)

    def note(self, number):
        return self.card(number).get_by_role("textbox")

    def star(self, number, stars):
        return self.card(number).get_by_role("button", name=f"{stars} star")

    def click(self, name, inside=None):
        (inside or self.root).get_by_role("button", name=name, exact=True).click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def expect_stars(self, number, stars):
        expect(self.card(number).locator(".sm-lit")).to_have_count(stars)

    def expect_saved(self):
        expect(self.footer.get_by_text("Saved", exact=True)).to_be_visible()

    def accessibility_faults(self, scope="html"):
        self.page.evaluate((ROOT / "node_modules" / "axe-core" / "axe.min.js").read_text("utf-8"))
        violations = self.page.evaluate("async (scope) => (await axe.run(scope)).violations", scope)
        return [(rule["id"], node["html"], node["failureSummary"]) for rule in violations for node in rule["nodes"]]
