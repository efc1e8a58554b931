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
    return clean(session_id).casefold()


def to_stem(session_id: str) -> str:
    """Percent-encode all but letters, digits, - and _, so that no two ids share a name and none is a path."""
    name = clean(session_id)
    stem = "".join(c if c.isalnum() or c in "-_" else "".join(f"%{byte:02X}" for byte in c.encode()) for c in name)
    if _RESERVED.fullmatch(stem):
        stem = f"%{ord(stem[0]):02X}{stem[1:]}"
    if len(stem.encode()) > limits.ID_FILE_NAME_BYTES:
        raise InvalidInput("The session id is too long for a file name. Shorten it, or use fewer symbols.")
    # UTF-8 on disk, whatever the locale.
    return os.fsdecode(stem.encode())


def from_stem(stem: str) -> str:
    return unicodedata.normalize("NFC", unquote(os.fsencode(stem).decode("utf-8", "replace"))).strip()
