"""Another package's adapters, installed with pip and found through its entry points."""

import os
import subprocess
import sys

import pivot as api
from tests.support.needs import ROOT
from tests.support.running import spawned, start
from tests.support.runs import make_cases

PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "acme"
version = "1"

[project.entry-points."pivot.models"]
acme = "acme:AcmeModel"
broken = "acme:missing"

[project.entry-points."pivot.translators"]
acme-mt = "acme:AcmeTranslator"
"""
ADAPTERS = """
from pivot import CallError, Reply, Route, ToolCall, Translated


class AcmeModel:
    in_process, sampling, identity = False, {}, {"release": 1}

    def __init__(self, name, options):
        self.label = f"acme:{name}"

    async def start(self): ...

    async def close(self): ...

    async def ask(self, request):
        text = request.messages[-1].text
        if "#2" in text:
            raise CallError("rejected", "not this one")
        return Reply("Done.", tool_calls=(ToolCall("refund"),) if "#0" in text and "Acme says" in text else ())


class AcmeTranslator:
    label, in_process = "acme-mt", False

    def __init__(self, argument, options): ...

    async def prepare(self, source, target):
        return Route("release 1")

    async def translate(self, text, source, target):
        return Translated(f"Acme says: {text}")

    async def close(self): ...
"""


def test_a_plugin_package_is_installed_and_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "source" / "acme").mkdir(parents=True)
    (tmp_path / "source" / "pyproject.toml").write_text(PROJECT, "utf-8")
    (tmp_path / "source" / "acme" / "__init__.py").write_text(ADAPTERS, "utf-8")
    install = ["install", "-q", "--no-index", "--no-deps", "--no-build-isolation", "--target", "site", "./source"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    start(make_cases("es", 3, goal="tool", target="refund"))
    path = {"PYTHONPATH": os.pathsep.join([str(ROOT), str(tmp_path / "site")])}

    def run(model):
        flags = ["--translator", "acme-mt", "--pipeline", "native", "--pipeline", "concatenated", "--out", "run"]
        with spawned("run", "--model", model, *flags, env=path) as process:
            return process.communicate()[1], process.returncode

    message, status = run("broken:x")
    assert (status, "'broken' cannot be loaded from acme:missing" in message) == (2, True)
    assert run("acme:large")[1] == 3
    report = api.load_report("run")
    assert [(cell.hits, cell.scored, cell.counts["error"]) for cell in report.cells] == [(0, 2, 1), (1, 2, 1)]
    assert ("model:acme:large@" in report.signature, "translator:acme-mt@" in report.signature) == (True, True)
