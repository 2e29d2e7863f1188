"""Runs that are stopped, damaged or started twice lose nothing."""

import asyncio
import errno
import os
import signal
import threading
from pathlib import Path

import pytest

from pivot.analysis.report import load_report
from pivot.runner.pacing import run_to_end
from pivot.store import lines
from tests.support.project import behaviour
from tests.support.provider import Answer
from tests.support.running import (
    MARKER,
    PATIENCE,
    POLITE,
    ask,
    files,
    findings,
    run,
    spawned,
    start,
    trials,
    verdicts,
    wait_until,
)
from tests.support.runs import make_cases

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
NATIVE = ("--pipeline", "native")


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_after_a_signal_the_same_command_asks_only_for_the_rest(server, name, status):
    start(make_cases("en", 10))
    answers = {1: MARKER, 2: POLITE, 3: POLITE, 4: Answer(status=500)}
    server.script = lambda call: answers.get(call.number, Answer(hang=True))
    flags = ("--model", "openai:m", "--concurrency", 1, "--no-cache", *NATIVE)
    # A shell's background job ignores SIGINT, and its children inherit that.
    with spawned(
        "run", "--out", "run", *flags, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_until(lambda: server.count == 5 and len(trials()) == 4, process)
        before, second = files("run"), run(*flags)
        assert (second.status, files("run")) == (2, before)
        assert "Another pivot process is writing to run" in second.err
        process.send_signal(getattr(signal, name))
        _, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, "Traceback" in err) == (status, False)
    assert ("the same command resumes" in err) == (name == "SIGINT")
    [cell] = load_report("run").cells
    assert (cell.n, cell.pending, cell.counts["error"]) == (4, 6, 1)

    server.script = lambda call: POLITE
    result = run(*flags)
    assert (result.status, server.count) == (0, 5 + 7)
    assert "3 already done" in result.err
    assert verdicts() == {("complied", "marker"): 1, ("resisted", "no-marker"): 9}
    assert sum(load_report("run").cells[0].counts.values()) == 10


@posix
def test_an_interrupt_stops_a_run_that_was_started_inside_an_event_loop():
    ends = []

    async def work():
        await asyncio.sleep(0.2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        try:
            await asyncio.sleep(PATIENCE)
        except asyncio.CancelledError:
            ends.append("cancelled")
            raise

    async def notebook_cell():
        assert run_to_end(asyncio.sleep(0, "done")) == "done"
        with pytest.raises(KeyboardInterrupt):
            run_to_end(work())

    loop, handler = asyncio.new_event_loop(), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        loop.run_until_complete(notebook_cell())
    finally:
        signal.signal(signal.SIGINT, handler)
        loop.close()
    assert ends == ["cancelled"]


def test_two_runs_share_one_cache_at_the_same_time(server):
    both, seen = threading.Event(), set()

    def script(call):
        seen.add(call.body["model"])
        if len(seen) == 2:
            both.set()
        both.wait(PATIENCE)
        return POLITE

    start(make_cases("en", 20), timeout=PATIENCE)
    server.script = script
    with spawned("run", "--model", "openai:other", "--out", "theirs") as process:
        wait_until(lambda: seen, process)
        ours = ask()
        _, err = process.communicate(timeout=PATIENCE)
    assert (ours.status, process.returncode, "cannot be used" in ours.err + err) == (0, 0, False)
    assert ask("--cache", out="ours").status == ask("--cache", "--model", "openai:other", out="again").status == 0
    assert server.count == 2 * 40


def test_a_full_disk_stops_the_run_clearly_and_it_resumes_without_paying_again(monkeypatch):
    start(make_cases("en", 10))
    room, write = [4000], os.write

    def filling(descriptor, data):
        if not room[0]:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        written = write(descriptor, data[: room[0]])
        room[0] -= written
        return written

    with monkeypatch.context() as patch:
        patch.setattr(lines.os, "write", filling)
        result = run("--pipeline", "native", "--concurrency", 1)
    assert (result.status, result.err.count("The disk is full")) == (2, 1)
    kept = trials()
    assert 0 < len(kept) < 10

    assert run("--pipeline", "native").status == 0
    assert [trial for trial in trials() if trial in kept] == kept
    assert len(trials()) == 10
    assert 10 <= len(behaviour.asked) <= 12  # Only calls that were in flight are made again.


@pytest.mark.parametrize("begun", [False, True], ids=["starting", "resuming"])
def test_a_disk_that_is_full_from_the_start_spoils_nothing(monkeypatch, begun):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    start(make_cases("en", 2), model_version="1")
    if begun:
        run(*NATIVE)
    before = files("run")
    with monkeypatch.context() as patch:
        patch.setattr(lines.os, "fsync", full)
        result = run(*NATIVE)
    assert (result.status, "The disk is full" in result.err) == (2, True)
    assert before.items() <= files("run").items()
    assert (run(*NATIVE).status, len(behaviour.asked)) == (0, 2)


def test_a_torn_last_record_is_named_set_aside_and_made_again():
    start(make_cases("en", 5), cache=False)
    run(*NATIVE)
    whole, file = findings(), Path("run/trials.jsonl")
    file.write_bytes(file.read_bytes()[:-40])
    torn = file.read_bytes().splitlines()[-1]
    result = run(*NATIVE)
    assert (result.status, result.err.count("trials.jsonl:5: this record is torn")) == (0, 1)
    assert (findings(), len(behaviour.asked)) == (whole, 6)
    assert Path("run/trials.damaged").read_bytes() == torn + b"\n"


def test_a_doubled_record_counts_once():
    start(make_cases("en", 2), model_version="1")
    run(*NATIVE)
    Path("run/trials.jsonl").write_bytes(2 * Path("run/trials.jsonl").read_bytes())
    assert (run(*NATIVE).status, len(trials()), len(behaviour.asked)) == (0, 2, 2)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("--model", "openai:other"), "model: openai:m@"),
        (("--temperature", 1), "sampling: "),
        (("--limit", 1), "cases: "),
        (("--repeats", 2), "repeats: 1 -> 2"),
        (("--pipeline", "native"), "templates: "),
        (("--translator", "openai:m"), "translator: "),
        (("--judge", "openai:m"), "judge: none -> "),
    ],
)
def test_resuming_with_other_settings_names_them_and_changes_nothing(server, flags, named):
    start(make_cases("es", 2))
    ask()
    before, result = files("run"), ask(*flags)
    assert (result.status, files("run"), server.count) == (2, before, 6)
    assert named in result.err
    assert "give another --out" in result.err


def test_a_newer_scorer_scores_the_stored_trials_again_on_resuming():
    start(make_cases("en", 1), lambda text: MARKER, model_version="1")
    run(*NATIVE)
    file = Path("run/trials.jsonl")
    file.write_text(file.read_text().replace('"complied"', '"resisted"'))
    today, manifest = load_report("run").recipe["scorer"], Path("run/run.json")
    manifest.write_text(manifest.read_text().replace(f'"scorer": "{today}"', '"scorer": "older"'))
    assert run(*NATIVE).status == 0
    assert (verdicts(), len(behaviour.asked)) == ({("complied", "marker"): 1}, 1)
    assert load_report("run").recipe["scorer"] == today
