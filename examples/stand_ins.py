"""Stand-ins for the LLM and the sampler, so that the demo needs no model. Neither is part of the pack."""

import random
import re

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter

SIZE = 640
SUBJECTS = ("a lighthouse", "a pine forest", "a sailing boat", "a city skyline", "a windmill", "standing stones")
PLACES = ("by the sea", "in the hills", "under mountains", "on a plain")
PALETTES = {
    "golden hour": ((255, 214, 130), (214, 96, 77), (61, 33, 52)),
    "blue night": ((70, 104, 168), (13, 20, 54), (5, 8, 22)),
    "pastel colors": ((255, 226, 222), (171, 196, 240), (112, 108, 160)),
    "neon glow": ((255, 84, 178), (46, 16, 110), (12, 6, 38)),
    "monochrome": ((232, 232, 232), (128, 128, 128), (24, 24, 24)),
}
SKIES = ("full moon", "thick fog", "starry sky", "heavy rain")
FINISHES = ("film grain", "pixel art", "soft focus", "crisp lines")


def write_prompts(instructions: str, rng: random.Random, count: int = 4) -> str:
    """Stand-in LLM: picks stock phrases, more often those that it is asked for and less often those to avoid."""
    liked = " ".join(re.findall(r"^REPLICATE.*|exact words.*(?:\n- .*)*", instructions, re.MULTILINE))
    disliked = " ".join(re.findall(r"^(?:AVOID|Never use).*", instructions, re.MULTILINE))
    experiment = count if "try a new look" in instructions else None

    def pick(options: list[str], number: int) -> str:
        weights = [((1 + 2 * liked.count(one)) / (1 + 2 * disliked.count(one))) ** 2 for one in options]
        return rng.choices(options, None if number == experiment else weights)[0]

    prompts = [
        ", ".join([f"{subject} {rng.choice(PLACES)}", *(pick(list(kind), n) for kind in (PALETTES, SKIES, FINISHES))])
        for n, subject in enumerate(rng.sample(SUBJECTS, count), 1)
    ]
    return "\n".join(f"PROMPT {number}: {prompt}" for number, prompt in enumerate(prompts, 1))


def paint(prompt: str, rng: random.Random) -> torch.Tensor:
    """Stand-in sampler: draws what the stock phrases say, as an IMAGE batch of one."""
    glow, sky, ground = (np.array(colour) for name in PALETTES if name in prompt for colour in PALETTES[name])
    height = np.linspace(0, 1.4, SIZE).clip(0, 1)[:, None, None]
    image = Image.fromarray(np.broadcast_to(sky + (glow - sky) * height, (SIZE, SIZE, 3)).astype(np.uint8))
    draw = ImageDraw.Draw(image, "RGBA")
    _sky(draw, prompt, rng)
    roughness = 130 if "mountains" in prompt else 45 if "hills" in prompt else 4
    for depth, level in ((0.35, 420), (0.65, 465), (1, 530)):
        ridge = [(x, level - rng.random() * roughness * (1.1 - depth)) for x in range(0, SIZE + 1, 64)]
        draw.polygon([*ridge, (SIZE, SIZE), (0, SIZE)], (*ground.tolist(), int(255 * depth)))
    _subject(draw, prompt, rng.randrange(200, 440), tuple(ground.tolist()), rng)
    if "thick fog" in prompt:
        image = Image.blend(image, Image.new("RGB", image.size, tuple(glow.tolist())), 0.45)
    if "soft focus" in prompt:
        image = image.filter(ImageFilter.GaussianBlur(4))
    if "pixel art" in prompt:
        image = image.resize((64, 64)).resize(image.size, Image.Resampling.NEAREST)
    pixels = torch.from_numpy(np.array(image))[None] / 255
    return pixels + 0.06 * torch.randn(1, SIZE, SIZE, 1) if "film grain" in prompt else pixels


def _sky(draw: ImageDraw.ImageDraw, prompt: str, rng: random.Random) -> None:
    if "full moon" in prompt:
        x = rng.randrange(60, 480)
        draw.ellipse((x, 80, x + 110, 190), (255, 250, 235, 235))
    for x, y in ((rng.randrange(SIZE), rng.randrange(SIZE)) for _ in range(220)):
        if "starry sky" in prompt:
            draw.ellipse((x, y * 0.55, x + 3, y * 0.55 + 3), (255, 255, 255, rng.randrange(90, 255)))
        if "heavy rain" in prompt:
            draw.line((x, y, x - 10, y + 40), (255, 255, 255, 90), 2)


def _subject(draw: ImageDraw.ImageDraw, prompt: str, x: int, ink: tuple[int, ...], rng: random.Random) -> None:
    base = 540
    if "lighthouse" in prompt or "windmill" in prompt:
        draw.polygon([(x - 38, base), (x - 18, 290), (x, 262), (x + 18, 290), (x + 38, base)], ink)
    if "lighthouse" in prompt:
        draw.polygon([(x, 296), (SIZE, 220), (SIZE, 340)], (255, 250, 220, 110))
    if "windmill" in prompt:
        for across, down in ((95, 70), (-70, 95)):
            draw.line((x - across, 295 - down, x + across, 295 + down), ink, 14)
    if "boat" in prompt:
        draw.polygon([(x - 90, 490), (x + 90, 490), (x + 55, base), (x - 55, base)], ink)
        draw.polygon([(x, 280), (x - 85, 478), (x + 60, 478)], ink)
    for left in range(20, SIZE - 40, 62):
        top = rng.randrange(270, 430)
        if "forest" in prompt:
            draw.polygon([(left - 14, base), (left + 26, top), (left + 66, base)], ink)
        if "skyline" in prompt:
            draw.rectangle((left, top, left + 54, base), ink)
        if "stones" in prompt and abs(left - x) < 170:
            draw.rounded_rectangle((left, top / 2 + 230, left + 36, base + 10), 14, ink)
