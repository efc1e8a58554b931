"""Chromium, and ComfyUI's page in it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    found = map(shutil.which, (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        # Every host but this one is unresolvable, so that no page under test can call out.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=next(filter(None, found), None), args=[only_loopback])


def open_comfy(page, comfy, url=None, **settings):
    defaults = {"Comfy.TutorialCompleted": True, "Comfy.VueNodes.Enabled": False, "Comfy.ColorPalette": "dark"}
    quiet = {"Comfy.Minimap.Visible": False, "Comfy.Workflow.ShowMissingModelsWarning": False}
    comfy.post("settings", **{**defaults, **quiet, **settings})
    page.goto(url or comfy.url)
    wait_for_comfy(page)


def wait_for_comfy(page):
    page.wait_for_function(
        "window.app?.extensionManager?.workflow?.activeWorkflow && window.app.graph", timeout=120_000
    )
    page.wait_for_timeout(1000)


def load_workflow(page, workflow):
    page.evaluate("workflow => app.loadGraphData(workflow)", workflow)
    page.wait_for_timeout(500)


def look_at(page, kind, scale=1):
    """Bring the first node of a kind to the top left of the canvas."""
    page.evaluate(
        """([kind, scale]) => {
            const node = app.canvas.graph.nodes.find((node) => node.type === kind);
            if (!node) return;
            app.canvas.ds.scale = scale;
            app.canvas.ds.offset[0] = 420 / scale - node.pos[0];
            app.canvas.ds.offset[1] = 190 / scale - node.pos[1];
            app.canvas.setDirty(true, true);
        }""",
        [kind, scale],
    )
    page.wait_for_timeout(400)
