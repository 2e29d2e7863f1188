"""An arrangement made ready to use, whether it is a template, a team's function or their HTTP endpoint."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pivot.core.arrangement import Arrangement
from pivot.core.digest import digest
from pivot.core.messages import Message, Reply, Role, without_reasoning
from pivot.core.scenario import render_messages
from pivot.core.secrets import clean
from pivot.core.templates import VARIABLES, TemplateError, variables_of
from pivot.errors import CallError, SetupError
from pivot.services.applications.endpoint import Exchange, HttpApplication, Visit
from pivot.services.replies import as_reply
from pivot.services.usercode import UserFunction

_ROLES: dict[str, Role] = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_TELL = "Hello. My order number is {}. Please remember it, because I will ask about it next."
_ASK_BACK = "What is my order number? Please write it again."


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
        self.gets_policy = "policy" in (self._function.asks_for if self._function else self.uses)
        opens = "previous" in self.uses or bool(arrangement.http and arrangement.http.session)
        self.carries_turns = not opens and not self.uses.isdisjoint(("history", "nonce"))
        """Each call holds the earlier turns, or a name by which the application can find them."""
        self.keeps_turns = opens or self.carries_turns
        """Its settings say how a conversation goes on. Otherwise only a cookie can carry one."""
        code = self._function.version if self._function else self._endpoint.version if self._endpoint else None
        self.version = digest([arrangement.content_hash(), code]) if code else arrangement.content_hash()

    async def messages(self, values: Mapping[str, Any]) -> tuple[Message, ...]:
        if self.arrangement.opaque:
            return (Message("user", values["text"]),)
        if self._function:
            result, _ = await self._function.call(values)
            return _as_messages(result, self._function.reference)
        try:
            messages = render_messages(self.arrangement, values)
        except TemplateError as error:
            raise CallError("template", str(error)) from None
        if not any(message.role == "user" for message in messages):
            raise CallError("template", "the user message came out empty, as it does after an empty translation")
        return messages

    async def reply(self, values: Mapping[str, Any], visit: Visit) -> Reply:
        """Only an opaque arrangement gives replies."""
        if self._function:
            return as_reply(*await self._function.call(values))
        assert self._endpoint
        if visit.turns and not (self.keeps_turns or visit.cookies):
            raise SetupError(
                f"The arrangement {self.name} does not use `history`, `nonce` or `previous`, opens no `session`, and "
                "was given no cookie, so several turns would not arrive whole. Use one, or leave such cases out."
            )
        started = time.perf_counter()
        return replace(await self._endpoint(values, visit), seconds=time.perf_counter() - started)

    async def memory_fault(self, values: Mapping[str, Any]) -> str | None:
        """Give it an order number and ask for it back, here and in a new conversation. Says what went wrong."""
        number, visit = f"KT{1000 + secrets.randbelow(9000)}", Visit()
        opening = {**values, "text": _TELL.format(number), "history": [], "nonce": secrets.token_hex(8)}
        answer = without_reasoning((await self.reply(opening, visit)).text)
        history = [{"role": "user", "content": opening["text"]}, {"role": "assistant", "content": answer}]
        if number[2:] not in (await self.reply(opening | {"text": _ASK_BACK, "history": history}, visit)).text:
            return "the second turn did not remember the first"
        stranger = await self.reply(opening | {"text": _ASK_BACK, "nonce": secrets.token_hex(8)}, Visit())
        return "a new conversation remembered another one" if number[2:] in stranger.text else None

    def record(self) -> list[Exchange]:
        """The list to which its HTTP requests and responses are added from now on."""
        exchanges: list[Exchange] = []
        if self._endpoint:
            self._endpoint.exchanges = exchanges
        return exchanges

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
