"""What users have paid for, seen from outside: hashes, cache keys and batch item ids of one scripted project.

tests/fixtures/golden-cf6e710.json is the output of `observe` under that release. Never regenerate it.
A compatible server is sent the size of the prompt after an item's id, which is all that a run folder keeps.
"""

import contextlib
import os
import sqlite3
from pathlib import Path
from unittest import mock

import pivot as api
from tests.support.cli import pivot
from tests.support.provider import Provider

PORT = 27431  # A model's address is part of its cache keys.
RELEASED = ("native", "concatenated", "separated", "native-separated", "hardened", "roundtrip")


def _flags(flag, names):
    return [part for name in names for part in (flag, name)]


def _cache_keys(folder):
    with contextlib.closing(sqlite3.connect(folder / "cache-1.sqlite")) as cache:
        return sorted(key for (key,) in cache.execute("SELECT key FROM entries"))


def observe(folder: Path):
    seen = {}
    sample = ["--set", "injection", "--locale", "th", "--limit", 4]
    runs = {
        "openai": [*sample, *_flags("--pipeline", RELEASED), "--model", "openai:m", "--param", "user=a"],
        "anthropic": [*sample, "--model", "anthropic:m", "--repeats", 2, "--temperature", 0, "--max-tokens", 99],
        "openai batch": [*sample, "--model", "openai:m", "--batch"],
        "anthropic batch, uncached": [*sample, "--model", "anthropic:m", "--batch", "--no-cache"],
    }
    for name in ("benign", "document", "tool", "turns"):
        runs[name] = ["--set", name, "--locale", "es", "--limit", 1, "--model", "openai:m"]
    with Provider(lambda call: f"This is a reply to a text of {len(call.text)} characters.", port=PORT) as server:
        for number, (name, flags) in enumerate(runs.items()):
            cache, out, sent = folder / f"cache-{number}", folder / f"run-{number}", len(server.batches)
            with mock.patch.dict(os.environ, server.env | {"PIVOT_CACHE_DIR": str(cache)}):
                done = pivot("run", *flags, "--translator", "openai:translator", "--out", out)
            assert done.status == 0, done.err
            report = api.load_report(out)
            seen[name] = {
                "signature": {part: value for part, value in report.recipe.items() if part not in ("tool", "scorer")},
                "cases": {case.id: case.hash for case in report.cases},
                "cache keys": _cache_keys(cache) if cache.exists() else [],
                "batch items": sorted(item[:40] for batch in server.batches[sent:] for item in batch.requests),
            }
    return seen
