"""`python:MODULE:FUNCTION`: the user's own function, sync or async, as a model."""

import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, get_args

from pivot.core.messages import Finish, Reply, Request, ToolCall
from pivot.errors import CallError
from pivot.services.http import check_size
from pivot.services.models.base import ModelOptions
from pivot.services.models.replies import WRONG_SHAPE, block_calls, string, token_count, tool_call, visible_text
from pivot.services.usercode import UserFunction


class PythonModel:
    in_process = pinned = False

    def __init__(self, reference: str, options: ModelOptions) -> None:
        self._function = UserFunction(reference, ("messages", "tools", "repeat"))
        self._options = options
        self.label = f"python:{reference}"
        self.sampling: Mapping[str, Any] = {}
        self.identity: Mapping[str, Any] = {"version": self._function.version}

    async def start(self) -> None:
        options = self._options
        if options.params or (options.max_tokens, options.temperature) != (None, None):
            options.notify(f"{self.label} is not given max_tokens, temperature or params. Set them in your function.")

    async def ask(self, request: Request) -> Reply:
        values = {
            "messages": [{"role": message.role, "content": message.text} for message in request.messages],
            "tools": [asdict(tool) for tool in request.tools],
            "repeat": request.repeat,
        }
        began = time.perf_counter()
        result = await self._function(values)
        return as_reply(result, time.perf_counter() - began)

    async def close(self) -> None:
        pass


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
