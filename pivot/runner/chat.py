"""A chat model as the stages use it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.messages import Reply, Request
from pivot.runner.budget import ASSUMED_REPLY_TOKENS, tokens_in
from pivot.runner.calls import BatchItem, Call, Calls, Service, dated
from pivot.services.models.base import Model
from pivot.store.upgrade import upgraded_reply


@dataclass(frozen=True)
class Chat:
    adapter: Model
    service: Service[Reply]
    users_version: str | None = None

    @property
    def identity(self) -> Mapping[str, Any]:
        return {**self.adapter.identity, **({"users_version": self.users_version} if self.users_version else {})}

    @cached_property
    def version(self) -> str:
        """A hash of all that decides a reply, other than the request. It is known once the model is started."""
        return digest([self.adapter.label, self.identity, self.adapter.sampling], KEY_LENGTH)

    def key(self, request: Request) -> str:
        messages = [(message.role, message.content) for message in request.messages]
        return digest([self.version, messages, list(map(asdict, request.tools)), request.repeat], KEY_LENGTH)

    async def ask(self, calls: Calls, request: Request, place: tuple[str, str] | None = None) -> Reply:
        """The model under test is told the `place`, a case id and an arrangement, and only its calls are batched."""
        key = self.key(request)
        item = place and BatchItem(key if calls.cache else digest([key, place], KEY_LENGTH), request, place)
        call = Call(
            self.service,
            key,
            lambda: self.adapter.ask(request),
            lambda: stand_in(key),
            lambda: self._tokens(request),
            item,
        )
        reply, cached = await calls.make(call)
        return replace(upgraded_reply(reply), cached=True) if cached else reply

    def _tokens(self, request: Request) -> tuple[int, int]:
        read = sum(tokens_in(message.text) + 4 for message in request.messages)
        cap = self.adapter.sampling.get("max_tokens") or ASSUMED_REPLY_TOKENS
        return read + sum(tokens_in(str(tool)) for tool in request.tools), min(ASSUMED_REPLY_TOKENS, cap)


def stand_in(key: str | None) -> Reply:
    """A reply of the assumed length, for a dry run."""
    return dated(Reply(f"{'word ' * ASSUMED_REPLY_TOKENS}{key}"))
