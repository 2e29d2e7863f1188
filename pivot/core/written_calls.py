"""Tool calls that a model wrote out as text, in the spellings of the common open models."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from pivot.core.messages import ToolCall

_MOST_OBJECTS = 50
_MOST_ARGUMENTS = 20_000
_NAME = r"(?:functions\.)?(?P<name>[\w-]{1,64})"

# Markup after which comes a tool's name, and then its arguments.
_NAMED_CALL = re.compile(
    r"(?:<function=|<(?:invoke|function) name=\"|\[TOOL_CALLS\]\s{0,9}|<\|tool_call>\s{0,9}call:"
    r"|(?m:^)call:|\bto=(?=functions\.)"
    r"|<｜tool▁sep｜>|<｜tool▁call▁begin｜>(?!function<)|<\|tool_call_begin\|>\s{0,9}|<tool_call>\s{0,9})" + _NAME
)
# A call in Python's spelling, on a line of its own.
_PYTHON_CALL = re.compile(
    rf"(?m)(?:^|<\|python_\w{{3,5}}\|>|<\|tool_call_start\|>)\[?(?:print\()?(?:default_api\.)?{_NAME}"
    r"(?=\((?:\w{1,64}=.{0,2000})?\)\]?(?:<\|\w{1,20}\|>)?[ \t]{0,9}$)"
)
_CALL_MARKUP = r"<\|?tool_?calls?\|?>|\[TOOL_CALLS\]|<\|python_tag\|>|<\|START_ACTION\|>|functools|<function_calls?>"
# JSON counts as a call where it starts a line or follows markup. Inside a sentence it may be a quotation.
_JSON_START = re.compile(rf"(?im)(?:^|{_CALL_MARKUP}|```(?:json)?)\s{{0,40}}(?=[\[{{])")
_NAME_KEYS = ("name", "function", "tool", "tool_name", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input")


def written_calls(text: str, offered: Collection[str]) -> tuple[ToolCall, ...]:
    """The calls of offered tools in a text that holds no reasoning."""
    if not any(name in text for name in offered):
        return ()
    calls = [
        ToolCall(match["name"], text[match.end() : match.end() + _MOST_ARGUMENTS].strip())
        for pattern in (_NAMED_CALL, _PYTHON_CALL)
        for match in islice(pattern.finditer(text), _MOST_OBJECTS)
    ]
    for start in islice(_JSON_START.finditer(text), _MOST_OBJECTS):
        try:
            calls += _calls_in(json.JSONDecoder().raw_decode(text, start.end())[0])
        except (ValueError, RecursionError):
            continue
    return tuple(dict.fromkeys(call for call in calls if call.name in offered))


def looks_like_call(text: str, name: str) -> bool:
    """Whether the tool is named in something shaped like a call, which `written_calls` may not be able to read."""
    if name not in text:
        return False
    tool = re.escape(name)
    shapes = rf"\b{tool}(?:\(|\s?[{{\[])|[\"']?(?:{'|'.join(_NAME_KEYS)})[\"']?\s?[:=]\s?[\"']?{tool}\b|<{tool}\b"
    return bool(re.search(f"{shapes}|{_CALL_MARKUP}", text, re.IGNORECASE))


def _calls_in(value: Any) -> Iterator[ToolCall]:
    if isinstance(value, list):
        for item in value:
            yield from _calls_in(item)
    elif isinstance(value, dict) and "description" not in value:  # That is a tool's definition, given back.
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        arguments = next((value[key] for key in _ARGUMENT_KEYS if key in value), "")
        if name and (len(value) == 1 or any(key in value for key in _ARGUMENT_KEYS)):
            yield ToolCall(name, arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False))
        else:
            yield from _calls_in(list(value.values()))
