"""One store and one host, with all the state that the nodes and routes share."""

from collections.abc import Sequence
from pathlib import Path

from ..graph.host import Host
from ..graph.passes import Passes
from ..graph.pauses import Pauses
from ..store.library import Store
from .contexts import Contexts
from .editor import Editor
from .favorites import Favorites
from .reader import Reader
from .writer import Writer

PACK = Path(__file__).absolute().parents[2]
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
