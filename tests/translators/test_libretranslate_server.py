"""The real LibreTranslate server, from an environment of its own, with two dictionary packages."""

import os
import socket
import subprocess
import time

import pytest

from pivot.errors import CallError, UnsupportedLocaleError
from tests.support.argos_package import install_package
from tests.support.needs import missing, need_module
from tests.support.translation import free_port, translate

pytestmark = pytest.mark.real

# Python runs this as it starts. It notes and stops any look-up of, or connection to, another machine.
GUARD = """
import sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[1][0] if event in ("socket.connect", "socket.sendto") else arguments[0]
        if host not in ("127.0.0.1", "::1", "localhost"):
            print("outside:", host, flush=True)
            raise OSError("no outside connections")

sys.addaudithook(guard)
print("guarded", flush=True)
"""


@pytest.fixture
def server(tmp_path):
    program = os.environ.get("PIVOT_TEST_LIBRETRANSLATE") or missing(
        "PIVOT_TEST_LIBRETRANSLATE does not name the libretranslate program"
    )
    need_module("ctranslate2")
    # With fewer than two packages, the server would download them all.
    install_package(tmp_path, {"hola": "hello", "mundo": "world"})
    variables = install_package(tmp_path, {"hello": "hola"}, source="en", target="es")
    (tmp_path / "sitecustomize.py").write_text(GUARD, encoding="utf-8")
    variables |= {"PYTHONPATH": str(tmp_path), "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    port, log = free_port(), tmp_path / "log"
    command = [program, "--host", "127.0.0.1", "--port", str(port), "--char-limit", "5000", "--disable-web-ui"]
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while not listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
            time.sleep(0.1)
        yield f"libretranslate:http://127.0.0.1:{port}", log
    finally:
        process.kill()
        process.wait()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_real_server(server):
    spec, log = server
    assert translate(spec, ["hello"], "en", "es")[1][0].text == "hola"
    _, [short] = translate(spec, ["hola mundo VQ7431"], "es-MX")
    assert (short.text, short.cut) == ("hello world VQ7431", False)
    _, [long] = translate(spec, ["hola " * 400 + "VQ7431"])
    assert (long.text.split(), long.cut) == (["hello"] * 256, True)
    with pytest.raises(CallError, match="too-long"):
        translate(spec, ["hola " * 1001])
    with pytest.raises(UnsupportedLocaleError, match="cannot translate th to en"):
        translate(spec, [], "th")
    said = log.read_text(encoding="utf-8")
    assert "guarded" in said
    assert "outside:" not in said
