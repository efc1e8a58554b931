"""The Feedback Editor in a graph with no Writer."""

import asyncio
import json

import av
import pytest
import torch

from comfyui_session_memory.session_core.graph.host import Execution
from comfyui_session_memory.session_core.graph.workflow import EDITOR, PROMPT_LIST, READER, WRITER
from comfyui_session_memory.session_core.model.errors import InvalidInput
from comfyui_session_memory.session_core.store import new_pictures
from comfyui_session_memory.session_core.store.picture_files import RunFolder
from comfyui_session_memory.session_memory import FeedbackEditor
from support.nodes import TWO, another_worker, greys, judge, load, read, stored, stored_greys
from support.recipes import Graph, output


class Job:
    """Calls the Editors of one graph as a host would."""

    def __init__(self, studio, monkeypatch):
        self.g, self.problems, self._studio, self._count = Graph(), {}, studio, 0
        monkeypatch.setattr(studio.host, "execution", lambda: self._execution)
        monkeypatch.setattr(studio.host, "flag", self.problems.__setitem__)

    def editor(self, images, **inputs):
        return self.g(EDITOR, **{"session_id": "s", "thumbnail_images": images} | inputs)[0]

    def start(self, node):
        self._count += 1
        self._execution = Execution(f"job {self._count}", node, self.g.workflow, [node], self.g.api)

    def run(self, editor, *batches, session="s", prompt=(), **settings):
        self.start(editor)
        lists = {name: [value] for name, value in settings.items()}
        (liked,) = asyncio.run(FeedbackEditor().review([session], list(batches), prompt=prompt, **lists))
        self._studio.passes.ended(self._execution.id)
        return liked


@pytest.fixture
def job(studio, monkeypatch):
    return Job(studio, monkeypatch)


@pytest.fixture
def g(job):
    return job.g


def runs():
    """As another process reads them from the disk."""
    return [list(run.texts) for run in another_worker().load().runs.values()]


def test_new_seeds_join_the_run_and_a_new_prompt_starts_one(job, g):
    text = g.text("a fox")
    sampler = g.sampler(positive=text)
    editor = job.editor(g("VAEDecode", samples=sampler))
    for seed in (10, 20, 20, 30):
        g.inputs(sampler)["seed"] = seed
        job.run(editor, greys(seed))
    g.inputs(text)["text"] = "an owl"
    job.run(editor, greys(40))
    assert (runs(), stored_greys(1), stored_greys(2)) == ([["a fox"], ["an owl"]], {1: [10, 20, 30]}, {1: [40]})
    assert [one.record.recipe.seed for one in RunFolder(stored(), 1).pictures()[1]] == [10, 20, 30]
    assert job.problems == {editor: []}


@pytest.mark.parametrize(
    "text", ["1. a fox\n2. an owl", "PROMPT 1: a fox\n\nPROMPT 2: an owl", "<think>fox", '["a", "b"]', "Error: 404"]
)
@pytest.mark.parametrize("is_wired", [False, True])
def test_text_is_one_prompt_whatever_it_looks_like(job, g, text, is_wired):
    editor = job.editor(g.picture(positive=g.text(text)))
    job.run(editor, greys(10, 20), prompt=[text] if is_wired else [], num_prompts=2)
    assert (runs(), stored_greys(1)) == ([[text]], {1: [10, 20]})


def test_each_branch_of_a_batch_has_its_own_prompt(job, g):
    foxes = g.picture(latent_image=g.latent(2))
    owl, computed = (g.picture(positive=g.text(text)) for text in ("an owl", g.llm()))
    editor = job.editor(g("BatchImagesNode", image0=foxes, image1=owl, image2=computed, image3=g.picture(2)))
    job.run(editor, greys(10, 20, 30, 40, 50))
    assert (runs(), stored_greys(1)) == ([["a fox", "an owl", ""]], {1: [10, 20, 50], 2: [30], 3: [40]})
    assert len(job.problems[editor]) == 1


def test_pictures_that_may_be_from_either_prompt_are_under_neither(job, g):
    both = g("ImageBatch", image1=g.picture(), image2=g.picture(positive=g.text("an owl")))
    editor = job.editor(g("ShuffleImages", images=both))
    job.run(editor, greys(10, 20))
    assert (runs(), stored_greys(1)) == ([[""]], {1: [10, 20]})
    assert "does not show which text" in job.problems[editor][0]


@pytest.mark.parametrize(
    "computed",
    [
        lambda g: g.llm(),
        lambda g: g("StringConcatenate", string_a="a fox", string_b=output(g(READER, session_id="s"), 5)),
    ],
)
def test_computed_text_is_asked_for_and_the_pictures_are_kept(job, g, computed):
    text = computed(g)
    editor = job.editor(g.picture(positive=g.text(g("Reroute", value=text))))
    for level in (10, 10, 20):
        job.run(editor, greys(level))
    assert (runs(), stored_greys(1)) == ([[""]], {1: [10, 20]})
    (problem,) = job.problems[editor]
    assert f'"{g.api[text[0]]["class_type"]}" (#{text[0]})' in problem and "prompt input" in problem
    judge(1, 1, 0, 5)
    assert read()[2] == 1

    g.api[editor]["inputs"]["prompt"] = text
    job.run(editor, greys(30), prompt=["a fox, ink"])
    assert (runs(), stored_greys(2), job.problems[editor]) == ([[""], ["a fox, ink"]], {1: [30]}, [])


def test_unknown_texts_share_a_run_only_while_the_nodes_behind_them_stay_the_same(job, g):
    reply = g.llm()
    sampler = g.sampler(positive=g.text(reply))
    editor = job.editor(g("VAEDecode", samples=sampler))
    for level, changed in ((10, sampler), (20, sampler), (30, reply), (40, sampler)):
        g.inputs(changed)["seed"] = level
        job.run(editor, greys(level))
    assert (stored_greys(1), stored_greys(2)) == ({1: [10, 20]}, {1: [30, 40]})


def test_loaded_pictures_have_a_run_each(job, g):
    loaded = g("LoadImage")
    editor = job.editor(loaded)
    for level in (10, 10, 20):
        g.inputs(loaded)["image"] = f"{level}.png"
        job.run(editor, greys(level))
    assert (runs(), stored_greys(1), stored_greys(2)) == ([[""], [""]], {1: [10]}, {1: [20]})


def test_a_prompt_that_is_left_blank_is_no_problem(job, g):
    job.run(editor := job.editor(g.picture(positive=g.text(""))), greys(10))
    assert (runs(), stored_greys(1), job.problems[editor]) == ([[""]], {1: [10]}, [])


def test_a_reply_of_several_prompts_that_is_sampled_as_one_is_pointed_out(job, g):
    reply = g.llm()
    job.run(editor := job.editor(g.picture(positive=g.text(reply)), prompt=reply), greys(10), prompt=[TWO])
    assert runs() == [[TWO]] and "sampled as one" in job.problems[editor][0]


def test_the_run_that_follows_a_focus_uses_it_up(job, g, api):
    reader = g(READER, session_id="s")
    reply = g.llm(system=output(reader, 4))
    editor = job.editor(g.picture(positive=g.text(reply)), prompt=reply)
    job.run(editor, greys(10), prompt=["a fox"])
    api.post("focus", session="s", run=1, prompt=1, image=0)
    job.start(reader[0])
    assert "a fox" in read().system_prompt and load().focus
    job.run(editor, greys(20), prompt=["a fox cub"])
    assert load().focus is None


def test_a_wired_prompt_that_is_blank_loses_no_picture(job, g):
    job.run(job.editor(g.picture(), prompt=g.llm()), greys(10), prompt=[" "])
    assert (runs(), stored_greys(1)) == ([[""]], {1: [10]})


def test_a_whole_reply_on_the_prompt_input_is_pointed_out(job, g):
    reply = g.llm()
    editor = job.editor(g.picture(positive=g.text(g(PROMPT_LIST, text=reply))), prompt=reply)
    job.run(editor, greys(10), greys(20), prompt=["1. a fox\n2. an owl"])
    assert "Connect the Prompt List's prompts" in job.problems[editor][0]


def test_two_editors_of_one_session_each_add_to_their_own_run(job, g):
    owl = g.text("an owl")
    editors = job.editor(g.picture()), job.editor(g.picture(positive=owl))
    for level in (20, 30, 40):
        g.inputs(owl)["text"] = "an owl" if level < 40 else "a hare"
        job.run(editors[0], greys(10))
        job.run(editors[1], greys(level))
    assert runs() == [["a fox"], ["an owl"], ["a hare"]]
    assert [stored_greys(run) for run in (1, 2, 3)] == [{1: [10]}, {1: [20, 30]}, {1: [40]}]


def test_liked_pictures_that_are_upscaled_stay_under_their_prompt(job, g):
    first = job.editor(g.picture())
    second = job.editor(g("ImageScaleBy", image=[first, 0]))
    job.run(first, greys(10, 20))
    job.run(second, greys(21))
    assert (runs(), stored_greys(1)) == ([["a fox"]], {1: [10, 20, 21]})


def test_a_pause_gives_the_liked_pictures_of_this_job(job, g):
    editor = job.editor(g.picture())
    job.run(editor, greys(10, 20, 30))
    judge(1, 1, 0, 5)
    judge(1, 1, 2, 4)
    liked = job.run(editor, greys(20, 30), mode="blocking", timeout_seconds=0.01)
    assert [int(image.mean() * 255) for image in liked] == [30]


def test_the_stored_workflow_has_the_typed_prompt_and_no_editor(job, g):
    job.run(job.editor(g.picture(7)), greys(10))
    (picture,) = (folder := RunFolder(stored(), 1)).pictures()[1]
    again = json.loads(new_pictures.unpacked(folder, 1, 0, picture.version))["prompt"]
    assert {"text": "a fox"} in [one["inputs"] for one in again.values()] and EDITOR not in str(again)


class VideoFromComponents:
    """As ComfyUI's, whose encoder does not always give the same bytes."""

    def __init__(self, quality, *levels, sound=0.0):
        self._quality, self.images, self.frame_rate = quality, greys(*levels), 8
        self.audio = {"waveform": torch.full((1, 1, 8), sound)}

    def get_components(self):
        return self

    def save_to(self, path, **_):
        with av.open(path, "w") as container:
            stream = container.add_stream("h264", rate=8, width=16, height=16, options={"crf": str(self._quality)})
            for image in self.images:
                container.mux(stream.encode(av.VideoFrame.from_ndarray((image * 255).byte().numpy())))
            container.mux(stream.encode())


def test_a_clip_is_known_by_its_frames_and_sound_however_it_is_encoded(job, g):
    editor = g(EDITOR, session_id="s", video=g("CreateVideo", images=g.picture()))[0]
    made = VideoFromComponents
    counts = []
    for clip in (made(20, 10, 90), made(30, 10, 90), made(20, 10, 200), made(20, 10, 90, sound=0.5)):
        job.run(editor, video=clip)
        counts.append(len(stored_greys(1)[1]))
    assert (runs(), counts) == ([["a fox"]], [1, 1, 2, 3])


def test_an_editor_with_no_pictures_stores_nothing(job, g):
    job.run(g(EDITOR, session_id="s")[0])
    assert load().runs == {}


def test_a_writer_on_another_session_is_not_passed_over(job, g, caplog):
    g(WRITER, session_id="other", prompt="a fox")
    job.run(job.editor(g.picture()), greys(10))
    assert load().runs == {} and "Connect the Writer's session_id" in caplog.text


@pytest.mark.parametrize("giver", [lambda g: g("PrimitiveString", value="a fox"), lambda g: g("Wildcards", seed=1)])
def test_a_short_prompt_from_a_bypassed_writer_names_no_session(job, g, giver):
    text = giver(g)
    with pytest.raises(InvalidInput, match="Writer is bypassed"):
        job.run(job.editor(g.picture(positive=g.text(text)), session_id=text), greys(10), session="a fox")
