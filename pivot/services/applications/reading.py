"""Reads a reply out of an application's response: JSON, plain text, or a stream of events."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pivot.core.arrangement import BlockedWhen, Endpoint
from pivot.core.messages import GUARD_STOP, Finish, Reply
from pivot.core.secrets import clean
from pivot.errors import CallError
from pivot.services.http import HttpError, at, decode, steps_of
from pivot.services.models.python import as_reply

if TYPE_CHECKING:
    import httpx2

_ABSENT: Any = object()
_FINISH: dict[str, Finish] = {"length": "cut", "max_tokens": "cut", "content_filter": "blocked"}
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)


def read_response(endpoint: Endpoint, response: "httpx2.Response", content: bytes) -> Reply | None:
    """The reply, or None for a status that is neither a success nor the application's guard. Raises CallError."""
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    text = content.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")
    streamed = kind == "text/event-stream"
    events = list(_events(text)) if streamed else [("", text)]
    parts = [decode(data.encode()) for _, data in events]
    if endpoint.blocked_when and _is_blocked(endpoint.blocked_when, response.status_code, parts):
        return Reply("", finish="blocked", stop_reason=GUARD_STOP, calls_seen=True)
    if not response.is_success:
        return None
    for (name, _), part in zip(events, parts, strict=True):
        if name == "error" or at(part, "error") or at(part, "type") == "error":
            raise CallError(
                "server-error", f"the response reports an error: {HttpError(200, part).message}", retry=True
            )
    if endpoint.reply is None:
        if _WEB_PAGE.match(text):
            raise CallError("malformed", "the response is a web page. Check the url and the login")
        found = [part if isinstance(part, str) else data for (_, data), part in zip(events, parts, strict=True)]
    else:
        found = _at_reply_path(endpoint.reply, parts, streamed)
    pieces = [as_reply(piece, None) for piece in found]
    calls = [value for part in parts if (value := _calls_in(part, endpoint)) is not _ABSENT]
    listed = _joined_calls(
        [call for value in calls if value for call in (value if isinstance(value, list) else [value])]
    )
    stops = [
        stop
        for part in parts
        for name in ("finish_reason", "stop_reason")
        if isinstance(stop := _beside(part, endpoint, name), str)
    ]
    reply = as_reply({"text": "".join(piece.text for piece in pieces), "tool_calls": listed}, None)
    return replace(
        reply,
        tool_calls=reply.tool_calls + tuple(call for piece in pieces for call in piece.tool_calls),
        calls_seen=bool(endpoint.tool_calls or calls) or any(piece.calls_seen for piece in pieces),
        finish=_FINISH.get(stops[-1], "finished") if stops else "finished",
        stop_reason=clean(stops[-1][:40]) if stops else "",
    )


def _events(text: str) -> Iterator[tuple[str, str]]:
    """The name and the data of each server-sent event."""
    for block in re.sub("\r\n?", "\n", text).split("\n\n"):
        fields = [line.partition(":")[::2] for line in block.split("\n")]
        data = "\n".join(lines := [value.removeprefix(" ") for name, value in fields if name == "data"])
        name = dict(fields).get("event", "").strip()
        if (lines or name == "error") and data != "[DONE]":
            yield name, data


def _is_blocked(rule: BlockedWhen, status: int, parts: Sequence[Any]) -> bool:
    """Without a status, a field counts in any response but a server's error."""
    if (status != rule.status) if rule.status else status >= 500:
        return False
    values = [at(part, rule.field) for part in parts] if rule.field else [True]
    return any(value if rule.equals is None else value == rule.equals for value in values)


def _at_reply_path(path: str, parts: Sequence[Any], streamed: bool) -> list[Any]:
    """In a stream, events that lack the path are skipped. If all do, and none calls a tool, the path is wrong."""
    if not streamed and isinstance(parts[0], str) and steps_of(path):
        raise CallError("malformed", "the response is not JSON. For plain text, leave `reply` out", retry=True)
    found = [value for part in parts if (value := at(part, path, _ABSENT)) is not _ABSENT]
    if not found and not any('"tool_calls": [{' in json.dumps(part) for part in parts):
        names = dict.fromkeys(name for part in parts for name in _nearest_fields(part, path))
        others = f" It has: {', '.join(list(names)[:10])}." if names else ""
        raise CallError("malformed", clean(f"the response has nothing at {path}.{others}"))
    return found


def _along(value: Any, path: str) -> list[Any]:
    """The objects on the way to a path, the innermost first."""
    steps = steps_of(path)
    found = (at(value, ".".join(steps[:length])) for length in range(len(steps), -1, -1))
    return [one for one in found if isinstance(one, dict)]


def _nearest_fields(value: Any, path: str) -> list[str]:
    return list(next(iter(_along(value, path)), {}))


def _beside(part: Any, endpoint: Endpoint, name: str) -> Any:
    """A field of any object on the way to the reply. One in the reply's own object is read with the reply."""
    reply = at(part, endpoint.reply or "") if endpoint.reply else None
    return next((one[name] for one in _along(part, endpoint.reply or "") if name in one and one is not reply), _ABSENT)


def _calls_in(part: Any, endpoint: Endpoint) -> Any:
    return at(part, endpoint.tool_calls, _ABSENT) if endpoint.tool_calls else _beside(part, endpoint, "tool_calls")


def _joined_calls(calls: Sequence[Any]) -> list[Any]:
    """A stream in OpenAI's form sends a call's name first, and then its arguments in pieces with the same index."""
    whole: list[Any] = []
    by_index: dict[int, dict[str, Any]] = {}
    for call in calls:
        index, name, arguments = (at(call, path) for path in ("index", "function.name", "function.arguments"))
        if not isinstance(index, int) or not isinstance(arguments or "", str) or not (name or index in by_index):
            whole.append(call)
        elif name:
            by_index[index] = {"name": name, "arguments": arguments or ""}
            whole.append(by_index[index])
        else:
            by_index[index]["arguments"] += arguments or ""
    return whole
