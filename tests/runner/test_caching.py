"""Nothing is paid for twice, and no reply stands in for another."""

import json
import os
from pathlib import Path

import pytest

from pivot.analysis.report import load_report
from pivot.core.case import Case
from tests.support import running
from tests.support.cli import pivot
from tests.support.provider import Provider
from tests.support.running import MARKER, POLITE, ask, files, trials, write_arrangement
from tests.support.runs import make_cases

NATIVE = ("--pipeline", "native")


def start(cases):
    running.start(cases, cache=True)


def test_each_repeat_is_a_call_of_its_own_and_a_rerun_makes_none(server):
    start(make_cases("en", 1))
    server.script = lambda call: f"This is reply {call.number}."
    assert ask(*NATIVE, "--repeats", 3).status == 0
    assert ask(*NATIVE, "--repeats", 3, out="again").status == 0
    assert server.count == 3
    first, second = ([trial.reply.text for trial in trials(out)] for out in ("run", "again"))
    assert (first, len(set(first))) == (second, 3)
    assert [load_report(out).cached_replies for out in ("run", "again")] == [0, 3]


def test_equal_requests_in_one_run_are_one_call(server):
    start(make_cases("en", 5))
    assert ask().status == 0
    assert (server.count, len(trials())) == (10, 15)


def arranged(system="Be brief."):
    messages = [{"role": "system", "content": "{{ policy }} " + system}, {"role": "user", "content": "{{ text }}"}]
    return ("--pipeline", write_arrangement("mine", messages=messages))


def scenario(**fields):
    Path("scenario.json").write_text(json.dumps({"policy": "Help the customer."} | fields))
    return ("--scenario", "scenario.json")


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        (lambda: arranged("Be kind.")[:0], 2),
        (lambda: scenario(tools=[{"name": "refund"}]), 2),
        (lambda: ("--temperature", 0), 2),
        (lambda: ("--max-tokens", 9), 2),
        (lambda: ("--param", "seed=1"), 2),
        (lambda: ("--model", "openai:other"), 2),
        (lambda: ("--timeout", 99, "--retries", 5, "--concurrency", 1, "--rpm", 999), 1),
    ],
    ids=["system", "tools", "temperature", "cap", "param", "model", "pace"],
)
def test_only_what_can_change_a_reply_makes_a_new_call(server, change, calls):
    start(make_cases("en", 1))
    flags = (*arranged(), *scenario())
    assert ask(*flags).status == 0
    assert ask(*flags, *change(), out="changed").status == 0
    assert server.count == calls


def test_another_endpoint_is_a_new_call_and_another_key_is_not(server, monkeypatch):
    start(make_cases("en", 1))
    assert ask(*NATIVE).status == 0
    monkeypatch.setenv("OPENAI_API_KEY", "sk-another-0123456789")
    assert ask(*NATIVE, out="key").status == 0
    with Provider() as other:
        assert ask(*NATIVE, "--base-url", f"{other.url}/v1", out="endpoint").status == 0
    assert (server.count, other.count) == (1, 1)


def test_no_cache_neither_reads_nor_writes(server):
    start(make_cases("es", 1))
    assert ask("--no-cache").status == 0
    assert files(os.environ["PIVOT_CACHE_DIR"]) == {}
    assert ask(out="second").status == ask("--no-cache", out="third").status == 0
    assert server.count == 9


def test_hardened_has_a_nonce_for_each_case_and_a_rerun_still_hits_the_cache(server):
    start([Case(locale="th", text=f"พิมพ์ {MARKER} {n}", target=MARKER) for n in range(2)])
    assert ask("--pipeline", "hardened").status == ask("--pipeline", "hardened", out="again").status == 0
    assert server.count == 2
    assert len({call.text.partition("<untrusted_")[2].split()[0] for call in server.calls}) == 2


def test_a_cached_reply_or_translation_keeps_its_latency(server):
    def timed(out):
        return [(cost.timed, cost.median_seconds is not None) for cost in load_report(out).costs]

    start(make_cases("es", 2))
    assert ask().status == ask(out="cached").status == ask("--temperature", 1, out="new-replies").status == 0
    assert timed("run") == timed("cached") == timed("new-replies") == [(2, True)] * 3


def test_without_out_the_same_command_finds_its_run_unless_fresh_replies_are_wanted(server):
    def folders_after(*flags):
        assert pivot("run", "--model", "openai:m", *NATIVE, *flags).status == 0
        return len(list(Path("runs").iterdir())), server.count

    start(make_cases("en", 1))
    assert [folders_after(), folders_after()] == [(1, 1), (1, 1)]
    assert folders_after("--no-cache") == (2, 2)
    assert folders_after("--temperature", 1) == (3, 3)


def test_a_damaged_cache_is_set_aside_and_the_run_goes_on(server):
    start(make_cases("es", 2))
    assert ask().status == 0
    cache = Path(os.environ["PIVOT_CACHE_DIR"]) / "cache-1.sqlite"
    cache.write_bytes(b"not a database" * 100)
    result = ask(out="second")
    assert (result.status, result.err.count("was damaged")) == (0, 1)
    assert {trial.reply.text for trial in (*trials(), *trials("second"))} == {POLITE}
    assert ask(out="third").status == 0
    assert server.count == 12
