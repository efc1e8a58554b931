import pytest

from support.nodes import greys, review, write
from support.panel import FOUR, PanelPage


@pytest.fixture
def panel(page, api):
    """The full page, on a session of two runs with four prompts and two passes each."""
    for run in (1, 2):
        write([f"{animal} number {run}" for animal in FOUR], "a summary")
        review([greys(*range(20, 180, 20), size=600)])
    return PanelPage(page).visit(api)


@pytest.fixture
def simple(page, api):
    """The full page, on the last of three runs with four prompts and one picture each."""
    for run in (1, 2, 3):
        write([f"{animal} number {run}" for animal in FOUR])
        review([greys(20, 60, 100, 140)])
    return PanelPage(page).visit(api)
