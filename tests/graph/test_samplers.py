"""What is read from the nodes around one sampler."""

import pytest

from comfyui_session_memory.session_core.model.recipe import Recipe
from support.recipes import Graph, output

PLAIN = {"sampler": "euler", "scheduler": "karras", "steps": 20, "cfg": 7, "denoise": 1, "negative": "blurry"}
PLAIN |= {"model": "base.safetensors", "batch_index": 0, "batch_size": 1}
INK, OIL = {"name": "ink", "strength": 0.5}, {"name": "oil", "strength": 0.5}


@pytest.fixture
def g():
    return Graph()


def test_a_ksampler_with_a_chain_of_loras(g):
    picture = g.picture(2**64 - 1, model=g.model("ink", "oil"))
    assert g.read(picture) == [Recipe(2**64 - 1, PLAIN | {"loras": [INK, OIL]})]
    assert g.read(picture)[0].names == ["base.safetensors", "ink", "oil"]
    assert g.positive(picture) == "a fox"


def test_a_sampler_made_of_parts(g):
    model = g("ModelSamplingFlux", model=g("UnetLoaderGGUF", unet_name="flux.gguf"))
    positive = g("FluxGuidance", conditioning=g("CLIPTextEncodeFlux", clip_l="fox", t5xxl="a fox"), guidance=3.5)
    sampler = g(
        "SamplerCustomAdvanced",
        noise=g("RandomNoise", noise_seed=5),
        guider=g("BasicGuider", model=model, conditioning=positive),
        sampler=g("KSamplerSelect", sampler_name="heun"),
        sigmas=g("BasicScheduler", model=model, scheduler="beta", steps=8, denoise=1),
        latent_image=g.latent(),
    )
    settings = {"model": "flux.gguf", "sampler": "heun", "scheduler": "beta", "steps": 8, "denoise": 1}
    assert g.read(sampler) == [Recipe(5, settings | {"batch_index": 0, "batch_size": 1})]
    assert g.positive(sampler) == "a fox"


@pytest.mark.parametrize(
    "inputs",
    [
        {"lora_01": "ink", "strength_01": 0.5, "lora_02": "None", "strength_02": 1, "lora_03": "x", "strength_03": 0},
        {"lora_1": {"on": True, "lora": "ink", "strength": 0.5}, "lora_2": {"on": False, "lora": "x", "strength": 1}},
        {"switch_1": "Off", "lora_name_1": "x", "switch_2": "On", "lora_name_2": "ink", "model_weight_2": 0.5},
        {
            "input_mode": "simple",
            "lora_count": 1,
            "lora_name_1": "ink",
            "lora_wt_1": 0.5,
            "model_str_1": 1,
            "lora_name_2": "x",
        },
        {"toggle": True, "num_loras": 1, "lora_1_name": "ink", "lora_1_strength": 0.5, "lora_2_name": "x"},
        {"loras": {"__value__": [{"name": "ink", "strength": 0.5, "active": True}, {"name": "x", "active": False}]}},
    ],
)
def test_a_stack_gives_the_loras_that_are_switched_on(g, inputs):
    assert g.settings(g.picture(model=g("Stack", model=g.model(), **inputs)))["loras"] == [INK]
    applied = g("Apply", model=g.model(), lora_stack=g("Stack", **inputs))
    assert g.settings(g.picture(model=applied))["loras"] == [INK]


def test_what_is_computed_or_merged_is_absent(g):
    merged = g("ModelMergeSimple", model1=g.model(name="a"), model2=g.model(name="b"))
    model = g("LoraLoader", model=merged, lora_name="ink", strength_model=g("Ramp"))
    picture = g.picture(g("Add", value=100, amount=7), model=model, steps=g("Ramp"), cfg=float("nan"))
    known = {key: value for key, value in PLAIN.items() if key not in ("model", "steps", "cfg")}
    assert g.read(picture) == [Recipe(None, known | {"loras": [{"name": "ink"}]})]


def test_a_patch_with_a_file_of_its_own_is_not_the_model(g):
    model = g("AnimateDiffLoader", model=g.model(), model_name="motion.ckpt")
    assert g.settings(g.picture(model=model))["model"] == "base.safetensors"


def test_prompts_keep_their_roles_through_a_controlnet(g):
    control = g("ControlNetApplyAdvanced", positive=g.text("a fox"), negative=g.text("blurry"), image=g.picture(9))
    picture = g.picture(positive=control, negative=output(control, 1))
    assert (g.read(picture), g.positive(picture)) == ([Recipe(1, PLAIN)], "a fox")
    assert g.positive(g.picture(positive=output(control, 1), negative=control)) == "blurry"


@pytest.mark.parametrize(
    "negative", [lambda g, text: g("ConditioningZeroOut", conditioning=text), lambda g, text: text]
)
def test_the_positive_is_never_given_as_the_negative(g, negative):
    text = g.text("a fox")
    picture = g.picture(positive=text, negative=negative(g, text))
    assert ("negative" in g.settings(picture), g.positive(picture)) == (False, "a fox")


def test_combined_prompts_are_given_a_line_each(g):
    both = g("ConditioningCombine", conditioning_1=g.text("a fox"), conditioning_2=g.text("snow"))
    assert g.positive(g.picture(positive=both)) == "a fox\nsnow"


def test_a_sampler_with_a_pipe(g):
    pipe = g(
        "easy fullLoader", ckpt_name="m", lora_name="ink", lora_model_strength=0.5, positive="a fox", negative="fog"
    )
    sampler = g("easy kSampler", pipe=g("easy preSampling", pipe=pipe, seed=4, steps=9))
    settings = {"model": "m", "loras": [INK], "steps": 9, "negative": "fog", "batch_index": 0, "batch_size": 1}
    assert (g.read(sampler), g.positive(sampler)) == ([Recipe(4, settings)], "a fox")


def test_nothing_is_taken_from_an_llm(g):
    llm = g.llm(image=g.picture(9))
    service = g("ImageService", prompt=llm, negative_prompt=llm, seed=llm)
    assert (g.read(service), g.positive(service)) == ([Recipe(None, {"batch_index": 0, "batch_size": 1})], None)
    assert g.positive(g.picture(positive=g.text(llm))) is None
    assert g.read(g("DrawText", text=llm))[0].seed is None


def test_an_image_service_is_the_maker_and_not_its_reference(g):
    inputs = {"model": "banana", "model.prompt": "a fox", "model.negative_prompt": "fog", "seed": 3}
    service = g("GeminiImage", images=g.picture(9), system_prompt="Draw", **inputs)
    settings = {"model": "banana", "negative": "fog", "batch_index": 0, "batch_size": 1}
    assert (g.read(service), g.positive(service)) == ([Recipe(3, settings)], "a fox")


def test_grain_captions_and_blends_with_a_loaded_picture_leave_the_recipe(g):
    grain = g("FilmGrain", image=g("Caption", image=g.picture(), text="Figure 1"), seed=77)
    assert g.read(g("ImageBlend", image1=g("LoadImage", image="paper.png"), image2=grain)) == [Recipe(1, PLAIN)]


def test_the_first_pass_is_the_recipe_and_later_ones_are_noted(g):
    first = g.sampler(5, model=g.model("ink"))
    refined = g.sampler(5, latent_image=first, model=g.model(name="refiner"), add_noise="disable")
    larger = g("VAEEncode", pixels=g("ImageScaleBy", image=g("VAEDecode", samples=refined)))
    picture = g.picture(6, latent_image=larger, model=g.model("ink", "oil"), denoise=0.4)
    noted = {"loras": [INK, OIL], "later_passes": "model refiner; seed 6, denoise 0.4"}
    assert g.read(picture) == [Recipe(5, PLAIN | noted)]


def test_a_pass_that_starts_afresh_or_from_a_loaded_picture_is_the_recipe(g):
    assert g.read(g.picture(latent_image=g("VAEEncode", pixels=g.picture(9)))) == [Recipe(1, PLAIN)]
    loaded = g("VAEEncode", pixels=g("LoadImage", image="sketch.png"))
    assert g.read(g.picture(latent_image=loaded, denoise=0.6)) == [Recipe(1, PLAIN | {"denoise": 0.6})]


def test_a_clip_has_its_video_samplers_recipe_and_its_frames_are_no_batch(g):
    texts = {"positive": g.text("it runs"), "negative": g.text("still")}
    start = g("WanImageToVideo", **texts, start_image=g.picture(9), width=8, length=81, batch_size=1)
    frames = g.picture(3, positive=start, negative=output(start, 1), latent_image=output(start, 2))
    expected = Recipe(3, {key: value for key, value in PLAIN.items() if "batch" not in key} | {"negative": "still"})
    assert g.read(g("CreateVideo", images=frames, fps=16)) == [expected]
    assert g.read(frames, 81) == [expected] * 81


def test_nodes_made_by_expansion_stand_for_the_node_that_made_them(g):
    model = g.model()
    tags = g("LoraTagLoader", model=model, text="<lora:ink:0.5>")
    g.parents[g("LoraLoader", model=model, lora_name="ink", strength_model=0.5)[0]] = tags[0]
    maker, before = g("AllInOne", seed=1), set(g.api)
    g.picture(8, model=tags)
    g.parents |= dict.fromkeys(g.api.keys() - before, maker[0])
    assert g.read(maker) == [Recipe(8, PLAIN | {"loras": [INK]})]


@pytest.mark.parametrize("kind", ["DF_Text_Box", "CR Prompt Text", "Text Multiline", "ttN text", "TextInput"])
def test_text_boxes_of_other_packs_hold_typed_text(g, kind):
    assert g.positive(g.picture(positive=g.text(g(kind, text="an owl")))) == "an owl"
    assert g.positive(g.picture(positive=g.text(g("Text Translator", text="an owl")))) is None


def test_a_storyboard_has_a_line_for_each_shot(g):
    shots = {"multi_shot.storyboard_1_prompt": "a fox", "multi_shot.storyboard_2_prompt": "it runs"}
    assert g.positive(g("VideoService", start_frame=g("LoadImage"), seed=1, **shots)) == "a fox\nit runs"


def test_text_that_is_added_to_conditioning_follows_it(g):
    box = g("GLIGENTextBoxApply", conditioning_to=g.text("a fox"), text="the sun")
    assert g.positive(g.picture(positive=box)) == "a fox\nthe sun"


def test_what_a_segmenter_looks_for_is_not_the_prompt(g):
    assert g.positive(g("GroundingDinoSAMSegment", image=g.picture(), prompt="tail", threshold=0.3)) == "a fox"


def test_a_picture_or_clip_made_of_several_has_all_their_prompts(g):
    pair = {"image1": g.picture(1), "image2": g.picture(2, positive=g.text("an owl"))}
    both = g("ImageBatch", **pair)
    for whole in (g("ImageStitch", **pair), g("ImageGrid", images=both), g("CreateVideo", images=both)):
        assert (g.positive(whole), g.read(whole)[0].seed) == ("a fox\nan owl", None)
    for either in (g("ImageChooser", **pair), g("ImageStitch", image1=both, image2=g.picture(3))):
        assert g.positive(either) is None
    assert g.positive(g("ImageStitch", image1=g.picture(), image2=g.picture(positive=g.text(g.llm())))) is None
