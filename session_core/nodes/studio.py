"""One library and one host, with all the state that the nodes and routes share."""

from collections.abc import Sequence
from pathlib import Path

from ..graph.host import Host
from ..graph.passes import Passes
from ..graph.pauses import Pauses
from ..graph.workflow import Wire
from ..store.context_files import ContextFiles
from ..store.library import Library
from ..store.originals import Originals
from ..store.stored_session import StoredSession
from .catching_up import CatchingUp
from .contexts import Contexts
from .editor import Editor
from .favorites import Favorites
from .imports import Imports
from .pick import Pick
from .prompt_list import PromptLists
from .reader import Reader
from .sight import Sight
from .wiring import Wiring
from .writer import Writer

PACK = Path(__file__).absolute().parents[2]
PACK_SESSIONS = PACK / "sessions"


class Studio:
    def __init__(self, root: Path, host: Host | None = None, protected: Sequence[Path] = ()) -> None:
        """`protected` are folders in which no context file may be written."""
        self.library = library = Library(root, host)
        self.host = host = library.host
        self.originals = Originals(library)
        self.passes = Passes(host)
        self.pauses = Pauses(host)
        self.sight = Sight(library, host.models or library.root / ".models")
        self.catching_up = CatchingUp(library, self.sight, self.pauses)
        self.reader = Reader(library, self.passes, self.sight)
        self.pick = Pick(library, self.passes, self.sight)
        self.wiring = Wiring(library)
        self.prompt_lists = PromptLists(host, self.wiring)
        self.writer = Writer(library, self.passes, self.wiring)
        self.writer.on_write = self.reader.spend_focus
        self.favorites = Favorites(library)
        self.editor = Editor(library, self.originals, self.writer, self._given, self.passes, self.pauses)
        self.imports = Imports(library)
        self.contexts = Contexts(ContextFiles(library, protected), host)

    def _given(self, stored: StoredSession, prompt: str) -> dict[Wire, str | int]:
        negatives = self.prompt_lists.negatives_given(prompt)
        return {**self.reader.tags_given(stored), **self.favorites.seeds_given(prompt), **negatives}
