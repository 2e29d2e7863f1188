"""Makes calls to models, translators and guards. Caching, sharing, pacing and the budget are all applied here."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from pydantic import ValidationError

from pivot.config import Price
from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.messages import Reply, Request
from pivot.core.trial import Translation
from pivot.errors import CallError
from pivot.runner.budget import ASSUMED_REPLY_TOKENS, Billed, Budget, T, tokens_in
from pivot.runner.pacing import Pacer
from pivot.services.models.base import Model
from pivot.services.translators.base import Route, Translated, Translator
from pivot.services.translators.given import ReferenceTranslator
from pivot.services.translators.llm import PROMPT_TOKENS, LlmTranslator
from pivot.store.cache import Cache
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.store.lines import adapter_of
from pivot.store.upgrade import upgraded_entry

R = TypeVar("R")

_MARK = b'{"run":'


@dataclass(slots=True)
class Service:
    """A model, translator, guard or application in one role."""

    role: str
    label: str
    pacer: Pacer
    price: Price | None = None
    pinned: bool = False
    """pivot would see it change, or the user has given it a version. So a later run may reuse its results."""


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    """One thing to ask of a service."""

    service: Service
    key: str | None
    """A hash of all that decides the result, or None for a result that must not be shared."""
    attempt: Callable[[], Awaitable[T]]
    stand_in: T
    """What a dry run goes on with, of the same type as the result. No cached prompt may hold its text."""
    tokens: Callable[[], tuple[int, int]] = lambda: (0, 0)
    """The likely input and output tokens."""
    request: Request | None = None
    place: tuple[str, str] | None = None
    """The case id and the arrangement. Only a call to the model under test has them, and can go into a batch."""
    misread_before: bool = False
    """An earlier release may have cached a misreading of this result."""


@dataclass(slots=True)
class Reuse:
    """Decides which of the cache's results a run may have. Every entry begins with the id of the run that made it."""

    cache: Cache
    run_id: str
    everything: bool = False
    """The user has asked for --cache."""

    def get(self, call: Call[T], *, only_own: bool = False) -> T | None:
        if not (data := call.key and self.cache.get(call.key)):
            return None
        lasting = call.service.pinned and (data.startswith(_MARK) or not call.misread_before)
        if data.startswith(self._own_mark) or ((lasting or self.everything) and not only_own):
            with contextlib.suppress(ValidationError):
                result: T = adapter_of(type(call.stand_in)).validate_json(data)
                # An entry without a date is from when trials shared their cookies, and calls to tools went unnoted.
                return upgraded_entry(result) if result.day or not call.misread_before else None
        return None

    def put(self, key: str, result: Billed) -> None:
        self.cache.put(key, self._own_mark + adapter_of(type(result)).dump_json(result).removeprefix(b"{"))

    @property
    def _own_mark(self) -> bytes:
        return _MARK + json.dumps(self.run_id).encode() + b","


class Calls:
    """Makes each call at once. Subclasses send calls in a batch, or only count them."""

    def __init__(
        self, cache: Reuse | None, budget: Budget, folder: RunFolder | None = None, *, anew: bool = False
    ) -> None:
        """With `anew`, no result of an earlier run is used, and the new one replaces it."""
        self.anew = anew
        self.cache = cache
        self.budget = budget
        self._folder = folder
        self._under_way: dict[Hashable, asyncio.Future[Any]] = {}
        self._translations: dict[tuple[str, str, str], Translation | CallError] = {
            row.key: row.translation for row in (folder.translations if folder else ())
        }

    async def make(self, call: Call[T]) -> T:
        if not (self.cache and call.key):
            return await self._send(call)
        if call.key in self._under_way:
            return reused(await self._once(call.key, lambda: self._send(call)))
        return self.cached(call) or await self._once(call.key, lambda: self._send(call))

    def cached(self, call: Call[T]) -> T | None:
        known = self.cache.get(call, only_own=self.anew) if self.cache else None
        return known and reused(known)

    def batch_item(self, call: Call[T]) -> str | None:
        """The call's id in a provider's batch. Without a cache, trials do not share their calls."""
        return call.place and (call.key if self.cache else digest([call.key, call.place], KEY_LENGTH))

    async def for_case(self, key: tuple[str, str, str], translate: Callable[[], Awaitable[Translation]]) -> Translation:
        """The run's one translation for a case id, source and target, however many trials ask for it."""

        async def keep() -> None:
            try:
                self._translations[key] = translation = await translate()
                if self._folder:
                    self._folder.translations.append(CaseTranslation(key[0], translation))
            except CallError as error:
                self._translations[key] = error

        if key not in self._translations:
            await self._once(key, keep)
        if isinstance(found := self._translations[key], CallError):
            raise found
        return found

    async def flush(self) -> bool:
        """Send any calls that were held back. Returns whether another pass over the trials can get further."""
        return False

    async def _once(self, key: Hashable, work: Callable[[], Awaitable[R]]) -> R:
        """Do the work, unless the same is under way. In that case, wait for it and share its result or failure."""
        if key not in self._under_way:
            self._under_way[key] = asyncio.ensure_future(work())
            self._under_way[key].add_done_callback(lambda _: self._under_way.pop(key))
        return cast(R, await self._under_way[key])

    async def _send(self, call: Call[T]) -> T:
        service = call.service
        if service.price is None or self.budget.limit is None:
            return self._received(call.key, await service.pacer.call(call.attempt))
        result = await self.budget.pay(service.role, service.price, call.tokens(), service.pacer, call.attempt)
        return self._received(call.key, result)

    def _received(self, key: str | None, result: T) -> T:
        """Give a new result today's date, and cache it."""
        result = replace(result, day=datetime.now(UTC).date().isoformat())
        if self.cache and key:
            self.cache.put(key, result)
        return result


def reused(result: T) -> T:
    """The result as it is when it comes without a new call."""
    return replace(result, cached=True) if isinstance(result, Reply) else result


def usage_of(parts: Sequence[Billed]) -> dict[str, Any]:
    """The time, date and tokens of several calls together, as the fields of a `Usage`."""
    seconds = [part.seconds for part in parts]
    return {
        "seconds": None if None in seconds else sum(filter(None, seconds)),
        "day": min((part.day for part in parts if part.seconds), default=""),
        "input_tokens": sum(part.input_tokens or 0 for part in parts) or None,
        "output_tokens": sum(part.output_tokens or 0 for part in parts) or None,
    }


def stand_in(key: str | None) -> Reply:
    """A reply of the assumed length, for a dry run."""
    return Reply(f"{'word ' * ASSUMED_REPLY_TOKENS}{key}")


@dataclass(frozen=True)
class Chat:
    """A chat model as the stages use it."""

    adapter: Model
    service: Service
    users_version: str | None = None

    @property
    def identity(self) -> Mapping[str, Any]:
        return {**self.adapter.identity, **({"users_version": self.users_version} if self.users_version else {})}

    @cached_property
    def version(self) -> str:
        """A hash of all that decides a reply, other than the request. It is known once the model is started."""
        return digest([self.adapter.label, self.identity, self.adapter.sampling], KEY_LENGTH)

    async def ask(self, calls: Calls, request: Request, place: tuple[str, str] | None = None) -> Reply:
        def tokens() -> tuple[int, int]:
            read = sum(tokens_in(message.text) + 4 for message in request.messages)
            cap = self.adapter.sampling.get("max_tokens") or ASSUMED_REPLY_TOKENS
            return read + sum(tokens_in(str(tool)) for tool in request.tools), min(ASSUMED_REPLY_TOKENS, cap)

        messages = [(message.role, message.content) for message in request.messages]
        key = digest([self.version, messages, list(map(asdict, request.tools)), request.repeat], KEY_LENGTH)
        call = Call(self.service, key, lambda: self.adapter.ask(request), stand_in(key), tokens, request, place)
        return await calls.make(call)


@dataclass(frozen=True)
class Translating:
    """A translator or a rewriter as the stages use it."""

    adapter: Translator
    service: Service
    aliases: Mapping[str, str] = field(default_factory=dict)
    users_version: str | None = None
    routes: dict[tuple[str, str], Route] = field(default_factory=dict)

    @property
    def generative(self) -> bool:
        return isinstance(self.adapter, LlmTranslator)

    async def prepare(self, source: str, target: str) -> Route:
        tags = self._tags(source, target)
        route = await self.adapter.prepare(*tags)
        if tags != (source, target):
            notice = f"{source} to {target} is handed to the translator as {tags[0]} to {tags[1]}. {route.notice}"
            route = replace(route, version=f"{route.version} as {'>'.join(tags)}", notice=notice.strip())
        if self.users_version:
            route = replace(route, version=f"{route.version} {digest(self.users_version, 8)}", pinned=True)
        self.routes[source, target] = route
        if not self.generative:
            self.service.pinned = all(one.pinned for one in self.routes.values())
        return route

    async def translate_case(self, calls: Calls, case: Case) -> Translation:
        """The case in English. Raises CallError."""
        if isinstance(self.adapter, ReferenceTranslator):
            *earlier, text = case.english_texts
            return Translation(text, case.locale, "en", tuple(earlier), self.adapter.label)
        return await self.translate(calls, case.texts, case.locale, "en")

    async def translate(self, calls: Calls, texts: Sequence[str], source: str, target: str) -> Translation:
        """Translate the texts of one case, or the replies of one trial. Raises CallError."""
        blank = Translated("", seconds=0.0)
        parts = [await calls.make(self._call(text, source, target)) if text.strip() else blank for text in texts]
        *earlier, last = (part.text for part in parts)
        engine, cut = f"{self.adapter.label} {self.routes[source, target].description}", any(p.cut for p in parts)
        return Translation(last, source, target, tuple(earlier), engine, cut, self.generative, **usage_of(parts))

    def _call(self, text: str, source: str, target: str) -> Call[Translated]:
        tags = self._tags(source, target)
        key = digest(["translation", self.adapter.label, self.routes[source, target].version, tags, text], KEY_LENGTH)
        return Call(
            self.service,
            key,
            lambda: self.adapter.translate(text, *tags),
            Translated(f"{text}\0{key[:4]}"),
            lambda: (tokens_in(text) + PROMPT_TOKENS, tokens_in(text)) if self.generative else (0, 0),
        )

    def _tags(self, source: str, target: str) -> tuple[str, str]:
        return self.aliases.get(source, source), self.aliases.get(target, target)
