from support.graphs import node

REPLY = "PROMPT 1: a fox\nNegative prompt: blur\nPROMPT 2: an owl\nNegative prompt: text\nPROMPT 3: a tram"


def test_negatives_stay_with_the_prompts_that_pick_keeps(comfy, loop):
    def graph(negatives_from):
        made = loop.graph(list={"text": REPLY}, sampler={"text": ["pick", 0]}, writer={"prompt": ["pick", 0]})
        made["pick"] = node("SessionMemory_Pick", session_id=["reader", 3], keep=1, prompts=["list", 0])
        made["again"] = node("SessionMemory_PromptList", text=["pick", 0], count=0)
        made["pair"] = node("ProbePair", positive=["pick", 0], negative=[negatives_from, 2])
        return made

    assert comfy.execute(graph("again"))["pair"]["pairs"] == [["a fox", "blur"]]
    comfy.rate(loop.session, 1, {1: 1})
    assert comfy.execute(graph("again"))["pair"]["pairs"] in ([["an owl", "text"]], [["a tram", ""]])
    # The first list's inputs are as they were, so ComfyUI would serve it from its cache.
    _, error = comfy.result(comfy.queue(graph("list")))["status"]["messages"][-1]
    assert "second Prompt List" in error["exception_message"]
