"""The fixed texts that pictures and prompts are compared with. All are model-written."""


def _listed(phrases: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in phrases.split(","))


_ASPECTS = {
    "light": """warm golden light, cold blue light, soft diffused light, hard light with sharp shadows,
        dramatic chiaroscuro, low sun and long shadows, glowing backlight, rim lighting, silhouettes,
        natural window light, candlelight, firelight, cozy lamplight, moonlight, neon lighting, fluorescent lighting,
        even studio lighting, direct camera flash, a single spotlight, bright midday sun, overcast daylight,
        dappled sunlight, rays of light, sunset glow, pale dawn light, blue hour twilight, night scene,
        dark low-key lighting, bright high-key lighting, flat lighting, colored gel lighting, bioluminescent glow,
        lens flare, sparkling highlights, city lights""",
    "palette": """vivid saturated colors, muted desaturated colors, soft pastel colors, earthy natural tones,
        black and white, sepia tones, warm color palette, cool color palette, monochromatic palette,
        bold primary colors, rich jewel tones, fluorescent colors, candy colors, rainbow colors, faded vintage colors,
        neutral beige tones, teal and orange, pink and cyan, black and gold, deep blues, icy pale blues,
        turquoise tones, lush greens, deep reds, amber and orange tones, bright yellows, pink tones, purple tones,
        dark browns, silvery greys, clean whites, deep blacks, autumn colors, high contrast, low contrast,
        a single accent color, iridescent colors""",
    "composition": """minimalist composition, lots of empty space, busy cluttered scene, densely packed detail,
        symmetrical composition, centered subject, off-center subject, strong diagonal lines, leading lines,
        geometric shapes, flowing organic shapes, repeating patterns, layered depth, flat graphic composition,
        plain background, dark background, white background, blurred background, richly decorated setting,
        bare empty setting, a single isolated subject, many scattered props, vast scale with tiny figures,
        sweeping panorama, wide open sky, a distant horizon, enclosed intimate space, framed through an opening,
        mirror reflections, chaotic composition, orderly arrangement""",
    "camera": """extreme close-up, close-up portrait, medium shot, full-body shot, wide establishing shot, aerial view,
        top-down flat lay, low-angle view, profile view, seen from behind, isometric view, macro detail,
        fisheye distortion, telephoto compression, shallow depth of field, crisp sharp focus, soft focus, motion blur,
        long exposure, double exposure, tilt-shift miniature""",
    "medium": """realistic photograph, analog film photograph, polaroid snapshot, casual phone snapshot,
        documentary photography, fashion editorial photography, commercial product photography, wildlife photography,
        landscape photography, street photography, cinematic film still, antique photograph, classical oil painting,
        thick impasto painting, loose watercolor painting, gouache painting, traditional ink wash painting,
        pen and ink drawing, pencil sketch, charcoal drawing, colored pencil drawing, crayon drawing,
        chalk pastel drawing, woodblock print, engraving, screen print, paper collage, embroidery, stained glass,
        mosaic, fresco, sculpture, clay animation, digital painting, concept art, matte painting, airbrushed art,
        glossy 3D render, 3D animated film style, video game graphics, low-poly 3D, pixel art, flat vector illustration,
        clean line art, anime style, comic book art, cartoon style, children's book illustration, poster design,
        technical diagram, graffiti art""",
    "style": """photorealism, abstract art, surrealism, impressionism, expressionism, cubism, renaissance art,
        baroque art, romantic landscape painting, medieval art, art nouveau, art deco, pop art, folk art, ukiyo-e,
        classical Chinese painting, Persian miniature, mid-century modern, brutalism, gothic style, cyberpunk,
        steampunk, high fantasy, science fiction, post-apocalyptic, film noir, vaporwave, psychedelic art,
        retro vintage style, sleek futuristic design, rustic country style, opulent luxury, industrial style,
        bohemian style, kawaii style, fairy-tale style""",
    "texture": """film grain, visible brushstrokes, textured paper, handmade imperfections, smooth polished surfaces,
        glossy reflections, matte surfaces, shiny chrome and metal, clear glass and crystal, plastic sheen,
        rough weathered textures, rust and peeling paint, natural wood, raw stone and concrete, soft fabric, fluffy fur,
        natural skin texture, flawless retouched skin, intricate fine detail, ornate decoration, simple bold shapes,
        bold outlines, smooth gradients, wet surfaces, pristine and new, distorted warped forms, blurry low detail""",
    "mood": """calm and serene, quiet solitude, melancholy mood, nostalgic mood, dreamy and ethereal, romantic mood,
        tender and intimate, cozy and homely, cheerful and bright, playful and whimsical, cute and adorable,
        funny and absurd, festive celebration, energetic action, dramatic and intense, epic grandeur,
        mysterious atmosphere, dark and ominous, eerie and unsettling, grotesque horror, gritty and raw,
        bleak and desolate, elegant and refined, glamorous, cold and clinical, austere and precise, solemn and sacred,
        magical atmosphere, ordinary everyday life, sensual mood""",
    "weather": """fog and mist, soft haze, rain, snow and ice, stormy skies, dramatic clouds, clear blue sky,
        starry sky, windswept, smoke and dust, fire and sparks, spring blossom, high summer, autumn foliage""",
    "people": """candid unposed moment, stiff formal pose, confident fashion pose, looking straight at the camera,
        looking away from the camera, smiling and laughing, serious expression, dynamic action pose, resting or asleep,
        absorbed in work, a lone figure, a couple, a group of people, a dense crowd, no people, a woman, a man,
        children, elderly people, elaborate costume, casual clothes, armored warriors""",
    "setting": """mountains, forest, open fields, desert, ocean and coast, lakes and rivers, waterfalls,
        tropical jungle, rocky cliffs and canyons, garden, farmland, underwater, outer space, city streets, skyscrapers,
        old town, small village, modern architecture, historic architecture, castles and temples, overgrown ruins,
        abandoned buildings, factories, home interior, shops and markets, office, photo studio, roads and railways,
        wild untouched nature""",
    "subject": """flowers, trees and plants, wild animals, cats and dogs, farm animals, birds, insects, sea creatures,
        dragons and monsters, robots, spaceships, cars, boats, machines and tools, food and drink, still life, faces,
        jewelry, toys, religious scenes, battle scenes, text and lettering""",
}
LOOKS = {phrase: aspect for aspect, phrases in _ASPECTS.items() for phrase in _listed(phrases)}
"""Each phrase, worded to go straight into an image prompt, and its aspect."""

VERDICTS = (
    (
        (
            "a stunning, breathtaking picture",
            "an award-winning masterpiece",
            "a high quality image with beautiful light and color",
            "a lovely, pleasing picture",
        ),
        (
            "a dull, boring picture",
            "a bad amateur picture",
            "a low quality, blurry, distorted image",
            "an unpleasant, disturbing picture",
        ),
    ),
    (
        ("beautiful", "gorgeous", "stunning", "breathtaking", "magnificent", "exquisite"),
        ("ugly", "hideous", "boring", "bland", "unattractive", "mediocre"),
    ),
    (
        ("a beautiful photo", "a good photo", "a great picture", "a beautiful image"),
        ("an ugly photo", "a bad photo", "a terrible picture", "an ugly image"),
    ),
    (
        (
            "sharp, detailed, high resolution",
            "a high quality professional image",
            "a clear, well-lit, well-composed picture",
        ),
        (
            "blurry, pixelated, low resolution",
            "a low quality amateur image",
            "a murky, badly lit, badly framed picture",
        ),
    ),
    (
        ("a flawless, realistic, coherent image", "masterpiece, best quality, highly detailed"),
        ("a deformed, glitchy, garbled image", "worst quality, jpeg artifacts, bad anatomy"),
    ),
    (
        (
            "a beautiful desktop wallpaper",
            "trending on artstation",
            "award-winning photography on 500px",
            "a fine art print to hang on the wall",
        ),
        ("a random snapshot", "a screenshot", "a photo from a classified ad", "a crude doodle"),
    ),
    (
        ("beautiful atmospheric light", "rich, harmonious colors", "a dramatic scene with great depth"),
        ("flat, dull light", "drab, washed-out colors", "a plain, featureless scene"),
    ),
    (
        ("an idyllic, peaceful scene", "an awe-inspiring, moving scene", "a charming, delightful scene"),
        ("a depressing, dreary scene", "an ordinary, forgettable scene", "a creepy, disgusting scene"),
    ),
)
"""Ways of being better and worse, which each artist weighs differently."""
POPULAR = _listed("""sunset glow, dramatic clouds, rays of light, landscape photography, wildlife photography,
    cinematic film still, romantic landscape painting, impressionism, epic grandeur, magical atmosphere,
    calm and serene, intricate fine detail, layered depth, matte painting, dramatic chiaroscuro,
    shallow depth of field""")
UNPOPULAR = _listed("""distorted warped forms, blurry low detail, text and lettering, casual phone snapshot,
    grotesque horror, flat lighting, direct camera flash, ordinary everyday life, low contrast, crayon drawing,
    fluorescent lighting, funny and absurd""")
"""Looks that most people prefer, and the opposite. With the verdicts they make the first guess."""

FIXED_TEXTS = (*LOOKS, *(text for verdict in VERDICTS for side in verdict for text in side))
