"""The full page, on a session that a simulated artist has rated."""

import random

from simulation import TUNING, Rater, rated_session

from .nodes import stored
from .panel import PanelPage


def learned_panel(page, api, prompts):
    stored().update(lambda _: rated_session(TUNING, Rater(["sepia"], ["pixel art"]), prompts, random.Random(0)))
    return PanelPage(page).visit(api)
