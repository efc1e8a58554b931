"""The phrases that tell how a picture looks and nothing of what is in it. Pure. The lists are model-written.

Only these pass from one session's taste into another's system prompt. Whatever is not listed stays behind.
"""

import re

from .vocabulary import LOOKS

_ASPECTS = ("light", "palette", "composition", "camera", "medium", "style", "texture", "mood")
_TELLING = """city lights, bioluminescent glow, many scattered props, vast scale with tiny figures, wide open sky,
    a distant horizon, mirror reflections, close-up portrait, full-body shot, profile view, seen from behind,
    fashion editorial photography, commercial product photography, wildlife photography, landscape photography,
    street photography, embroidery, sculpture, stained glass, romantic landscape painting, children's book illustration,
    technical diagram, cyberpunk, steampunk, high fantasy, science fiction, post-apocalyptic, fairy-tale style,
    rustic country style, opulent luxury, shiny chrome and metal, clear glass and crystal, rust and peeling paint,
    natural wood, raw stone and concrete, soft fabric, fluffy fur, natural skin texture, flawless retouched skin,
    festive celebration, energetic action, grotesque horror, ordinary everyday life, sensual mood"""
"""Phrases of those aspects that give a subject away."""

PORTABLE = {phrase: aspect for phrase, aspect in LOOKS.items() if aspect in _ASPECTS}
for _phrase in _TELLING.split(","):
    del PORTABLE[_phrase.strip()]

_NOUNS = {
    "medium": """photo photograph photography polaroid film analog painting paint oil watercolor watercolour gouache
        acrylic impasto ink sketch drawing pencil charcoal illustration linocut woodcut woodblock etching engraving
        lithograph risograph print collage render rendering 3d claymation anime manga cartoon comic vector lineart
        pixel airbrush cinematic portra kodachrome ektachrome cinestill velvia
        照片 摄影 攝影 写真 胶片 水彩 水彩画 油画 水墨 水墨画 插画 素描 版画 动漫 イラスト 사진 수채화 유화
        фото фотография акварель иллюстрация""",
    "light": r"""light lighting lit sunlight daylight moonlight candlelight lamplight firelight backlight backlit
        backlighting glow shadow silhouette chiaroscuro flash overcast neon golden\shour blue\shour
        光 光线 光影 逆光 柔光 侧光 自然光 조명 свет освещение""",
    "palette": r"""color colour tone palette hue monochrome monochromatic sepia pastel grayscale greyscale duotone
        saturation contrast black\sand\swhite teal\sand\sorange 色调 色彩 配色 黑白 饱和 饱和度 색감 цвета тона""",
    "camera": r"""lens bokeh focus angle shot view close-up closeup macro fisheye telephoto isometric tilt-shift
        exposure depth\sof\sfield \d+\s?mm f/\d[\d.]* 镜头 特写 景深 广角""",
    "composition": r"composition symmetry framing minimalism negative\sspace 构图 構図 留白",
    "texture": "grain brushstroke brushwork halftone vignette linework 颗粒 笔触",
    "style": "style art aesthetic photorealism impressionism surrealism expressionism ukiyo-e 风格 風格 스타일 стиль",
    "mood": "mood atmosphere 氛围",
}
_ADJECTIVES = """soft hard harsh warm cool cold bright dark deep pale muted vivid vibrant saturated desaturated faded
    high low key wide shallow long sharp crisp blurred diffused dappled dramatic natural studio window rim side
    volumetric ambient moody dreamy ethereal serene calm minimalist minimal symmetrical centered vintage retro grainy
    matte glossy loose bold clean flat fine line wash digital traditional realistic photorealistic abstract surreal
    impressionist candid unposed editorial documentary aerial top-down earth earthy jewel neutral golden amber beige
    red orange yellow green teal blue purple pink brown grey gray black white and in with of a an
    暖 冷 色 柔和 温暖 明亮 低 高 浅 极简 复古 的 мягкий тёплый теплый холодный"""
"""These count only beside a noun: "red" alone may be all that is left of a red dress."""


def _any_of(words: str) -> str:
    """Chinese and Japanese words need no space round them."""
    either = "|".join(sorted(words.split(), key=len, reverse=True))
    return rf"(?<![a-zа-яё\d])(?:{either})s?(?![a-zа-яё\d])"


_PATTERNS = {aspect: _any_of(words) for aspect, words in _NOUNS.items()}
_ANY_WORD = _any_of(" ".join([*_NOUNS.values(), _ADJECTIVES]))


def aspect_of(phrase: str) -> str | None:
    """None unless the phrase is portable."""
    if phrase in LOOKS:
        return PORTABLE.get(phrase)
    phrase = phrase.casefold().replace("_", " ")
    if re.sub(_ANY_WORD, "", phrase).strip(" -"):
        return None
    return next((aspect for aspect, pattern in _PATTERNS.items() if re.search(pattern, phrase)), None)
