"""The panel in ComfyUI's sidebar, on a small laptop."""

from playwright.sync_api import expect

from .panel import PanelPage


class Sidebar(PanelPage):
    def __init__(self, page):
        super().__init__(page)
        page.set_viewport_size({"width": 1366, "height": 650})
        self.root = page.locator(".sm-sidebar .sm-panel")
        self.title = self.root.locator(".sm-run-title")
        self.footer = self.root.locator(".sm-footer")

    def toggle(self):
        self.page.get_by_role("button", name="Session Memory", exact=True).click()

    def open(self):
        self.toggle()
        expect(self.root).to_be_visible()
        return self
