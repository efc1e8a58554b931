"""What the artist has said of one prompt and its pictures."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

LIKED = 4
DISLIKED = 2


@dataclass(frozen=True)
class Verdict:
    """On one picture."""

    rating: int = 0
    flawed: bool = False
    together: bool = False
    """The stars were given to the whole prompt, so all such verdicts are one judgement."""
    rated_at: float = 0
    unknown: Mapping[str, Any] = field(default_factory=dict)
    imported: bool = False
    """An import gave these stars to a picture that the session had already."""

    @property
    def stars(self) -> int:
        """A flawed render is rejected, and says nothing of its prompt."""
        return 0 if self.flawed else self.rating

    def is_own(self, in_imported_run: bool) -> bool:
        """False for stars that came with an import, until the artist changes them here."""
        return bool(self.rated_at) or self.flawed or not (self.imported or in_imported_run)


NO_VERDICT = Verdict()


@dataclass(frozen=True)
class Feedback:
    rating: int = 0
    """The prompt's own stars. See `stars` for those that it shows."""
    notes: str = ""
    best_image: int | None = None
    rated_at: float = 0
    pictures: Mapping[int, Verdict] | None = None
    """None while `rating` stands for every picture that the prompt has. `spread` it before another one comes."""
    noted_at: float = 0
    marked_at: float = 0
    edits: Mapping[str, int] = field(default_factory=dict)
    """The last edit applied from each recent author, so that a retry is not applied again."""
    unknown: Mapping[str, Any] = field(default_factory=dict)

    @property
    def stars(self) -> int:
        return self._best_stars or self.rating

    @property
    def _best_stars(self) -> int:
        return max(verdict.stars for verdict in self.pictures.values()) if self.pictures else 0

    def own_stars(self, in_imported_run: bool) -> int:
        """`stars`, leaving out those that came with an import."""
        own = [verdict.stars for verdict in (self.pictures or {}).values() if verdict.is_own(in_imported_run)]
        return max(own, default=0) or (self.rating if self.rated_at or not in_imported_run else 0)

    @property
    def given(self) -> bool:
        return bool(self.stars or self.notes.strip())

    @property
    def has_flawed(self) -> bool:
        return any(verdict.flawed for verdict in (self.pictures or {}).values())

    @property
    def judged_at(self) -> float:
        verdicts = (verdict.rated_at for verdict in (self.pictures or {}).values())
        return max([0 if self.stars else self.noted_at, self.rated_at, *verdicts])

    def verdict(self, picture: int) -> Verdict:
        if self.pictures is not None:
            return self.pictures.get(picture, NO_VERDICT)
        return Verdict(self.rating, together=bool(self.rating), rated_at=self.rated_at)

    def treasures(self, picture: int) -> bool:
        return self.verdict(picture).stars >= LIKED or picture == self.best_image

    def cover(self, pictures: Collection[int]) -> int | None:
        """The picture that stands for the prompt: the one marked best, or else the first with the most stars."""

        def merit(picture: int) -> tuple[bool, bool, int]:
            verdict = self.verdict(picture)
            return not verdict.flawed, picture == self.best_image, verdict.stars

        return max(pictures, key=merit, default=None)

    def as_of(self, now: float) -> Feedback:
        """Times yet to come, from a clock that has been put back or an edit by hand, must not outrank new edits."""

        def past(time: float) -> float:
            return time if time <= now else 0

        pictures = self.pictures and {n: replace(one, rated_at=past(one.rated_at)) for n, one in self.pictures.items()}
        return replace(self, rated_at=past(self.rated_at), marked_at=past(self.marked_at), pictures=pictures)

    def spread(self, pictures: Collection[int]) -> Feedback:
        """Hand the prompt's stars to the pictures that it has now."""
        if self.pictures is not None:
            return self
        verdicts = {picture: self.verdict(picture) for picture in pictures if self.rating or self.rated_at}
        return replace(self, rating=0 if pictures else self.rating, pictures=verdicts)

    def gathered(self, pictures: Collection[int]) -> Feedback:
        """The reverse of `spread`, where nothing is lost by it."""
        first = self.verdict(min(pictures, default=0))
        whole = replace(self, rating=first.rating, rated_at=first.rated_at, pictures=None)
        return whole if pictures and whole.spread(pictures).pictures == self.pictures and not self.rating else self

    def rated(self, rating: int, pictures: Collection[int], seen: Collection[int], at: float) -> Feedback:
        """Rate the pictures that were `seen` as one, or with none the prompt itself. Stars given after `at` stay."""
        before = self.spread(pictures)
        verdicts = {picture: verdict for picture, verdict in (before.pictures or {}).items() if picture in pictures}
        for picture in (meant := [picture for picture in pictures if picture in seen]):
            if (old := before.verdict(picture)).rated_at <= at:
                verdicts[picture] = replace(old, rating=rating, flawed=False, together=bool(rating), rated_at=at)
        after = replace(before, pictures=verdicts if pictures else None)
        if before.rated_at <= at:
            after = replace(after, rating=0 if meant else rating, rated_at=at)
        return after.gathered(pictures)

    def with_verdict(self, picture: int, verdict: Verdict, pictures: Collection[int]) -> Feedback:
        before = self.spread(pictures)
        return replace(before, pictures={**(before.pictures or {}), picture: verdict})

    def without(self, picture: int) -> Feedback:
        """Stars that were given to the whole prompt outlast its pictures."""
        after = replace(self, best_image=None) if self.best_image == picture else self
        if self.pictures is None:
            return after
        after = replace(after, pictures={n: verdict for n, verdict in self.pictures.items() if n != picture})
        gone = self.verdict(picture)
        return (
            replace(after, rating=gone.rating, rated_at=gone.rated_at) if gone.together and not after.stars else after
        )

    def with_back(self, picture: int, verdict: Verdict, was_best: bool, others: Collection[int]) -> Feedback:
        """The reverse of `without`."""
        after = self.with_verdict(picture, verdict, others)
        if verdict.together and (after.rating, after.rated_at) == (verdict.rating, verdict.rated_at):
            after = replace(after, rating=0)
        if was_best and after.best_image is None:
            after = replace(after, best_image=picture)
        return after.gathered([*others, picture])


NO_FEEDBACK = Feedback()
