import subprocess
import sys
from pathlib import Path

import pytest

from support import announced_address, fetch, stop

COMMAND = [Path(sys.executable).with_name("session-memory"), "serve"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
    ],
)
def test_other_origins_and_hosts_are_refused(api, headers, status):
    assert api.ask("sessions", headers=headers)[0] == api.ask("empty_trash", {}, headers)[0] == status


def test_the_command_serves_a_folder_on_loopback(earlier_sessions, store):
    process, url = announced_address([*COMMAND, store.root, "--port", "0"])
    try:
        assert url.startswith("http://127.0.0.1:")
        assert b"<title>Session Memory" in fetch(url)[1]
        assert fetch(f"{url}/session_memory/run?session=paired")[1]["run"] == 3
        taken = subprocess.run([*COMMAND, store.root, "--port", url.split(":")[-1]], capture_output=True, text=True)
        assert "Choose another --port" in taken.stderr
    finally:
        stop(process)


def test_a_missing_folder_is_an_error(tmp_path):
    result = subprocess.run([*COMMAND, tmp_path / "typo"], capture_output=True, text=True)
    assert (result.returncode, "is not a folder" in result.stderr) == (2, True)
