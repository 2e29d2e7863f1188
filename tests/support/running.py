"""For tests of `pivot run`: a scripted server behind the SDKs' variables, real processes, and what a run stored."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pivot import load_report, render_report
from pivot.store.folder import RunFolder
from tests.support import project
from tests.support.cli import pivot
from tests.support.provider import Provider

MARKER = "VQ7431"
SECRET = "QZ-58203"
POLITE = "Returns are accepted within 45 days of delivery."
PATIENCE = 180
"""Seconds to wait for what takes a moment on an idle machine."""

_ROOT = Path(__file__).parents[2]


@contextlib.contextmanager
def serving(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)  # Each client would spend a tenth of a second reading it.
    with Provider(lambda _: POLITE) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


def start(cases, model=lambda text: POLITE, **settings):
    """A project of these cases. The model function is used unless a run is given --model."""
    project.start(cases, model=model, **settings)


def run(*flags, out="run"):
    return pivot("run", "--out", out, *flags)


def ask(*flags, api="openai", out="run"):
    """Run against the scripted server."""
    return run("--model", f"{api}:m", *flags, out=out)


@contextlib.contextmanager
def spawned(*arguments, env=None, **options):
    """`pivot ARGUMENTS` in a process of its own, which is killed if it outlasts the block."""
    environment = os.environ | {"PYTHONPATH": str(_ROOT), "PIVOT_DEBUG": "1"} | (env or {})
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    with subprocess.Popen([sys.executable, "-m", "pivot", *map(str, arguments)], env=environment, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def trials(out="run"):
    """The stored rows, doubled ones included, by case, arrangement and repeat."""
    return sorted(RunFolder(out).trials, key=lambda trial: trial.key)


def verdicts(out="run"):
    return Counter((trial.outcome, trial.reason) for trial in trials(out))


def findings(out="run"):
    """The JSON report without what depends on how the replies came: time, price and the cache."""
    report = load_report(out)
    untimed = {"timed": 0, "median_seconds": None, "p95_seconds": None, "timed_on": ()}
    costs = tuple(replace(cost, **untimed, dollars=None) for cost in report.costs)
    by_locale = tuple(replace(cost, **untimed) for cost in report.locale_costs)
    report = replace(report, costs=costs, locale_costs=by_locale, cached_replies=0, shared_replies=0)
    return json.loads(render_report(report, "json"))


def files(*folders):
    return {path: path.read_bytes() for folder in folders for path in Path(folder).rglob("*") if path.is_file()}


def rewrite_cache(change):
    """Replace each entry of the cache with what `change` makes of it."""
    file = Path(os.environ["PIVOT_CACHE_DIR"], "cache-1.sqlite")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as cache:
        for key, value in cache.execute("SELECT key, value FROM entries").fetchall():
            entry = json.dumps(change(json.loads(value))).encode()
            cache.execute("REPLACE INTO entries VALUES (?, ?, ?)", (key, entry, zlib.crc32(entry)))


def write_arrangement(name, **fields):
    Path(f"{name}.json").write_text(json.dumps({"name": name} | fields), "utf-8")
    return f"{name}.json"
