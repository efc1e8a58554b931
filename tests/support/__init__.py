"""Helpers that several test folders share."""

import json
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).absolute().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(check, seconds=30):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, f"still {value!r} after {seconds} s"
        time.sleep(0.03)
    return value


def fetch(url, body=None, headers=None):
    """The status and body of a GET, or of a POST if there is a body. JSON is parsed."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **(headers or {})})
    try:
        response = _direct.open(request, timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        content = response.read()
    return response.status, json.loads(
        content
    ) if response.headers.get_content_type() == "application/json" else content


def announced_address(command, **options):
    """Start a server that prints its address when it is ready."""
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
    line = process.stdout.readline()
    assert "ready at" in line, line
    return process, line.split()[-1].rstrip("/")


def stop(process):
    process.kill()
    process.communicate()
