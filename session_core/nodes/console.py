"""Errors that any console can print. ComfyUI logs a node's error, and one that cannot be encoded kills its worker."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from ..model.errors import SessionMemoryError


@contextmanager
def printable_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        whole = traceback.format_exc()
        if _printable(whole) == whole:
            raise
        if isinstance(error, SessionMemoryError):
            raise type(error)(_printable(str(error))) from None
        raise RuntimeError(_printable(whole)) from None


def _printable(text: str) -> str:
    encoding = getattr(sys.stderr, "encoding", None) or "ascii"
    return text.encode(encoding, "backslashreplace").decode(encoding)
