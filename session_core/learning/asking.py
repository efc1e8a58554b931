"""The order in which to ask for ratings. Pure."""

from collections.abc import Sequence

import numpy as np

from .examples import Candidate
from .prediction import Predictor


def order(candidates: Sequence[Candidate], predictor: Predictor) -> list[int]:
    """The candidates' places, the one whose rating would teach the most first."""
    return np.argsort(-predictor.predict(candidates)[1], kind="stable").tolist()
