import pytest

from comfyui_session_memory.session_core.graph.workflow import PICK, Wire
from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_memory import PromptList
from support.jobs import Job, output
from support.nodes import load, write

REPLY = "PROMPT 1: a fox\nNegative prompt: blur\nPROMPT 2: an owl\nPROMPT 3: a tram\nNegative prompt: text"
split = PromptList().split


def test_negatives_come_one_a_prompt_and_the_writer_keeps_the_reply_whole():
    assert split(REPLY, 0) == (["a fox", "an owl", "a tram"], 3, ["blur", "", "text"])
    assert split(["a fox\nNegative prompt: blur", "an owl"], 0) == (["a fox", "an owl"], 2, ["blur", ""])
    write(REPLY)
    assert (load().runs[1].reply, load().runs[1].texts) == (REPLY, ("a fox", "an owl", "a tram"))


def test_a_second_list_gives_picked_prompts_their_own_negatives(studio):
    g = Job()
    first = g.prompt_list(g("Chat"))
    picked = g(PICK, prompts=first)
    second = g.prompt_list(picked)
    negative = g("CLIPTextEncode", text=output(first, 2))
    g("KSampler", positive=g("CLIPTextEncode", text=picked), negative=negative)
    g.at(first)
    wrongly_wired = PromptList.IS_CHANGED()
    with pytest.raises(InvalidInput, match="second Prompt List"):
        split(REPLY, 0)

    g.inputs(negative)["text"] = output(second, 2)
    g.at(first)
    assert PromptList.IS_CHANGED() != wrongly_wired
    split(REPLY, 0)
    g.at(second)
    assert [split(prompt, 0) for prompt in ("a tram", "an owl")] == [(["a tram"], 1, ["text"]), (["an owl"], 1, [""])]
    assert studio.prompt_lists.negatives_given("a fox") == {Wire(first[0], 2): "blur", Wire(second[0], 2): "blur"}


def test_picking_among_pictures_leaves_their_negatives_alone():
    g = Job()
    prompts = g.prompt_list(g("Chat"))
    images = g("Sampler", positive=prompts, negative=output(prompts, 2))
    g("Save", images=output(g(PICK, prompts=prompts, images=images), 1))
    g.at(prompts)
    assert split(REPLY, 0)[2] == ["blur", "", "text"]
