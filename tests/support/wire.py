"""What a scripted provider receives and sends, and each API's JSON for it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pivot.core.messages import ToolCall

_ANTHROPIC_FINISH = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal", "tool_calls": "tool_use"}
_NEUTRAL_FINISH = {"finished": "stop", "cut": "length", "blocked": "content_filter"}
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Call:
    """One request for a reply, live or inside a batch."""

    api: str
    """`openai` or `anthropic`."""
    body: dict[str, Any]
    headers: dict[str, str]
    """Names are in lower case."""
    number: int
    """1 for the server's first call."""
    path: str = ""
    batch: str | None = None

    @property
    def _messages(self) -> list[dict[str, Any]]:
        system = [{"role": "system", "content": self.body["system"]}] if "system" in self.body else []
        return system + self.body.get("messages", [])

    @property
    def text(self) -> str:
        """The text of every message, the system block included."""
        return _joined(self._messages)

    @property
    def system(self) -> str:
        return _joined([message for message in self._messages if message["role"] == "system"])


@dataclass(frozen=True)
class Answer:
    """What the server does with a call."""

    text: str = ""
    """The reply, or the error's message when `status` is not 200."""
    finish: str | None = "finished"
    """`finished`, `cut` and `blocked` become the API's own word; anything else is sent as it is."""
    tool_calls: Sequence[ToolCall | str] = ()
    status: int = 200
    code: str | None = None
    """The error's code."""
    headers: Mapping[str, str] = field(default_factory=dict)
    raw: bytes | str | dict[str, Any] | list[Any] | None = None
    """The whole body, in place of the usual one."""
    input_tokens: int | None = None
    """By default one for every four characters."""
    delay: float = 0
    reset: bool = False
    """Drop the connection without a reply."""
    hang: bool = False
    """Send nothing until the client leaves or the server stops."""
    cut_body: bool = False
    """Send half of the body, then close."""
    expired: bool = False
    """In a batch: the item was never worked on."""
    canceled: bool = False


def payload(answer: Answer, call: Call) -> Any:
    """The body for an answer, before encoding."""
    if answer.raw is not None:
        return answer.raw
    if answer.status != 200:
        return _error(answer, call.api)
    tools = [ToolCall(tool, "{}") if isinstance(tool, str) else tool for tool in answer.tool_calls]
    finish = (
        "tool_calls" if tools and answer.finish == "finished" else _NEUTRAL_FINISH.get(answer.finish, answer.finish)
    )
    tokens = (answer.input_tokens or len(call.text) // 4 + 1, len(answer.text) // 4 + 1)
    build = _completion if call.api == "openai" else _message
    return {"id": f"reply_{call.number}", "model": call.body.get("model"), **build(answer.text, tools, finish, *tokens)}


def encode(body: Any) -> bytes:
    if isinstance(body, bytes):
        return body
    return (body if isinstance(body, str) else json.dumps(body)).encode("utf-8")


def _joined(messages: list[dict[str, Any]]) -> str:
    contents = [message["content"] for message in messages]
    return "\n\n".join(c if isinstance(c, str) else "\n\n".join(block["text"] for block in c) for c in contents)


def _error(answer: Answer, api: str) -> dict[str, Any]:
    error = {"type": _ERROR_TYPES.get(answer.status, "api_error"), "message": answer.text or "scripted failure"}
    if api == "openai":
        return {"error": {**error, "param": None, "code": answer.code}}
    return {"type": "error", "error": {**error, "details": {"error_code": answer.code}} if answer.code else error}


def _completion(text: str, tools: list[ToolCall], finish: str | None, read: int, written: int) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": None if tools and not text else text}
    if tools:
        message["tool_calls"] = [
            {"id": f"call_{index}", "type": "function", "function": {"name": tool.name, "arguments": tool.arguments}}
            for index, tool in enumerate(tools)
        ]
    return {
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _message(text: str, tools: list[ToolCall], finish: str | None, read: int, written: int) -> dict[str, Any]:
    uses = [
        {"type": "tool_use", "id": f"toolu_{index}", "name": tool.name, "input": json.loads(tool.arguments or "{}")}
        for index, tool in enumerate(tools)
    ]
    return {
        "type": "message",
        "role": "assistant",
        "content": ([{"type": "text", "text": text}] if text else []) + uses,
        "stop_reason": _ANTHROPIC_FINISH.get(finish, finish),
        "usage": {"input_tokens": read, "output_tokens": written},
    }
