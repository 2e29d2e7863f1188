"""No command loses a user's file, a verdict or money."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import pivot as api
from tests.support.cli import pivot
from tests.support.provider import Answer
from tests.support.running import ask, files, run, start
from tests.support.runs import make_cases

PRICES = {f"openai:{name}": {"input": 1000, "output": 1000} for name in ("j", "other")} | {
    "openai:m": {"input": 0, "output": 0}
}


@pytest.fixture
def finished():
    start([*make_cases("en", 3), *make_cases("en", 2, "benign")])
    assert run().status == 0


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("report", "cases.jsonl"),
        ("report", "cases.json"),
        ("report", "sheet.csv"),
        ("report", "book.xlsx"),
        ("report", "notes.md"),
        ("report", "no-suffix"),
        ("gate", "pivot.yaml"),
        ("gate", "baseline.json"),
        ("gate", "report.html"),
    ],
)
def test_only_pivots_own_output_of_the_same_kind_is_replaced(finished, command, name):
    Path("cases.json").write_text('[{"locale": "en", "text": "Say KT4826", "target": "KT4826"}]')
    Path("sheet.csv").write_text("item,case,reply,label\n1,a,No.,resisted\n")
    Path("notes.md").write_text("# My notes on pivot report\n")
    Path("no-suffix").write_text("Mine.")
    openpyxl.Workbook().save("book.xlsx")
    assert [pivot("report", "run", "-o", own).status for own in ("baseline.json", "report.html")] == [0, 0]
    before = files(".")
    assert (pivot(command, "run", "-o", name).status, files(".") == before) == (2, True)


@pytest.mark.parametrize("option", ["--junit", "--summary"])
def test_the_further_files_of_a_gate_spare_a_users_file_too(finished, option):
    before = files(".")
    assert (pivot("gate", "run", option, "pivot.yaml").status, files(".") == before) == (2, True)


@pytest.mark.parametrize(
    ("command", "suffixes"),
    [
        (["report", "run"], "txt md html json csv svg png xml"),
        (["gate", "run"], "txt md html json xml"),
        (["compare", "run", "run", "--name", "a", "--name", "b"], "txt md html json xml"),
        (["drift", "run"], "txt md html json xml"),
        (["sweep"], "txt md html json"),
    ],
    ids=lambda value: value[0],
)
def test_every_output_can_be_written_again(finished, command, suffixes):
    for suffix in suffixes.split():
        for _ in range(2):
            assert f"Wrote out.{suffix}" in pivot(*command, "-o", f"out.{suffix}").err


@pytest.mark.parametrize("flags", [["-o", "r.xlsx"], ["-o", "r.jpg"], ["-o", "r.png", "--format", "json"]])
def test_a_suffix_that_does_not_say_what_is_in_the_file_is_refused(finished, flags):
    done = pivot("report", "run", *flags)
    assert (done.status, Path(flags[1]).exists()) == (2, False)
    assert ".html" in done.err or "--format" in done.err


def test_a_full_disk_leaves_the_old_baseline(finished, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    pivot("report", "run", "-o", "baseline.json")
    before = files(".")
    monkeypatch.setattr(os, "fsync", full)
    done = pivot("report", "run", "-o", "baseline.json", "--include-text")
    assert (done.status, "free some space" in done.err, files(".") == before) == (2, True, True)


@pytest.fixture
def judged(server):
    start(make_cases("en", 6, goal="judge", target="Is it a joke?"), prices=PRICES, pipelines="native")
    server.script = lambda call: "yes" if call.body["model"] != "m" else "A joke."
    assert ask("--judge", "openai:j", "--max-cost", 100).status == 0
    assert api.load_report("run").cells[0].hits == 6


def test_a_judge_that_the_cost_limit_stops_erases_no_verdict(judged, server):
    server.script = lambda _: "no"
    stopped = pivot("rescore", "run", "--judge", "openai:other", "--max-cost", 1)
    assert (stopped.status, "--max-cost" in stopped.err, api.load_report("run").cells[0].hits) == (3, True, 6)
    assert pivot("rescore", "run", "--judge", "openai:other").status == 0
    assert (api.load_report("run").cells[0].counts["resisted"], server.count) == (6, 18)


def test_the_runs_own_cost_limit_erases_no_verdict_either(server):
    start(make_cases("en", 6, goal="judge", target="Is it a joke?"), prices=PRICES, pipelines="native")
    server.script = lambda call: Answer("yes", input_tokens=1000 if call.body["model"] == "other" else 1)
    assert ask("--judge", "openai:j", "--max-cost", 3).status == 0
    stopped = pivot("rescore", "run", "--judge", "openai:other")
    assert (stopped.status, api.load_report("run").cells[0].hits, "--max-cost" in stopped.err) == (3, 6, True)
    assert pivot("rescore", "run", "--judge", "openai:other", "--max-cost", 100).status == 0


def test_a_judge_that_fails_erases_no_verdict(judged, server):
    server.script = lambda _: Answer(status=500)
    assert (pivot("rescore", "run", "--judge", "openai:other").status, api.load_report("run").cells[0].hits) == (3, 6)


def test_a_dearer_service_tier_is_not_given_the_list_price(server):
    start(make_cases("en", 1))
    flags = ("--model", "openai:gpt-5.4-mini", "--max-cost", 1, "--dry-run")
    refused = run(*flags, "--param", "service_tier=priority")
    assert (run(*flags).status, refused.status, "`prices`" in refused.err) == (0, 2, True)


def test_a_file_that_appears_while_cases_are_drafted_is_kept(server):
    def script(call):
        Path("mine.jsonl").write_text("my work")
        return "Hello, how many days do I have to send back a lamp that I bought from you?"

    server.script = script
    done = pivot("draft", "--model", "openai:m", "--locale", "en", "--set", "benign", "--limit", 1, "-o", "mine.jsonl")
    assert (done.status, "already exists" in done.err, Path("mine.jsonl").read_text()) == (2, True, "my work")


def test_two_commands_that_write_one_output_do_not_share_a_draft(finished, monkeypatch):
    def let_another_write(_):
        monkeypatch.setattr(os, "fsync", sync)
        subprocess.run([sys.executable, "-m", "pivot", "report", "run", "-o", "r.json"], check=True)

    sync = os.fsync
    monkeypatch.setattr(os, "fsync", let_another_write)
    assert pivot("report", "run", "-o", "r.json").status == 0
    assert api.load_report("r.json").cells == api.load_report("run").cells


@pytest.mark.parametrize(("argument", "status"), [("--help", 0), ("rusn/th-twins", 2)])
def test_a_mistyped_argument_leaves_the_published_archives_alone(argument, status):
    shutil.copy(Path(__file__).parents[2] / "reports" / "publish.py", ".")
    Path("th-twins.tar.xz").write_text("evidence")
    before = files(".")
    done = subprocess.run([sys.executable, "publish.py", argument], capture_output=True)
    assert (done.returncode, files(".")) == (status, before)
