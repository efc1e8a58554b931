"""One store and one host, with all the state that the nodes and routes share."""

from collections.abc import Sequence
from pathlib import Path

from .contexts import Contexts
from .editor import Editor
from .favorites import Favorites
from .host import Host
from .passes import Passes
from .pauses import Pauses
from .reader import Reader
from .store import Store
from .writer import Writer

PACK = Path(__file__).absolute().parents[1]
PACK_SESSIONS = PACK / "sessions"


class Studio:
    def __init__(self, root: Path, host: Host | None = None, protected: Sequence[Path] = ()) -> None:
        """`protected` are folders in which no context file may be written."""
        self.host = host = host or Host()
        self.store = store = Store(root, lambda session_id: host.announce("changed", {"session": session_id}))
        self.passes = Passes()
        self.pauses = Pauses(host)
        self.reader = Reader(store, host, self.passes)
        self.writer = Writer(store, host, self.passes)
        self.editor = Editor(store, host, self.writer, self.passes, self.pauses)
        self.favorites = Favorites(store, host)
        self.contexts = Contexts(store, host, protected)
