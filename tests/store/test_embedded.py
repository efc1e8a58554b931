"""What is read from a picture file's metadata."""

import json
from random import Random

import pytest
from PIL import Image

from comfyui_session_memory.session_core.model.recipe import Recipe
from comfyui_session_memory.session_core.store.embedded import Embedded
from support.metadata import DESCRIPTION, MAKE, MODEL, chunk, exif, png, read, saved, text, with_xmp
from support.recipes import Graph, damaged

FORMATS = ("PNG", "JPEG", "WEBP")
FOX = "a fox, 一匹の狐　🦊\ncafé"
SETTINGS = "Steps: 20, Sampler: Euler a, Schedule type: Karras, CFG scale: 5.5, Seed: 7, Size: 16x8, Model: base"
PARAMETERS = f"{FOX}\nNegative prompt: blurry,\nfog\n{SETTINGS}"
STATED = {"model": "base", "sampler": "Euler a", "scheduler": "Karras", "steps": 20, "cfg": 5.5}
INSTRUCTION = "You write prompts for an image model. Answer with one prompt only."
KEY = "0123456789abcdef"


@pytest.fixture
def g():
    return Graph()


def save(g, prompt=FOX, seed=5, kind="SaveImage", **inputs):
    return g(kind, images=g.picture(seed, positive=g.text(prompt)), **inputs)


def of(g, *chunks, drawn=None, name=""):
    return read(png(text("prompt", g.api), text("workflow", drawn or g.drawn()), *chunks), name)


def stated(parameters):
    found = read(png(text("parameters", parameters, b"iTXt")))
    return found.prompt, found.recipe


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_with_no_metadata_says_nothing(kind):
    assert read(saved(kind)) == Embedded()


def chunks(api, drawn, kind=b"tEXt"):
    return text("prompt", api, kind), text("workflow", drawn, kind)


ANIMATED = {"save_all": True, "append_images": [Image.new("RGB", (16, 8))]}
GRAPH_FILES = {
    "Save Image": lambda *both: png(*chunks(*both)),
    "compressed": lambda *both: png(*chunks(*both, b"zTXt")),
    "international": lambda *both: png(*chunks(*both, b"iTXt")),
    "after the pixels": lambda *both: png(*chunks(*both), last=True),
    "Save Animated PNG": lambda *both: png(*chunks(*both, b"comf"), last=True, **ANIMATED),
    "Save Animated WEBP": lambda a, d: saved("WEBP", exif=exif({MODEL: f"prompt:{a}", MAKE: f"workflow:{d}"})),
    "other tags": lambda a, d: saved("JPEG", exif=exif({MAKE: f"Prompt: {a}", DESCRIPTION: f"Workflow: {d}"})),
    "one comment": lambda a, d: saved("JPEG", exif=exif(comment=f'{{"prompt": {a}, "workflow": {d}}}')),
}


@pytest.mark.parametrize("how", GRAPH_FILES)
def test_a_graph_is_read_wherever_it_is_kept(g, how):
    save(g)
    found = read(GRAPH_FILES[how](json.dumps(g.api), json.dumps(g.drawn())))
    assert (found.prompt, found.recipe.seed, found.recipe.settings["negative"]) == (FOX, 5, "blurry")
    assert found.graphs == {"prompt": g.api, "workflow": g.drawn() | {"extra": {}}}


def test_a_file_does_not_say_which_of_a_batch_it_is(g):
    g("SaveImage", images=g.picture(latent_image=g.latent(4)))
    assert "batch_index" not in of(g).recipe.settings


def test_the_files_name_tells_which_node_saved_it(g):
    save(g, "a fox", 1, filename_prefix="zoo/pet")
    save(g, "an owl", 2, filename_prefix="pet_owl")
    save(g, "a hare", 3, "PreviewImage")
    made = [of(g, name=name) for name in ("zoo/pet_00001_.png", "C:\\out\\pet_owl_00001_.png", "renamed.png")]
    assert [(one.prompt, one.recipe.seed) for one in made] == [("a fox", 1), ("an owl", 2), ("", None)]
    assert made[2].recipe.names == ["base.safetensors"]


@pytest.mark.parametrize("kind", ["Save Image w/Metadata", "PreviewImage"])
def test_the_sampler_is_believed_before_the_save_node(g, kind):
    save(g, kind=kind, positive="unknown", negative="unknown", steps=3, seed_value=0)
    found = of(g, text("parameters", f"unknown\nNegative prompt: unknown\n{SETTINGS}"))
    assert (found.prompt, found.recipe.seed) == (FOX, 5)


def llm(g):
    asked = g("StringConcatenate", string_a=INSTRUCTION, string_b="a fox", delimiter=" ")
    return g("TextGenerate", prompt=asked, system_prompt="Be brief", seed=9)


@pytest.mark.parametrize(
    "parameters", ["", INSTRUCTION, f"{INSTRUCTION} a fox", "a fox", "Be brief", "blurry", "Negative prompt: blurry"]
)
def test_what_an_llm_was_told_is_never_the_prompt(g, parameters):
    save(g, g("PreviewAny", source=llm(g), preview="the last job's reply"))
    found = of(g, text("parameters", f"{parameters}\n{SETTINGS}"))
    assert (found.prompt, found.recipe.seed) == ("", 5)


def test_an_llms_reply_is_taken_from_a_save_node_that_was_given_it(g):
    save(g, llm(g))
    assert of(g, text("parameters", PARAMETERS)).prompt == FOX


@pytest.mark.parametrize(("kind", "socket"), [("ShowText|pysssss", "text"), ("easy showAnything", "anything")])
@pytest.mark.parametrize("in_line", [False, True])
@pytest.mark.parametrize(("shown", "expected"), [([[FOX]], f"{FOX}, ink"), ([["a", "b"]], ""), ([], "")])
def test_an_llms_reply_is_taken_from_a_node_that_recorded_it(g, kind, socket, in_line, shown, expected):
    reply = llm(g)
    asked = g(kind, **{socket: g.inputs(reply)["prompt"]})
    shower = g(kind, **{socket: reply}, text_0="the last job's reply")
    save(g, g("StringConcatenate", string_a=shower if in_line else reply, string_b="ink", delimiter=", "))
    drawn = g.drawn()
    for wire, values in ((asked, [[INSTRUCTION]]), (shower, shown)):
        drawn["nodes"][int(wire[0]) - 1]["widgets_values"] = values
    assert of(g, drawn=drawn).prompt == expected


def test_drawn_wildcards_are_the_prompt(g):
    save(g, g("ImpactWildcardProcessor", wildcard_text="a __animal__", populated_text="a fox", seed=1))
    assert of(g).prompt == "a fox"


def test_no_key_is_kept_with_the_graphs(g):
    save(g, g.llm(api_key=g("PrimitiveString", value="hunter2"), url="https://me:letmein@example.test/v1"))
    g.llm(api_key=KEY)
    drawn, bypassed = g.drawn(), {"id": 99, "type": "Chat", "mode": 4, "widgets_values": ["swordfish", "randomize"]}
    drawn["definitions"] = {"subgraphs": [{"nodes": [bypassed]}]}
    drawn["nodes"].append({"id": 98, "type": "Note", "widgets_values": [f"My key is {KEY}"]})
    drawn["extra"] = {"prompt": {"1": {"inputs": {"value": "an old key"}}}, "ds": {"scale": 1}}
    kept = json.dumps(of(g, drawn=drawn).graphs)
    assert [secret for secret in ("hunter2", "letmein", KEY, "swordfish", "an old key") if secret in kept] == []
    assert all(plain in kept for plain in ("My key is", "Write prompts", "blurry", "scale"))


def test_a_graph_is_kept_as_json_that_a_browser_reads(g):
    save(g, "half an emoji \ud83e", filename_prefix=float("nan"))
    found = of(g)
    assert found.prompt == "half an emoji \ufffd" and "NaN" not in json.dumps(found.graphs)


COMMENTS = {
    "big-endian": b"UNICODE\0" + PARAMETERS.encode("utf-16-be"),
    "little-endian": b"UNICODE\0" + PARAMETERS.encode("utf-16-le"),
    "with a mark": b"UNICODE\0" + PARAMETERS.encode("utf-16"),
    "UTF-8 called Unicode": b"UNICODE\0" + PARAMETERS.encode() + b"\0",
    "UTF-8 called ASCII": b"ASCII\0\0\0" + PARAMETERS.encode(),
    "undefined": bytes(8) + PARAMETERS.encode(),
    "unnamed": PARAMETERS.replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("encoding", COMMENTS)
def test_parameters_in_a_user_comment(kind, encoding):
    found = read(saved(kind, exif=exif(comment=COMMENTS[encoding])))
    assert found == Embedded(FOX, Recipe(7, STATED | {"negative": "blurry,\nfog"}))


@pytest.mark.parametrize("encoding", ["shift_jis", "iso2022_jp"])
def test_a_japanese_user_comment(encoding):
    assert read(saved("JPEG", exif=exif(comment=b"JIS\0\0\0\0\0" + f"狐\n{SETTINGS}".encode(encoding)))).prompt == "狐"


@pytest.mark.parametrize("comment", [b"ASCII\0\0\0Screenshot", bytes(40), "Processed with VSCO", '{"filter": 3}', 7])
def test_a_cameras_comment_is_no_prompt(comment):
    assert read(saved("JPEG", exif=exif(comment=comment), comment="Created with GIMP")) == Embedded()


@pytest.mark.parametrize(
    ("parameters", "prompt", "changes"),
    [
        (f"a fox\n{SETTINGS}", "a fox", {}),
        (f"Negative prompt: fog\n{SETTINGS}", "", {"negative": "fog"}),
        (SETTINGS, "", {}),
        (f"Style: ink, Mood: calm, Light: low\n{SETTINGS}", "Style: ink, Mood: calm, Light: low", {}),
        (f"{{a|b}} fox\nSteps: 3 of stone\n{SETTINGS}", "{a|b} fox\nSteps: 3 of stone", {}),
        (f"a fox\n{SETTINGS}\nTemplate: a __animal__\nNegative Template: fog", "a fox", {}),
        (f'a fox\n{SETTINGS}, ADetailer prompt: "a \\"face\\", Seed: 1", Hashes: {{"model": "ab"}}', "a fox", {}),
        (f"a fox\n{SETTINGS}, Denoising strength: 0.4", "a fox", {"denoise": 0.4}),
        (f"a fox\n{SETTINGS}, Denoising strength: 0.4, Hires upscale: 2", "a fox", {"later_passes": "denoise 0.4"}),
        (
            f"<lora:ink:0.5> <lora:oil> <lora:off:0>\n{SETTINGS}",
            "<lora:ink:0.5> <lora:oil> <lora:off:0>",
            {"loras": [{"name": "ink", "strength": 0.5}, {"name": "oil", "strength": 1}]},
        ),
    ],
)
def test_parameters(parameters, prompt, changes):
    assert stated(parameters) == (prompt, Recipe(7, STATED | changes))


def test_parameters_that_say_little():
    assert stated("a fox") == ("a fox", Recipe())
    assert stated("a fox\nNegative prompt: fog") == ("a fox", Recipe(None, {"negative": "fog"}))
    assert stated("a fox\nSteps: 4, Seed: -1, CFG scale: nan") == ("a fox", Recipe(None, {"steps": 4}))
    assert stated(f"unknown\nNegative prompt: unknown\n{SETTINGS}") == ("", Recipe())
    assert stated('{"prompt": "a fox", "negative_prompt": "cut o') == ("", Recipe())


@pytest.mark.parametrize(
    ("key", "fields"),
    [
        ("parameters", {"Prompt": "a fox", "Negative": "fog", "seed": "7", "cfg": 5}),
        ("parameters", {"sui_image_params": {"prompt": "a fox", "negativeprompt": "fog", "seed": 7, "cfgscale": 5}}),
        ("invokeai_metadata", {"positive_prompt": "a fox", "negative_prompt": "fog", "seed": 7, "cfg_scale": 5}),
        ("Comment", {"prompt": "a fox", "uc": "fog", "seed": 7, "scale": 5}),
    ],
)
def test_other_programs_json(key, fields):
    assert read(png(text(key, fields))) == Embedded("a fox", Recipe(7, {"negative": "fog", "cfg": 5}))


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize(
    ("description", "stars"),
    [
        ('xmp:Rating="4">', 4),
        ("xap:Rating = '2'>", 2),
        ("><xmp:Rating> 5 </xmp:Rating>", 5),
        ('><a:Rating xmlns:a="http://ns.adobe.com/xap/1.0/">3.0</a:Rating>', 3),
        ('MicrosoftPhoto:Rating="1" xmp:RatingPercent="1" xmp:Rating="3">', 3),
        *((f'xmp:Rating="{odd}">', 0) for odd in ("-1", "0", "6", "5.5", "50", "", "good")),
    ],
)
def test_stars(kind, description, stars):
    assert read(with_xmp(kind, f"<x:xmpmeta><rdf:Description {description}</rdf:Description>")).stars == stars


def test_profiles_as_imagemagick_writes_them():
    profiles = {"xmp": b'<a xmp:Rating="4"/>', "exif": exif(comment=COMMENTS["big-endian"])}
    raw = (text(f"Raw profile type {n}", f"\n{n}\n{len(p)}\n{p.hex()}\n", b"zTXt") for n, p in profiles.items())
    found = read(png(*raw))
    assert (found.prompt, found.stars) == (FOX, 4)


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize(
    "bad",
    [
        text("workflow", "{}")[:-1] + b"?",
        text("workflow", " " * 2**21, b"zTXt"),
        chunk(b"zTXt", b"workflow\0\x07abc"),
        chunk(b"iCCP", b"profile\0\x07abc"),
        chunk(b"pHYs", b"\0"),
        chunk(b"eXIf", b"not TIFF"),
        text("prompt", '{"1": {"class_type": "Save'),
        text("prompt", '{"a":' * 100_000),
        text("prompt", "[1]"),
    ],
    ids=range(9),
)
def test_a_damaged_chunk_loses_neither_the_picture_nor_the_other_chunks(bad, last):
    assert read(png(bad, text("parameters", PARAMETERS), last=last)).prompt == FOX


def scrambled(data, random):
    data = bytearray(data)
    for _ in range(random.randint(1, 6)):
        data[random.randrange(min(len(data), random.choice((60, len(data)))))] = random.randrange(256)
    return bytes(data[: random.choice((len(data), random.randint(1, len(data))))])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_metadata_gives_a_picture_and_values_that_can_be_stored(size):
    random, prompts = Random(3), 0
    for _ in range(size(300, 20_000)):
        g = Graph()
        # Damage may rewire an input to one of the first two nodes, and neither must be the instruction.
        g.model("ink")
        save(g, random.choice([FOX, g("ShowText|pysssss", text=llm(g))]))
        tags = exif({MODEL: f"prompt:{json.dumps(g.api)}"}, random.choice(list(COMMENTS.values())))
        kind = random.choice((b"tEXt", b"zTXt", b"iTXt", b"iCCP", b"eXIf"))
        payload = scrambled(text("parameters", PARAMETERS, kind)[8:-4], random)
        for data in (
            png(*chunks(damaged(g.api, random), damaged(g.drawn(), random))),
            png(chunk(kind, payload), last=random.random() < 0.5),
            saved(random.choice(FORMATS), exif=tags[:6] + scrambled(tags[6:], random)),
        ):
            found = read(data)
            json.dumps([found.prompt, found.recipe.settings], allow_nan=False, ensure_ascii=False).encode()
            json.dumps(found.graphs, allow_nan=False)
            assert INSTRUCTION not in found.prompt and found.prompt != "blurry" and found.stars == 0
            prompts += found.prompt == FOX
    assert prompts > size(300, 20_000) / 4


def test_parameters_are_read_back_as_they_were_written(size):
    random = Random(4)
    pieces = ["fox", "(ink:1.2)", "Style: oil", ", ", "\n", " ", "狐", "一", '"', "\\", "BREAK", "steps", "[a|b]", "é"]
    for _ in range(size(200, 10_000)):
        prompt, negative = ("".join(random.choices(pieces, k=random.randint(0, 12))) for _ in range(2))
        written = prompt + (f"\nNegative prompt: {negative}" if negative else "") + f"\n{SETTINGS}"
        comment = b"UNICODE\0" + written.encode(random.choice(["utf-16-be", "utf-16-le"]))
        found = read(random.choice([png(text("parameters", written)), saved("JPEG", exif=exif(comment=comment))]))
        assert (found.prompt, found.recipe.settings.get("negative", "")) == (prompt.strip(), negative.strip())
