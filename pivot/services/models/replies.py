"""Small readers for the parts of a reply. Each raises one of `WRONG_SHAPE` when given something else."""

import json
from typing import Any

from pivot.core.messages import ToolCall
from pivot.core.secrets import clean

WRONG_SHAPE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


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
