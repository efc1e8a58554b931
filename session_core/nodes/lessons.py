"""A session -> what is learned from it, worked out once for each state of the session."""

from ..learning import taste
from ..learning.briefing import Lessons
from ..model.feedback import LIKED
from ..model.session import Session, best_first, judged, memoized


@memoized
def taste_of(session: Session) -> taste.Taste:
    return taste.learn(judged(session), session.dismissed)


def lessons_of(session: Session) -> Lessons:
    made = sum(len(run.texts) for run in session.runs.values() if not run.dropped)
    best = best_first(session, LIKED)
    return Lessons(taste_of(session), session.rules, judged(session), best, session.newest_first, made)
