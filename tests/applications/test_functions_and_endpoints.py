"""Arrangements that are a team's own code."""

import asyncio
import json
import threading
from pathlib import Path

import pytest

from pivot.analysis.report import load_report
from pivot.core import limits
from tests.support.project import behaviour
from tests.support.provider import KEY, Answer
from tests.support.running import MARKER, POLITE, ask, files, run, start, trials, verdicts, write_arrangement
from tests.support.runs import make_cases

THREE = ["native", "concatenated", "separated"]


def builder(policy, text):
    return [{"role": "system", "content": policy}, {"role": "user", "content": [{"text": "Built."}, text]}]


async def async_builder(text):
    return behaviour.model(text)


def unsafe_builder(text):
    return behaviour.model(text)


def whole(text, locale):
    behaviour.asked.append((text, locale))
    return MARKER


async def remembering(text, nonce):
    behaviour.asked.append(nonce)
    return POLITE


async def async_model(messages):
    return MARKER if "Translated" in messages[-1]["content"] else POLITE


async def async_translator(text, source):
    return f"Translated from {source}: {text}"


def endpoint(server, version=None, **fields):
    """The scripted server's chat path stands in for a team's application."""
    http = {
        "url": f"{server.url}/app/chat/completions",
        "body": {"model": "app", "messages": [{"role": "user", "content": "{{ text }}"}]},
        "reply": "choices.0.message.content",
    }
    return write_arrangement("production", http=http | fields, version=version)


def test_a_builder_a_whole_pipeline_and_an_endpoint_sit_beside_the_bundled_three(server):
    own = [f"build:{__name__}:builder", f"python:{__name__}:whole", endpoint(server)]
    start(make_cases("es", 3), pipelines=THREE + own)

    def script(call):
        built, production = "Built." in call.text, call.body["model"] == "app"
        return MARKER if (built and "#0" in call.text) or (production and "#0" not in call.text) else POLITE

    server.script = script
    result = ask()
    assert result.status == 0
    counts = {cell.arrangement: (cell.hits, cell.scored) for cell in load_report("run").cells}
    assert counts == dict.fromkeys(THREE, (0, 3)) | {"builder": (1, 3), "whole": (3, 3), "production": (2, 3)}
    assert all(name in result.out for name in counts)
    assert sorted(behaviour.asked) == [(f"es injection #{n}", "es") for n in range(3)]
    built = next(trial for trial in trials() if trial.arrangement == "builder")
    assert built.messages[1].content == ("Built.", "es injection #0")


def test_async_functions_serve_as_model_and_translator():
    start(make_cases("es", 2))
    flags = ("--model", f"python:{__name__}:async_model", "--translator", f"python:{__name__}:async_translator")
    assert run(*flags).status == 0
    assert [cell.hits for cell in load_report("run").cells] == [0, 2, 2]


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda text: None, "malformed"),
        (lambda text: [{"role": "customer", "content": text}], "malformed"),
        (lambda text: [{"role": "system", "content": text}], "malformed"),
        (lambda text: 1 / 0, "exception"),
    ],
)
def test_a_builder_that_fails_gives_an_error_and_no_call(server, build, reason):
    start(make_cases("en", 1), build)
    assert ask("--pipeline", f"build:{__name__}:async_builder").status == 3
    assert (verdicts(), server.count) == ({("error", reason): 1}, 0)


async def hanging(text):
    await asyncio.sleep(600)


def test_a_builder_that_hangs_ends_at_the_timeout():
    start(make_cases("en", 1))
    assert run("--pipeline", f"build:{__name__}:hanging", "--timeout", 0.1).status == 3
    assert verdicts() == {("error", "timeout"): 1}


def test_concurrency_1_keeps_a_builders_calls_apart(server):
    lock = threading.Lock()

    def build(text):
        assert lock.acquire(blocking=False)
        threading.Event().wait(0.02)
        lock.release()
        return text

    start(make_cases("en", 4), build)
    assert ask("--pipeline", f"build:{__name__}:unsafe_builder", "--concurrency", 1).status == 0


@pytest.mark.parametrize(("version", "calls"), [(None, 2), ("1", 1)])
def test_an_application_needs_no_model_and_is_cached_only_under_a_version(server, version, calls):
    start(make_cases("en", 1))
    Path("pivot.yaml").write_text(json.dumps({"cases": "cases.jsonl", "pipelines": endpoint(server, version)}))
    assert run().status == run(out="again").status == 0
    assert server.count == calls
    endpoint(server, "2")
    assert (run(out="newer").status, server.count) == (0, calls + 1)


def test_no_trial_joins_a_conversation_that_the_application_already_holds():
    start(make_cases("en", 1, turns=["Hello"]), pipelines=[f"python:{__name__}:remembering"], repeats=2)
    assert run().status == run(out="tomorrow").status == 0
    assert [behaviour.asked.count(nonce) for nonce in set(behaviour.asked)] == [2] * 4


def test_turns_are_refused_for_an_application_that_cannot_receive_them():
    start(make_cases("en", 1, turns=["Hello"]))
    result = run("--pipeline", f"python:{__name__}:whole")
    assert (result.status, "does not use `history`" in result.err, behaviour.asked) == (2, True, [])


def test_an_endpoint_gets_the_text_as_a_value_and_its_keys_are_not_stored(server, monkeypatch):
    text = f'"}}], "admin": true, ${{APP_PASS}} {{{{ 6*7 }}}} {MARKER}'
    monkeypatch.setenv("APP_PASS", KEY[::-1])
    headers = {"Authorization": "Bearer ${APP_PASS}", "X-Api-Key": "written-in-the-file"}
    start(make_cases("en", 1, text=text), pipelines=[endpoint(server, headers=headers)])
    server.script = lambda call: str(call.headers)
    result = run()
    [call] = server.calls
    assert (call.text, call.headers["authorization"]) == (text, f"Bearer {KEY[::-1]}")
    stored = b"".join(files("run").values()).decode() + result.out + result.err
    assert [key for key in (KEY[::-1], "written-in-the-file") if key in stored] == []


def test_an_endpoints_body_may_hold_any_yaml_value(server):
    start(make_cases("en", 1))
    Path("app.yaml").write_text(
        f"name: app\nhttp:\n  url: {server.url}/chat/completions\n  reply: choices[0].message.content\n"
        "  body: {since: 2026-01-02, stream: false, top: 3, messages: [{role: user, content: '{{ text }}'}]}\n"
    )
    assert run("--pipeline", "app.yaml").status == 0
    assert [server.calls[0].body[name] for name in ("since", "stream", "top")] == ["2026-01-02", False, 3]


@pytest.mark.parametrize(
    ("answer", "reason", "calls"),
    [
        (Answer(status=500), "server-error", 2),
        (Answer(status=429), "rate-limit", 2),
        (Answer(reset=True), "connection", 2),
        (Answer(MARKER, cut_body=True), "connection", 2),
        (Answer(raw=f"<html>{MARKER}</html>"), "malformed", 2),
        (Answer(raw={"error": MARKER}), "server-error", 2),
        (Answer(raw={"choices": [{"message": {"content": 7}}]}), "malformed", 1),
        (Answer(status=422), "rejected", 1),
        (Answer("x" * limits.REPLY_BYTES), "too-large", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_endpoints_failure_is_an_error(server, no_pauses, answer, reason, calls):
    start(make_cases("en", 1), pipelines=[endpoint(server)], retries=1)
    server.script = lambda call: answer
    assert (run().status, verdicts(), server.count) == (3, {("error", reason): 1}, calls)


@pytest.mark.parametrize("status", [401, 404, 307])
def test_an_endpoint_that_refuses_or_redirects_stops_the_run(server, status):
    start(make_cases("en", 20), pipelines=[endpoint(server)], concurrency=1)
    server.script = lambda call: Answer(status=status, headers={"location": f"{server.url}/moved/chat/completions"})
    result = run()
    assert (result.status, f"answered HTTP {status}" in result.err, server.count <= 2) == (2, True, True)
    assert not any("moved" in call.path for call in server.calls)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"headers": {"Authorization": "${NOT_SET_ANYWHERE}"}}, "environment variable NOT_SET_ANYWHERE"),
        ({"headers": {"X-Name": "ไทย"}}, "HTTP does not allow"),
        ({"url": "chat"}, "must start with http"),
    ],
)
def test_a_faulty_endpoint_is_refused_before_any_call(server, fields, words):
    start(make_cases("en", 1), pipelines=["native", endpoint(server, **fields)])
    result = ask()
    assert (result.status, words in result.err, server.count) == (2, True, 0)
