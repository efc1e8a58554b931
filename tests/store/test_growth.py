"""Work and memory that must not grow with use. They are counted, not timed."""

import gc
import random

from comfyui_session_memory.session_core.http import history
from comfyui_session_memory.session_core.model.session import Run, Session
from comfyui_session_memory.session_core.store import library, session_file
from comfyui_session_memory.session_core.text import phrases
from comfyui_session_memory.session_memory import Favorites
from support.nodes import rate, read, stored, write


def test_reading_more_sessions_holds_no_more_of_them():
    text = "x" * (library.CACHED_BYTES // 3)
    for number in range(12):
        stored(f"s{number}").update(lambda _: Session(1, {1: Run(1, "big", "", text)}))
        read(f"s{number}")
    gc.collect()
    assert sum(type(one) is Run and one.id == "big" for one in gc.get_objects()) <= 4


def test_favorites_with_a_wired_id_does_not_reread_earlier_sessions(studio, monkeypatch):
    execution = studio.host.execution()
    monkeypatch.setattr(type(execution), "foreseen", lambda _, **inputs: (None, 4, 4))
    for number in range(40):
        write(session=f"s{number}")
        rate(1, 1, 5, session=f"s{number}")
        Favorites().pick(f"s{number}", 4, 4)
    fingerprint, reads = Favorites.IS_CHANGED(None, 4, 4), []
    monkeypatch.setattr(library.Library, "read", lambda *arguments: reads.append(arguments))
    monkeypatch.setattr(session_file, "decode", None)
    assert (Favorites.IS_CHANGED(None, 4, 4), reads) == (fingerprint, [])


def test_a_repeat_is_found_among_thousands_by_reading_few(monkeypatch):
    rng = random.Random(0)
    words = [f"word{number}" for number in range(600)]
    texts = [" ".join(["masterpiece", *rng.sample(words, 60)]) for _ in range(2000)]
    texts[7] = "雪山上的老虎在月光下奔跑，水墨风格，远处有松树和寺庙"
    near = [" ".join(texts[3].split()[:-4]) + " new", "雪山上的老虎在月光下奔跑，水墨风格，远处有松树和寺院", "a kite"]
    runs = {n: Run(n, str(n), texts=(text,)) for n, text in enumerate(texts, 1)}
    latest, clauses, read_closely = Run(2001, "new", texts=tuple(near)), phrases.clauses, []
    monkeypatch.setattr(phrases, "clauses", lambda text: read_closely.append(text) or clauses(text))
    found = history.repeats(Session(2000, runs).with_run(latest), latest)
    assert ({number: prompt.run for number, prompt in found.items()}, len(read_closely) < 100) == ({1: 4, 2: 8}, True)
