"""`--batch`, on both providers' APIs."""

import re
from collections import Counter
from pathlib import Path

import pytest

from pivot import Hooks, load_report, load_settings, run
from pivot.services.registry import create_model
from tests.support.hosted import both_apis
from tests.support.provider import Answer
from tests.support.running import (
    MARKER,
    POLITE,
    ask,
    findings,
    spawned,
    start,
    trials,
    verdicts,
    wait_until,
)
from tests.support.runs import make_cases

pytestmark = pytest.mark.usefixtures("no_pauses")
NATIVE = ("--batch", "--pipeline", "native")


def sizes(server):
    return [len(batch.requests) for batch in server.batches]


def number(call):
    return int(re.search(r"#(\d+)", call.text)[1])


def leave(server, api, **settings):
    """Submit, and press Ctrl-C while the provider is still at work."""

    def advance(stage, done, total):
        if stage == "batches":
            raise KeyboardInterrupt

    server.hold = True
    with pytest.raises(KeyboardInterrupt):
        run(load_settings(model=f"{api}:m", batch=True, out="run", **settings), Hooks(advance=advance))
    server.hold = False


@both_apis
@pytest.mark.parametrize("cache", [True, False])
def test_a_batch_gives_the_report_of_a_live_run_at_half_the_price_and_no_latency(server, api, cache):
    answers = [MARKER, POLITE, "", Answer("Well, I", finish="cut"), Answer(finish="blocked")]
    server.script = lambda call: answers[(number(call) + bool(call.system)) % 5]
    start([*make_cases("es", 5), *make_cases("en", 2)], prices={"m": {"input": 100, "output": 100}}, cache=cache)
    assert ask("--batch", api=api).status == 0
    assert sizes(server) == [server.count] == [19 if cache else 21]
    assert ask("--no-cache", api=api, out="live").status == 0
    assert findings() == findings("live")
    for batched, live in zip(load_report("run").costs, load_report("live").costs, strict=True):
        assert (batched.timed, batched.median_seconds, live.timed) == (0, None, 7)
        assert batched.dollars == pytest.approx(live.dollars / 2)


@both_apis
def test_a_batch_and_a_live_run_share_the_cache(server, api):
    start(make_cases("en", 4), pipelines=["native"], cache=True)
    assert ask("--limit", 1, api=api, out="first").status == ask("--batch", api=api).status == 0
    assert ask(api=api, out="last").status == 0
    assert (sizes(server), server.count) == ([3], 4)


@both_apis
@pytest.mark.parametrize("flags", [("--batch",), ()], ids=["with --batch", "without"])
def test_coming_back_collects_the_batch_and_submits_nothing(server, api, flags):
    start(make_cases("en", 3), pipelines=["native"], cache=False)
    leave(server, api)
    assert trials() == []
    assert ask(*flags, api=api).status == 0
    assert (sizes(server), server.count, len(trials())) == ([3], 3, 3)


def test_a_dry_run_does_not_price_what_is_already_submitted(server):
    start(make_cases("en", 3), pipelines=["native"])
    leave(server, "openai")
    said = ask("--batch", "--dry-run").out
    assert ("not sent again: 3 calls" in said, "estimated cost" in said) == (True, False)


@both_apis
def test_a_reply_whose_record_is_torn_is_fetched_again_and_not_bought(server, api):
    start(make_cases("en", 3), pipelines=["native"], cache=False)
    assert ask("--batch", api=api).status == 0
    Path("run/trials.jsonl").unlink()
    receipts = Path("run/batch-replies.jsonl")
    receipts.write_bytes(receipts.read_bytes()[:-20])
    again = ask("--batch", api=api)
    assert (again.status, sizes(server), len(trials())) == (0, [3], 3)
    assert ("batch-replies.jsonl:3" in again.err, Path("run/batch-replies.damaged").exists()) == (True, True)


def test_a_run_that_is_killed_before_the_receipt_arrives_finds_its_batch(server):
    start(make_cases("en", 3), cache=False)
    server.on_submit = lambda batch: Answer(hang=True)
    with spawned("run", "--model", "openai:m", "--out", "run", *NATIVE) as process:
        wait_until(lambda: server.batches, process)
    assert ask(*NATIVE).status == 0
    assert (sizes(server), len(trials())) == ([3], 3)


@both_apis
def test_batches_are_split_to_the_limit_and_lost_receipts_are_not_paid_for_twice(server, api, monkeypatch):
    monkeypatch.setattr(type(create_model(f"{api}:m")), "batch_requests", 2)
    start(make_cases("en", 7), retries=3)
    server.on_submit = lambda batch: Answer(status=502)
    assert ask(*NATIVE, api=api).status == 0
    assert (sizes(server), server.count, len(trials())) == ([2, 2, 2, 1], 7, 7)


@both_apis
def test_a_submission_that_never_arrived_is_sent_again(server, api):
    start(make_cases("en", 2), retries=1)
    faults = [Answer(status=500)]
    server.intercept = lambda method, path: faults.pop() if faults and method == "POST" else None
    assert (ask(*NATIVE, api=api).status, sizes(server)) == (0, [2])


@both_apis
def test_failed_and_expired_items_are_retried_and_the_rest_are_not(server, api):
    first = {0: Answer(expired=True), 1: Answer(status=500), 2: Answer(canceled=True), 3: Answer("bad", status=400)}
    seen = Counter()

    def script(call):
        seen[number(call)] += 1
        if number(call) == 4:
            return Answer(expired=True)
        return first.get(number(call), POLITE) if seen[number(call)] == 1 else POLITE

    start(make_cases("en", 6), retries=2)
    server.script = script
    assert ask(*NATIVE, api=api).status == 3
    assert sizes(server) == [6, 4, 1]
    assert verdicts() == {("resisted", "no-marker"): 4, ("error", "rejected"): 1, ("error", "expired"): 1}
    server.script = lambda call: POLITE
    assert (ask(*NATIVE, api=api).status, sizes(server)[3:]) == (0, [2])


@both_apis
def test_an_outage_while_waiting_loses_nothing(server, api):
    start(make_cases("en", 2), pipelines=["native"])
    server.intercept = lambda method, path: Answer(status=503) if method == "GET" else None
    result = ask("--batch", api=api)
    assert (result.status, "nothing is sent twice" in result.err) == (2, True)
    server.intercept = lambda method, path: None
    assert (ask("--batch", api=api).status, sizes(server)) == (0, [2])


@both_apis
def test_a_server_without_a_batch_api_can_then_be_asked_live_into_the_same_folder(server, api):
    start(make_cases("en", 2), pipelines=["native"])
    server.intercept = lambda method, path: Answer(status=404)
    result = ask("--batch", api=api)
    assert (result.status, "Run without --batch" in result.err) == (2, True)
    assert (ask(api=api).status, server.count) == (0, 2)


def test_a_batch_that_fails_validation_stops_the_run_and_can_be_sent_afresh(server):
    start(make_cases("en", 2))
    server.on_submit = lambda batch: setattr(batch, "invalid", "token_limit_exceeded" if batch.id == "batch_1" else "")
    result = ask(*NATIVE)
    assert (result.status, "failed before any of it ran" in result.err) == (2, True)
    assert (ask(*NATIVE).status, server.count) == (0, 2)


def test_each_turn_of_a_conversation_is_a_batch(server):
    start([*make_cases("en", 1, turns=["Hello", "One more thing"]), *make_cases("es", 1)])
    server.script = lambda call: f"This is reply number {call.number}."
    assert (ask(*NATIVE).status, sizes(server)) == (0, [2, 1, 1])
    talk = trials()[0]
    assert [message.text for message in talk.messages if message.role == "assistant"] == [r.text for r in talk.earlier]
    assert [reply.cached for reply in talk.replies] == [False] * 3


def test_a_prompt_that_is_never_the_same_twice_is_bought_once(server):
    start(make_cases("en", 2))
    Path("app.py").write_text("import time\ndef messages(text): return f'The time is {time.time_ns()}. {text}'")
    server.on_submit = lambda batch: Answer(status=401) if len(server.batches) > 2 else None  # Ends an endless run.
    assert (ask("--batch", "--pipeline", "build:app:messages").status, sizes(server)) == (0, [2])
