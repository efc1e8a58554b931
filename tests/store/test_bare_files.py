"""Files for a client: the same to look at, with nothing else in them."""

import io
import random
from contextlib import suppress

import av
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from comfyui_session_memory.session_core.store import bare_clips, bare_stills, previews

SECRET = "a secret prompt"
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
KINDS = [
    ("PNG", "RGB", {}),
    ("PNG", "RGBA", {}),
    ("PNG", "P", {"transparency": 3}),
    ("JPEG", "RGB", {}),
    ("JPEG", "RGB", {"progressive": True, "restart_marker_rows": 1}),
    ("JPEG", "CMYK", {}),
    ("WEBP", "RGB", {}),
    ("WEBP", "RGBA", {"lossless": True}),
]


def noise(mode):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (40, 56, 4), np.uint8)).convert(mode)


def talkative(kind, mode, options, orientation=1):
    exif, text, buffer = Image.Exif(), PngImagePlugin.PngInfo(), io.BytesIO()
    exif.update({0x0112: orientation, 0x010E: SECRET})
    text.add_text("prompt", SECRET)
    text.add_text("workflow", SECRET, zip=True)
    text.add_itxt("parameters", SECRET)
    text.add(b"coMf", SECRET.encode(), after_idat=True)
    told = {"exif": exif, "pnginfo": text, "comment": SECRET, "xmp": SECRET.encode(), "icc_profile": PROFILE}
    noise(mode).save(buffer, kind, **told, **options)
    return buffer.getvalue() + SECRET.encode()


def seen(data):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_still_keeps_its_pixels_colours_and_rotation_and_nothing_else(kind, orientation):
    original = talkative(*kind, orientation)
    data, ending = bare_stills.bare(original)
    image = Image.open(io.BytesIO(data))
    assert np.array_equal(seen(data), seen(original))
    assert (Image.registered_extensions()[ending], image.info["icc_profile"]) == (image.format, PROFILE)
    assert SECRET.encode() not in data
    assert not getattr(image, "text", {})
    assert dict(image.getexif()) == ({0x0112: orientation} if kind[0] == "JPEG" and orientation > 1 else {})


@pytest.mark.parametrize(("mode", "channels"), [("RGBA", slice(3, 4)), ("RGB", slice(0, 3))])
def test_a_prompt_in_the_lowest_bits_goes_too(mode, channels):
    columns = np.full((56, 40, len(mode)), 255, np.uint8)
    bits, carrier = np.unpackbits(np.frombuffer(b"stealth_pnginfo" + SECRET.encode(), np.uint8)), columns[..., channels]
    carrier.flat[: len(bits)] = 254 + bits
    Image.fromarray(columns.swapaxes(0, 1)).save(buffer := io.BytesIO(), "PNG")
    assert seen(buffer.getvalue()).min() == 254
    assert seen(bare_stills.bare(buffer.getvalue())[0]).min() == 255


def clip(**options):
    with av.open(buffer := io.BytesIO(), "w", "mp4", options=options) as container:
        container.metadata.update(prompt=SECRET, comment=SECRET)
        stream = container.add_stream("mpeg4", 8, width=56, height=40)
        stream.metadata["title"] = SECRET
        for turn in range(4):
            container.mux(stream.encode(av.VideoFrame.from_image(noise("RGB").rotate(9 * turn))))
        container.mux(stream.encode())
    return buffer.getvalue()


def frames(data):
    with av.open(io.BytesIO(data)) as container:
        return [frame.to_image().tobytes() for frame in container.decode(video=0)]


@pytest.mark.parametrize("flags", ["use_metadata_tags", "frag_keyframe+empty_moov"])
def test_a_clip_plays_the_same_without_its_metadata(flags):
    original = clip(movflags=flags)
    data = b"".join(bare_clips.bare(io.BytesIO(original)))
    assert (SECRET.encode() in original, SECRET.encode() in data) == (True, False)
    assert (frames(data), len(frames(data))) == (frames(original), 4)


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
def test_a_damaged_file_is_refused_or_stripped_and_never_breaks_an_export(size):
    rng, stripped = random.Random(0), 0
    files = [(talkative(*kind, 6), lambda data: bare_stills.bare(data)[0]) for kind in KINDS]
    files.append((clip(), lambda data: b"".join(bare_clips.bare(io.BytesIO(data)))))
    for _ in range(size(400, 20_000)):
        original, bare = rng.choice(files)
        data = bytearray(original[: rng.choice([None, rng.randrange(len(original))])])
        for _ in range(rng.randrange(3) if data else 0):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(*previews.DAMAGE):
            stripped += bool(bare(bytes(data)))
    assert stripped > 50
