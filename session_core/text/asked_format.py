"""The format that an LLM is asked to reply in, so that its reply splits exactly. Pure."""


def request(count: int) -> str:
    if count == 1:
        return 'Write exactly one prompt. Start it with "PROMPT 1:". Write nothing else.'
    last = f'"PROMPT {count}:"'
    labels = f'"PROMPT 1:" and {last}' if count == 2 else f'"PROMPT 1:", "PROMPT 2:" and so on up to {last}'
    return f"Write exactly {count} prompts. Start each on a new line with its label: {labels}. Write nothing else."
