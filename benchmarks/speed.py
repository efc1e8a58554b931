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
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from statistics import median
from typing import Any

from aiohttp import web

from comfyui_session_memory import comfy_host
from comfyui_session_memory.context_manager import ContextManager
from comfyui_session_memory.session_core.http import serving
from comfyui_session_memory.session_core.nodes.studio import Studio
from comfyui_session_memory.session_memory import Favorites, Pick, PromptList

sys.path.append(str(Path(__file__).parents[1] / "tests"))

import speed_history
import speed_import
import speed_pictures
from baseline import Baseline
from support import announced_address, fetch, stop
from support.nodes import another_worker, rate, read, review, stored, write
from support.server import Server
from timing import Action, row, table, timed
from workloads import document, picture, prompts, reply


async def nothing(request: web.Request) -> web.Response:
    if "wait" in request.query:
        await asyncio.sleep(1)
    return web.json_response({})


def _chromium() -> Any:
    from support import browser

    return browser.chromium()


class Bench:
    """One session of a given size, in our store and in the baseline's, each behind the same HTTP server."""

    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs, self.rng, self.turn = folder, runs, random.Random(1), count()
        self.baseline = Baseline(folder / "baseline", document(runs))
        self.studio = comfy_host.studio = Studio(folder / "store")
        self.studio.library.root.mkdir()
        shutil.copy(self.baseline.path, self.studio.library.root / "s.json")
        batch = picture(1024)
        for _ in range(30):
            write(reply(prompts(self.rng)))
            review([batch], keep_originals="none")
        self.latest = runs + 30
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
        """At a random place, and never the stars that it has, so that it is always written."""
        run, prompt = self.rng.randint(1, self.runs), self.rng.randint(1, 4)
        stars = stored().load().runs[run].prompts[prompt - 1].rating
        return {"run": run, "prompts": {str(prompt): {"rating": stars % 5 + 1}}}

    def rate(self) -> None:
        rating = self.rating()
        ((prompt, fields),) = rating["prompts"].items()
        rate(rating["run"], prompt, **fields)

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
            "Open a run": f"run?session=s&run={self.latest}&predicted=0",
            "Open a run, with predicted stars": f"run?session=s&run={self.latest}",
            "Image preview": f"image?session=s&run={self.latest}&prompt=1&image=0&size=500",
            "History, first page": "history?session=s",
            "History, most promising first": "history?session=s&order=promising",
            "Search": "history?session=s&search=glacier+linocut",
            "Next unrated prompt": "unrated?session=s",
            "Repeats": f"repeats?session=s&run={self.latest}",
            "Taste": "taste?session=s",
            "Export JSONL": "export_rated?session=s",
            "Export zip": "export?session=s",
        }
        return {
            "Open a run with its repeats": lambda: (self.ask(gets["Open a run"]), self.ask(gets["Repeats"])),
            **{name: lambda route=route: self.ask(route) for name, route in gets.items()},
            "Open a run after another process wrote": lambda: (self.touch(), self.ask("run?session=s&predicted=0")),
            "Save a rating": lambda: self.ask("feedback", self.rating()),
            "What the LLM will read": lambda: self.ask("briefing", {}),
            "Import zip": lambda: self.ask("import", archive),
            "Duplicate": lambda: self.ask("duplicate", {"to": f"copy{next(self.turn)}"}),
        }

    def nodes(self) -> dict[str, Action]:
        story, text = str(self.folder / "story.txt"), reply(prompts(self.rng))
        Path(story).write_text("\n\n".join(f"PROMPT: {text[10:600]}\nSTATE: {n}" for n in range(self.runs)))
        manage, offered = ContextManager().manage, [one for _ in range(3) for one in prompts(self.rng)]
        return {
            "Reader": read,
            "Writer": lambda: write(f"{text} {next(self.turn)}"),
            "Favorites": lambda: Favorites().pick("s", 4, 4),
            "Pick, 4 of 12 prompts": lambda: Pick().pick(["s"], [4], offered),
            "Prompt List": lambda: PromptList().split(text, 0),
            "Context Manager, read": lambda: manage(story, 3, "Read_Context", False),
            "Context Manager, append": lambda: manage(
                story, self.runs, "Append_and_Prune", False, str(next(self.turn))
            ),
            "First load of the file": lambda: another_worker().load(),
        }

    def rating_while(self, route: str) -> float:
        """A rating's time over HTTP while another client asks for `route` without a break."""
        done = threading.Event()

        def browse() -> None:
            while not done.is_set():
                fetch(f"{self.server.url}/session_memory/{route}")

        (browsing := threading.Thread(target=browse)).start()
        (taken,) = timed(lambda: self.ask("feedback", self.rating()), before=lambda: time.sleep(0.1), repeats=9)
        done.set()
        browsing.join()
        return taken

    def first_paint(self) -> float:
        with _chromium() as chromium:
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
        with _chromium() as chromium:
            page = chromium.new_page()
            page.goto(f"{self.server.url}{serving.PAGE}?session=s")
            page.get_by_role("button", name="History").click()
            page.wait_for_selector(".sm-runs")
            return sorted(page.evaluate(script, self.runs))

    def serve_command(self) -> None:
        command = [
            sys.executable,
            "-c",
            f"import {serving.__name__} as s; s.main()",
            "serve",
            self.studio.library.root,
            "--port",
            "0",
        ]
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


def compare(folder: Path, with_browser: bool) -> None:
    bench = Bench(folder, 1000)
    table(f"Work ({bench.baseline.path.stat().st_size / 1e6:.1f} MB session)", "Baseline, ms", "Ours, ms", "Speed-up")
    for name, (old, ours) in bench.side_by_side():
        row(name, old, ours, f"{old / ours:.1f}x")
    (floor,) = timed(lambda: bench.ask("nothing"), before=bench.baseline.read)
    row("An HTTP route that does nothing", "", floor, "")
    row("Save a rating after another process wrote", "", *timed(bench.rate, before=bench.touch), "")

    table("Route, at 1,000 runs", "Longest stall of the event loop, ms")
    for name, action in bench.routes().items():
        row(name, max(bench.rate() or bench.longest_stall(action) for _ in range(5)))
    copies = [json.loads(bench.ask("duplicate", {"to": f"cold{n}"}))["session"] for n in range(5)]
    stalls = [bench.longest_stall(partial(bench.ask, f"run?session={name}&predicted=0")) for name in copies]
    row("Open a run of a session not yet in memory", max(stalls))
    if with_browser:
        frames = bench.scrolling()
        print(
            f"\nScrolling History: {median(frames):.0f} ms a frame; 99% within {frames[len(frames) * 99 // 100]:.0f} ms"
        )
    bench.server.stop()


def scale(folder: Path, sizes: list[int], with_browser: bool) -> None:
    results: dict[str, list[float]] = {}
    for runs in sizes:
        bench = Bench(folder / str(runs), runs)
        for name, action in (bench.routes() | bench.nodes() | {"`serve`, until ready": bench.serve_command}).items():
            results.setdefault(name, []).extend(timed(action, before=bench.rate, repeats=3))
        if with_browser:
            results.setdefault("Panel, first paint", []).append(bench.first_paint())
        bench.server.stop()
    table("Milliseconds, just after a rating", *(f"{runs:,} runs" for runs in sizes))
    for name, times in results.items():
        row(name, *times)


def browsing(folder: Path, runs: int) -> None:
    bench = Bench(folder, runs)
    table(f"A rating over HTTP at {runs:,} runs, while another client", "Milliseconds", "Against none")
    alone = bench.rating_while("nothing?wait=1")
    row("is idle", alone, "")
    routes = {
        "opens a run's repeats, from cold": f"repeats?session=s&run={bench.latest}",
        "pages through History": "history?session=s&offset=10",
        "searches": "history?session=s&search=glacier+linocut",
        "looks at Taste": "taste?session=s",
        "exports the ratings": "export_rated?session=s",
    }
    for name, route in routes.items():
        row(name, taken := bench.rating_while(route), f"{taken / alone:.1f}x")
    bench.server.stop()


def memory(folder: Path) -> None:
    """In a process of its own, which has held nothing else."""
    folder.mkdir()
    data = json.dumps(document(1000))
    for number in range(48):
        (folder / f"s{number}.json").write_text(data)
    script = """import resource, sys, pathlib
from comfyui_session_memory import comfy_host, session_memory
comfy_host.studio = type(comfy_host.studio)(pathlib.Path(sys.argv[1]))
for number in range(48):
    session_memory.Reader().read(f"s{number}", False, 0)
    print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() >> 20)"""
    sizes = subprocess.check_output([sys.executable, "-c", script, folder], text=True).split()
    counts = (1, 6, 12, 24, 48)
    table("Sessions of 1,000 runs read", *map(str, counts))
    row("The process, MB", *(sizes[number - 1] for number in counts))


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
    parser.add_argument("--files", type=int, nargs="*", default=[2000, 20_000], help="to import; 0.9 MB of disk each")
    parser.add_argument("--no-browser", action="store_true", help="leave out the panel's timings")
    parts: dict[str, Callable[[Path], None]] = {
        "writes": lambda folder: compare(folder, not args.no_browser),
        "pictures": speed_pictures.compare,
        "import": lambda folder: speed_import.compare(folder, args.files),
        "scale": lambda folder: scale(folder, args.sizes, not args.no_browser),
        "browsing": lambda folder: browsing(folder, max(args.sizes)),
        "history": lambda folder: speed_history.measure(folder, not args.no_browser),
        "memory": memory,
        "start-up": start_up,
    }
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    args = parser.parse_args()
    for name in args.only:
        # Not in the system's temporary folder, which may be in memory, where fsync costs nothing.
        with tempfile.TemporaryDirectory(prefix=".bench-", dir=Path.cwd()) as folder:
            parts[name](Path(folder, name))


if __name__ == "__main__":
    main()
