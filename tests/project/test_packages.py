import sys
import tarfile
import zipfile

from support import announced_address, fetch, packages, stop


def test_no_package_holds_user_data_or_tests(repository, wheel):
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as sdist, zipfile.ZipFile(wheel) as archive:
        contents = sdist.getnames(), archive.namelist(), packages.registry_files(repository)
    for names in contents:
        assert [name for name in names if "legacy" in name or "tests/" in name] == []
        for needed in (
            "web/panel/panel.css",
            "web/docs/SessionMemory_Reader.md",
            "vocabulary.txt",
            "vocabulary_license.txt",
            "Story loop.jpg",
        ):
            assert any(name.endswith(needed) for name in names), needed


def test_the_registry_name_is_not_the_earlier_packs_folder(wheel):
    assert wheel.name.startswith("session_memory-")


def test_serve_runs_from_a_wheel_and_from_a_git_url_in_a_clean_environment(
    repository, wheel, tmp_path, earlier_sessions, store
):
    packages.run(sys.executable, "-m", "venv", tmp_path / "venv")
    tools = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    for source in (wheel, f"git+{repository.as_uri()}"):
        packages.run(tools / "pip", "install", "--no-compile", source, cwd=tmp_path)
        process, url = announced_address([tools / "session-memory", "serve", store.root, "--port", "0"], cwd=tmp_path)
        try:
            image = fetch(f"{url}/session_memory/run?session=paired")[1]["prompts"][0]["images"][0]
            paths = ["/", "/session_memory/web/panel/panel.js", f"{image}&size=32"]
            assert [fetch(url + path)[0] for path in paths] == [200] * 3
            assert "Perfect composition" in fetch(f"{url}/session_memory/briefing", {"session": "paired"})[1]["text"]
        finally:
            stop(process)
        packages.run(tools / "pip", "uninstall", "--yes", "session-memory")
