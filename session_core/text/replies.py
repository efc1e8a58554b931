"""An LLM's reply -> its prompts. The one splitter, for sampling, thumbnails and ratings. Pure, and linear in time.

The modules that do the reading are imported late, since compiling their patterns would be a third of start-up.
"""

from collections.abc import Sequence
from contextlib import suppress

from ..model import limits
from ..model.errors import InvalidInput
from . import asked_format
from .pairs import Pair
from .reasoning import answer, has_marked_prompts


def split(reply: str, count: int = 0) -> list[str]:
    return [pair.positive for pair in read(reply, count)]


def read(reply: str, count: int = 0, asked: int = 0) -> list[Pair]:
    """The prompts in a reply. With a `count`, plain lines and paragraphs may be prompts too; 1 takes any answer.

    `asked` is how many the LLM was asked for in the words of `asked_format`, or 0.
    """
    from . import structure

    text = answer(reply)
    if not text:
        raise InvalidInput("The LLM's reply is empty. Check the LLM node and run again.")
    if asked:
        text = asked_format.on_their_own_lines(text)
    if asked and _is_unmarked(text):
        # An error may have two lines, but hardly as many as there are to be prompts.
        if asked < 3 or len(structure.prompts_in(text, asked)) != asked:
            asked_format.refuse_if_short(text)
        with suppress(InvalidInput):
            return _counted(structure.prompts_in(text, count or asked), count or asked, text)
    try:
        return _counted(structure.prompts_in(text, count), count, text)
    except InvalidInput:
        if count != 1:
            raise
        return _counted([Pair(text)], 1, text)


def read_all(items: Sequence[str], count: int, asked: int = 0) -> list[Pair]:
    """Several items are what a Python list on a socket held. The count is for them all."""
    from .negatives import parted

    if len(items) <= 1:
        return read(items[0] if items else "", count, asked)
    pairs = [parted(pair) for item in items for pair in read_item(answer(item))]
    pairs = [pair for pair in pairs if pair.positive]
    return pairs if pairs and count in (0, len(pairs)) else read("\n\n".join(items), count)


def read_item(text: str) -> list[Pair]:
    """An item of a list is one prompt, unless it is plainly a whole reply."""
    return read(text) if has_marked_prompts(text) else [Pair(text.strip())]


def marks_several(text: str) -> bool:
    """Whether what is being taken as one prompt is plainly a reply of several."""
    with suppress(InvalidInput):
        return has_marked_prompts(text) and len(read(text)) > 1
    return False


def _is_unmarked(text: str) -> bool:
    from . import structure

    return not structure.marks_a_prompt(text) and len(structure.prompts_in(text, 0)) < 2


def joined(prompts: Sequence[str]) -> str:
    return "\n\n".join(f"PROMPT {number}: {prompt}" for number, prompt in enumerate(prompts, 1))


def summaries(reply: str) -> list[str]:
    from . import tags

    return tags.summaries(reply)


def _counted(found: Sequence[Pair], count: int, reply: str) -> list[Pair]:
    from .negatives import parted

    if len(found) > limits.PROMPTS_PER_RUN:
        raise InvalidInput(f"The reply holds {len(found):,} prompts; the limit is {limits.PROMPTS_PER_RUN:,}.")
    # The Writer checks each prompt of a list this way. What it would refuse must not be sampled first.
    pairs = enumerate(map(parted, found), 1)
    prompts = [Pair(answer(pair.positive, f"Prompt {number}").strip(), pair.negative) for number, pair in pairs]
    if not (prompts := [prompt for prompt in prompts if prompt.positive]):
        raise InvalidInput(f"The LLM's reply holds no prompt: {reply[:300]!r}. Check the LLM node and run again.")
    if count and len(prompts) != count:
        beginnings = "; ".join(repr(prompt.positive[:50]) for prompt in prompts[:5])
        raise InvalidInput(
            f"Expected {count} prompt(s) but found {len(prompts)}: {beginnings}. "
            "Set the count to 0 to take what comes, or ask the LLM to label them PROMPT 1:, PROMPT 2: and so on."
        )
    return prompts
