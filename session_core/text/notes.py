"""Two edits of one note -> one note. Pure."""


def merged(was: str, stored: str, sent: str) -> str:
    """`sent` was edited from `was`. What someone else has since done to whole lines stands, their new ones first."""
    if stored in (was, sent):
        return sent
    old, now = {"", *was.split("\n")}, {"", *stored.split("\n")}
    ours = [line for line in sent.split("\n") if line in now or line not in old] if sent else []
    seen = {*old, *ours}
    return "\n".join([*(line for line in stored.split("\n") if line not in seen), *ours])
