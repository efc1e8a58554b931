from comfyui_session_memory.session_core.graph.host import Execution
from comfyui_session_memory.session_core.graph.passes import Passes
from comfyui_session_memory.session_core.model.session import Run


def finished(*clicks):
    """Each click queues a pass for each letter, which is the reply. Returns the batches of three that complete."""
    passes, batches = Passes(), []
    for number, click in enumerate(clicks):
        ids = [f"{number}.{at}" for at in range(len(click))]
        for at, reply in enumerate(click):
            done = passes.add("s", Execution(ids[at], queued=ids[at + 1 :]), Run(ord(reply), reply), [], 3)
            batches += ["".join(one.run.id for one in done)] if done else []
    return batches


def test_the_same_reply_completes_after_the_last_pass():
    assert finished("aaa", "bbb") == finished(*"aaabbb") == finished("aaabbb") == ["aaa", "bbb"]


def test_different_replies_still_complete():
    assert finished("abc", "def") == finished(*"abcdef") == finished("abcdef") == ["abc", "def"]
    assert finished("abb") == ["abb"]


def test_an_abandoned_batch_does_not_shorten_the_next():
    assert finished("a", "bbb") == finished("aa", "bbb") == finished(*"abbb") == finished(*"aabbb") == ["bbb"]
