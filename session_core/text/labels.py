"""What a name says of the text under it. One vocabulary for labels, headings, tags, JSON keys and columns. Pure."""

import re
from enum import Enum, auto
from functools import lru_cache


class Role(Enum):
    NONE = auto()
    PROMPT = auto()
    SECONDARY = auto()
    """The prompt again, for another encoder, medium or language. It counts only where there is no other."""
    SERIES = auto()
    """With a number, one of several pictures: Scene 2."""
    NEGATIVE = auto()
    NOTE = auto()
    DETAIL = auto()
    INTRODUCTION = auto()
    CHAT = auto()


_SERIES = frozenset(
    "scene image option idea variation variant version shot concept panel frame page picture illustration example "
    "suggestion slide keyframe take 场景 場景 画面 镜头 分镜 方案 图片 选项 版本 シーン 案 パターン カット コマ".split()
)
_DETAILS = frozenset(
    "subject subjects style lighting light lens camera mood composition color colour colors colours palette setting "
    "background foreground midground medium details atmosphere environment pose clothing outfit expression action "
    "angle texture quality ratio character characters appearance overview elements features framing perspective "
    "主体 风格 光线 光影 构图 背景 色调 氛围 细节 环境 被写体 スタイル 構図 照明 雰囲気".split()
)
_NEGATIVE = re.compile(
    r"(?!(?:\w+ )?(?:film|photo\w*|glass|plate|colou?r|\d+mm) negatives?$)"
    r"(?:\w+ ){0,2}neg(?:ative)?s?(?: ?prompts?| tags| keywords| text)?(?: for .*)?"
    r"|(?:things to |what to )?(?:avoid|exclude)|(?:undesired|unwanted) (?:content|elements)"
    r"|.{0,4}(?:[负負反][向面]|ネガティブ)(?:提示[词詞]|词|プロンプト| ?prompt)?"
)
# "Use this as the negative prompt", but not "Here is a prompt with a negative prompt", nor a prompt that runs into one.
_NAMES_A_NEGATIVE = re.compile(
    r"(?=(?:here|use|and|add|pair|try|you|your|i|for|also|if|to|finally|optional\w*|sure|below|this|suggested|recommended"
    r"|(?:an?|the) \w+(?:ed|ing) negative)\b)"
    r"(?:(?!prompt|positive|with).)* negative prompts?(?!.*(?:prompt|positive)).*"
)
_PROMPT = re.compile(
    r"(?!an? |here|this |sure|.*command)"
    r"(?:(?:\w+ ){0,3}(?:prompt|t5(?: ?xxl)?)|(?:\w+ed |final |prompt |sd\w* |flux )?positive)"
    r"(?: for .*| (?:text|idea|option|variation|en|english|zh|cn|t5|clip|[lg]))?"
    r"|[^，。、！是の]{0,8}(?:提示[词詞]|プロンプト)|正[向面]|ポジティブ|alternative|bonus"
)
_SECONDARY = re.compile(
    r"\b(?:clip(?: [lg])?|video|motion|animation|audio|music|chinese) prompt|prompt (?:clip|zh|cn)$|中文|日本語"
)
_RETOLD = re.compile(r"clip(?: [lg])?|(?:\w+ )?translation|.{0,2}(?:翻译|訳)")
_NOTE = re.compile(
    r"(?:(?:key|additional|pro|usage|suggested|recommended|prompt|some|a few|quick|important|final|my|design|optional"
    r"|technical|generation|brief|bonus|general|model|sampler|and) )*"
    r"(?:explanations?|notes?|tips?|breakdown|analysis|plan|planning|reasoning|rationale|settings|parameters|changes"
    r"|improvements|enhancements|thoughts?|thinking|recommendations|next steps|(?:word|token) count)"
    r"(?: made| process| and \w+| (?:for|on|of|to|about)\b.*\b(?:prompts?|results?|changes|use|using|choices|elements"
    r"|improvements?|generation|customi\w+|models?|sd\w*|flux|midjourney|diffusion|each|both|this|these|it|you)\b.*)?"
    r"|why (?:it|this|these|they|i)\b.*|why|how to (?:use|get|adjust|customi[sz]e)\b.*|what (?:i |was )?(?:chang|add)ed"
    r"|(?:your |the )?(?:original|input|user|system|draft|previous|old)(?: prompt| idea| request)"
    r"|.{0,4}(?:说明|說明|解析|解释|分析|思路|建议|参数|备注|解説|ポイント|補足|ヒント)|原始?提示词"
)


def words(name: str) -> str:
    """In one spelling: `imagePrompt_2` and "**Image prompt (wide)**" are both "image prompt"."""
    name = re.sub(r"[(（].*", "", name)
    name = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()
    return name if name.endswith("t5") else name.rstrip("0123456789").rstrip()


def role(name: str) -> Role:
    return _role(name) if len(name) <= 80 else Role.NONE


@lru_cache(maxsize=512)
def _role(name: str) -> Role:
    name = words(name)
    if _NEGATIVE.fullmatch(name) or _NAMES_A_NEGATIVE.fullmatch(name):
        return Role.NEGATIVE
    if _NOTE.fullmatch(name):
        return Role.NOTE
    if _PROMPT.fullmatch(name):
        return Role.SECONDARY if _SECONDARY.search(name) else Role.PROMPT
    if _RETOLD.fullmatch(name):
        return Role.SECONDARY
    *qualifiers, noun = name.split(" ")
    if noun in _SERIES and set(qualifiers) <= _SERIES:
        return Role.SERIES
    return Role.DETAIL if noun in _DETAILS and len(qualifiers) < 3 else Role.NONE


def lists_prompts(name: str) -> bool:
    """Whether it is a plural such as "panels" or "image_prompts"."""
    return role(words(name).removesuffix("s")) in (Role.PROMPT, Role.SERIES)


def describes(name: str) -> bool:
    """Whether it stands for the prompt where nothing is called one."""
    return bool(re.search(r"(?:description|desc|visuals?|描述|描写)$", words(name)))
