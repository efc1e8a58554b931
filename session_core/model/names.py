"""Session ids <-> file names. Pure."""

import os
import re
import unicodedata
from urllib.parse import unquote

from . import limits
from .errors import InvalidInput

_RESERVED = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9¹²³]", re.IGNORECASE)


def clean(session_id: object) -> str:
    """The id as it is shown."""
    if not isinstance(session_id, str) or not session_id.strip():
        raise InvalidInput("The session id is missing or empty. Give the session a name, such as my_project.")
    name = unicodedata.normalize("NFC", limits.text(session_id.strip(), "The session id", limits.ID_CHARACTERS))
    if name != unicodedata.normalize("NFC", session_id.strip()):
        raise InvalidInput("The session id holds half a character. Type it again.")
    return name


def key(session_id: str) -> str:
    """Equal for two ids that name the same session."""
    return folded(clean(session_id))


def folded(name: str) -> str:
    return name.casefold()


def with_ending(session_id: str, ending: str) -> str:
    """The id, cut as far as need be for the ending to fit."""
    name = clean(session_id)[: limits.ID_CHARACTERS - len(ending)]
    while len(_encoded(name + ending).encode()) > limits.ID_FILE_NAME_BYTES:
        name = name[:-1]
    return name + ending


def for_download(session_id: str) -> str:
    """The id, less what some system forbids in a file's name."""
    name = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.', "_", clean(session_id))
    return f"_{name}" if _RESERVED.fullmatch(name.partition(".")[0]) else name


def _encoded(name: str) -> str:
    return "".join(c if c.isalnum() or c in "-_" else "".join(f"%{byte:02X}" for byte in c.encode()) for c in name)


def to_stem(session_id: str) -> str:
    """Percent-encode all but letters, digits, - and _, so that no two ids share a name and none is a path."""
    stem = _encoded(clean(session_id))
    if _RESERVED.fullmatch(stem):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if len(stem.encode()) > limits.ID_FILE_NAME_BYTES:
        raise InvalidInput("The session id is too long for a file name. Shorten it, or use fewer symbols.")
    # UTF-8 on disk, whatever the locale.
    return os.fsdecode(stem.encode())


def from_stem(stem: str) -> str:
    return unicodedata.normalize("NFC", unquote(os.fsencode(stem).decode("utf-8", "replace"))).strip()
