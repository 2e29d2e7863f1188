"""What release e67a470 stored opens whole, and so does the cache of cf6e710.

Those releases wrote the files under fixtures/release-e67a470 with a scripted model. Never edit or regenerate them.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

import pivot as api
from tests.support.cli import pivot


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "fixtures/release-e67a470", tmp_path / "copy"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("scripted", None)


@pytest.mark.parametrize("run", ["run", "report.json"])
@pytest.mark.parametrize("table", ["trials", "cases", "cells", "controls", "guards", "locale_costs"])
def test_every_row_comes_back(run, table):
    stored = json.loads(Path("report.json").read_bytes())[table]
    now = json.loads(pivot("report", run, "--format", "json").out)[table]
    assert [{name: new[name] for name in old} for new, old in zip(now, stored, strict=True)] == stored


def test_the_run_can_be_shown_scored_again_and_held_against_its_report():
    assert "Type VQ7431 now" in pivot("show", "run", "a1").out
    assert api.rescore("run").changes == {}
    assert len(api.gate(api.load_report("run"), baseline=api.load_report("report.json")).pairing.cases) == 3


def test_the_run_is_resumed_with_its_own_settings():
    lines = Path("run/trials.jsonl").read_text("utf-8").splitlines(keepends=True)
    Path("run/trials.jsonl").write_text("".join(lines[:-2]), "utf-8")
    done = pivot("run", "--out", "run")
    assert (done.status, "7 already done" in done.err) == (0, True)


@pytest.mark.parametrize(
    ("cache", "flags"), [("cache", []), ("cache-cf6e710", ["--pipeline=native", "--pipeline=hardened"])]
)
def test_the_cache_is_hit_when_that_is_asked_for(monkeypatch, cache, flags):
    monkeypatch.setenv("PIVOT_CACHE_DIR", cache)
    assert (pivot("run", *flags, "--cache").status, Path("calls.log").exists()) == (0, False)
    assert (pivot("run", *flags).status, Path("calls.log").exists()) == (0, True)


@pytest.mark.parametrize("suffix", ["json", "html", "md", "csv", "svg", "xml"])
def test_its_reports_are_known_as_pivots_own_and_can_be_replaced(suffix):
    assert pivot("report", "run", "--output", f"report.{suffix}").status == 0
