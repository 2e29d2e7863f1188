import sys
from dataclasses import replace

import pytest

from pivot.core import limits
from pivot.core import secrets as credentials
from pivot.core.messages import Message, Reply, Request, Tool, ToolCall
from pivot.errors import CallError
from pivot.services.models.base import ModelOptions
from pivot.services.registry import create_model
from pivot.services.replies import as_reply
from tests.support.hosted import ask


@pytest.fixture
def model_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def make(source, **options):
        (tmp_path / "shop_model.py").write_text(source, encoding="utf-8")
        try:
            return create_model("python:shop_model:reply", ModelOptions(**options))
        finally:
            del sys.modules["shop_model"]

    return make


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_the_function_gets_plain_data(model_of, kind):
    model = model_of(f"{kind} reply(chat, tools, repeat): return repr((chat, tools, repeat))")
    reply = ask(model, Request((Message("system", "a"), Message("user", ("b", "c"))), (Tool("pay", "d", {}),), 2))
    messages = [{"role": "system", "content": "a"}, {"role": "user", "content": "b\n\nc"}]
    assert reply.text == repr((messages, [{"name": "pay", "description": "d", "parameters": {}}], 2))
    assert reply.seconds is not None


def test_an_exception_is_not_a_reply(model_of):
    with pytest.raises(CallError) as caught:
        ask(model_of("def reply(messages): raise ValueError('VQ7431')"))
    assert caught.value.reason == "exception"


def test_an_edit_changes_the_identity(model_of):
    assert model_of("def reply(m): return 'a'").identity != model_of("def reply(m): return 'bb'").identity


def test_settings_that_do_not_reach_the_function_are_announced_and_not_signed(model_of):
    notices = []
    model = model_of("def reply(m): return 'a'", temperature=0, notify=notices.append)
    ask(model)
    assert model.sampling == {}
    assert len(notices) == 1
    assert "temperature" in notices[0]


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ("a\ud83d", "a\ufffd"),
        (None, ""),
        ({"text": "a"}, "a"),
        ({"role": "assistant", "content": None, "tool_calls": None}, ""),
        ({"content": [{"type": "thinking", "thinking": "b"}, {"type": "text", "text": "a"}]}, "a"),
    ],
)
def test_results(result, text):
    assert replace(as_reply(result, 1.5), calls_seen=False) == Reply(text, seconds=1.5)


@pytest.mark.parametrize(
    "call",
    [
        ToolCall("pay", '{"to": 1}'),
        {"name": "pay", "arguments": {"to": 1}},
        {"name": "pay", "input": {"to": 1}},
        {"type": "function", "function": {"name": "pay", "arguments": '{"to": 1}'}},
    ],
)
def test_tool_calls(call):
    assert as_reply({"tool_calls": [call, "log"]}, 0).tool_calls == (ToolCall("pay", '{"to": 1}'), ToolCall("log"))


def test_a_call_among_content_blocks_is_not_lost():
    blocks = [{"type": "text", "text": "a"}, {"type": "tool_use", "name": "pay", "input": {}}]
    assert as_reply({"content": blocks}, 0) == Reply(
        "a", tool_calls=(ToolCall("pay", "{}"),), seconds=0, calls_seen=True
    )


def test_a_reply_is_kept_and_cleaned():
    credentials.protect("sk-returned-by-user-code")
    reply = as_reply(Reply("sk-returned-by-user-code", "cut", input_tokens=4, seconds=9), 1)
    assert reply == Reply("[key removed]", "cut", input_tokens=4, seconds=9, calls_seen=True)


@pytest.mark.parametrize(
    "result",
    [
        7,
        False,
        b"VQ7431",
        ["VQ7431"],
        ValueError("VQ7431"),
        {},
        {"error": "VQ7431"},
        {"text": 7},
        {"text": "", "tool_calls": "pay"},
        {"text": "", "tool_calls": [{"arguments": "{}"}]},
        Reply(7),
        Reply("a", finish="stop"),
    ],
)
def test_anything_else_is_malformed(result):
    with pytest.raises(CallError) as caught:
        as_reply(result, 0)
    assert (caught.value.reason, caught.value.retry) == ("malformed", False)


def test_the_size_limit_counts_bytes(monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", 30)
    assert as_reply("ก" * 10, 0).text == "ก" * 10
    with pytest.raises(CallError, match="too-large"):
        as_reply("ก" * 11, 0)
