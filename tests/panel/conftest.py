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
