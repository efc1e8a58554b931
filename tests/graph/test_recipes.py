"""Which branch of a graph each picture is credited to."""

import json
from functools import reduce
from random import Random

import pytest

from support.recipes import Graph, damaged, output

LORAS = ["ink", "oil", "clay", "wool"]


@pytest.fixture
def g():
    return Graph()


def numbered(prefix, wires):
    return {f"{prefix}{at}": wire for at, wire in enumerate(wires, 1)}


JOINS = {
    "chained batches": lambda g, wires: reduce(lambda a, b: g("ImageBatch", image1=a, image2=b), wires),
    "one batch": lambda g, wires: g("BatchImagesNode", **numbered("images.image", wires)),
    "core's list": lambda g, wires: g("CreateList", **numbered("inputs.input", wires)),
    "a list made once for each prompt": lambda g, wires: g("ImpactMakeImageList", **numbered("image", wires)),
    "an unknown list": lambda g, wires: g("SomeImageList", **numbered("image_", wires)),
}


def branches(g, join, batch_size=1):
    text, latent = g.text(g("SessionMemory_PromptList", text=g.llm())), g.latent(batch_size)
    shared = {"positive": text, "latent_image": latent}
    return JOINS[join](g, [g.picture(seed, model=g.model("all", lora), **shared) for seed, lora in enumerate(LORAS)])


def seeds(recipes):
    return [recipe.seed for recipe in recipes]


@pytest.mark.parametrize("join", JOINS)
def test_four_samplers_with_four_loras_each_have_their_own_recipe(g, join):
    recipes = g.read(branches(g, join), *([4] if "batch" in join else [1] * 4))
    assert [(recipe.seed, recipe.names[-1]) for recipe in recipes] == list(enumerate(LORAS))


@pytest.mark.parametrize(
    ("join", "sizes", "expected"),
    [
        ("one batch", [4, 4], [0, 1, 2, 3] * 2),
        ("core's list", [1] * 8, [0, 0, 1, 1, 2, 2, 3, 3]),
        ("a list made once for each prompt", [1] * 8, [0, 1, 2, 3] * 2),
        ("an unknown list", [1] * 8, [None] * 8),
    ],
)
def test_branches_under_two_prompts(g, join, sizes, expected):
    assert seeds(g.read(branches(g, join), *sizes)) == expected


def test_each_picture_has_its_place_in_its_own_samplers_batch(g):
    joined = g("ImageBatch", image1=g.picture(1, latent_image=g.latent(3)), image2=g.picture(2))
    places = [(one.seed, one.settings["batch_index"], one.settings["batch_size"]) for one in g.read(joined, 4)]
    assert places == [(1, 0, 3), (1, 1, 3), (1, 2, 3), (2, 0, 1)]


def test_branches_that_share_a_latent_of_computed_size_are_equally_long(g):
    assert seeds(g.read(branches(g, "one batch", g("Count")), 8)) == [0, 0, 1, 1, 2, 2, 3, 3]


def test_a_latent_taken_from_a_batch_keeps_its_place(g):
    third = g("LatentFromBatch", samples=g.latent(4), batch_index=2, length=1)
    assert g.settings(g.picture(latent_image=third))["batch_index"] == 2


@pytest.mark.parametrize(
    ("after", "size"),
    [
        (lambda g, wire: g("ImageGrid", images=wire), 1),
        (lambda g, wire: output(g("SessionMemory_Pick", images=wire, keep=4), 1), 4),
        (lambda g, wire: g("ReverseImageBatch", images=wire), 4),
        (lambda g, wire: g("ImageFromBatch", image=wire, batch_index=g("Coin"), length=1), 1),
    ],
)
def test_pictures_that_cannot_be_told_apart_keep_what_all_share(g, after, size):
    for recipe in g.read(after(g, branches(g, "one batch")), size):
        assert (recipe.seed, recipe.names, recipe.settings["steps"]) == (None, ["base.safetensors", "all"], 20)
        assert "batch_index" not in recipe.settings


def test_a_switch_gives_the_branch_that_it_lets_through(g):
    pair = {"on_true": g.picture(1), "on_false": g.picture(2)}
    assert seeds(g.read(g("ComfySwitchNode", switch=False, **pair))) == [2]
    assert seeds(g.read(g("ComfySwitchNode", switch=g("Coin"), **pair))) == [None]
    assert seeds(g.read(g("Any Switch (rgthree)", any_02=pair["on_true"], any_03=pair["on_false"]))) == [1]


def random_branch(g, random, prompts, listed, depth=3):
    """A wire, and what ComfyUI would put on it: a list of batches of (seed, place in its sampler's batch)."""
    step = random.choice(
        ["sampler", "batch", "batch", "list", "each", "slice", "repeat", "again", "rebatch", "shuffle"]
    )
    if depth == 0 or step == "sampler":
        seed, size, from_list = 1000 + len(g.api), random.randint(1, 3), random.random() < 0.8
        latent = g.latent(size if random.random() < 0.8 else g("Count"))
        wire = g.picture(seed, positive=g.text(listed if from_list else "a fox"), latent_image=latent)
        return wire, [[(seed, at) for at in range(size)]] * (prompts if from_list else 1)
    wire, items = random_branch(g, random, prompts, listed, depth - 1)
    if step in ("batch", "list", "each"):
        other, others = random_branch(g, random, prompts, listed, depth - 1)
        calls = range(max(len(items), len(others)))
        pairs = [(items[min(at, len(items) - 1)], others[min(at, len(others) - 1)]) for at in calls]
        if step == "batch":
            return g("ImageBatch", image1=wire, image2=other), [first + second for first, second in pairs]
        if step == "list":
            return g("CreateList", **numbered("inputs.input", [wire, other])), items + others
        return g("ImpactMakeImageList", image1=wire, image2=other), [batch for pair in pairs for batch in pair]
    if step == "slice":
        start = random.randrange(min(map(len, items)))
        return g("ImageFromBatch", image=wire, batch_index=start, length=2), [b[start : start + 2] for b in items]
    if step == "repeat":
        return g("RepeatImageBatch", image=wire, amount=2), [batch * 2 for batch in items]
    if step == "again":
        return g.picture(7, latent_image=g("VAEEncode", pixels=wire), denoise=0.5), items
    if step == "shuffle":
        return g("ShuffleImages", images=wire), [random.sample(batch, len(batch)) for batch in items]
    flat, size = [picture for batch in items for picture in batch], random.randint(1, 3)
    return g("RebatchImages", images=wire, batch_size=size), [flat[at : at + size] for at in range(0, len(flat), size)]


def test_no_picture_is_ever_given_anothers_seed_or_place(size):
    random, told, pictures = Random(1), 0, 0
    for _ in range(size(600, 30_000)):
        g = Graph()
        wire, items = random_branch(g, random, random.randint(1, 3), g("SessionMemory_PromptList", text=g.llm()))
        truth = [picture for batch in items for picture in batch]
        for recipe, (seed, place) in zip(g.read(wire, *map(len, items)), truth, strict=True):
            assert recipe.seed in (seed, None) and recipe.settings.get("batch_index") in (place, None), g.api
            told, pictures = told + (recipe.seed is not None), pictures + 1
    assert told > pictures / 4


def test_a_damaged_graph_still_gives_a_recipe_for_each_picture(size):
    random = Random(2)
    for _ in range(size(400, 20_000)):
        g = Graph()
        wire, _ = random_branch(g, random, 1, g.llm(), depth=2)
        g.api = damaged(g.api, random)
        recipes = g.read(wire, 2, 0, 1)
        assert len(json.loads(json.dumps([[one.settings, one.names] for one in recipes], allow_nan=False))) == 3
        assert isinstance(g.positive(wire), str | None)


@pytest.mark.parametrize("step", [lambda g, w: g("Blur", image=w), lambda g, w: g("ImageBatch", image1=w, image2=w)])
def test_a_graph_of_any_depth_is_read(g, step):
    wire = g.picture(5)
    assert seeds(g.read(reduce(lambda w, _: step(g, w), range(100), wire))) == [5]
    assert seeds(g.read(reduce(lambda w, _: step(g, w), range(3000), wire))) == [None]
