"""Time the nodes, routes and panel beside the baseline. docs/benchmarks.md has the method and the figures."""

import argparse
import asyncio
import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import torch
from aiohttp import web

from comfyui_session_memory import comfy_host
from comfyui_session_memory.context_manager import ContextManager
from comfyui_session_memory.session_core.http import serving
from comfyui_session_memory.session_core.nodes import tensors
from comfyui_session_memory.session_core.nodes.studio import Studio
from comfyui_session_memory.session_core.store import picture_files
from comfyui_session_memory.session_core.text import tokens
from comfyui_session_memory.session_memory import Favorites, PromptList

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from baseline import Baseline
from simulation import HELD_OUT, hidden_taste, synthetic_prompt
from support import announced_address, browser, stop
from support.nodes import rate, read, review, write
from support.server import Server

Action = Callable[[], object]
WORDS = tokens.WORDS_FILE.read_text("ascii").split()[-12_000::3]
WORD_WEIGHTS = [1 / rank for rank in range(5, len(WORDS) + 5)]
RATER = hidden_taste(HELD_OUT, random.Random(0))


def prompts(rng: random.Random) -> list[str]:
    """Four of about 600 characters: a synthetic prompt, then clauses of words with a natural spread of frequency."""

    def one() -> str:
        words = rng.choices(WORDS, WORD_WEIGHTS, k=60)
        return ", ".join([synthetic_prompt(HELD_OUT, rng), *(" ".join(words[at : at + 6]) for at in range(0, 60, 6))])

    return [one() for _ in range(4)]


def reply(texts: list[str]) -> str:
    return "\n\n".join(f"PROMPT {number}: {text}" for number, text in enumerate(texts, 1))


def document(runs: int) -> dict[str, Any]:
    """In the earlier pack's format, with every prompt rated and one in ten annotated."""
    rng, entries, feedback = random.Random(runs), [], {}
    for run in range(1, runs + 1):
        texts, header = prompts(rng), f"--- RUN {run} ---\n"
        entries.append({"prompt": f"{header}{reply(texts)}\n", "summary": f"{header}{texts[0][:450]}\n"})
        notes = [" ".join(rng.choices(WORDS, k=6)) if rng.random() < 0.1 else "" for _ in texts]
        given = {str(n + 1): {"rating": RATER.rate(text, rng), "notes": notes[n]} for n, text in enumerate(texts)}
        feedback[str(run)] = {"prompts": given}
    return {"run_count": runs, "entries": entries, "feedback": feedback}


def picture(side: int, batch: int = 4) -> torch.Tensor:
    smooth = torch.nn.functional.interpolate(torch.rand(batch, 3, 48, 48), (side, side), mode="bicubic")
    return smooth.permute(0, 2, 3, 1).contiguous().add_(0.03 * torch.randn(batch, side, side, 1))


def timed(*actions: Action, before: Action = lambda: None, repeats: int = 15) -> list[float]:
    """Median milliseconds. The actions take turns, so that they meet the same machine; the first turn is a warm-up."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(repeats + 1):
        for action, taken in zip(actions, times, strict=True):
            before()
            # Otherwise our fsync would pay for what the baseline has left unwritten.
            getattr(os, "sync", list)()
            start = time.perf_counter()
            action()
            taken.append(1000 * (time.perf_counter() - start))
    return [median(taken[1:]) for taken in times]


async def nothing(_: web.Request) -> web.Response:
    return web.json_response({})


class Bench:
    """One session of a given size, in our store and in the baseline's, each behind the same HTTP server."""

    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs, self.rng, self.turn = folder, runs, random.Random(1), count()
        self.baseline = Baseline(folder / "baseline", document(runs))
        self.studio = comfy_host.studio = Studio(folder / "store")
        self.studio.library.root.mkdir()
        shutil.copy(self.baseline.path, self.studio.library.root / "s.json")
        (jpeg,) = tensors.encoded(picture(1024, 1))
        for run in list(self.studio.library.load("s").runs.values())[-30:]:
            for prompt in range(1, 5):
                picture_files.add(self.studio.library, "s", run, prompt, jpeg)
        self.server = Server(self._application)
        self.connection = http.client.HTTPConnection("127.0.0.1", self.server.port)

    def _application(self) -> web.Application:
        app = serving.application(self.studio)
        app.router.add_get("/session_memory/baseline_run", self.baseline.get_run)
        app.router.add_post("/session_memory/baseline_feedback", self.baseline.post_feedback)
        app.router.add_get("/session_memory/nothing", nothing)
        return app

    def ask(self, route: str, body: dict[str, Any] | bytes | None = None) -> bytes:
        kind = "application/zip" if isinstance(body, bytes) else "application/json"
        data = json.dumps({"session": "s", **body}) if isinstance(body, dict) else body
        self.connection.request(
            "GET" if data is None else "POST", f"/session_memory/{route}", data, {"Content-Type": kind}
        )
        response = self.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(content)
        return content

    def rating(self) -> dict[str, Any]:
        """Never the same as the last, so that it is always written."""
        return {"run": self.runs, "prompts": {"1": {"rating": next(self.turn) % 5 + 1}}}

    def rate(self) -> None:
        rate(self.runs, 1, next(self.turn) % 5 + 1)

    def touch(self) -> None:
        """The store must then read the file again."""
        os.utime(self.studio.library.files("s").document)

    def side_by_side(self) -> Iterator[tuple[str, list[float]]]:
        replies = iter([reply(prompts(self.rng)) for _ in range(32)])
        old, run = self.baseline, f"session=s&run={self.runs}"
        yield "Write a run", timed(lambda: old.write(next(replies), "x" * 450), lambda: write(next(replies), "x" * 450))
        yield "Save a rating", timed(lambda: old.rate(self.runs, 4), self.rate)
        bursts = timed(
            lambda: [old.rate(self.runs, 4) for _ in range(20)], lambda: [self.rate() for _ in range(20)], repeats=3
        )
        yield "Save a rating, 20 back to back (each)", [burst / 20 for burst in bursts]
        yield (
            "Save a rating over HTTP",
            timed(lambda: self.ask("baseline_feedback", self.rating()), lambda: self.ask("feedback", self.rating())),
        )
        yield "Reader after a rating", timed(old.read, read, before=self.rate)
        yield "Open a run over HTTP", timed(lambda: self.ask(f"baseline_run?{run}"), lambda: self.ask(f"run?{run}"))

    def routes(self) -> dict[str, Action]:
        archive = self.ask("export?session=s")
        gets = {
            "Open a run": f"run?session=s&run={self.runs}",
            "Image preview": f"image?session=s&run={self.runs}&prompt=1&image=0&size=500",
            "History, first page": "history?session=s",
            "Search": "history?session=s&search=glacier+linocut",
            "Next unrated prompt": "unrated?session=s",
            "Repeats": f"repeats?session=s&run={self.runs}",
            "Taste": "taste?session=s",
            "Export JSONL": "export_rated?session=s",
            "Export zip": "export?session=s",
        }
        return {
            **{name: lambda route=route: self.ask(route) for name, route in gets.items()},
            "Open a run after another process wrote": lambda: (self.touch(), self.ask("run?session=s")),
            "Save a rating": lambda: self.ask("feedback", self.rating()),
            "What the LLM will read": lambda: self.ask("briefing", {}),
            "Import zip": lambda: self.ask("import", archive),
            "Duplicate": lambda: self.ask("duplicate", {"to": f"copy{next(self.turn)}"}),
        }

    def nodes(self) -> dict[str, Action]:
        story, text = str(self.folder / "story.txt"), reply(prompts(self.rng))
        Path(story).write_text("\n\n".join(f"PROMPT: {text[10:600]}\nSTATE: {n}" for n in range(self.runs)))
        manage = ContextManager().manage
        return {
            "Reader": read,
            "Writer": lambda: write(f"{text} {next(self.turn)}"),
            "Favorites": lambda: Favorites().pick("s", 4, 4),
            "Prompt List": lambda: PromptList().split(text, 0),
            "Context Manager, read": lambda: manage(story, 3, "Read_Context", False),
            "Context Manager, append": lambda: manage(
                story, self.runs, "Append_and_Prune", False, str(next(self.turn))
            ),
            "First load of the file": lambda: Studio(self.studio.library.root).store.load("s"),
        }

    def first_paint(self) -> float:
        with browser.chromium() as chromium:
            page = chromium.new_page()

            def paint() -> None:
                page.goto(f"{self.server.url}{serving.PAGE}?session=s")
                page.wait_for_selector(".sm-card")

            return timed(paint, repeats=5)[0]

    def scrolling(self) -> list[float]:
        """The milliseconds that each frame takes while History is flung from the first run to the last."""
        script = """async (runs) => {
            const [list, frames] = [document.querySelector(".sm-runs"), []];
            for (let last = await new Promise(requestAnimationFrame); list.childElementCount < runs; ) {
                list.parentElement.scrollTop += 200;
                const now = await new Promise(requestAnimationFrame);
                frames.push(now - last);
                last = now;
            }
            return frames;
        }"""
        with browser.chromium() as chromium:
            page = chromium.new_page()
            page.goto(f"{self.server.url}{serving.PAGE}?session=s")
            page.get_by_role("button", name="History").click()
            return sorted(page.evaluate(script, self.runs))

    def serve_command(self) -> None:
        command = [Path(sys.executable).with_name("session-memory"), "serve", self.studio.library.root, "--port", "0"]
        stop(announced_address(command)[0])

    def longest_stall(self, action: Action) -> float:
        """The longest that a 1 ms timer on the server's event loop is kept waiting, in milliseconds."""
        ticks: list[float] = []

        async def tick() -> None:
            while True:
                ticks.append(time.perf_counter())
                await asyncio.sleep(0.001)

        ticking = asyncio.run_coroutine_threadsafe(tick(), self.server.loop)
        time.sleep(0.01)
        action()
        time.sleep(0.01)
        ticking.cancel()
        return 1000 * max(later - earlier for earlier, later in pairwise(list(ticks)))


def row(*cells: object) -> None:
    text = (f"{cell:,.{int(cell < 100)}f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(text) + " |", flush=True)


def table(*heads: str) -> None:
    print()
    row(*heads)
    row(*["---"] * len(heads))


def compare_thumbnails(baseline: Baseline, side: int) -> None:
    batch = picture(side)

    def with_older_torch() -> None:
        with mock.patch.object(tensors, "_torch_has_lanczos", lambda: False):
            review([batch], "pictures")

    old, ours, older = timed(
        lambda: baseline.thumbnails(batch), lambda: review([batch], "pictures"), with_older_torch, repeats=7
    )
    row(f"Thumbnails of 4 images, {side} px square", old, ours, f"{old / ours:.1f}x")
    row("the same, without torch's Lanczos", old, older, f"{old / older:.1f}x")


def compare(folder: Path) -> None:
    bench = Bench(folder, 1000)
    table(f"Work ({bench.baseline.path.stat().st_size / 1e6:.1f} MB session)", "Baseline, ms", "Ours, ms", "Speed-up")
    for name, (old, ours) in bench.side_by_side():
        row(name, old, ours, f"{old / ours:.1f}x")
    (floor,) = timed(lambda: bench.ask("nothing"), before=bench.baseline.read)
    row("An HTTP route that does nothing", "", floor, "")
    row("Save a rating after another process wrote", "", *timed(bench.rate, before=bench.touch), "")
    write(session="pictures")
    for side in (1024, 2048, 4096):
        compare_thumbnails(bench.baseline, side)

    table("Route, at 1,000 runs", "Longest stall of the event loop, ms")
    for name, action in bench.routes().items():
        row(name, max(bench.rate() or bench.longest_stall(action) for _ in range(5)))
    copies = [json.loads(bench.ask("duplicate", {"to": f"cold{n}"}))["session"] for n in range(5)]
    stalls = [bench.longest_stall(partial(bench.ask, f"run?session={name}")) for name in copies]
    row("Open a run of a session not yet in memory", max(stalls))
    frames = bench.scrolling()
    print(f"\nScrolling History: {median(frames):.0f} ms a frame; 99% within {frames[len(frames) * 99 // 100]:.0f} ms")
    bench.server.stop()


def scale(folder: Path, sizes: list[int]) -> None:
    results: dict[str, list[float]] = {}
    for runs in sizes:
        bench = Bench(folder / str(runs), runs)
        for name, action in (bench.routes() | bench.nodes() | {"`serve`, until ready": bench.serve_command}).items():
            results.setdefault(name, []).extend(timed(action, before=bench.rate, repeats=5))
        results.setdefault("Panel, first paint", []).append(bench.first_paint())
        bench.server.stop()
    table("Milliseconds, just after a rating", *(f"{runs:,} runs" for runs in sizes))
    for name, times in results.items():
        row(name, *times)


def start_up(folder: Path) -> None:
    """The pack's import, after what ComfyUI has already loaded."""
    script = """import time, aiohttp.web, numpy, PIL.Image, torch
start = time.perf_counter(); import comfyui_session_memory; print(1000 * (time.perf_counter() - start))"""
    caching = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder)}
    times = [float(subprocess.check_output([sys.executable, "-c", script], env=caching)) for _ in range(6)]
    print(f"\nImporting the pack: {median(times[1:]):.0f} ms; {times[0]:.0f} ms the first time, which compiles it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[30, 1000, 10_000], help="runs a session, for scaling")
    args = parser.parse_args()
    # Not in the system's temporary folder, which may be in memory, where fsync costs nothing.
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=Path.cwd()) as folder:
        compare(Path(folder, "compare"))
        scale(Path(folder), args.sizes)
        start_up(Path(folder, "bytecode"))


if __name__ == "__main__":
    main()
