"""Whether a line is the LLM talking, to the user or to itself, and not describing a picture. Pure.

Only a line's ends are read, so a long line costs no more than a short one.
"""

import re

_REACH = 400
_NUMBERS = {word: n for n, word in enumerate("two three four five six seven eight nine ten".split(), 2)}

_EMOJI = re.compile("[\u2600-\u27bf\u2b50\ufe0f\U0001f300-\U0001faff]")
_NARRATED = re.compile(r"\b(?:said|says|whisper(?:s|ed)|mutter(?:s|ed)|asks|cried|replied|shout(?:s|ed)|sighed)\b")
_WORK = re.compile(
    r"\b(?:prompts?|versions?|ideas?|options?|suggestions?|variations?|alternatives?|descriptions?|concepts|for you)\b"
    r"|提示[词詞]|版本|方案|プロンプト"
)
_PERSONAL = re.compile(r"\b(?:i|me|my|you|your|we|user)\b|我|您|你|用户")
_CRAFT = re.compile(
    r"\b(?:adjust|tweak|refine|modify|revise|rewrite|prefer|(?:dis)?liked|rated|ratings?|feedback|request(?:ed)?"
    r"|in mind|prompts?|versions?|ideas?|subject|styles?|generator|tell me|(?:glad|happy) to)\b"
    r"|喜欢|调整|修改|需求|提示词"
)
_HERE_IS = re.compile(r"\bhere(?:'s| is| are)\b")
_REMARK = re.compile(
    r"(?:that|what)(?:'s| is| an?) .{0,30}\b(?:idea|concept|choice|request|prompt)\b"
    r"|.*(?:考えました|作成しました|作りました|いただけ|ください|ご希望|ご要望)"
)
_GREETING = re.compile(
    r"(?:sure|certainly|of course|okay|ok|absolutely|alright|all right|got it|great|perfect|understood|no problem"
    r"|thanks|thank you|hello|hi|yes)(?:[!,.]| thing| for | [-–—]|—)|(?:what an? )?(?:great|good|nice|lovely|fun) "
    r"(?:idea|choice|request|concept)|here(?:'s| is| are| you go)|below (?:is|are)|based on (?:your|the)"
    r"|i(?:'ve|'d|'ll| have| will| would|'m happy| can)\b|happy to"
    r"|好的|当然|以下|没问题|下面是|这是|こちら[がは]|かしこまり|承知|もちろん|はい、"
)
_PLANNING = re.compile(
    r"thoughts?$|thinking$|"
    r"(?:(?:okay|ok|alright|hmm+|so|well|first|now|wait|right)[,.]? )*"
    r"(?:the user(?:'s request| (?:wants|asks|asked|is asking|is looking|has|needs|would|provided|gave|request))"
    r"|(?:the|my) (?:task|request|goal) is (?:to (?:write|create|make|generate|produce)|for)"
    r"|let(?: me|'s) (?:think|see[,.]|start by|analy[sz]e|break|consider|plan|craft|tackle|brainstorm)"
    r"|(?:i|we)(?: need to| should| must| have to|'ll| will|'m going to) (?:first )?"
    r"(?:write|create|craft|produce|generate|come up|think|output|describe|figure out|analy[sz]e|make sure)\b)"
    r"|.{0,4}(?:用户(?:想|要|需|希望|让|提供)|我需要(?:先|生成|写|考虑)|ユーザー[はが].{0,30}(?:求め|望ん|依頼))"
)
_THINKING = re.compile(
    r"\b(?:i|me|user|should|maybe|perhaps|let's|needs?|lacks|wait|prompts?)\b|我|用户|应该|可能|提示词"
)
_CLOSING = re.compile(
    r"(?:please |just )?(?:would you like|do you (?:want|need|like)|want (?:me to|more)|shall i|should i|feel free"
    r"|(?:i )?hope (?:you|th)|if you(?:'d| would| want| need| like| prefer| have)|enjoy(?:[!.]| (?:creat|generat))"
    r"|happy \w+ing\W*$|have fun|good luck[!.]|session tally|note: |are you happy|is there anything|how(?: does|'s) th"
    r"|(?:kindly|please) (?:advise|confirm|tell|share|specify|note)|ready (?:for (?:the next|more)|when)"
    r"|(?:reply|answer|type|say) (?:with )?[*\"'`“]|what do you think"
    r"|does this (?:work|match|look|capture)|which (?:one|of these)|need (?:more|any|another)"
    r"|you (?:can|could|may|might) (?:also|adjust|tweak|modify|change|swap|add|use|paste|copy|replace|customi[sz]e"
    r"|try|experiment|combine|mix|further|remove)\b|i can (?:also|\w+ (?:th|it|more|an))"
    r"|i(?:'ve| have)? (?:kept|added|made|used|chose|included|focused|avoided|tried|aimed|left|changed)\b"
    r"|these (?:\w+ ){0,2}(?:prompts|ideas|options|variations|should)|(?:each|this|both|all) (?:\w+ )?prompts? "
    r"|the (?:\w+ )?prompts? (?:above|should|are|\w+s)\b"
    r"|this (?:\w+ )?(?:version|revision|description) |this should "
    r"|(?:copy|paste|use) (?:and paste )?(?:th[ie]se?|it)\b)"
    r"|.*\b(?:let me know|just say the word|just ask[.!])"
    r"|希望[这您你对能]|如果?[您你需有]|需要我|[这此以][个些上]?提示词|[您你]可以|.*(?:请告诉我|お知らせください|教えてください|いかがでし)"
    r"|(?:この|これらの)プロンプト"
)
_EXPLAINS = re.compile(
    r"\b(?:why|how|breakdown|changes?d?|explanation|tips|includes|uses|works|added|made|me to|tell me|questions"
    r"|^(?:you|i) (?:can|could|may|might)(?!.*\b(?:try|use|prompts?)\b))\b|说明|解释|解説"
)
_PARTS = re.compile(
    r"\b(?:parts|details|elements|features|components|breakdown|aspects|objects|with|including|includes?|featuring"
    r"|shows?|contains?|see)\b|包括|包含|元素|细节|要素"
)


def _said(line: str) -> str:
    said = _EMOJI.sub("", line[:_REACH]).lower().replace("’", "'")
    return said.lstrip(" \t*_>#([").rstrip(" \t*_")


def narrates(text: str) -> bool:
    """A story's characters also greet, refuse and take their leave."""
    return bool(_NARRATED.search(text[:_REACH]))


def ends_in_colon(line: str) -> bool:
    return line.rstrip("*_ \t").endswith((":", "："))


def mentions_prompts(line: str) -> bool:
    return bool(_WORK.search(_said(line)))


def announces(sentence: str) -> bool:
    """Whether the words before a colon hand over prompts: "Here is a shorter version"."""
    said = _said(sentence)
    return bool(_WORK.search(said) and (_GREETING.match(said) or _HERE_IS.search(said)))


def addresses(line: str) -> bool:
    """A whole sentence between "I" and "you" that asks something, or is about the work."""
    said = re.sub(r'"[^"]*"|“[^”]*”|「[^」]*」', "", _said(line))
    if len(line) > _REACH or narrates(said) or not re.search(r"[.?!:。？！：]\W{0,4}$", said):
        return False
    return bool(_REMARK.match(said) or (_PERSONAL.search(said) and (said.endswith(("?", "？")) or _CRAFT.search(said))))


def opens(line: str) -> bool:
    said = _said(line)
    if said.endswith(":") and _HERE_IS.search(said):
        return True
    if not _GREETING.match(said) or narrates(said):
        return False
    if said.endswith((":", "：")) or _WORK.search(said):
        return True
    if re.match("here(?:'s| is| are) ", said) and not said.endswith("!"):
        return False
    is_short = len(said) < (25 if said.isascii() else 12)
    exclaims = said.endswith(("!", "！")) and said.count(",") < 2
    return is_short or exclaims or ("." in said and not said.startswith("i") and bool(_PERSONAL.search(said)))


def closes(line: str) -> bool:
    said = _said(line)
    return bool(_CLOSING.match(said)) and not narrates(said)


def plans(line: str) -> bool:
    said = _said(line)
    return bool(_PLANNING.match(said)) and not narrates(said)


def thinks(line: str) -> bool:
    """Weak evidence of planning, for a line that follows some."""
    return bool(_THINKING.search(_said(line)))


def muses(line: str) -> bool:
    """Weak evidence of any talk, for a line whose place already makes it doubtful."""
    return thinks(line) or bool(re.search(r"\b(?:you|your|these)\b|\?", _said(line)))


def explains(line: str) -> bool:
    return bool(_EXPLAINS.search(_said(line).rpartition(". ")[2].rpartition("! ")[2]))


def lists_parts(line: str) -> bool:
    """Whether a list under this line holds the parts of one picture."""
    return bool(_PARTS.search(line[-_REACH:].lower())) and ends_in_colon(line) and not mentions_prompts(line)


def captions(line: str) -> bool:
    """Whether it opens the description of one picture, to which all that follows belongs."""
    return bool(re.match(r"(?:the|this) (?:image|picture|photo\w*|painting|illustration) \w+s\b", _said(line)))


def stated_count(line: str) -> int:
    """The 3 of "Here are three moody prompts", or 0."""
    stated = re.search(r"\b(\w+) (?:[\w-]+,? ){0,3}?(?:prompts|ideas|options|variations|versions)\b", _said(line))
    for word in stated[0].split() if stated else ():
        if word in _NUMBERS or re.fullmatch("[0-9]{1,2}", word):
            return _NUMBERS.get(word) or int(word)
    return 0
