"""Which prompt each picture of a pass came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..model import limits
from ..model.errors import InvalidInput
from ..model.session import Run
from ..store.picture_files import RunFolder
from ..store.stored_session import StoredSession
from ..text import replies


def prompt_numbers(batch_sizes: Sequence[int], prompts: int, grouped: bool) -> list[int]:
    """For each image of a list of batches, the prompt that made it."""

    def dealt(count: int) -> list[int]:
        return [at // -(-count // prompts) + 1 if grouped else at % prompts + 1 for at in range(count)]

    items, total = len(batch_sizes), sum(batch_sizes)
    if items > 1 and items % prompts == 0:
        owners = dealt(items)
    elif items <= 1 or (items < prompts and total % prompts == 0):
        return dealt(total)
    else:
        owners = range(1, items + 1)
    return [owner for owner, size in zip(owners, batch_sizes, strict=True) for _ in range(size)]


def place(stored: StoredSession, run: Run, batch_sizes: Sequence[int], num_prompts: int, grouped: bool) -> list[int]:
    """The same, with the stored run brought in line. `num_prompts` is the artist's word, or 0."""
    with stored.locked():
        before = after = stored.load().run(run.number, run.id)
        # A list with an item for each prompt speaks for itself.
        if len(batch_sizes) == len(before.texts) > 1:
            num_prompts = 0
        if num_prompts not in (0, len(before.texts)) and not (
            before.feedback or RunFolder(stored, run.number).pictures()
        ):
            with suppress(InvalidInput):
                after = replace(before, texts=tuple(replies.split(before.reply, num_prompts)))
        numbers = prompt_numbers(batch_sizes, num_prompts or len(after.texts) or 1, grouped)
        widest = limits.number(max(numbers, default=0), "The number of prompts", 0, limits.PROMPTS_PER_RUN)
        stored.update_run(run.number, run.id, lambda _: after.widened(widest))
    return numbers
