"""The only file that imports ComfyUI. It gives the nodes their Studio: ComfyUI's if there is one, else the pack's."""

# pyright: reportMissingImports=false

import logging
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn
from urllib.parse import quote

from .session_core.graph.host import Execution, Host, QueueWatcher
from .session_core.graph.workflow import Workflow
from .session_core.http import routes
from .session_core.http.endpoints import endpoint
from .session_core.http.web_files import web_file
from .session_core.nodes.studio import PACK, PACK_SESSIONS, Studio
from .session_core.store import drop_in

IN_COMFYUI = "folder_paths" in sys.modules

if TYPE_CHECKING or IN_COMFYUI:
    import comfy.model_management
    import comfy.utils
    import folder_paths
    from comfy.cli_args import args
    from comfy_execution.graph import ExecutionBlocker
    from comfy_execution.progress import NodeState, get_progress_state
    from comfy_execution.utils import get_executing_context
    from server import PromptServer

    import nodes

log = logging.getLogger(__name__)


class ComfyHost(Host):
    """A queue item is (number, id, graph, extra data, output nodes, ...)."""

    def __init__(self, server: Any) -> None:
        self._server = server
        self._queued_at: dict[str, float] = {}
        self.upload_limit = round(args.max_upload_size * 2**20)
        self.samples_on_cpu = comfy.model_management.get_torch_device().type == "cpu"
        self.models = Path(folder_paths.models_dir, "session_memory")
        self.outputs = Path(folder_paths.get_output_directory())

    def execution(self) -> Execution:
        context = get_executing_context()
        running, _ = self._server.prompt_queue.get_current_queue_volatile()
        item = next((item for item in running if context and item[1] == context.prompt_id), None)
        if context is None or item is None:
            return Execution()
        expansion = get_progress_state().dynprompt
        made = expansion.ephemeral_prompt
        workflow = Workflow.from_api({**item[2], **made}, expansion.ephemeral_parents)
        outputs = [*item[4], *(node for node in made if getattr(_class_of(workflow[node].kind), "OUTPUT_NODE", False))]
        if args.disable_metadata:
            return Execution(context.prompt_id, context.node_id, workflow, outputs)
        extra = item[3].get("extra_pnginfo")
        front_end_graph = extra.get("workflow") if isinstance(extra, dict) else None
        return Execution(context.prompt_id, context.node_id, workflow, outputs, item[2], front_end_graph)

    def queued_at(self) -> float | None:
        context = get_executing_context()
        return context and self._queued_at.get(context.prompt_id)

    def watch_queue(self, watcher: QueueWatcher) -> None:
        """ComfyUI has no event for this, but its queue calls `queue_updated` on every change, under its lock."""
        tell_pages = self._server.queue_updated

        def queue_updated() -> None:
            try:
                self._compare_queue(watcher)
            except Exception:
                # Raised here, it would stop the host's worker for good.
                log.exception("Session Memory could not follow the queue")
            tell_pages()

        self._server.queue_updated = queue_updated

    def _compare_queue(self, watcher: QueueWatcher) -> None:
        running, waiting = self._server.prompt_queue.get_current_queue_volatile()
        items = {item[1]: item for item in (*running, *waiting)}
        for job in self._queued_at.keys() - items.keys():
            del self._queued_at[job]
            watcher.ended(job)
        for job in items.keys() - self._queued_at.keys():
            self._queued_at[job] = time.time()
            watcher.queued(job, Workflow.from_api(items[job][2]), items[job][4])

    def is_busy(self) -> bool:
        return bool(self._queued_at)

    def has_finished(self, node: str) -> bool:
        return get_progress_state().nodes.get(node, {}).get("state") == NodeState.Finished

    def raise_if_cancelled(self) -> None:
        # Not throw_exception_if_processing_interrupted: it clears the flag that other branches must still see.
        if comfy.model_management.processing_interrupted():
            self.cancel()

    def cancel(self) -> NoReturn:
        raise comfy.model_management.InterruptProcessingException

    def progress(self, total: int) -> Callable[[], None]:
        bar = comfy.utils.ProgressBar(total)
        return lambda: bar.update(1)

    def is_optional(self, kind: str, input_name: str) -> bool:
        inputs = _class_of(kind).INPUT_TYPES()
        if "." not in input_name:
            return input_name not in inputs.get("required", {})
        # One of a group that grows, such as images.image0. Only a group that may be empty can do without it.
        return _least_members(inputs, input_name.split(".")[-2]) == 0

    def nothing(self) -> list[Any]:
        return [ExecutionBlocker(None)]

    def announce(self, event: str, details: Mapping[str, Any]) -> None:
        self._server.send_sync(f"session_memory.{event}", details)


def _class_of(kind: str) -> Any:
    return nodes.NODE_CLASS_MAPPINGS.get(kind)


def _least_members(schema: Any, group: str) -> int | None:
    """The group may lie deep in the options of another input."""
    match schema.get(group) if isinstance(schema, dict) else None:
        case [_, {"template": {"min": int(least)}}]:
            return least
    inner = schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list | tuple) else ()
    return next((least for one in inner if (least := _least_members(one, group)) is not None), None)


def _comfy_studio() -> Studio:
    root = Path(folder_paths.get_user_directory(), "session_memory", "sessions")
    custom_nodes = [Path(folder) for folder in folder_paths.get_folder_paths("custom_nodes")]
    custom_nodes += [pack for folder in custom_nodes for pack in folder.glob("*") if pack.is_symlink()]
    server = PromptServer.instance
    made = Studio(root, ComfyHost(server), custom_nodes)
    drop_in.adopt(made.library, PACK_SESSIONS)
    for route in routes.build(made):
        server.routes.route(route.method, route.path)(route.handler)
    # ComfyUI's own static route never matches a folder name that needs quoting, such as "session-memory (1)".
    if quote(PACK.name) != PACK.name:
        server.routes.get(f"/extensions/{{pack:{re.escape(PACK.name)}}}/{{path:.+}}")(endpoint(web_file))
    return made


studio = _comfy_studio() if IN_COMFYUI else Studio(PACK_SESSIONS)
