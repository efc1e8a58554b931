"""History's routes and page in a session of imported pictures, at rest and while an import is running."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median

from PIL import Image

from comfyui_session_memory import comfy_host
from comfyui_session_memory.session_core.http import serving
from comfyui_session_memory.session_core.nodes.studio import Studio
from comfyui_session_memory.session_core.store.importing import Import
from comfyui_session_memory.session_core.store.sources import Source
from support import eventually
from support.imported import add_imported
from support.nodes import judge, stored
from support.server import Server
from timing import Action, row, table, timed
from workloads import picture, prompts

PICTURES = 20_000
FLUNG_PIXELS, FLUNG_FRAMES = 200, 300
_FLING = """async ([pixels, count]) => {
    const [list, frames] = [document.querySelector(".sm-history .sm-scroll"), []];
    for (let last = await new Promise(requestAnimationFrame); frames.length < count; ) {
        list.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        frames.push([now - last, Boolean(list.querySelector("img"))]);
        last = now;
    }
    return frames;
}"""


class Bench:
    def __init__(self, folder: Path, pictures: int) -> None:
        self._folder, self._rng, self._runs = folder, random.Random(1), pictures // 24
        self._start()
        self._photo = Image.fromarray((picture(1024)[0].numpy() * 255).astype("uint8"))
        self._photo.save(original := folder / "original.jpg", quality=90)
        texts = [text for _ in range(pictures // 8 + 1) for text in prompts(self._rng)]
        add_imported(pictures, lambda n: texts[n // 2] if n % 2 else "", originals=[original] * pictures, side=1024)
        for _ in range(40):
            self.rate()

    def _start(self) -> None:
        (self._folder / "store").mkdir(parents=True, exist_ok=True)
        studio = comfy_host.studio = Studio(self._folder / "store")
        self.server = Server(lambda: serving.application(studio))

    def restart(self) -> None:
        self.server.stop()
        self._start()

    def rate(self) -> None:
        judge(self._rng.randint(1, self._runs), self._rng.randint(1, 24), 0, self._rng.randint(1, 5))

    def routes(self) -> dict[str, Action]:
        def first_screen(**query: object) -> Action:
            def ask() -> None:
                outline = self.server.get("outline", session="s", **query)
                places = [f"{one[0]}-{one[2]}" for one in outline.get("pictures", ())[:60]]
                places += [str(one[0]) for one in outline.get("runs", ())[:3]]
                self.server.get("prompts", session="s", places=",".join(places))

            return ask

        return {
            "First screen": first_screen(),
            "4-5 stars": first_screen(stars="4,5"),
            "Unrated": first_screen(stars="0"),
            "Search": first_screen(search="glacier"),
            "Most informative": first_screen(order="informative"),
            "Most promising": first_screen(order="promising"),
        }

    def fling(self, order: str) -> tuple[float, float, str]:
        """The median and the 99th percentile of the frames' milliseconds, and how many frames had any tiles drawn."""
        from support.browser import chromium

        with chromium() as browser:
            page = browser.new_page()
            page.goto(f"{self.server.url}{serving.PAGE}?session=s")
            page.get_by_role("button", name="History").click()
            page.get_by_label("Order").select_option(label=order)
            page.wait_for_selector(f".sm-history .sm-{'runs' if order == 'Newest first' else 'grid'} img")
            times, drawn = zip(*sorted(page.evaluate(_FLING, [FLUNG_PIXELS, FLUNG_FRAMES])), strict=True)
        return float(median(times)), float(times[len(times) * 99 // 100]), f"{sum(drawn) / len(drawn):.0%}"

    @contextmanager
    def importing(self) -> Iterator[None]:
        """A real import of megapixel JPEGs goes on meanwhile. It never ends, since it is given each file anew."""

        def files() -> Iterator[Source]:
            for number in count():
                self._photo.paste(tuple(self._rng.randbytes(3)), (0, 0, 256, 256))
                self._photo.save(path := self._folder / f"{job.id}-{number}.jpg")
                yield Source(path.name, str(path))

        job = Import(stored(), "")
        job.progress.total = 10**9
        (thread := threading.Thread(target=job.run, args=[files])).start()
        try:
            eventually(lambda: job.progress.added, 60)
            yield
        finally:
            job.cancelled.set()
            thread.join()
        if job.progress.error:
            raise RuntimeError(f"The import failed: {job.progress}")


def measure(folder: Path, with_browser: bool, pictures: int = PICTURES) -> None:
    bench = Bench(folder, pictures)
    results: dict[str, list[float]] = {}
    for name, action in bench.routes().items():
        results[name] = [*timed(action, before=bench.restart, repeats=1), *timed(action, before=bench.rate, repeats=5)]
    with bench.importing():
        for name, action in bench.routes().items():
            results[name] += timed(action, before=bench.rate, repeats=5)
    heading = f"History at {pictures:,} imported pictures: a list and its first screen, ms"
    table(heading, "First time after a start", "After a rating", "The same during an import")
    for name, times in results.items():
        row(name, *times)
    if with_browser:
        table(f"Flung at {FLUNG_PIXELS} px a frame", "Median frame, ms", "99% within, ms", "Frames with tiles")
        for order in ("Newest first", "Most informative"):
            row(order, *bench.fling(order))
            with bench.importing():
                row("the same during an import", *bench.fling(order))
    bench.server.stop()
