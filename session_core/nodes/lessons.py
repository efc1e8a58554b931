"""A session -> its rated examples and what is learned from them, worked out once for each state of the session."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from ..learning import guesses, looks, prediction, settings, taste
from ..learning.briefing import Lessons
from ..learning.examples import Candidate, Example
from ..model.feedback import LIKED
from ..model.picture import Picture
from ..model.priority import yielding
from ..model.session import Prompt, Run, Session, best_first, judged, memoized
from ..store import picture_files
from ..store.stored_session import StoredSession
from . import sight as subjects
from .sight import Sight, Subject

NEWEST_EXAMPLES = 500
MOST_OF_ONE_JUDGEMENT = 8


@memoized
def taste_of(session: Session) -> taste.Taste:
    return taste.learn(judged(session), session.dismissed)


def lessons_of(session: Session, seen: Sequence[looks.Look] = ()) -> Lessons:
    made = sum(len(run.texts) for run in session.runs.values() if not run.dropped)
    best = best_first(session, LIKED)
    return Lessons(taste_of(session), session.rules, judged(session), best, session.newest_first, made, seen)


class Learned:
    """What ratings and vectors say together. Each part is worked out when it is first asked for."""

    def __init__(self, stored: StoredSession, session: Session, sight: Sight) -> None:
        self._sight, self._dismissed = sight, session.dismissed
        self.stamp = sight.cache.stamp()
        rated = (one for prompt in judged(session) for one in self._examples(stored, session.runs[prompt.run], prompt))
        self.examples = list(islice(yielding(rated), NEWEST_EXAMPLES))

    def candidate(self, run: Run, text: str, picture: Picture | None) -> Candidate:
        meaning = self._sight.vector(subjects.of_text(text)) if self.stamp and text else None
        if picture is None:
            return Candidate(text, meaning)
        seen = self._sight.vector(subjects.of_picture(picture)) if self.stamp else None
        return Candidate(text, meaning, seen, run.recipe_of(picture))

    def _examples(self, stored: StoredSession, run: Run, prompt: Prompt) -> Iterator[Example]:
        feedback, pictures = prompt.feedback, picture_files.catalogue(stored, run).get(prompt.number, ())
        verdicts = [(picture, feedback.verdict(picture.number)) for picture in pictures]
        together = [pair for pair in verdicts if pair[1].together and pair[1].stars][:MOST_OF_ONE_JUDGEMENT]
        alone = [pair for pair in verdicts if pair[1].flawed or (pair[1].rating and not pair[1].together)]
        for picture, verdict in sorted([*together, *alone], key=lambda pair: -pair[1].rated_at):
            weight = 1 / len(together) if verdict.together and verdict.stars else 1
            place = (run.number, prompt.number, picture.number)
            yield Example(self.candidate(run, prompt.text, picture), verdict.stars, weight, verdict.flawed, place)
        if prompt.rating and prompt.text and not any(verdict.stars for _, verdict in verdicts):
            yield Example(
                self.candidate(run, prompt.text, None), prompt.rating, place=(run.number, prompt.number, None)
            )

    @cached_property
    def phrase_subjects(self) -> list[Subject]:
        return [subjects.of_text(phrase) for phrase in (*looks.PHRASES, *looks.wanted(self.examples))]

    @cached_property
    def phrases(self) -> looks.Phrases:
        found = ((str(one.source), self._sight.vector(one)) for one in self.phrase_subjects) if self.stamp else ()
        return {phrase: vector for phrase, vector in found if vector is not None}

    @cached_property
    def predictor(self) -> prediction.Predictor:
        return prediction.fit(self.examples, self.phrases)

    @cached_property
    def looks(self) -> "list[looks.Look]":
        return looks.name(self.examples, self.phrases, self._dismissed, self.predictor)

    @cached_property
    def steering(self) -> "list[looks.Look]":
        """What the LLM is asked for: the named looks, and until there are enough of those, guesses."""
        return guesses.completed(self.looks, self.predictor, self.phrases, self._dismissed)

    def name_looks(self, identity: str) -> None:
        """Have them ready for `latest_looks`. A new run that is not yet rated changes nothing."""
        basis = (self._dismissed, [(one.place, one.rating, one.flawed, one.candidate.text) for one in self.examples])
        known = self._sight.named.get(identity)
        if known is None or known[0] != basis:
            self._sight.named.put(identity, (basis, self.steering))

    @cached_property
    def winners(self) -> list[settings.Winner]:
        return settings.winners(self.examples)


def learned(stored: StoredSession, session: Session, sight: Sight) -> Learned:
    known = session.memo.get(learned)
    if known is None or known.stamp != sight.cache.stamp():
        known = session.memo[learned] = Learned(stored, session, sight)
    return known


def latest_looks(stored: StoredSession, session: Session, sight: Sight) -> Sequence[looks.Look]:
    """For a job, which should not wait: those last named in the background, which may be a rating or two behind."""
    named = sight.named.get(session.identity) if sight.is_ready else None
    if named is None:
        return learned(stored, session, sight).steering if sight.cache.stamp() else ()
    return [look for look in named[1] if look.phrase not in session.dismissed]


def subjects_of(stored: StoredSession, session: Session, examples: Sequence[Example]) -> Iterator[Subject]:
    """What these examples have vectors of."""
    for example in examples:
        run, prompt, number = example.place
        yield subjects.of_text(example.candidate.text)
        for picture in picture_files.catalogue(stored, session.runs[run]).get(prompt, ()):
            if picture.number == number:
                yield subjects.of_picture(picture)
