"""The focus, `continue` and `prompts_per_run`, as the LLM hears of them. The prompts are model-written."""

import pytest

from comfyui_session_memory.session_core.graph.host import Execution
from comfyui_session_memory.session_core.graph.workflow import READER, WRITER, Workflow
from comfyui_session_memory.session_core.learning import briefing
from comfyui_session_memory.session_core.text import asked_format, tokens
from support.graphs import node
from support.nodes import greys, load, rate, read, review, write

FOX = "Pip the small red fox with a blue scarf"
SCENES = (f"{FOX} bakes bread in a cottage, gouache", f"{FOX} rows across a pond, gouache", "A grey wolf in a cave")


def told(**options):
    return read(**options).system_prompt


@pytest.fixture
def book():
    write(list(SCENES))
    review([greys(20, 60, 100)])


@pytest.fixture
def job(studio, monkeypatch):
    """job(output): the Reader runs, then an LLM that is wired to that output, then the Writer."""

    def run(output, between=lambda: None):
        graph = {"r": node(READER), "llm": node("Llm", system=["r", output]), "w": node(WRITER, prompt=["llm", 0])}
        results = []
        for name, work in (("r", told), ("llm", between), ("w", lambda: write("a new prompt"))):
            execution = Execution(node=name, workflow=Workflow.from_api(graph))
            monkeypatch.setattr(studio.host, "execution", lambda execution=execution: execution)
            results.append(work())
        return results[0]

    return run


def test_a_focus_replaces_all_that_would_pull_away_from_it_and_is_used_once(api, book, job):
    rate(1, 1, 5)
    api.post("rule", session="s", new="No text")
    api.post("focus", session="s", run=1, prompt=3, image=0)
    assert (
        told()
        == told()
        == job(4)
        == f"{briefing.WORDING['focus'].heading}\n- {SCENES[2]}\n\n"
        + (f"{briefing.WORDING['rules'].heading}\n- No text")
    )
    assert load().focus is None and briefing.WORDING["focus"].heading not in job(4)


def test_a_focus_that_the_llm_has_not_heard_of_stays(api, book, job):
    api.post("focus", session="s", run=1, prompt=3)
    job(0)
    assert load().focus.prompt == 3
    job(4, lambda: api.post("focus", session="s", run=1, prompt=2))
    assert load().focus.prompt == 2
    api.post("focus", session="s")
    assert load().focus is None


def test_a_focus_that_is_too_long_for_the_budget_is_told_in_short(api):
    write("A heron wading in a marsh. " + "The reeds go on and on. " * 200)
    api.post("focus", session="s", run=1, prompt=1)
    assert "heron wading" in told(token_budget=80) and tokens.estimate(told(token_budget=80)) <= 80


@pytest.mark.parametrize(
    "place", [{"run": 9, "prompt": 1}, {"run": 1, "prompt": 9}, {"run": 1, "prompt": 1, "image": 9}]
)
def test_a_focus_must_exist(api, book, place):
    assert api.ask("focus", {"session": "s", **place})[0] == 404


@pytest.mark.parametrize("stars", [(0, 0, 1), (5, 4, 0), (0, 5, 2)])
def test_continue_keeps_the_characters(book, stars):
    for prompt, rating in enumerate(stars, 1):
        rate(1, prompt, rating)
    sections = told(direction="continue").split("\n\n")
    (series,) = [section for section in sections if "from this series" in section]
    assert FOX in series and "wolf" not in series
    assert briefing.REQUESTS["continue"] in sections
    assert not [one for one in sections if "not their subjects" in one or "new look" in one]
    assert not [one for one in sections if "disliked" in one and "fox" in one]


def test_continue_puts_the_characters_before_all_else_when_room_is_short(book):
    rate(1, 1, 5, notes="lovely " * 30)
    assert FOX in told(direction="continue", token_budget=60)


@pytest.mark.parametrize("budget", [0, 10, 100, 1000])
def test_the_number_of_prompts_is_always_asked_for_last_and_within_the_budget_if_it_can_be(book, budget):
    rate(1, 1, 5)
    text, request = told(prompts_per_run=6, token_budget=budget), asked_format.request(6)
    assert text.endswith(request) and (text == request or tokens.estimate(text) <= budget)
    assert "PROMPT" not in told(token_budget=budget)


def test_runs_of_one_prompt_try_a_new_look_every_fourth_time():
    tries = []
    for run in range(1, 9):
        write(f"scene number {run}")
        rate(run, 1, 5)
        tries.append("new look" in told(prompts_per_run=1))
    assert tries == [False, False, True, False] * 2
