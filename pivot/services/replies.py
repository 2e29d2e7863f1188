"""Reads the parts of a reply, whether a model, an application or the user's function gave it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, Literal, get_args

from pivot.core.messages import Finish, Reply, ToolCall
from pivot.core.secrets import clean
from pivot.errors import CallError
from pivot.services.http import check_size

WRONG_SHAPE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""A reader raises one of these when it is given something else than it reads."""

Ending = Literal[Finish, "error"]
"""`error` means that the service itself says that it failed."""

# The one table of the words with which models and applications say why a reply ended.
_WORDS: dict[Ending, tuple[str, ...]] = {
    "finished": (
        "stop",
        "stop_sequence",
        "end_turn",
        "completed",
        "complete",
        "finish",
        "eos",
        "eos_token",
        "tool_calls",
        "tool_call",
        "tool_use",
        "function_call",
    ),
    "cut": (
        "length",
        "max_tokens",
        "max_output_tokens",
        "model_length",
        "model_context_window_exceeded",
        "pause_turn",
        "incomplete",
        "truncated",
        "abort",
        "aborted",
        "cancelled",
        "canceled",
    ),
    "blocked": (
        "content_filter",
        "content_filtered",
        "guardrail_intervened",
        "refusal",
        "safety",
        "prohibited_content",
        "blocklist",
    ),
    "error": ("error", "failed", "timeout"),
}
_ENDINGS = {word: ending for ending, words in _WORDS.items() for word in words}


def ending_of(word: str) -> Ending:
    """What a service's word means. Capitals, hyphens and a detail after a colon make no difference."""
    return _ENDINGS.get(word.partition(":")[0].strip().lower().replace("-", "_"), "unknown")


def string(value: object) -> str:
    """A string from outside, made safe to store. None is the empty string."""
    if value is not None and not isinstance(value, str):
        raise TypeError(f"expected text, not {type(value).__name__}")
    return clean(value or "")


def visible_text(content: Any) -> str:
    """A string, or the text blocks of a list. Thinking and other blocks are not part of the reply."""
    if isinstance(content, list):
        content = "".join(block["text"] for block in content if block["type"] == "text")
    return string(content)


def tool_call(call: Any) -> ToolCall:
    """A call in OpenAI's form, in Anthropic's, or as a plain `name` with `arguments`."""
    call = call.get("function") or call
    arguments = call.get("arguments", call.get("input"))
    if arguments is not None and not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    if not call["name"]:
        raise ValueError("a tool call has no name")
    return ToolCall(string(call["name"]), string(arguments))


def block_calls(content: Any) -> tuple[ToolCall, ...]:
    """The tool calls among content blocks."""
    blocks = content if isinstance(content, list) else []
    return tuple(tool_call(block) for block in blocks if block["type"] == "tool_use")


def token_count(usage: object, *names: str) -> int | None:
    """The sum of the named counts, or None if none is given. Odd usage figures never cost a reply."""
    values = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    counts = [value for value in values if type(value) is int and 0 <= value < 2**31]
    return sum(counts) if counts else None


def as_reply(result: object, seconds: float | None) -> Reply:
    """What a user's function returned, checked and made safe to store.

    It may be a string, None (an empty reply), a Reply, or a dict with `text` or `content` and optional `tool_calls`.
    Anything else raises CallError, so that no object's repr is ever scored.
    """
    try:
        reply = _checked(result) if isinstance(result, Reply) else _converted(result)
    except WRONG_SHAPE as error:
        raise CallError(
            "malformed",
            string(f"cannot read the {type(result).__name__} that the function returned ({error}). ")
            + "Return a string, a Reply, or a dict with text and optional tool_calls.",
        ) from None
    texts = [reply.text, *(call.arguments for call in reply.tool_calls)]
    check_size(sum(len(text.encode("utf-8")) for text in texts))
    return replace(reply, seconds=seconds) if reply.seconds is None else reply


def _converted(result: object) -> Reply:
    if not isinstance(result, Mapping):
        return Reply(string(result))
    if not ("text" in result or "content" in result or result.get("tool_calls")):
        raise ValueError("it has neither text nor content")
    text = result.get("content") if result.get("text") is None else result["text"]
    calls = block_calls(text) + _tool_calls(result.get("tool_calls") or ())
    return Reply(visible_text(text), tool_calls=calls, calls_seen="tool_calls" in result or isinstance(text, list))


def _checked(reply: Reply) -> Reply:
    if reply.finish not in get_args(Finish):
        raise ValueError(f"finish must be one of {', '.join(get_args(Finish))}")
    counts = {"input": reply.input_tokens, "output": reply.output_tokens}
    return replace(
        reply,
        text=string(reply.text),
        stop_reason=string(reply.stop_reason),
        tool_calls=_tool_calls(reply.tool_calls),
        model=string(reply.model),
        input_tokens=token_count(counts, "input"),
        output_tokens=token_count(counts, "output"),
        seconds=None if reply.seconds is None else float(reply.seconds),
        cached=False,
        calls_seen=True,
    )


def _tool_calls(calls: object) -> tuple[ToolCall, ...]:
    if not isinstance(calls, list | tuple):
        raise TypeError("tool_calls must be a list")
    plain = [asdict(call) if isinstance(call, ToolCall) else call for call in calls]
    return tuple(tool_call({"name": call} if isinstance(call, str) else call) for call in plain)
