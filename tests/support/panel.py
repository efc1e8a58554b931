"""The panel as a user finds things in it: by role and name."""

from playwright.sync_api import expect

from . import ROOT

FOUR = ("fox", "owl", "tram", "kite")


def stored(api, run, field="rating", session="s"):
    return [prompt[field] for prompt in api.get("run", session=session, run=run)["prompts"]]


def verdicts(api, run):
    """Each picture's stars, or "x" for a flawed one."""
    return [["x" if one["flawed"] else one["rating"] for one in pictures] for pictures in stored(api, run, "pictures")]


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

    def stars(self, number, image=None):
        """Those for all of a prompt's images, or for one of several."""
        subject = f"image {image}" if image else f"prompt {number}"
        return self.card(number).get_by_role("group", name=f"Rating of {subject}", exact=True)

    def star(self, number, stars, image=None):
        return self.stars(number, image).get_by_role("button", name=f"{stars} star")

    def click(self, name, inside=None):
        (inside or self.root).get_by_role("button", name=name, exact=True).click()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def expect_stars(self, number, stars, image=None):
        expect(self.stars(number, image).locator(".sm-lit")).to_have_count(stars)

    def turn(self, key, title):
        """Keys act on nothing until the run has come."""
        self.press(key)
        expect(self.title).to_have_text(title)

    def hold(self, pattern):
        """Keep requests waiting. Returns what lets them go."""
        held, holding = [], [True]
        self.page.route(pattern, lambda route: held.append(route) if holding else route.continue_())

        def release():
            holding.clear()
            for route in held:
                route.continue_()

        return release

    def expect_saved(self):
        expect(self.footer.get_by_text("Saved", exact=True)).to_be_visible()

    def accessibility_faults(self, scope="html"):
        self.page.evaluate((ROOT / "node_modules" / "axe-core" / "axe.min.js").read_text("utf-8"))
        violations = self.page.evaluate("async (scope) => (await axe.run(scope)).violations", scope)
        return [(rule["id"], node["html"], node["failureSummary"]) for rule in violations for node in rule["nodes"]]
