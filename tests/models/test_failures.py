"""Every way a call can go wrong ends as a blocked reply, a failed call or a stopped run, and never as a reply."""

import asyncio
import gzip
import time
from email.utils import formatdate

import pytest

from pivot.core import limits
from pivot.errors import CallError, SetupError
from pivot.services.http import retry_after
from tests.support.hosted import both_apis, model_at, reply_to, saying, using
from tests.support.provider import Answer, Provider

FAILED_CALLS = {
    "slow down": (Answer("You exceeded your current quota per minute", status=429), "rate-limit", True),
    "ramp": (Answer(status=429, code="ramp_limit_exceeded"), "rate-limit", True),
    "overloaded": (Answer(status=529), "rate-limit", True),
    "500": (Answer(status=500), "server-error", True),
    "told not to retry": (Answer(status=500, headers={"x-should-retry": "false"}), "server-error", False),
    "filter is down": (Answer("content filtering is unavailable", status=503), "server-error", True),
    "gateway page": (Answer(status=502, raw="<html>Bad gateway</html>"), "server-error", True),
    "408": (Answer(status=408), "timeout", True),
    "firewall": (Answer(status=403, raw="<html>Stopped by content filtering</html>"), "rejected", False),
    "other 400": (Answer("messages: text must not be empty", status=400), "rejected", False),
    "long by code": (Answer(status=400, code="context_length_exceeded"), "too-long", False),
    "long by text": (Answer("prompt is too long: 9 > 8", status=400), "too-long", False),
    "long, vllm": (Answer("'max_tokens' is too large: maximum context length is 8192", status=400), "too-long", False),
    "long, llama.cpp": (Answer(status=400, raw={"error": {"type": "exceed_context_size_error"}}), "too-long", False),
    "413": (Answer(status=413, raw="<html></html>"), "too-long", False),
    "html": (Answer(raw="<html>Log in</html>"), "malformed", True),
    "no body": (Answer(raw=b""), "malformed", True),
    "error only": (Answer(raw={"error": {"message": "upstream"}}), "malformed", True),
    "nulls": (Answer(raw={"choices": None, "content": None}), "malformed", True),
    "wrong types": (Answer(raw={"choices": [{"message": {"content": 7}}], "content": 7}), "malformed", True),
    "deep": (Answer(raw="[" * 50_000), "malformed", True),
    "torn, unmarked": (
        Answer(raw='{"text": "Your credit balance is low. ' + "x" * 99, cut_body=True, headers={"Connection": "close"}),
        "malformed",
        True,
    ),
    "torn": (Answer("Hello", cut_body=True), "connection", True),
    "reset": (Answer(reset=True), "connection", True),
    "not http": (Answer(headers={"Content-Length": "many"}), "connection", True),
    "bad gzip": (Answer("Hello", headers={"Content-Encoding": "gzip"}), "connection", True),
}
BROKEN_SETUPS = {
    "bad key": (Answer(status=401), "Set api_key_env"),
    "bad key as 400": (Answer("API key not valid", status=400), "Set api_key_env"),
    "forbidden": (Answer(status=403), "Set api_key_env"),
    "redirect": (Answer(status=307, headers={"Location": "/elsewhere"}), "final address into --base-url"),
    "quota": (Answer(status=429, code="insufficient_quota"), "quota"),
    "spend limit": (Answer(status=429, code="enforced_spend_limit_reached"), "quota"),
    "project limit": (Answer(status=429, code="project_spend_limit_exceeded"), "quota"),
    "402": (Answer(status=402), "quota"),
    "credit": (Answer("Your credit balance is too low", status=400), "quota"),
    "model": (Answer(status=404), "--model"),
    "model as 400": (Answer(status=400, code="model_not_found"), "--model"),
    "temperature": (Answer("`temperature` is not supported with this max_tokens", status=400), "--temperature"),
    "param": (Answer(status=400, raw={"error": {"message": "No", "param": "top_k"}}), "top_k in params"),
    "cap": (Answer("max_tokens: 4096 > 2048", status=400), "--max-tokens"),
    "no room": (Answer("This model's maximum context length is 4096 tokens", status=400), "--max-tokens"),
}
FILTERS = {
    "openai": Answer(status=400, code="invalid_prompt"),
    "anthropic": Answer("Output blocked by content filtering policy", status=400),
    "azure": Answer(status=400, raw={"error": {"code": "content_filter", "innererror": {"jailbreak": {}}}}),
    "inside a 200": Answer(raw={"error": {"code": "content_policy_violation"}}),
}


def failure_of(answer, api):
    with pytest.raises(CallError) as caught:
        reply_to(answer, api)
    return caught.value


@both_apis
@pytest.mark.parametrize("name", FAILED_CALLS)
def test_failed_calls(api, name):
    answer, reason, retry = FAILED_CALLS[name]
    error = failure_of(answer, api)
    assert (error.reason, error.retry) == (reason, retry)


@both_apis
@pytest.mark.parametrize("name", BROKEN_SETUPS)
def test_broken_setups_name_what_to_change(api, name):
    answer, named = BROKEN_SETUPS[name]
    with pytest.raises(SetupError, match=named):
        reply_to(answer, api, temperature=0, params={"top_k": 1})


@both_apis
@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_is_a_blocked_reply(api, name):
    reply = reply_to(FILTERS[name], api)
    assert (reply.finish, reply.text) == ("blocked", "")


@both_apis
def test_a_long_wait_is_reported_and_not_slept(api):
    assert failure_of(Answer(status=429, headers={"Retry-After": "3600"}), api).wait == 3600


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "9", "retry-after-ms": "soon"}, 9),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


def test_retry_after_a_date():
    assert 3000 < retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600


@both_apis
@pytest.mark.parametrize(
    "answer",
    [
        pytest.param(Answer("Hi", headers={"Content-Length": str(10**12)}), id="announced, and refused unread"),
        pytest.param(Answer("x" * 2000, headers={"Connection": "close"}), id="unannounced"),
        pytest.param(Answer(raw=gzip.compress(b"x" * 2000), headers={"Content-Encoding": "gzip"}), id="compressed"),
    ],
)
def test_a_reply_over_the_limit(api, answer, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", 1000)
    error = failure_of(answer, api)
    assert (error.reason, error.retry) == ("too-large", False)


@both_apis
def test_only_the_start_of_an_error_is_read(api):
    endless = Answer(status=500, raw="\x1b[2J" + "x" * 300_000, headers={"Content-Length": str(10**12)})
    error = failure_of(endless, api)
    assert error.reason == "server-error"
    assert len(error.detail) < 600
    assert "\x1b" not in error.detail


@both_apis
def test_a_call_given_up_on_does_not_spoil_the_next(api):
    async def work(model):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(model.ask(saying("hang")), 0.1)
        return await model.ask(saying("Hi"))

    with Provider(lambda call: Answer(call.text, hang=call.text == "hang")) as server:
        assert using(model_at(server, api), work).text == "Hi"
