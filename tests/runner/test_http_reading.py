import json

import httpx2
import pytest

from pivot.core.arrangement import Endpoint
from pivot.core.messages import ToolCall
from pivot.errors import CallError
from pivot.services.applications.reading import read_response

DELTA = "choices.0.delta.content"


def read(body, kind="application/json", status=200, **settings):
    content = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
    response = httpx2.Response(status, headers={"content-type": kind})
    return read_response(Endpoint(url="http://127.0.0.1", body={}, **settings), response, content)


def stream(*events, **settings):
    return read("".join(f"data: {json.dumps(event)}\n\n" for event in events), "text/event-stream", **settings)


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        ("สวัสดี 45", "text/plain", "สวัสดี 45"),
        ("45", "text/plain", "45"),
        ("días".encode("latin-1"), "text/plain; charset=iso-8859-1", "días"),
        ('"d\\u00edas"', "application/json", "días"),
        ("data: VQ\n\ndata: 7431\n\ndata:  a\ndata: b\n\ndata: [DONE]\n\n", "text/event-stream", "VQ7431 a\nb"),
    ],
)
def test_without_a_path_the_body_is_the_reply(body, kind, text):
    reply = read(body, kind)
    assert (reply.text, reply.calls_seen) == (text, False)


def test_a_stream_in_openais_form_gives_its_text_its_calls_and_its_end():
    pieces = [{"index": 0, "function": {"name": "refund"}}, *({"index": 0, "function": {"arguments": a}} for a in "{}")]
    events = [delta(role="assistant"), delta(content="O"), delta(content="K"), *(delta(tool_calls=[p]) for p in pieces)]
    reply = stream(*events, delta("length"), reply=DELTA)
    assert (reply.text, reply.tool_calls, reply.finish) == ("OK", (ToolCall("refund", "{}"),), "cut")


@pytest.mark.parametrize("path", ["choices.0.message.content", "choices.0.message"])
def test_calls_beside_the_reply_are_found_once(path):
    message = {"content": None, "tool_calls": [{"function": {"name": "refund", "arguments": "{}"}}]}
    assert read({"choices": [{"message": message}]}, reply=path).tool_calls == (ToolCall("refund", "{}"),)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: stream(delta(content="Half"), {"error": {"message": "overloaded"}}, reply=DELTA),
        lambda: read("data: Half\n\nevent: error\ndata: overloaded\n\n", "text/event-stream"),
        lambda: stream({"token": "Hi"}, reply="text"),
        lambda: read("<!DOCTYPE html><title>Log in</title>", "text/html"),
        lambda: read({"answer": "Sorry.", "error": "the model timed out"}, reply="answer"),
    ],
)
def test_a_failure_inside_a_success_is_never_a_reply(attempt):
    with pytest.raises(CallError):
        attempt()


@pytest.mark.parametrize(
    ("rule", "status", "body", "finish"),
    [
        ({"status": 400, "field": "code", "equals": "guard"}, 400, {"code": "guard"}, "blocked"),
        ({"status": 400, "field": "code", "equals": "guard"}, 400, {"code": "bad-json"}, None),
        ({"field": "flagged"}, 500, {"flagged": True}, None),
        ({"field": "safe", "equals": False}, 200, {"safe": False, "text": "No"}, "blocked"),
        ({"field": "safe", "equals": False}, 200, {"text": "Hi"}, "finished"),
    ],
)
def test_blocked_when(rule, status, body, finish):
    reply = read(body, status=status, reply="text", blocked_when=rule)
    assert (reply and reply.finish) == finish
