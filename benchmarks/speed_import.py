"""An import over HTTP, beside a plain Pillow loop. The server has its own process, so that its memory can be told."""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from PIL import Image

import old_files
from comfyui_session_memory.session_core.store import pixels
from support import announced_address, fetch, stop
from timing import row, table

SAMPLE = 120
POLL_SECONDS = 0.05
RATING_SECONDS = 1
SERVER = """import pathlib, sys
from comfyui_session_memory.session_core.http import serving
studio = serving.Studio(pathlib.Path(sys.argv[1]))
studio.host.outputs = pathlib.Path(sys.argv[2])
serving.serve(serving.application(studio), "127.0.0.1", 0)"""


def plain_loop(paths: list[Path], target: Path, resize: bool) -> float:
    """Milliseconds a file, to the size and quality of the Editor's thumbnails."""
    target.mkdir(exist_ok=True)
    start = time.perf_counter()
    for path in paths:
        with Image.open(path) as image:
            size = pixels.thumbnail_size(*image.size) if resize else image.size
            small = image.resize(size, Image.Resampling.LANCZOS)
            small.save(target / f"{path.stem}.jpg", quality=pixels.QUALITY)
    return 1000 * (time.perf_counter() - start) / len(paths)


class Outcome(NamedTuple):
    job: dict[str, Any]
    seconds: float
    first_rating: float
    """Seconds from the request until a picture had been rated."""
    ratings: list[float]
    """The milliseconds that each took."""


class Server:
    def __init__(self, store: Path, outputs: Path) -> None:
        self.process, url = announced_address([sys.executable, "-c", SERVER, store, outputs])
        self._root = f"{url}/session_memory/"

    def ask(self, route: str, **body: object) -> Any:
        status, answer = fetch(self._root + route, body or None)
        assert status == 200, answer
        return answer

    def peak_megabytes(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10

    def imported(self) -> Outcome:
        """With a rating every second."""
        start, ratings = time.perf_counter(), []
        self.ask("import_pictures", session="s", folder="")
        first = due = 0.0
        while (jobs := self.ask("jobs"))["running"]:
            if jobs["running"][0]["added"] and (now := time.perf_counter()) > due:
                self.ask("feedback", session="s", run=1, prompts={"1": {"rating": len(ratings) % 5 + 1}})
                ratings.append(1000 * (time.perf_counter() - now))
                first, due = first or time.perf_counter() - start, now + RATING_SECONDS
            time.sleep(POLL_SECONDS)
        return Outcome(jobs["ended"][-1], time.perf_counter() - start, first, ratings)


def compare(folder: Path, counts: list[int]) -> None:
    heads = ("Seconds", "A file, ms", "Plain loop, ms", "Speed-up", "Loop without resizing, ms", "Peak memory, MB")
    table("Files", *heads, "First rating, s", "A rating meanwhile, ms (median, worst)", "Again, s")
    for count in counts:
        _compare(folder, count, list(old_files.KINDS), f"{count:,} mixed")
    for kind in old_files.KINDS:
        _compare(folder, min(counts) // 4, [kind], f"{min(counts) // 4:,} {kind}")


def _compare(folder: Path, count: int, kinds: list[str], name: str) -> None:
    sample = old_files.write(folder / "output", count, kinds)[:SAMPLE]
    os.sync()
    plain, unresized = (plain_loop(sample, folder / "plain", resize) for resize in (True, False))
    server = Server(folder / "store", folder / "output")
    try:
        job, seconds, first, ratings = server.imported()
        peak, again = server.peak_megabytes(), server.imported()
    finally:
        stop(server.process)
    assert job["added"] == again.job["known"] == count, (job, again)
    ours, waits = 1000 * seconds / count, f"{median(ratings or [0]):.0f}, {max(ratings, default=0):.0f}"
    row(name, seconds, ours, plain, f"{plain / ours:.1f}x", unresized, peak, first, waits, again.seconds)
    shutil.rmtree(folder)
