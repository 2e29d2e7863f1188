"""An arrangement made ready to use, whether it is a template, a team's function or their HTTP endpoint."""

import time
from collections.abc import Mapping
from typing import Any

from pivot.arrangement.model import Arrangement
from pivot.arrangement.prompt import render_messages
from pivot.arrangement.templates import VARIABLES, TemplateError, variables_of
from pivot.credentials import clean
from pivot.digest import digest
from pivot.errors import CallError
from pivot.messages import Message, Reply, Role
from pivot.models.providers.python import as_reply
from pivot.runner.http_application import HttpApplication
from pivot.usercode import UserFunction

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


class Application:
    """Makes the messages of a turn. An opaque arrangement is handed the text alone, and also makes the reply."""

    def __init__(self, arrangement: Arrangement) -> None:
        self.arrangement = arrangement
        self.name = arrangement.name
        reference = arrangement.build or arrangement.call
        self._function = UserFunction(reference, VARIABLES) if reference else None
        self._endpoint = HttpApplication(arrangement.http, self.name) if arrangement.http else None
        used = (name for template in arrangement.templates for name in variables_of(template))
        self.uses = self._function.takes if self._function else frozenset(used)
        """The template variables that reach it."""
        code = self._function.version if self._function else self._endpoint.version if self._endpoint else None
        self.version = digest([arrangement.content_hash(), code]) if code else arrangement.content_hash()

    async def messages(self, values: Mapping[str, Any]) -> tuple[Message, ...]:
        if self.arrangement.opaque:
            return (Message("user", values["text"]),)
        if self._function:
            return _as_messages(await self._function(values), self._function.reference)
        try:
            messages = render_messages(self.arrangement, values)
        except TemplateError as error:
            raise CallError("template", str(error)) from None
        if not any(message.role == "user" for message in messages):
            raise CallError("template", "the user message came out empty, as it does after an empty translation")
        return messages

    async def reply(self, values: Mapping[str, Any]) -> Reply:
        started = time.perf_counter()
        source = self._function or self._endpoint
        assert source, "only an opaque arrangement gives replies"
        return as_reply(await source(values), time.perf_counter() - started)

    async def close(self) -> None:
        if self._endpoint:
            await self._endpoint.close()


def _as_messages(result: Any, reference: str) -> tuple[Message, ...]:
    try:
        items = [{"role": "user", "content": result}] if isinstance(result, str) else result
        messages = tuple(item if isinstance(item, Message) else _as_message(item) for item in items)
    except (KeyError, TypeError, AttributeError):
        messages = ()
    if not any(message.role == "user" for message in messages):
        raise CallError(
            "malformed",
            f"{reference} must return a list of {{'role': ..., 'content': ...}} with text content and a user message",
        )
    return messages


def _as_message(item: Mapping[str, Any]) -> Message:
    content = item["content"]
    if isinstance(content, str):
        return Message(_ROLES[item["role"]], clean(content))
    return Message(_ROLES[item["role"]], tuple(clean(b if isinstance(b, str) else b["text"]) for b in content))
