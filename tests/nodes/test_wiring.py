import pytest

from comfyui_session_memory.session_core.graph.workflow import EDITOR
from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_memory import PromptList
from support.jobs import Job, output
from support.nodes import TWO, load, rate, read, review, write

FAILURE = "Your plan has run dry."


def llm(g, *heard):
    return g("SomeChat", **{f"text_{n}": wire for n, wire in enumerate(heard)})


def joined(g, *texts):
    return g("StringConcatenate", **{f"string_{n}": text for n, text in enumerate(texts)})


def switched(g, on, wire):
    return g("ComfySwitchNode", switch=on, on_true=wire, on_false="typed")


def pictures(g, text):
    return g("VAEDecode", samples=g("KSampler", seed=1, positive=g("CLIPTextEncode", text=text)))


ASKED = {
    "directly": lambda g, asking: llm(g, asking),
    "an unknown LLM": lambda g, asking: g("Oracle", question=asking),
    "joined to other text": lambda g, asking: llm(g, joined(g, "Be brief.", asking)),
    "through a switch": lambda g, asking: llm(g, switched(g, True, asking)),
    "shown on its way": lambda g, asking: g("ShowText|pysssss", text=llm(g, g("PreviewAny", source=asking))),
}
NOT_ASKED = {
    "only the log": lambda g, asking: llm(g, output(asking, 0)),
    "switched off": lambda g, asking: llm(g, switched(g, False, asking)),
    "rewritten by a second LLM": lambda g, asking: llm(g, llm(g, asking)),
    "one prompt cut out of the reply": lambda g, asking: g("RegexExtract", string=llm(g, asking)),
    "an unknown splitter": lambda g, asking: g("NthLine", text=g("Oracle", question=asking)),
    "a caption of the picture": lambda g, asking: g("Captioner", image=pictures(g, llm(g, asking))),
    "typed": lambda g, asking: FAILURE,
}


def calls(g, reply):
    """The Writer and Prompt List, each given the failure from `reply`."""
    writer, prompt_list = g.writer(reply), g.prompt_list(reply)
    return (lambda: (g.at(writer), write(FAILURE))), (lambda: (g.at(prompt_list), PromptList().split(FAILURE, 0)))


@pytest.mark.parametrize("way", ASKED)
def test_a_short_reply_stops_both_nodes_where_the_llm_was_asked(way):
    g = Job()
    for call in calls(g, ASKED[way](g, output(g.reader(prompts_per_run=2), 4))):
        with pytest.raises(InvalidInput, match=FAILURE):
            call()
    assert not load().runs


@pytest.mark.parametrize(("way", "count"), [*((way, 2) for way in NOT_ASKED), ("directly", 0)])
def test_and_nowhere_else(way, count):
    g = Job()
    writing, splitting = calls(g, (ASKED | NOT_ASKED)[way](g, output(g.reader(prompts_per_run=count), 4)))
    writing()
    assert load().runs[1].texts == (FAILURE,) == tuple(splitting()[1][0])


def test_a_computed_count_is_the_one_that_this_very_reader_got():
    def workflow(count):
        g = Job()
        reader = g.reader(prompts_per_run=g("Math", expression=str(count)))
        both = calls(g, llm(g, output(reader, 4)))
        g.at(reader)
        read(prompts_per_run=count)
        return both

    asking, silent = workflow(2), workflow(0)
    for refusing, taking in zip(asking, silent, strict=True):
        taking()
        with pytest.raises(InvalidInput, match=FAILURE):
            refusing()


def test_an_empty_reply_is_no_run_even_with_a_summary():
    g = Job()
    g.at(g.writer(llm(g, output(g.reader(prompts_per_run=2), 4))))
    with pytest.raises(InvalidInput, match="reply is empty"):
        write("", "Nothing came.")


def test_a_writer_on_another_session_is_told_until_it_is_mended():
    g = Job()
    reader = g.reader("Foxes")
    writer = g.writer(llm(g, output(reader, 4)), "owls")
    g.at(writer)
    write(session="owls")
    assert all(word in g.said(writer) for word in ('"Foxes"', '"owls"', "Connect the Reader's session_id"))
    for mended in (" FOXES", output(reader, 3)):
        g.inputs(writer)["session_id"] = mended
        g.at(writer)
        write(session="foxes")
        assert g.problems == {reader[0]: [], writer[0]: []}


def test_a_computed_session_is_compared_too():
    g = Job()
    reader = g.reader(joined(g, "fox", "es"))
    writer = g.writer(llm(g, output(reader, 4)))
    g.at(reader)
    read("foxes")
    g.at(writer)
    write()
    assert '"foxes"' in g.said(writer)


def test_with_no_writer_the_reader_is_told_of_the_editors_session():
    g = Job()
    reader = g.reader("foxes")
    editor = g(EDITOR, session_id="s", prompt=g.prompt_list(llm(g, output(reader, 4))))
    g.at(editor)
    review(prompt="a fox")
    assert 'the Feedback Editor stores in "s"' in g.said(reader)
    g.inputs(reader)["session_id"] = "s"
    g.at(editor)
    review(prompt="a fox")
    assert g.said(reader) == ""


def test_only_the_log_reaching_the_llm_is_a_problem_once_there_are_ratings():
    g = Job()
    reader = g.reader()
    g("PreviewAny", source=output(reader, 4))
    chat = llm(g, joined(g, output(reader, 0), switched(g, False, output(reader, 1))))
    g.at(writer := g.writer(chat, output(reader, 3)))
    write()
    assert g.said(reader) == ""
    rate(1, 1, 5)
    write()
    assert "Connect system_prompt" in g.said(reader)
    for mending in (1, 4, 5):
        g.inputs(chat)["system"] = output(reader, mending)
        g.at(writer)
        write()
        assert g.said(reader) == ""


SAMPLED_AS_ONE = {
    "an encoder": pictures,
    "with a style added": lambda g, reply: pictures(g, joined(g, reply, "ink")),
    "an image service": lambda g, reply: g("GeminiImageNode", prompt=reply, seed=1),
}


@pytest.mark.parametrize("way", SAMPLED_AS_ONE)
def test_several_prompts_sampled_as_one(way):
    g = Job()
    reply = llm(g)
    g("Save", images=SAMPLED_AS_ONE[way](g, reply))
    g.at(writer := g.writer(reply))
    write()
    assert "holds 2 prompts" in g.said(writer)
    write("PROMPT 1: a fox")
    assert g.said(writer) == ""


@pytest.mark.parametrize("writer_has_reply", [False, True])
def test_a_count_of_one_is_a_problem_only_for_labelled_prompts(writer_has_reply):
    g = Job()
    prompts = g.prompt_list(reply := llm(g), count=1)
    g.at(writer := g.writer(reply if writer_has_reply else prompts))
    write()
    assert "count to 0" in g.said(writer)
    write("1. a fox\n2. on ice")
    assert g.said(writer) == ""


def loop(g, session="s"):
    reader = g.reader(session)
    reply = llm(g, output(reader, 4))
    return reader, reply, g.writer(reply, output(reader, 3))


def with_a_summarizer(g):
    reader, reply, writer = loop(g)
    g.inputs(writer)["summary"] = g("Oracle", prompt=reply, seed=0, log=output(reader, 0))
    g("Save", images=pictures(g, g.prompt_list(reply)))
    return writer


def with_another_sessions_log(g):
    _, reply, writer = loop(g)
    g.inputs(reply)["log"] = output(g.reader("rated"), 0)
    return writer


def with_another_packs_splitter(g):
    _, reply, writer = loop(g)
    g("Save", images=pictures(g, g("LinesToList", text=reply)))
    return writer


def with_nodes_left_lying_around(g):
    reply = llm(g)
    pictures(g, reply)
    llm(g, output(g.reader("rated"), 0))
    return g.writer(reply)


CORRECT = [
    with_a_summarizer,
    with_another_sessions_log,
    with_another_packs_splitter,
    with_nodes_left_lying_around,
    lambda g: (loop(g, "rated"), loop(g))[1][2],
    lambda g: g.writer(loop(g, "rated")[1]),
    lambda g: g.writer(g("RegexExtract", string=joined(g, output(g.reader(), 0), "canned replies"))),
    lambda g: g.writer(llm(g, output(g.reader(joined(g, "not", "run yet")), 4))),
]


@pytest.mark.parametrize("build", CORRECT)
def test_correct_workflows_raise_no_alarm(build):
    for session in ("s", "rated"):
        write(TWO, session=session)
        rate(1, 1, 5, session)
    g = Job()
    g.at(writer := build(g))
    write()
    assert writer[0] in g.problems and not any(g.problems.values())
