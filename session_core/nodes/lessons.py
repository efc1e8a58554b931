"""A session -> its rated examples and what is learned from them, worked out once for each state of the session."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

from ..learning import guesses, inheritance, looks, portable, prediction, settings, taste
from ..learning.briefing import Lessons
from ..learning.examples import Candidate, Example
from ..model import names
from ..model.feedback import LIKED
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Parent, Prompt, Run, Session, best_first, came_rated, judged, memoized, own_judged
from ..store import picture_files
from ..store.stored_session import StoredSession
from . import lineage
from . import sight as subjects
from .sight import Named, Sight, Subject

NEWEST_EXAMPLES = 500
IMPORTED_EXAMPLES = 160
MOST_OF_ONE_JUDGEMENT = 8
QUOTED = 6
"""Imported favourites make the best prompts up to so many."""


@memoized
def taste_of(session: Session) -> taste.Taste:
    own, imported = own_judged(session), came_rated(session)[: taste.NEWEST_RATINGS]
    return inheritance.traits(taste.learn(own, session.dismissed), taste.learn(imported, session.dismissed), own)


def lessons_of(session: Session, seen: Sequence[looks.Look] = ()) -> Lessons:
    made = sum(len(run.texts) for run in session.runs.values() if not run.dropped and not run.imported)
    best: list[Prompt] = []
    for prompt in best_first(session, LIKED):
        if prompt.came_rated and len(best) >= QUOTED:
            break
        if prompt.text:
            best.append(prompt)
    return Lessons(taste_of(session), session.rules, judged(session), best, session.newest_first, made, seen)


class Learned:
    """What ratings and vectors say together. Each part is worked out when it is first asked for.

    Stars that came with an import are learned apart, like an inherited taste: they only make a first guess.
    """

    def __init__(self, stored: StoredSession, session: Session, sight: Sight) -> None:
        self._stored, self._sight, self._dismissed = stored, sight, session.dismissed
        self._parents = session.parents
        self.stamp = sight.cache.stamp()
        touched = (prompt for prompt in judged(session) if prompt.judged_at or not prompt.came_rated)
        self.examples = self._first(session, touched, NEWEST_EXAMPLES, own=True)
        self.imported = self._first(session, came_rated(session), IMPORTED_EXAMPLES, own=False)
        self._inheriting: tuple[list[prediction.Predictor], prediction.Predictor] | None = None

    def _first(self, session: Session, prompts: Iterable[Prompt], most: int, own: bool) -> list[Example]:
        rated = (one for prompt in prompts for one in self._examples(session.runs[prompt.run], prompt, own))
        return list(islice(yielding(rated), most))

    def candidate(self, run: Run, text: str, picture: Picture | None) -> Candidate:
        meaning = self._sight.vector(subjects.of_text(text)) if self.stamp and text else None
        if picture is None:
            return Candidate(text, meaning)
        seen = self._sight.vector(subjects.of_picture(picture)) if self.stamp else None
        return Candidate(text, meaning, seen, run.recipe_of(picture))

    def _examples(self, run: Run, prompt: Prompt, own: bool) -> Iterator[Example]:
        feedback, pictures = prompt.feedback, picture_files.catalogue(self._stored, run).get(prompt.number, ())
        verdicts = [(picture, feedback.verdict(picture.number)) for picture in pictures]
        verdicts = [pair for pair in verdicts if pair[1].is_own(run.imported) == own]
        together = [pair for pair in verdicts if pair[1].together and pair[1].stars][:MOST_OF_ONE_JUDGEMENT]
        alone = [pair for pair in verdicts if pair[1].flawed or (pair[1].rating and not pair[1].together)]
        for picture, verdict in sorted([*together, *alone], key=lambda pair: -pair[1].rated_at):
            weight = 1 / len(together) if verdict.together and verdict.stars else 1
            place = (run.number, prompt.number, picture.number)
            yield Example(self.candidate(run, prompt.text, picture), verdict.stars, weight, verdict.flawed, place)
        is_bare = not any(verdict.stars for _, verdict in verdicts)
        if prompt.rating and prompt.text and is_bare and prompt.came_rated != own:
            yield Example(
                self.candidate(run, prompt.text, None), prompt.rating, place=(run.number, prompt.number, None)
            )

    @cached_property
    def phrase_subjects(self) -> list[Subject]:
        own = (*looks.wanted(self.examples), *looks.wanted(self.imported))
        return [subjects.of_text(phrase) for phrase in (*looks.PHRASES, *own)]

    @cached_property
    def phrases(self) -> looks.Phrases:
        found = ((str(one.source), self._sight.vector(one)) for one in self.phrase_subjects) if self.stamp else ()
        return {phrase: vector for phrase, vector in found if vector is not None}

    @property
    def predictor(self) -> prediction.Predictor:
        """From all there is, the sessions that this one inherits from included."""
        inherited = [learned(*source, self._sight).local for source in self.sources()]
        if not inherited:
            return self.local
        if self._inheriting is None or self._inheriting[0] != inherited:
            self._inheriting = inherited, prediction.fit(self.examples, self.phrases, [*self._of_imports, *inherited])
        return self._inheriting[1]

    def sources(self) -> list[lineage.Source]:
        return lineage.sources(self._stored, (*self._parents, *readers_parents(self._stored, self._sight)))

    @cached_property
    def local(self) -> prediction.Predictor:
        """From this session alone. Looks are named from it, so that no other session's subjects can sway them."""
        return prediction.fit(self.examples, self.phrases, self._of_imports)

    @cached_property
    def _of_imports(self) -> list[prediction.Predictor]:
        return [prediction.fit(self.imported, self.phrases)] if self.imported else []

    @cached_property
    def looks(self) -> "list[looks.Look]":
        return looks.name(self.examples, self.phrases, self._dismissed, self.local)

    @cached_property
    def steering(self) -> "list[looks.Look]":
        """What the LLM is asked for: the named looks, and until there are enough of those, guesses."""
        return guesses.completed(self.looks, self.local, self.phrases, self._dismissed)

    @cached_property
    def imported_looks(self) -> "list[looks.Look]":
        return [replace(look, imported=True) for fitted in self._of_imports for look in self._looks_of(fitted)]

    @cached_property
    def portable(self) -> "list[looks.Look]":
        """For the sessions that inherit from this one."""
        return [look for one in (self.local, *self._of_imports) for look in self._looks_of(one, portable.aspect_of)]

    def _looks_of(self, fitted: prediction.Predictor, allowed: Callable[[str], object] = bool) -> "list[looks.Look]":
        named = looks.name(fitted.examples, self.phrases, self._dismissed, fitted, allowed)
        return guesses.completed(named, fitted, self.phrases, self._dismissed, allowed)

    def name_looks(self, identity: str) -> None:
        """Have them ready for the Reader. A new run that is not yet rated changes nothing."""
        rated = [(one.place, one.rating, one.flawed, one.candidate.text) for one in chain(self.examples, self.imported)]
        basis, known = (self._dismissed, len(self.examples), rated), self._sight.named.get(identity)
        if known is None or known.basis != basis:
            self._sight.named.put(identity, Named(basis, self.steering, self.imported_looks, self.portable))

    @cached_property
    def winners(self) -> list[settings.Winner]:
        return settings.winners(self.examples)


def learned(stored: StoredSession, session: Session, sight: Sight) -> Learned:
    known = session.memo.get(learned)
    if known is None or known.stamp != sight.cache.stamp():
        known = session.memo[learned] = Learned(stored, session, sight)
    return known


def readers_parents(stored: StoredSession, sight: Sight) -> Sequence[Parent]:
    return sight.readers_parents.get(names.key(stored.name), ())


def subjects_of(stored: StoredSession, session: Session, examples: Sequence[Example]) -> Iterator[Subject]:
    """What these examples have vectors of."""
    for example in examples:
        run, prompt, number = example.place
        yield subjects.of_text(example.candidate.text)
        for picture in picture_files.catalogue(stored, session.runs[run]).get(prompt, ()):
            if picture.number == number:
                yield subjects.of_picture(picture)
