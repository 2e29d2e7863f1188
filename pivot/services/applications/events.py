"""Takes the framing off an application's response, and finds things in the events that are left."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pivot.core.arrangement import compiled_path
from pivot.core.messages import ToolCall
from pivot.core.secrets import clean
from pivot.errors import CallError
from pivot.services.http import at, decode

ABSENT: Any = object()

_EVENT_STREAM = re.compile(r"\s*(:.*\s+)*((id|retry):.*\s+)*(data|event):")
_CODED_LINE = re.compile(r'[0-9a-k]:(["{\[]|$)')
# Version 4 of the AI SDK gives each line a code. These are the names that its later versions use.
_CODES = {"0": "text-delta", "3": "error", "d": "finish", "e": "finish-step", "f": "start-step"}
_CODES |= dict.fromkeys("gij", "reasoning") | dict.fromkeys("9abc", "tool") | dict.fromkeys("8h", "annotation")
_NAMES = ("name", "toolName", "toolCallName", "tool")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "tool_input", "partial_json", "delta")
_CALL_TYPES = ("tool_use", "mcp_tool_use", "function_call", "custom_tool_call", "mcp_call", "TOOL_CALL_ARGS")
_CALL_SIGNS = {"toolName", "toolCallName", "partial_json"}
_CALL_FIELDS = ("tool_calls", "invalid_tool_calls", "function_call", "functionCall", "toolUse")


@dataclass(frozen=True, slots=True)
class Event:
    """One piece of a stream, or a whole response. `data` is `raw` decoded, if that is JSON."""

    name: str
    data: Any
    raw: str


def events_of(text: str, headers: Mapping[str, str]) -> tuple[list[Event], bool, bool]:
    """The events, whether they are a stream, and whether it stops inside one.

    The body decides before the content type does, since streams are often sent as text/plain.
    """
    lines = [line for line in re.split("[\r\n]+", text) if line.strip()]
    first, content_type = lines[0] if lines else "", headers.get("content-type", "").lower()
    if _CODED_LINE.match(first) or "x-vercel-ai-data-stream" in headers:
        events = [_coded(line) for line in lines]
    elif re.search("ndjson|jsonl", content_type) or (len(lines) > 1 and isinstance(decode(first), dict)):
        events = [_event("", line) for line in lines]
    elif "event-stream" in content_type or _EVENT_STREAM.match(text):
        return _server_sent(text)
    else:
        return [_event("", text)], False, False
    torn = bool(events) and not isinstance(events[-1].data, dict)
    return events[:-1] if torn else events, True, torn


def _event(name: str, raw: str) -> Event:
    data = decode(raw)
    inner = at(data, "type") or at(data, "event")
    return Event(inner if name in ("", "message") and isinstance(inner, str) else name, data, raw)


def _coded(line: str) -> Event:
    code, _, raw = line.partition(":")
    name, value = _CODES.get(code, code), decode(raw)
    if value == raw:
        return Event("", line, line)
    return Event(name, {"type": name, **(value if isinstance(value, dict) else {"delta": value})}, raw)


def _server_sent(text: str) -> tuple[list[Event], bool, bool]:
    import httpx2

    # Many servers leave out the blank line after their last event, and the library would then drop that event.
    headers, request = {"content-type": "text/event-stream"}, httpx2.Request("POST", "/")
    source = httpx2.EventSource(httpx2.Response(200, headers=headers, text=f"{text}\n\n", request=request), None)
    events = [_event(one.event, one.data) for one in source if one.data or one.event != "message"]
    torn = not text.endswith(("\n", "\r")) and bool(events) and events[-1].data == events[-1].raw not in ("", "[DONE]")
    return events[:-1] if torn and events[-1].raw.startswith(("{", "[", '"')) else events, True, torn


def find(value: Any, path: str) -> Any:
    """What a dotted path or a JMESPath expression finds, or ABSENT."""
    if (expression := compiled_path(path)) is None:
        return at(value, path, ABSENT)
    try:
        found = expression.search(value)
    except (ValueError, TypeError):  # A function was given an event of another shape.
        return ABSENT
    return ABSENT if found is None or found is False else found


def without(value: Any, names: Collection[str]) -> Any:
    """The JSON without the fields that have these names, and with its blocks of reasoning emptied."""
    if isinstance(value, dict):
        return {name: without(item, names) for name, item in value.items() if name not in names}
    if not isinstance(value, list):
        return value
    thoughts = [item for item in value if at(item, "thought") is True or at(item, "type") in ("reasoning", "thinking")]
    return [{"type": "reasoning"} if item in thoughts else without(item, names) for item in value]


def objects_in(value: Any) -> Iterator[dict[str, Any]]:
    """Every object in the JSON, each before those inside it."""
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(item)


def calls_in(value: Any) -> list[Any] | None:
    """The calls, and pieces of calls, that have one of the usual shapes. None if nothing speaks of calls."""
    if isinstance(value, dict):
        if value.get("type") in _CALL_TYPES or _CALL_SIGNS.intersection(value):
            return [value]
        if "tool" in value and "tool_input" in value:  # Dify joins the names of several tools with semicolons.
            return [
                {"name": name, "input": value["tool_input"]} for name in str(value["tool"] or "").split(";") if name
            ]
        own = value.get("tool_call_chunks") or [call for name in _CALL_FIELDS for call in listed(value.get(name))]
        inner = None if own else calls_in(list(value.values()))
        return listed(own or inner) if own or "tool_calls" in value else inner
    found = [calls for item in (value if isinstance(value, list) else ()) if (calls := calls_in(item)) is not None]
    return [call for calls in found for call in calls] if found else None


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def joined_calls(pieces: Iterable[Any]) -> list[ToolCall]:
    """A stream may send a call's name first, and then its arguments in pieces that have no name."""
    calls: list[list[str]] = []
    by_index: dict[str, list[str]] = {}
    for piece in pieces:
        piece = piece if isinstance(piece, dict) else {"name": piece}
        call = piece["function"] if isinstance(piece.get("function"), dict) else piece
        name, index = next(filter(None, map(call.get, _NAMES)), None), str(piece.get("index"))
        # Arguments under a name that is not known here may still hold the secret.
        rest = without(call, (*_NAMES, "type", "id", "toolCallId", "index", "function")) or None
        given = next((call[key] for key in _ARGUMENTS if key in call), rest)
        arguments = given if isinstance(given, str) else "" if given is None else json.dumps(given, ensure_ascii=False)
        if name and isinstance(name, str):
            by_index[index] = [name, arguments]
            calls.append(by_index[index])
        elif calls and given is not rest:
            begun = by_index.get(index, calls[-1])
            begun[1] = arguments if begun[1] == "{}" else begun[1] + arguments
        elif given:
            raise CallError("malformed", "a call to a tool has no `name`. Check `tool_calls`")
    filled = {name for name, arguments in calls if arguments not in ("", "{}")}
    kept = [(name, arguments) for name, arguments in calls if name not in filled or arguments not in ("", "{}")]
    return [ToolCall(clean(name), clean(arguments)) for name, arguments in kept]
