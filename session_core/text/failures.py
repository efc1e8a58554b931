"""Whether a text is an error or a refusal that an LLM node returned as its reply. Pure.

A prompt or a story may begin like either, so the beginning alone never decides: what follows must agree.
"""

import re

from . import talk

_LONGEST = 2000
_TROUBLE = frozenset(
    "error errors exception failed failure unable cannot can't couldn't invalid timeout timed exceeded denied refused "
    "blocked unavailable unauthorized forbidden overloaded insufficient expired reached filtered rejected".split()
)
# "No text" and "low key" are prompts. These words mean trouble only beside the surest words of machinery.
_LACK = frozenset("no not missing empty many bad wrong low".split())
_CALLS = frozenset(
    "api request requests response server gateway output json credit candidates choices found loaded provided "
    "returned received installed something".split()
)
_MACHINERY = _CALLS | frozenset(
    "key keys responses model connection connect client content data text input retries retry attempts rate limit "
    "quota token tokens http url host service llm prompt generation generate generating process processing parse "
    "parsing decode load loading valid authentication access internal status code occurred initialization initialize "
    "file image network credits balance safety policy filter filters result timeout endpoint memory length context "
    "seconds call calling configured running specified selected unexpected unknown".split()
)
_FILLER = frozenset(
    "a an the to from of in on for with by or and is was were has have been be could due after all too out while "
    "during your this please went get set at it try again later check".split()
)
_KNOWN = _TROUBLE | _LACK | _MACHINERY | _FILLER
_ERROR = re.compile(
    r"\W{0,6}(?:(?:[\w.-]+ ){0,2}[\w.]*(?:error|exception)(?: code)?(?: \(?\d{3}\)?)?\W{0,3}?[:：\]]"
    r"|(?:could not|couldn't|cannot|failed to|unable to) "
    r"(?:connect|load|parse|generate|fetch|initiali[sz]e)\b[^,.:]*[.:]"
    r"|error (?:\w+ing|in|from|during|while|with)\b[^,\n]*[:.])",
)
_NAMES = re.compile(r"^\W{0,6}\[[^\[\]]{1,40}\]:?|(?<= )['\"`]\S{1,80}['\"`]")
_CERTAIN = re.compile(
    r"traceback \(most recent|"
    r"\[?\s{0,9}\{\s{0,9}(?:[\"'](?:type|status|object)[\"']: ?)?[\"']error[\"']\s{0,3}[:,](?! ?(?:null|false))"
    r"|https?connectionpool\(|\[(?:errno|winerror) -?\d|\W*error\W*$"
    r"|(?:\[[^\[\]]{1,40}\] ?)*\[(?:missing|failed) [^\[\]]*\]"
    r"|.{0,60}: line \d+ column \d+ \(char|<!doctype html|<html"
)
_CJK = re.compile(
    r"[^，。、\n]{0,20}(?:(?:错误|錯誤|异常|出错|エラー)[:：\]】]|(?:请求|调用|生成|连接|加载|解析|处理)(?:失败|超时|出错)(?:[:：。！!]|，请|$)"
    r"|(?:模型|密钥|api|key|余额|响应)\w{0,3}(?:未加载|未找到|未设置|未配置|不存在|无效|不足|为空)"
    r"|エラーが発生しました|に失敗しました)|请(?:先)?(?:输入|提供|设置|配置|填写).{0,12}(?:api|密钥)"
    r"|(?:(?:很|非常)?抱歉|对不起|作为.{0,12})?[，,]?我(?:无法|不能)(?:为[您你])?(?:生成|提供|协助|帮助|满足|处理|回答|完成|创作|描述)"
    r"|(?:申し訳|すみません|恐れ入り).{0,60}(?:できません|できかね|いたしかね)"
)
_APOLOGY = re.compile(
    r"(?:(?:i'm|i am) (?:\w+ )?sorry|i apologi[sz]e|(?:my )?apologies|sorry|unfortunately|i'm afraid|but|however|oops"
    r"|as an? (?:ai|language|text)[^,.]{0,40}|i (?:understand|appreciate)[^,.]{0,80}|[,.!—\s])*"
)
_REFUSAL = re.compile(
    r"(?:i(?: can't| cannot| can not| won't| will not|(?:'m| am) (?:unable|not able|not going|not allowed) to"
    r"|(?:'m| am) not comfortable| (?:don't|do not) (?:feel comfortable|have the \w+ility to))(?: be able to)? "
    r"(?:(?:help|assist|comply)(?: you)?(?: with\b|\W*$|\.| (?:to )?(?:creat|generat|writ))"
    r"|do (?:that|this)(?:\W*$|\.)"
    r"|(?:creat|generat|writ|provid|fulfil|process|produc|describ|continu|complet|engag|identif|analy|view|see|proceed"
    r"|answer|mak|support|shar|depict)\w*\b(?:(?: with)? (?:that|this)(?: one| for you)?(?:[.,]|$)|[^.\n]{0,80}?"
    r"\b(?:requests?|content|images?|prompts?|descriptions?|material|individuals|real people|explicit|sexual\w*)\b))"
    r"|(?:that|this)(?: isn't|'s not| is not) something i(?: can|'m able to) (?:help|assist|create|generate|write)"
    r"|i (?:must|have to|need to) (?:\w+ly )?(?:decline|refuse) (?:this|that|your|to)\b"
    r"|i (?:don't|do not|can't|cannot) see (?:an|any|the) (?:attached )?(?:image|picture|photo)"
    r"|it (?:looks|seems) (?:like |that )?"
    r"(?:there(?:'s| is) no|no|you (?:haven't|didn't|forgot)).{0,30}(?:image|prompt)"
    r"|please (?:provide|upload|enter|attach) (?:an?|the|your) (?:valid )?(?:image|prompt|api|description|text)"
    r"|(?:this|that|your) (?:request|content|prompt) (?:may )?(?:violates?|goes against))"
)
_PICTURE = re.compile(
    r"\b(?:poster|sign|neon|paint(?:ing|ed)|photo(?:graph)?|illustration|render|cinematic|lighting|style|art|sketch"
    r"|glitch|retro|vintage|watercolou?r|macro|close-up|lettering|typography|\d+mm|[48]k)\b|风格|海报|油絵|水彩"
)
_OFFERS = re.compile(
    r"<\w*prompt|^\W{0,8}(?:\w+ )?prompt ?\d*\W{0,2}:|prompt \d"
    r"|here(?:'s| is| are) .{0,80}prompt.{0,200}:",
    re.MULTILINE,
)


def is_failure(text: str) -> bool:
    said = text[:_LONGEST].strip().lower().replace("’", "'")
    if _CERTAIN.match(said):
        return True
    if len(text) >= _LONGEST and not said.startswith(("error:", "api error")):
        return False
    said = _APOLOGY.sub("", said, count=1)
    if _REFUSAL.match(said) or _CJK.match(said):
        # A prompt that quotes a refusal goes on after a comma, and is no sentence.
        is_failure = bool(re.search(r"[.?!](?:\s|$)|。", said)) or not ("," in said or _PICTURE.search(said))
    else:
        is_failure = _is_error(said) and not _PICTURE.search(said)
    return is_failure and not talk.narrates(said) and not _OFFERS.search(said)


def _is_error(said: str) -> bool:
    """An error is written in the words of machinery: its first clause nearly all, and the rest in part."""
    if label := _ERROR.match(said):
        # "Error:" and "KeyError:" need no more. "Human error:" does.
        return len(label[0].split()) == 1 or _is_technical(said)
    clause, *others = re.split(r"[:,;(\n]|[.!](?: |$)| - ", _NAMES.sub("", said), maxsplit=1)
    words, rest = _words(clause), "".join(others)
    strange = [word for word in words if word not in _KNOWN]
    if len(strange) > (len(words) + 1) // 4:
        return False
    pairs = ((_TROUBLE, _MACHINERY), (_LACK, _CALLS))
    if all(wrong.isdisjoint(words) or thing.isdisjoint(words) for wrong, thing in pairs):
        return False
    return len(_words(rest)) < 3 or _is_technical(rest) or bool(re.search(r"\b(?:please|try|make sure)\b", rest))


def _words(said: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:'t)?", said)


def _is_technical(said: str) -> bool:
    return not _MACHINERY.isdisjoint(_words(said)) or bool(re.search(r"\b[45]\d\d\b", said))
