"""The pack as each way of installing delivers it, built from a clone of the working tree."""

import shutil
import subprocess
import sys

import pytest

from . import ROOT


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def files(repository, *options):
    return set(run("git", "ls-files", "-z", *options, cwd=repository).split("\0")[:-1])


def copy(names, source, target):
    for name in names:
        if (source / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source / name, target / name)


def make_repository(folder):
    """The working tree, committed, after someone has stored a session in it."""
    if not (ROOT / ".git").exists():
        pytest.skip("the packaging tests need a git checkout")
    copy(files(ROOT, "--cached", "--others", "--exclude-standard"), ROOT, folder)
    copy(
        ["legacy.json", "legacy/run_1/prompt_1/img_0.jpg"],
        ROOT / "tests/fixtures/earlier-packs/sessions",
        folder / "sessions",
    )
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "--no-gpg-sign",
        "-m.",
        cwd=folder,
    )
    return folder


def registry_files(repository):
    return files(repository) - files(repository, "--cached", "--ignored", "--exclude-from=.comfyignore")


def build(repository):
    """The wheel, made from the sdist."""
    run(sys.executable, "-m", "build", cwd=repository)
    return next(repository.glob("dist/*.whl"))
