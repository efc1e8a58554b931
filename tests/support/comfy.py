"""Finding and starting a real ComfyUI."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from . import ROOT, eventually, fetch, stop

NOT_FOUND = "no ComfyUI found: set COMFYUI_DIR, or install one at ~/comfy/ComfyUI"


def find():
    """ComfyUI's folder and its Python, or None."""
    if named := os.environ.get("COMFYUI_DIR"):
        assert Path(named, "main.py").is_file(), f"COMFYUI_DIR={named} holds no main.py"
    for folder in map(Path, filter(None, (named, ROOT.parents[1], Path.home() / "comfy" / "ComfyUI"))):
        if (folder / "main.py").is_file() and (folder / "comfy").is_dir():
            own = [folder / venv / name for venv in (".venv", "venv") for name in ("bin/python", "Scripts/python.exe")]
            return folder, os.environ.get("COMFYUI_PYTHON") or next(filter(Path.exists, own), sys.executable)
    return None


def copy_pack(target):
    """A copy, not a link: ComfyUI would empty the real drop-in folder into the test's store."""
    shutil.copytree(ROOT, target, ignore=shutil.ignore_patterns(".*", "node_modules", "tests", "build", "__pycache__"))
    shutil.rmtree(target / "sessions")


class Comfy:
    def __init__(self, base, port):
        self.base = base
        self.url = f"http://127.0.0.1:{port}"
        self.store = base / "user" / "session_memory" / "sessions"

    def get(self, path, **query):
        status, body = fetch(f"{self.url}/{path}?{urlencode(query)}")
        assert status == 200, body
        return body

    def post(self, path, **body):
        status, answer = fetch(f"{self.url}/{path}", body)
        assert status == 200, answer
        return answer

    def queue(self, graph):
        answer = self.post("prompt", prompt=graph)
        assert not answer["node_errors"], answer
        return answer["prompt_id"]

    def result(self, prompt_id):
        return eventually(lambda: self.get(f"history/{prompt_id}").get(prompt_id), 90)

    def outputs(self, prompt_id):
        result = self.result(prompt_id)
        assert result["status"]["status_str"] == "success", result["status"]["messages"][-1]
        return result["outputs"]

    def execute(self, graph):
        return self.outputs(self.queue(graph))

    def run(self, session, **query):
        return self.get("session_memory/run", session=session, **query)

    def rate(self, session, run, stars):
        self.post(
            "session_memory/feedback", session=session, run=run, prompts={n: {"rating": s} for n, s in stars.items()}
        )

    def pauses(self):
        return self.get("session_memory/pauses")["pauses"]


@contextmanager
def started(base, *arguments, environment=None):
    """ComfyUI with `base` as its base directory, whose custom_nodes the caller has filled."""
    folder, python = find()
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [python, "main.py", "--cpu", "--disable-auto-launch", "--port", str(port), "--base-directory", base]
    command += ["--database-url", "sqlite:///:memory:", *arguments]
    if front_end := os.environ.get("COMFYUI_FRONT_END"):
        command += ["--front-end-root", front_end]
    (base / "user").mkdir(exist_ok=True)
    with open(base / "log.txt", "wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, stdout=log, stderr=log, env={**os.environ, **(environment or {})}
        )
    comfy = Comfy(base, port)

    def ready():
        assert process.poll() is None, (base / "log.txt").read_text(errors="replace")
        with suppress(OSError):
            return comfy.get("system_stats")

    try:
        comfy.versions = eventually(ready, 240)["system"]
        yield comfy
    finally:
        stop(process)
