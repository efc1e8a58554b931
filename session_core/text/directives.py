"""A session -> the Reader's two plain outputs: the log of summaries, and REPLICATE and AVOID directives. Pure."""

from ..model.feedback import DISLIKED, LIKED
from ..model.session import Run, Session, judged_in, memoized
from . import replies


def memory(session: Session, max_runs: int) -> str:
    live = [run for run in session.runs.values() if not (run.dropped or run.imported)]
    return "\n\n".join(map(_remembered, live[-max_runs:]))


def feedback(session: Session, max_runs: int) -> str:
    """Imported runs have a window of their own, so that they push none of the artist's out."""
    imported = [run for run in session.runs.values() if run.imported and _directives(run)]
    own = [run for run in session.runs.values() if not run.imported]
    return "\n".join(filter(None, map(_directives, imported[-max_runs:] + own[-max_runs:])))


@memoized
def _remembered(run: Run) -> str:
    summary = run.summary.strip() or "\n".join(replies.summaries(run.reply) or dict.fromkeys(run.texts))
    return f"--- RUN {run.number} ---\n{summary}".rstrip()


@memoized
def _directives(run: Run) -> str:
    lines: list[str] = []
    for prompt in judged_in(run):
        rating, notes = prompt.rating, prompt.feedback.notes.strip()
        verdict = "REPLICATE" if rating >= LIKED else "AVOID" if 0 < rating <= DISLIKED else "NOTE"
        # Stars that came with an import can number thousands.
        if not notes and (verdict == "NOTE" or not prompt.text or prompt.came_rated):
            continue
        stars = f", {rating} of 5 stars" if rating else ""
        quoted = f'"{prompt.text}"' if prompt.text else "(its text was not kept)"
        lines.append(f"{verdict} (run {run.number}, prompt {prompt.number}{stars}): {quoted}")
        if notes:
            lines.append(f"  The artist's note: {notes}")
    return "\n".join(lines)
