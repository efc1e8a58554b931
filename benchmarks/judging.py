"""A simulated artist who rates prompts by their meaning, through a model that the pack does not use.

The tastes are model-written. Wordings and Pick are tuned on TUNING; figures come from HELD_OUT.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoTokenizer

from comfyui_session_memory.session_core.text import phrases

MODEL = "sentence-transformers/all-mpnet-base-v2"
SAME_MEANING = 0.9
SAME_WORDS = 0.6
"""A prompt is a copy of one with which it has this cosine, or this Jaccard index of content words."""


class Taste(NamedTuple):
    likes: str
    dislikes: str


TUNING = (
    Taste("Wintry, frozen and pale, with a chill in the air", "Hot, sun-baked and golden"),
    Taste("Shadowy and menacing, after dark", "Sunny, sweet and carefree"),
    Taste("Machines, metal and high technology", "Meadows, leaves and countryside"),
    Taste("Painted by hand, with loose brushwork", "A sharp, lifelike photo"),
    Taste("Snug rooms, lamps and small comforts", "Huge, windswept outdoor vistas"),
    Taste("Loud, crowded and bursting with colour", "Hushed, grey and empty"),
    Taste("Old, crumbling and forgotten places", "Shiny, new and modern"),
    Taste("Water everywhere, in blues and greens", "Dry streets and buildings"),
    Taste("Low amber sun and a gentle warmth", "Electric signs and cold artificial glare"),
    Taste("Spare and still, one thing in a lot of emptiness", "Bustle, crowds and clutter"),
    Taste("Enchanted and otherworldly, out of a fairy story", "Ordinary daily life in a town"),
    Taste("Wet city pavements glowing at night", "Wholesome daytime nature"),
    Taste("People close up, with feeling in their faces", "Scenery with nobody in it"),
    Taste("Veiled in mist, subdued and wistful", "Bright, bold and jolly"),
    Taste("Wild weather and violent drama", "Placid, mild and restful"),
    Taste("Blossoms and delicate pale pinks", "Harsh, dark and industrial"),
    Taste("Stars, planets and the depths of the cosmos", "Homely, rustic and down to earth"),
    Taste("A bygone age, faded like an old postcard", "Sleek visions of the future"),
    Taste("Dense green growth, moss and ferns", "Concrete, glass and traffic"),
    Taste("Playful and childlike, like a picture book", "Grave, gloomy and realistic"),
)
HELD_OUT = (
    Taste("Falling leaves, russet and the turn of the year", "Fresh, new and springlike"),
    Taste("Colourless, in stark black against white", "A riot of every hue"),
    Taste("Strange and impossible, with the logic of a dream", "Plain, believable and matter-of-fact"),
    Taste("Creatures and beasts going about their lives", "Buildings and things that people made"),
    Taste("Arid, dusty and wide, under a hard sun", "Damp, lush and shaded"),
    Taste("Gilded, ornate and fit for royalty", "Shabby, humble and bare"),
    Taste("Towering heights, crags and thin air", "Low, enclosed and indoors"),
    Taste("Speed, leaps and bodies in motion", "Sleepy and unmoving"),
    Taste("Flames, embers and a red heat", "Cool, blue and watery"),
    Taste("Straight lines, grids and orderly structures", "Tangled, wild and organic"),
    Taste("Salt air, harbours and life by the shore", "Deep inland woods"),
    Taste("Friends and families enjoying time together", "Lonely, deserted and silent"),
)


class Judge:
    def __init__(self) -> None:
        self._tokenizer, self._model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)

    @torch.inference_mode()
    def vectors(self, texts: Sequence[str]) -> NDArray[np.float32]:
        given = self._tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
        summed = (self._model(**given).last_hidden_state * given["attention_mask"][..., None]).sum(1)
        return torch.nn.functional.normalize(summed).numpy()


def stars(prompts: NDArray, taste: NDArray, unsteered: NDArray) -> NDArray:
    """Three for the average unsteered prompt, and one for each standard deviation towards the likes. Unclipped."""
    towards = taste[0] - taste[1]
    return 3 + (prompts @ towards - (unsteered @ towards).mean()) / (unsteered @ towards).std()


def copies(texts: Sequence[str], vectors: NDArray) -> NDArray[np.bool_]:
    """Which prompts copy one before them in the list, or are blank."""
    words = [phrases.content_words(text) for text in texts]
    reworded = np.tril(vectors @ vectors.T >= SAME_MEANING, -1).any(axis=1)
    return reworded | [
        not own or any(phrases.overlap(own, other) >= SAME_WORDS for other in words[:at])
        for at, own in enumerate(words)
    ]
