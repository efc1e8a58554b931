import io
import json
import os
import random
import shutil
import struct
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from comfyui_session_memory.session_core.graph.host import Execution
from comfyui_session_memory.session_core.graph.workflow import Workflow
from comfyui_session_memory.session_core.model import limits
from comfyui_session_memory.session_core.store import (
    archives,
    copies,
    discarding,
    imported_runs,
    importing,
    original_files,
    renaming,
    restoring,
    trash,
)
from comfyui_session_memory.session_core.store.picture_files import LEDGER
from comfyui_session_memory.session_memory import Favorites
from support import metadata
from support.graphs import node
from support.nodes import another_worker, greys, judge, load, rate, read, review, stored, write
from support.old_pictures import bring_in, counts, fill, greys_in, pictures, save, snapshot, stars_in

RED, WHITE = (200, 30, 40), (255, 255, 255)


@pytest.fixture(autouse=True)
def whole_runs(monkeypatch):
    """However slow the machine is."""
    monkeypatch.setattr(importing, "FILLING_SECONDS", 60)


@pytest.fixture
def old(tmp_path):
    (folder := tmp_path / "old").mkdir()
    return folder


def originals(session="s"):
    return [(found := original_files.find(picture)) and found.path for picture in pictures(session)]


def test_a_folder_comes_in_with_its_prompts_in_a_file_managers_order(old):
    save(old / "owl 10.png", 30, "an owl")
    save(old / "owl 9.png", 20, "an owl")
    save(old / "Fox.PNG", 10, "a fox, 夜")
    save(old / "später" / "photo.jpeg", 40)
    save(old / "später" / "scan.webp", 50, lossless=True)
    save(old / ".thumbnails" / "hidden.png", 60)
    (old / "._Fox.PNG").write_bytes(b"what macOS leaves on a memory stick")
    (old / "Fox.txt").write_text("a caption")
    assert counts(bring_in(old)) == (5, 0, 0)
    (run,) = another_worker().load().runs.values()
    assert (run.imported, run.texts, run.feedback) == (True, ("a fox, 夜", "an owl", "", ""), {})
    assert greys_in() == [10, 20, 30, 40, 50]
    assert [(one.prompt, one.record.recipe.seed) for one in pictures()] == [
        (1, 7),
        (2, 7),
        (2, 7),
        (3, None),
        (4, None),
    ]


def test_favourites_have_five_stars_with_no_time_and_runs_are_of_a_size_to_rate(old):
    fill(old, 50)
    progress = bring_in(old, 5)
    assert (counts(progress), progress.unrated) == ((50, 0, 0), 0)
    prompts = [prompt for run in another_worker().load().runs.values() for prompt in run.prompts]
    assert [(prompt.rating, prompt.judged_at) for prompt in prompts] == [(5, 0)] * 50
    assert max(len(run.texts) for run in load().runs.values()) <= imported_runs.PICTURES_PER_RUN


def test_stars_come_from_xmp_unless_all_are_favourites_and_bad_metadata_costs_no_picture(old):
    packet = '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="2"/>'
    save(old / "a.jpg", 10, xmp=packet.encode())
    parameters = metadata.text("parameters", "an owl\nSteps: 20, Sampler: Euler, CFG scale: 7, Seed: 42")
    (old / "b.png").write_bytes(metadata.png(metadata.chunk(b"iCCP", b"broken\0\7"), parameters, last=True))
    assert (bring_in(old).unrated, stars_in(), load().runs[1].texts) == (1, [2, 0], ("", "an owl"))
    assert (bring_in(old, 5, "t").unrated, stars_in("t")) == (0, [5, 5])
    assert Image.open(pictures()[0].path).info.keys().isdisjoint({"xmp", "exif"})


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
def test_every_exif_orientation_is_honoured(old, ending):
    quarters = Image.fromarray(np.array([[0, 80], [160, 240]], np.uint8)).convert("RGB")
    for turn in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = turn
        quarters.resize((64, 32), Image.Resampling.NEAREST).save(old / f"{turn}.{ending}", exif=exif, lossless=True)
    assert counts(bring_in(old)) == (8, 0, 0)
    for turn, picture in enumerate(pictures(), 1):
        with Image.open(old / f"{turn}.{ending}") as source, Image.open(picture.path) as thumbnail:
            upright, settings = ImageOps.exif_transpose(source), picture.record.recipe.settings
            assert thumbnail.size == upright.size == (settings["width"], settings["height"])
            assert np.abs(np.asarray(thumbnail, int) - np.asarray(upright, int)).mean() < 3
            assert not thumbnail.getexif()


def swapped_profile():
    """sRGB under another name, with its red and blue changed over."""
    data = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    data = data.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    return data.replace(b"rXYZ", b"tmp_").replace(b"bXYZ", b"rXYZ").replace(b"tmp_", b"bXYZ")


def plain(mode, colour):
    return Image.new(mode, (16, 16), colour)


BLUE = plain("RGB", RED[::-1])
FORMS = {
    "grey.png": (plain("L", 90), {}, (90, 90, 90)),
    "grey.jpg": (plain("L", 90), {}, (90, 90, 90)),
    "one bit.png": (plain("1", 0), {}, (0, 0, 0)),
    "16 bits.png": (plain("I;16", 90 * 257), {}, (90, 90, 90)),
    "palette.png": (plain("RGB", RED).quantize(), {}, RED),
    "clear palette.png": (plain("RGB", RED).quantize(), {"transparency": 0}, WHITE),
    "clear grey.png": (plain("LA", (0, 0)), {}, WHITE),
    "half clear.webp": (plain("RGBA", (0, 0, 0, 128)), {}, (127, 127, 127)),
    "print.jpg": (plain("RGB", RED).convert("CMYK"), {}, RED),
    "progressive.jfif": (plain("RGB", RED), {"progressive": True}, RED),
    "phone.jpg": (plain("RGB", RED), {"format": "MPO", "save_all": True, "append_images": [BLUE]}, RED),
    "animated.webp": (plain("RGB", RED), {"save_all": True, "append_images": [BLUE]}, RED),
    "animated.png": (plain("RGB", RED), {"save_all": True, "append_images": [BLUE]}, RED),
    "really webp.png": (plain("RGB", RED), {"format": "WEBP"}, RED),
    "profile.jpg": (BLUE, {"icc_profile": swapped_profile()}, RED),
    "profile and palette.png": (BLUE.quantize(), {"icc_profile": swapped_profile()}, RED),
    "profile and key.png": (BLUE, {"icc_profile": swapped_profile(), "transparency": (1, 2, 3)}, RED),
    "bad profile.jpg": (plain("RGB", RED), {"icc_profile": b"nonsense"}, RED),
    "bad exif.jpg": (plain("RGB", RED), {"exif": b"Exif\0\0nonsense"}, RED),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_thumbnail_has_the_colour_that_a_viewer_shows(old, name):
    image, options, colour = FORMS[name]
    image.save(old / name, **options)
    assert counts(bring_in(old)) == (1, 0, 0)
    with Image.open(pictures()[0].path) as thumbnail:
        assert thumbnail.getpixel((8, 8)) == pytest.approx(colour, abs=4)


def test_large_pictures_are_shrunk_and_keep_their_size_in_the_record(old):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(old / "a.jpg", 10, size=(4000, 2000), exif=exif)
    save(old / "b.png", 20, size=(70_000, 2))
    assert counts(bring_in(old)) == (2, 0, 0)
    assert [Image.open(one.path).size for one in pictures()] == [(707, 1414), (65_500, 1)]
    assert pictures()[0].record.recipe.settings == {"width": 2000, "height": 4000}


def test_what_cannot_come_in_is_listed_and_stops_nothing(old, monkeypatch):
    monkeypatch.setattr(limits, "PICTURE_PIXELS", 10_000)
    whole = save(old / "z good.png", 10, size=(90, 90)).read_bytes()
    (old / "cut.png").write_bytes(whole[:70])
    (old / "empty.jpg").touch()
    (old / "page.webp").write_text("<html>404</html>")
    header = b"IHDR" + struct.pack(">II", 60_000, 60_000) + whole[24:29]
    (old / "bomb.png").write_bytes(whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:])
    save(old / "wide.png", 20, size=(101, 100))
    save(old / "anim.gif", 30)
    with open(old / "huge.png", "wb") as file:
        file.truncate(limits.PICTURE_BYTES + 2**20)
    progress = bring_in(old)
    assert (counts(progress), greys_in()) == ((1, 0, 7), [10])
    causes = {"anim.gif": "not a PNG", "bomb.png": "megapixels", "cut.png": "damaged", "empty.jpg": "empty"}
    causes |= {"huge.png": "257.0 MB; the limit is 256 MB", "page.webp": "not really", "wide.png": "megapixels"}
    assert [name for name, cause in progress.skipped if causes[name] in cause] == list(causes)


@pytest.mark.filterwarnings("ignore")
def test_randomly_damaged_files_are_added_or_skipped(old, size):
    rng, exif = random.Random(0), Image.Exif()
    exif[0x0112] = 6
    made = [save(old / "a.png", 1, "an owl", exif=exif), *(save(old / f"a.{e}", 9, exif=exif) for e in ("jpg", "webp"))]
    for number in range(count := size(150, 3000)):
        data = bytearray((source := rng.choice(made)).read_bytes())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 2)] = rng.randbytes(rng.randint(0, 2))
        (old / f"{number}{source.suffix}").write_bytes(data)
    added, known, skipped = counts(bring_in(old))
    assert (added + known + skipped, len(greys_in())) == (count + 3, added)
    assert skipped > count / 3


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such files")
def test_links_pipes_and_odd_names(old, tmp_path):
    secret = save(tmp_path / "elsewhere" / "secret.png", 99)
    (old / "file.png").symlink_to(secret)
    (old / "folder").symlink_to(secret.parent)
    os.mkfifo(old / "pipe.png")
    odd = save(old / os.fsdecode(b'caf\xe9 "<b>\n.png'), 10)
    assert [name for name, _ in bring_in(old).skipped] == ["file.png", "folder", "pipe.png"]
    assert (greys_in(), originals()) == ([10], [odd])


def test_the_store_is_not_imported_into_itself(tmp_path):
    save(tmp_path / "a.png", 10)
    write("an owl", session="other")
    review([greys(50)], "other")
    assert counts(bring_in(tmp_path)) == (1, 0, 0)


@pytest.mark.parametrize("ledger", ["kept", "deleted", "cut short"])
def test_importing_again_adds_only_what_is_new(old, studio, ledger):
    first, second, _, fourth = fill(old, 4)
    bring_in(old)
    item = discarding.picture(stored(), 1, None, 3, 0)
    renaming.rename(stored(), "t")
    path = stored("t").files.images / LEDGER
    if ledger != "kept":
        path.unlink() if ledger == "deleted" else path.write_bytes(path.read_bytes()[:-30])
    version = stored("t").version()
    assert (counts(bring_in(old, session="t")), stored("t").version()) == ((0, 4, 0), version)
    shutil.copy(first, old / "copy.png")
    moved = second.rename(old / "moved.png")
    save(old / "resaved.webp", 0, lossless=True)
    save(fourth, 77)
    assert counts(bring_in(old, session="t")) == (1, 5, 0)
    restoring.restore(studio.library, item, studio.contexts.files)
    assert greys_in("t") == [0, 1, 2, 3, 77]
    assert originals("t") == [first, moved, old / "picture_2.png", None, fourth]


def test_a_deleted_run_does_not_come_back(old, store):
    fill(old, 2)
    bring_in(old)
    discarding.run(stored(), 1)
    trash.empty(store)
    assert (counts(bring_in(old)), greys_in()) == ((0, 2, 0), [])


def test_what_save_image_wrote_of_the_sessions_own_pictures_is_known_and_their_stars_stay(old):
    write(["a fox", "an owl", "a tram"])
    review([greys(0, 1, 2)], keep_originals="none")
    rate(1, 1, 2)
    judge(1, 2, 0, flawed=True)
    files = fill(old, 4)
    assert counts(bring_in(old, 5)) == (1, 3, 0)
    assert stars_in() == [2, 0, 5, 5]
    assert originals() == files


def test_imported_stars_on_the_sessions_own_pictures_do_not_count_as_the_artists(old, api):
    write(["a fox, neon glow", "an owl"])
    review([greys(0, 1), greys(2, 3)])
    judge(1, 1, 0, 1)
    before = read()
    fill(old, 4)
    assert counts(bring_in(old, 5)) == (0, 4, 0)
    after = read()
    assert api.get("taste", session="s")["ratings"] == 1
    assert after.session_feedback == before.session_feedback
    assert after.session_feedback.startswith("AVOID (run 1, prompt 1, 1 of 5")
    assert "not their subjects:\n- an owl\n\n" in after.system_prompt
    assert "neon glow" in after.system_prompt.split("disliked prompts with:")[1]
    assert Favorites().pick("s", 4, 6)[0] == ["an owl", "a fox, neon glow"]
    judge(1, 2, 1, 4)
    assert api.get("taste", session="s")["ratings"] == 2


def test_stars_that_were_taken_back_stay_so(old):
    fill(old, 2)
    bring_in(old, 5)
    judge(1, 1, 0, 0)
    bring_in(old, 5)
    assert stars_in() == [0, 5]


def test_nothing_copies_changes_or_deletes_a_linked_file(old, studio, monkeypatch):
    files = fill(old, 3, "owl {}")
    before, store = snapshot(old), studio.library
    bring_in(old)
    copies.duplicate(stored(), "copy")
    archives.export_zip(stored(), archive := io.BytesIO())
    monkeypatch.setattr(limits, "SPARE_ORIGINALS_BYTES", 0)
    studio.originals.tidy()
    studio.originals.make_room(10**9)
    for text in ("a fox", "a tram"):
        write(text, max_runs=1)
    assert (list(load().runs), originals(), originals("copy")) == ([1, 3], files, files)
    with zipfile.ZipFile(archive) as zipped:
        exported = [zipped.read(name) for name in zipped.namelist()]
    assert not any(os.fsencode(old) in data for data in exported)
    assert not {data for data, _ in before.values()} & {*exported, *(data for data, _ in snapshot(store.root).values())}
    restoring.restore(store, discarding.picture(stored(), 1, None, 1, 0), studio.contexts.files)
    assert originals() == files
    discarding.picture(stored(), 1, None, 2, 0)
    discarding.run(stored(), 1)
    read(session="copy", reset=True)
    trash.empty(store)
    assert snapshot(old) == before


def test_a_link_leads_only_to_the_very_file_that_was_imported(old):
    gone, replaced, touched = fill(old, 3)
    bring_in(old)
    away = gone.rename(old / "away")
    data = replaced.read_bytes()
    replaced.write_bytes(bytes(len(data)))
    for path in (replaced, touched):
        os.utime(path, (1, 1))
    assert (originals(), greys_in()) == ([None, None, touched], [0, 1, 2])
    assert list(map(original_files.ending_of, pictures())) == ["", "", ".png"]
    away.rename(gone)
    assert originals()[0] == gone


def test_an_archive_cannot_bring_a_link_and_a_forged_one_leads_nowhere(old, store, tmp_path):
    fill(old, 1)
    bring_in(old)
    link = stored().files.images / "run_1" / "prompt_1" / "img_0.link"
    archives.export_zip(stored(), archive := io.BytesIO())
    with zipfile.ZipFile(archive, "a") as zipped:
        zipped.write(link, "s/run_1/prompt_1/img_0.link")
    assert originals(archives.import_zip(store, archive)) == [None]
    assert (counts(bring_in(old, session="s-2")), originals("s-2")) == ((0, 1, 0), originals())

    secret, fields = save(tmp_path / "secret.png", 99), json.loads(link.read_bytes())
    forged = {**fields, "path": str(secret), "size": secret.stat().st_size, "modified": secret.stat().st_mtime_ns}
    for content in (forged, {**fields, "size": []}, {**fields, "path": "\0.png"}, {**fields, "kind": ".html"}, [], 3):
        link.write_text(json.dumps(content))
        assert originals() == [None]


def test_an_import_takes_no_place_in_the_writers_window_nor_in_the_readers_texts(old):
    write("a fox", "Foxes.", max_runs=2)
    rate(1, 1, 5)
    fill(old, 3, "owl {}")
    bring_in(old, 5)
    write("a fox", "Foxes.", max_runs=2)
    write("a tram", "Trams.", max_runs=2)
    judge(2, 2, 0, 1)
    assert [(run.number, run.dropped) for run in load().runs.values()] == [(1, False), (2, False), (3, False)]
    memory, feedback, *_ = read(max_runs=2)
    assert memory == "--- RUN 1 ---\nFoxes.\n\n--- RUN 3 ---\nTrams."
    assert feedback.splitlines() == [
        'AVOID (run 2, prompt 2, 1 of 5 stars): "owl 1"',
        'REPLICATE (run 1, prompt 1, 5 of 5 stars): "a fox"',
    ]


def test_favorites_gives_the_artists_own_first_and_linked_originals_while_they_last(old):
    write("a fox")
    review([greys(200)])
    rate(1, 1, 4)
    file = save(old / "owl.png", 10, "an owl", size=(1500, 1000))
    bring_in(old, 5)
    for width in (1500, 1224):
        prompts, images, _ = Favorites().pick("s", 4, 5)
        assert (prompts, [image.shape[2] for image in images]) == (["a fox", "an owl"], [16, width])
        file.unlink(missing_ok=True)


@pytest.mark.parametrize(("outputs", "expected"), [([1], [0, 1, 2]), ([0, 1], [0])])
def test_favorites_gives_pictures_with_no_prompt_unless_prompts_are_wanted(old, studio, outputs, expected):
    fill(old, 3)
    save(old / "picture_0.png", 0, "an owl")
    bring_in(old, 5)
    graph = {"1": node("SessionMemory_Favorites"), "2": node("Use", **{f"in{at}": ["1", at] for at in outputs})}
    studio.host.execution = lambda: Execution("job", "1", Workflow.from_api(graph))
    assert sorted(round(float(image.mean()) * 255) for image in Favorites().pick("s", 4, 5)[1]) == expected
