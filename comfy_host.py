"""The only file that imports ComfyUI. It gives the nodes their Studio: ComfyUI's if there is one, else the pack's."""

# pyright: reportMissingImports=false

import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from .session_core.graph.host import Execution, Host
from .session_core.graph.workflow import Node, Wire, Workflow
from .session_core.http import routes
from .session_core.http.endpoints import endpoint
from .session_core.nodes.studio import PACK, PACK_SESSIONS, Studio
from .session_core.store import transfer

IN_COMFYUI = "folder_paths" in sys.modules

if TYPE_CHECKING or IN_COMFYUI:
    import comfy.model_management
    import comfy.utils
    import folder_paths
    from comfy_execution.graph import ExecutionBlocker
    from comfy_execution.graph_utils import is_link
    from comfy_execution.progress import NodeState, get_progress_state
    from comfy_execution.utils import get_executing_context
    from server import PromptServer

    import nodes


class ComfyHost(Host):
    def __init__(self, server: Any) -> None:
        self._server = server

    def execution(self) -> Execution:
        context = get_executing_context()
        if context is None:
            return Execution()
        # A queue item is (number, id, graph, extra data, output nodes, ...).
        running, queued = self._server.prompt_queue.get_current_queue_volatile()
        graph, outputs = next(((item[2], item[4]) for item in running if item[1] == context.prompt_id), ({}, ()))
        workflow = Workflow({node_id: _node(node) for node_id, node in graph.items()})
        return Execution(context.prompt_id, context.node_id, workflow, outputs, {item[1] for item in queued})

    def is_idle(self) -> bool:
        return self._server.prompt_queue.get_tasks_remaining() == 0

    def has_finished(self, node: str) -> bool:
        return get_progress_state().nodes.get(node, {}).get("state") == NodeState.Finished

    def raise_if_cancelled(self) -> None:
        # Not throw_exception_if_processing_interrupted: it clears the flag that other branches must still see.
        if comfy.model_management.processing_interrupted():
            raise comfy.model_management.InterruptProcessingException

    def progress(self, total: int) -> Callable[[], None]:
        bar = comfy.utils.ProgressBar(total)
        return lambda: bar.update(1)

    def is_optional(self, kind: str, input_name: str) -> bool:
        return input_name not in nodes.NODE_CLASS_MAPPINGS[kind].INPUT_TYPES().get("required", {})

    def nothing(self) -> list[Any]:
        return [ExecutionBlocker(None)]

    def announce(self, event: str, details: Mapping[str, Any]) -> None:
        self._server.send_sync(f"session_memory.{event}", details)


def _node(described: Mapping[str, Any]) -> Node:
    inputs = described.get("inputs", {})
    wires = {name: Wire(*value) for name, value in inputs.items() if is_link(value)}
    return Node(described.get("class_type", ""), {name: inputs[name] for name in inputs.keys() - wires.keys()}, wires)


def _comfy_studio() -> Studio:
    root = Path(folder_paths.get_user_directory(), "session_memory", "sessions")
    custom_nodes = [Path(folder) for folder in folder_paths.get_folder_paths("custom_nodes")]
    custom_nodes += [pack for folder in custom_nodes for pack in folder.glob("*") if pack.is_symlink()]
    server = PromptServer.instance
    made = Studio(root, ComfyHost(server), custom_nodes)
    transfer.adopt(made.store, PACK_SESSIONS)
    for route in routes.build(made):
        server.routes.route(route.method, route.path)(route.handler)
    # ComfyUI's own static route never matches a folder name that needs quoting, such as "session-memory (1)".
    if quote(PACK.name) != PACK.name:
        server.routes.get(f"/extensions/{{pack:{re.escape(PACK.name)}}}/{{path:.+}}")(endpoint(routes.web_file))
    return made


studio = _comfy_studio() if IN_COMFYUI else Studio(PACK_SESSIONS)
