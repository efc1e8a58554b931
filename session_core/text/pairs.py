"""A prompt with its negative. Pure."""

from typing import NamedTuple


class Pair(NamedTuple):
    positive: str
    negative: str = ""

    def avoiding(self, *negatives: str) -> "Pair":
        return Pair(self.positive, ", ".join(dict.fromkeys(filter(None, (self.negative, *negatives)))))
