"""An LLM's reply -> its prompts. The one splitter, for sampling, thumbnails and ratings. Pure, and linear in time.

The modules that do the reading are imported late, since compiling their patterns would be a third of start-up.
"""

from collections.abc import Sequence

from ..model import limits
from ..model.errors import InvalidInput
from .reasoning import answer


def split(reply: str, count: int = 0) -> list[str]:
    """The prompts in a reply. With a `count`, plain lines and paragraphs may be prompts too; 1 takes any answer."""
    from . import structure

    text = answer(reply)
    if not text:
        raise InvalidInput("The LLM's reply is empty. Check the LLM node and run again.")
    try:
        return _counted(structure.prompts_in(text, count), count)
    except InvalidInput:
        if count != 1:
            raise
        return [text.strip()]


def joined(prompts: Sequence[str]) -> str:
    return "\n\n".join(f"PROMPT {number}: {prompt}" for number, prompt in enumerate(prompts, 1))


def summaries(reply: str) -> list[str]:
    from . import tags

    return tags.summaries(reply)


def _counted(found: Sequence[str], count: int) -> list[str]:
    if len(found) > limits.PROMPTS_PER_RUN:
        raise InvalidInput(f"The reply holds {len(found):,} prompts; the limit is {limits.PROMPTS_PER_RUN:,}.")
    # The Writer checks each prompt of a list this way. What it would refuse must not be sampled first.
    prompts = [answer(prompt, f"Prompt {number}").strip() for number, prompt in enumerate(found, 1)]
    if not (prompts := [prompt for prompt in prompts if prompt]):
        raise InvalidInput("The LLM's reply holds no prompt. Check the LLM node and run again.")
    if count and len(prompts) != count:
        beginnings = "; ".join(repr(prompt[:50]) for prompt in prompts[:5])
        raise InvalidInput(
            f"Expected {count} prompt(s) but found {len(prompts)}: {beginnings}. "
            "Set the count to 0 to take what comes, or ask the LLM to label them PROMPT 1:, PROMPT 2: and so on."
        )
    return prompts
