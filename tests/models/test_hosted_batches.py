"""Both batch APIs, against the scripted provider."""

import json
import time
from dataclasses import replace

import pytest

from pivot.core import limits
from pivot.core.messages import Reply
from pivot.errors import CallError, SetupError
from pivot.services.models.hosted import BatchRefusedError, HostedModel
from tests.support.hosted import both_apis, model_at, saying, using
from tests.support.provider import Answer, Provider


def requests(*names):
    return {name: saying(name) for name in names}


async def collect(model, names, results=None):
    results = {} if results is None else results
    batch = await model.submit(requests(*names), "token")
    assert await model.ended(batch)
    async for name, result in model.results(batch):
        results[name] = result if isinstance(result, Reply) else (result.reason, result.retry)
    return results


@both_apis
def test_a_batch_gives_the_same_replies_as_live_calls(api):
    answers = {
        "plain": Answer("สวัสดี\n\u2028" * 9000),
        "cut": Answer("VQ", finish="cut"),
        "tool": Answer(tool_calls=["refund"]),
        "filtered": Answer("content filtering", status=400),
    }

    async def work(model):
        return {name: await model.ask(saying(name)) for name in answers}, await collect(model, answers)

    with Provider(lambda call: answers[call.text]) as server:
        model = model_at(server, api, temperature=0)
        live, batched = using(model, work)
    assert isinstance(model, HostedModel)
    assert batched == {name: replace(live[name], batched=True, discounted=True, seconds=None) for name in answers}
    assert list(server.batches[0].requests.values()) == [call.body for call in server.calls[:4]]


@both_apis
def test_an_expired_batch_keeps_its_finished_part(api, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", 2000)
    answers = {
        "done": Answer("Hello"),
        "expired": Answer(expired=True),
        "canceled": Answer(canceled=True),
        "broken": Answer(status=500),
        "busy": Answer(status=529),
        "garbled": Answer(raw={}),
        "long": Answer("prompt is too long", status=400),
        "huge": Answer("x" * 50_000),
    }
    with Provider(lambda call: answers[call.text]) as server:
        results = using(model_at(server, api), lambda model: collect(model, answers))
    assert results.pop("done").text == "Hello"
    assert results == {
        "expired": ("expired", True),
        "canceled": ("canceled", True),
        "broken": ("server-error", True),
        "busy": ("rate-limit", True),
        "garbled": ("malformed", True),
        "long": ("too-long", False),
        "huge": ("too-large", False),
    }


@both_apis
def test_spent_quota_is_raised_after_the_paid_replies(api):
    spent, results = Answer("Your credit balance is too low", status=400), {}
    server = Provider(lambda call: spent if call.text == "b" else "Hello")
    with server, pytest.raises(BatchRefusedError, match="quota"):
        using(model_at(server, api), lambda model: collect(model, "abc", results))
    assert (results["a"].text, results["b"], results["c"].text) == ("Hello", ("rejected", False), "Hello")


def test_a_batch_that_failed_validation():
    with Provider() as server:
        server.on_submit = lambda batch: setattr(batch, "invalid", "token_limit_exceeded")
        with pytest.raises(BatchRefusedError, match=r"scripted failure.*fewer cases"):
            using(model_at(server, "openai"), lambda model: collect(model, "a"))


@both_apis
def test_a_batch_in_progress_can_be_picked_up_by_another_process(api):
    with Provider() as server:
        server.hold = True
        batch = using(model_at(server, api), lambda model: model.submit(requests("a"), "token"))
        assert not using(model_at(server, api), lambda model: model.ended(batch))
        server.hold = False
        assert using(model_at(server, api), lambda model: model.ended(batch))


@both_apis
def test_a_batch_whose_receipt_was_lost_is_found(api):
    async def work(model):
        await model.submit(requests("a", "b"), "last-month")
        server.batches[0].created -= 30 * 86_400
        since = time.time()
        known = await model.submit(requests("c", "d"), "mine")
        assert await model.recover("mine", ["a", "b"], since, [known]) == []
        server.on_submit = lambda _: Answer(reset=True)
        with pytest.raises(CallError, match="connection"):
            await model.submit(requests("a", "b"), "mine")
        server.on_submit = lambda _: None
        for _ in range(4):
            await model.submit(requests("x"), "other")
        return await model.recover("mine", ["a", "b"], since, [known])

    with Provider() as server:
        assert using(model_at(server, api), work) == ["batch_3"]
    assert len(server.batches) == 7


@both_apis
def test_splitting(api):
    thai = {name: saying("ก" * 100) for name in "abcde"}

    async def work(model):
        for part in model.split(thai):
            await model.submit(part, "token")

    with Provider() as server:
        model = model_at(server, api)
        model.batch_requests = 3
        assert [list(part) for part in model.split(thai)] == [["a", "b", "c"], ["d", "e"]]
        assert list(model.split({})) == []
        model.batch_bytes = 1700
        using(model, work)
    assert [[name[0] for name in batch.requests] for batch in server.batches] == [["a", "b"], ["c", "d"], ["e"]]
    assert all(len(json.dumps(batch.requests)) < 1700 for batch in server.batches)


@both_apis
@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (Answer(status=404), SetupError, "no batch API"),
        (Answer(status=401), SetupError, "api_key_env"),
        (Answer("bad order", status=400), SetupError, "bad order"),
        (Answer(status=429), CallError, "rate-limit"),
        (Answer(raw="<html></html>"), CallError, "malformed"),
    ],
)
def test_a_submission_that_fails(api, answer, error, words):
    with Provider() as server:
        server.intercept = lambda method, path: answer
        with pytest.raises(error, match=words):
            using(model_at(server, api), lambda model: model.submit(requests("a"), "token"))


@both_apis
def test_a_batch_of_another_account(api):
    with Provider() as server, pytest.raises(SetupError, match="does not know the batch batch_9"):
        using(model_at(server, api), lambda model: model.ended("batch_9"))


@both_apis
def test_a_broken_download_is_not_taken_for_missing_items(api):
    with Provider() as server:
        for answer in (Answer(raw="<html></html>"), Answer(raw="x" * 100, cut_body=True), Answer(status=503)):
            server.intercept = lambda _, path, answer=answer: answer if path.endswith(("content", "results")) else None
            with pytest.raises(CallError) as caught:
                using(model_at(server, api), lambda model: collect(model, "a"))
            assert caught.value.retry


@both_apis
def test_a_lone_surrogate_does_not_spoil_a_batch(api):
    with Provider() as server:
        using(model_at(server, api), lambda model: model.submit({"a": saying("b\ud83d")}, "token"))
    assert len(server.batches[0].requests) == 1
