import os
import re
import shutil
import zipfile

from support import FIXTURES, ROOT, fetch, packages
from support import comfy as real
from support.graphs import Loop


def test_each_way_of_installing_runs_the_loop_and_keeps_the_sessions_of_the_last(
    make_base, repository, wheel, tmp_path
):
    base = make_base()

    def clone(pack):
        packages.run("git", "clone", repository.as_uri(), pack)
        shutil.copytree(FIXTURES / "earlier-packs" / "sessions", pack / "sessions", dirs_exist_ok=True)

    def registry_archive(pack):
        packages.copy(packages.registry_files(repository), repository, pack)

    def wheel_and_loader(pack):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(tmp_path / "site")
        pack.mkdir()
        (loader,) = re.findall(
            r"```python\n(.*?)```", (ROOT / "docs" / "contributing.md").read_text("utf-8"), re.DOTALL
        )
        (pack / "__init__.py").write_text(loader)

    ways = {"any name-1.0 (é)": clone, "comfyui-session-memory": registry_archive, "session_memory": wheel_and_loader}
    site = os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")]))
    for run, (folder, install) in enumerate(ways.items(), 1):
        install(pack := base / "custom_nodes" / folder)
        with real.started(base, "--disable-api-nodes", environment={"PYTHONPATH": site}) as comfy:
            loop = Loop(comfy, "s", tmp_path / "calls")
            assert loop.execute()["feedback"]["text"][0].count("REPLICATE") == run - 1
            assert loop.greys(run) == [[10], [110]]
            comfy.rate("s", run, {1: 5})
            assert comfy.run("paired")["prompts"][0]["rating"] == 4
            (entry,) = [path for path in comfy.get("extensions") if path.endswith("session_feedback_editor.js")]
            for path in (entry, entry.replace("session_feedback_editor.js", "docs/SessionMemory_Reader.md")):
                assert fetch(comfy.url + path)[0] == 200
        assert not list(pack.glob("sessions/*.json"))
        shutil.rmtree(pack)
