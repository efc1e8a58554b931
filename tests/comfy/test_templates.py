"""Every template, opened in a laptop's window as the template browser opens it, and run with stand_ins.py."""

import io
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

from support import comfy as real
from support import eventually, fetch
from support.artist import EDITOR, READER, TEMPLATES, Artist
from support.browser import open_comfy

ALL = {path.stem: json.loads(path.read_bytes()) for path in sorted(TEMPLATES.glob("*.json"))}
LOCAL, HOSTED = "Local LLM", "Hosted LLM with a summarizer"
LOOP, UPSCALE = "The loop (no model)", "Pause, pick and upscale"
FOLDERS = {
    "CheckpointLoaderSimple": "checkpoints",
    "CLIPLoader": "text_encoders",
    "UNETLoader": "diffusion_models",
    "VAELoader": "vae",
}
WINDOW = {"width": 1366, "height": 650}
RULE = "Never show a bicycle."


@pytest.fixture(scope="module")
def running(make_base):
    base = make_base()
    real.copy_pack(base / "custom_nodes" / "session-memory")
    shutil.copy(Path(__file__).with_name("stand_ins.py"), base / "custom_nodes")
    for node in (node for template in ALL.values() for node in template["nodes"] if node["type"] in FOLDERS):
        (folder := base / "models" / FOLDERS[node["type"]]).mkdir(parents=True, exist_ok=True)
        (folder / node["widgets_values"][0]).touch()
    with real.started(base) as comfy:
        assert (base / "stood_in").exists(), (base / "log.txt").read_text(errors="replace")
        yield comfy


@pytest.fixture(scope="module")
def laptop(browser, running):
    page = browser.new_page(viewport=WINDOW)
    open_comfy(page, running, **{"Comfy.Validation.Workflows": True, "Comfy.Minimap.Visible": True})
    page.evaluate("app.api.addEventListener('session_memory.problems', ({ detail }) => window.flags.push(detail))")
    yield page
    page.context.close()


class Newcomer(Artist):
    def choose(self, name):
        known = self.comfy.get("object_info")
        kinds = {node["type"] for node in ALL[name]["nodes"]} - {"MarkdownNote"}
        if (missing := kinds - known.keys()) and self.comfy.versions["comfyui_version"] < "0.33":
            pytest.skip(f"this ComfyUI is older than {missing}")
        assert [kind for kind in kinds if known[kind].get("deprecated") or known[kind].get("api_node")] == []
        assert name in self.comfy.get("workflow_templates")["session-memory"]
        for file in ("heard.jsonl", "hold", "holding", "failure"):
            (self.comfy.base / file).unlink(missing_ok=True)
        # A template fresh from the browser gets names of its own.
        script = """async ([graph, name]) => {
            window.flags = [];
            await app.loadGraphData(graph, true, true, name, { openSource: "template" });
        }"""
        self.page.evaluate(script, [ALL[name], name])
        expect(self.root).to_contain_text("No runs yet")
        self.session = self.widget(EDITOR, "session_id")
        return self

    def queue(self):
        with self.page.expect_response("**/prompt") as answer:
            self.run()
        assert answer.value.ok and not answer.value.json()["node_errors"], answer.value.text()
        return answer.value.json()["prompt_id"]

    def finish(self):
        """Presses Run, and waits until the job has succeeded or is waiting for a review."""
        job = self.queue()
        eventually(lambda: self.comfy.pauses() or self.comfy.get(f"history/{job}"), 90)
        return self.comfy.pauses() or self.comfy.outputs(job)

    def settle(self):
        eventually(lambda: not any(self.comfy.get("queue").values()), 90)

    def go_on(self):
        for pause in self.comfy.pauses():
            self.comfy.post("session_memory/resume", token=pause["token"])
        self.settle()

    def heard(self, role, field="text"):
        path = self.comfy.base / "heard.jsonl"
        lines = map(json.loads, path.read_text("utf-8").splitlines() if path.exists() else ())
        return [line[field] for line in lines if line["role"] == role]

    def prompts(self, **query):
        return self.comfy.run(self.session, **query)["prompts"]

    def teach(self):
        """Returns the prompt that got five stars."""
        self.comfy.rate(self.session, 1, {2: 5})
        self.comfy.post("session_memory/rule", session=self.session, new=RULE)
        return self.prompts(run=1)[1]["text"]

    def problems(self):
        return {flag["node"]: flag["problems"] for flag in self.page.evaluate("flags")}

    def rewire(self, source, output, target, name):
        """`source` and `target` are each a node's kind or title."""
        script = """([source, output, target, name]) => {
            const [from, to] = [source, target].map(key => app.graph.nodes.find(n => [n.type, n.title].includes(key)));
            from.connect(output, to, to.inputs.findIndex(input => input.name === name));
        }"""
        self.page.evaluate(script, [source, output, target, name])


@pytest.fixture
def user(laptop, comfy):
    yield (newcomer := Newcomer(laptop, comfy, False))
    comfy.post("queue", clear=True)
    comfy.post("interrupt")
    newcomer.settle()
    laptop.unroute_all()
    laptop.keyboard.press("Escape")


def is_in_plain_view(locator):
    """Whether it is near its full size, inside the window, and under nothing else."""
    return locator.evaluate(
        """(element) => {
            const { left, right, top, bottom, width } = element.getBoundingClientRect();
            const corners = [left + 8, right - 8].flatMap(x => [[x, top + 8], [x, bottom - 8]]);
            const above = corners.map(([x, y]) => document.elementFromPoint(x, y));
            return width > 0.9 * element.offsetWidth && above.every(one => element.contains(one));
        }"""
    )


@pytest.mark.parametrize("name", ALL)
def test_each_opens_readable_and_runs_to_a_first_rating(user, name, tmp_path):
    page = user.choose(name).page
    expect(page.get_by_text("Invalid workflow")).to_have_count(0)
    graph = page.evaluate("async () => (await app.graphToPrompt()).output")
    wires = [value for node in graph.values() for value in node["inputs"].values() if isinstance(value, list)]
    assert sorted((int(node), slot) for node, slot in wires) == sorted((at[1], at[2]) for at in ALL[name]["links"])
    note = page.locator(".comfy-markdown:visible")
    expect(note).to_contain_text("Run")
    eventually(lambda: is_in_plain_view(note) and is_in_plain_view(user.root.get_by_text("No runs yet")))
    eventually(lambda: is_in_plain_view(user.footer))
    assert user.root.bounding_box()["y"] > 80

    keep_story_in(page, tmp_path)
    user.finish()
    user.star(1, 4).first.click()
    eventually(lambda: user.stored()[0] == 4)
    user.go_on()
    user.finish()
    assert user.problems() and not any(user.problems().values())


def assert_taught(heard, liked):
    (loved,) = (section for section in heard.split("\n\n") if section.startswith("Prompts the artist loved"))
    assert liked in loved and RULE in heard


@pytest.mark.parametrize("name", [LOCAL, HOSTED, LOOP, UPSCALE])
def test_a_rating_and_a_rule_reach_the_llm(user, name):
    user.choose(name).finish()
    liked = user.teach()
    user.go_on()
    user.finish()
    before, after = user.heard("llm")
    assert "Write exactly 4 prompts" in before and RULE not in before
    assert_taught(after, liked)
    # Qwen thinks unless its turn opens with a finished thought.
    assert after.rstrip().endswith("</think>") == (name == LOCAL)
    assert [len(prompt["pictures"]) for prompt in user.prompts(run=2)] == [1] * 4


@pytest.mark.parametrize("name", [LOCAL, HOSTED, LOOP, UPSCALE])
def test_they_reach_it_after_a_batch_whose_last_pass_was_cancelled(user, name):
    comfy, hold = user.choose(name).comfy, user.comfy.base / "hold"
    user.set_widget(EDITOR, "batch_count", 2)
    if name in (LOCAL, HOSTED):
        # The first pass must be over before decoding is held, so the second is sent when it is.
        first, second = jobs_of_one_click(user)
        comfy.outputs(comfy.post("prompt", **first)["prompt_id"])
        hold.touch()
        comfy.post("prompt", **second)
        eventually((comfy.base / "holding").exists, 90)
    else:
        user.set_widget(EDITOR, "mode", "blocking")
        user.queue()
        eventually(comfy.pauses, 90)
    liked = user.teach()
    comfy.post("interrupt")
    user.settle()
    hold.unlink(missing_ok=True)

    user.queue()
    eventually(lambda: comfy.run(user.session)["run_count"] == 2 and len(user.prompts()[3]["pictures"]) == 2, 90)
    _, after = user.heard("llm")
    assert_taught(after, liked)


def jobs_of_one_click(user):
    """What Run sends, kept from the server."""
    sent = []

    def keep(route):
        sent.append(route.request.post_data_json)
        route.fulfill(json={"prompt_id": f"kept-{len(sent)}", "number": 0, "node_errors": {}})

    user.page.route("**/api/prompt", lambda route: keep(route) if route.request.method == "POST" else route.continue_())
    user.run()
    eventually(lambda: user.page.wait_for_timeout(50) or len(sent) == 2)
    user.page.unroute_all()
    return sent


@pytest.mark.parametrize("name", [LOCAL, HOSTED])
def test_negatives_go_to_their_own_encoder_and_into_the_pictures_workflow(user, name):
    user.choose(name).finish()
    texts, encoded = [prompt["text"] for prompt in user.prompts()], user.heard("encoder")
    assert sorted(encoded) == sorted([*texts, *(f"text, watermark, flaw {n}" for n in range(1, 5))])
    assert "flaw" not in str(texts)
    replay = json.dumps(fetch(user.comfy.url + user.prompts()[2]["pictures"][0]["workflow"])[1]["prompt"])
    assert texts[2] in replay and "flaw 3" in replay and "flaw 1" not in replay


@pytest.mark.parametrize("name", [LOCAL, HOSTED])
def test_an_unlisted_failure_stops_the_job_and_is_shown(user, name):
    comfy = user.choose(name).comfy
    (comfy.base / "failure").write_text("Your plan has run dry.")
    _, error = comfy.result(user.queue())["status"]["messages"][-1]
    assert "Your plan has run dry." in error["exception_message"]
    assert (comfy.run(user.session)["run_count"], user.heard("encoder")) == (0, [])


def test_mistakes_in_wiring_are_flagged_and_cleared_while_the_reader_is_cached(user):
    def said():
        user.finish()
        user.page.wait_for_timeout(300)
        return " ".join(problem for problems in user.problems().values() for problem in problems)

    user.choose(LOCAL).finish()
    user.teach()
    writer, prompt_list = "SessionMemory_Writer", "SessionMemory_PromptList"
    user.rewire(READER, 0, "TextGenerate", "prompt")
    user.rewire("TextGenerate", 0, writer, "prompt")
    user.rewire("TextGenerate", 0, "Positive", "text")
    assert "Connect system_prompt" in (both := said()) and "as one" in both
    user.rewire(READER, 4, "TextGenerate", "prompt")
    user.rewire(prompt_list, 0, "Positive", "text")
    assert said() == ""


def test_a_favorite_becomes_the_reference_image(user):
    user.choose("A favorite as the reference image").finish()
    assert user.heard("encoder", "colours") == [[], []]
    (prompt,) = user.prompts()
    assert prompt["text"].startswith("a small red fox")
    for number in (1, 0):
        stars = {1: {"pictures": {number: {"rating": 5}}}}
        user.comfy.post("session_memory/feedback", session=user.session, run=1, prompts=stars)
        user.finish()
        with Image.open(io.BytesIO(fetch(user.comfy.url + prompt["pictures"][number]["original"])[1])) as liked:
            expected = [level / 255 for level in ImageStat.Stat(liked).mean]
        assert user.heard("encoder", "colours")[-1] == [pytest.approx(expected, abs=0.005)]


def test_the_starter_is_one_node_and_gives_new_pictures_on_each_run(user):
    name = "Start here (no model)"
    assert [node["type"] for node in ALL[name]["nodes"] if "SessionMemory" in node["type"]] == [EDITOR]
    user.choose(name)
    for count in (4, 8):
        user.finish()
        expect(user.root.locator("img")).to_have_count(count)


def test_only_what_is_liked_is_upscaled(user):
    saved_before = set(user.choose(UPSCALE).comfy.base.glob("output/liked*"))
    user.finish()
    user.comfy.rate(user.session, 1, {1: 5, 2: 2, 4: 4})
    user.click("Save Feedback")
    user.settle()
    assert len(set(user.comfy.base.glob("output/liked*")) - saved_before) == 2


def keep_story_in(page, folder):
    """A relative path would start in ComfyUI's own folder."""
    widgets = "app.graph.nodes.flatMap(node => node.widgets ?? []).filter(widget => widget.name === 'file_path')"
    page.evaluate(f"path => {widgets}.forEach(widget => widget.value = path)", str(folder / "story.txt"))


def test_the_story_carries_on_and_shows_its_path(user, tmp_path):
    keep_story_in(user.choose("Story loop").page, tmp_path)
    for chapter in (1, 2, 3):
        user.finish()
        assert f"chapter {chapter}" in user.prompts()[0]["text"] in (tmp_path / "story.txt").read_text()
    expect(user.page.locator(".sm-path").first).to_have_text(str((tmp_path / "story.txt").resolve()))


def test_pick_turns_to_what_is_liked(user):
    user.choose("Keep the best few (no model)").finish()
    expect(user.card(2)).to_contain_text("a harbour, moonlight, linocut")
    user.comfy.rate(user.session, 1, {1: 1, 2: 5, 3: 1, 4: 1})
    user.finish()
    texts = [prompt["text"] for prompt in user.prompts(run=2)]
    assert [("linocut" in text or "moonlight" in text) and "harbour" not in text for text in texts] == [True] * 4
    user.on_node("SessionMemory_Pick", "void node.widgets.at(-1).callback()")
    expect(user.dialog.get_by_role("heading", name=user.session)).to_be_visible()
