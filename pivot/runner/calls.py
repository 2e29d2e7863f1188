"""Makes calls to models and translators. Caching, sharing, pacing and the budget are all applied here."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from pivot.config import Price
from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.messages import Reply, Request
from pivot.core.trial import Translation
from pivot.errors import CallError
from pivot.runner.budget import ASSUMED_REPLY_TOKENS, Billed, Budget, tokens_in
from pivot.runner.pacing import Pacer, PostponedError
from pivot.services.models.base import Model
from pivot.services.translators.base import Route, Translated, Translator
from pivot.services.translators.given import ReferenceTranslator
from pivot.services.translators.llm import PROMPT_TOKENS, LlmTranslator
from pivot.store.cache import Cache
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.store.upgrade import upgraded_reply

T = TypeVar("T", bound=Billed)
R = TypeVar("R")

_MARK = b'{"run":'


def dated(result: T) -> T:
    """The result with today's date, which it keeps in the cache."""
    return replace(result, day=datetime.now(UTC).date().isoformat())


@dataclass(slots=True)
class Service(Generic[T]):
    """A model, translator or application in one role. `results` reads and writes what it returns."""

    role: str
    label: str
    results: TypeAdapter[T]
    pacer: Pacer
    price: Price | None = None
    pinned: bool = False
    """pivot would see it change, or the user has given it a version. So a later run may reuse its results."""


@dataclass(frozen=True, slots=True)
class BatchItem:
    """A call as it goes into a provider's batch. `place` is the case id and the arrangement that ask for it."""

    id: str
    request: Request
    place: tuple[str, str]


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    """One thing to ask of a service."""

    service: Service[T]
    key: str | None
    """A hash of all that decides the result, or None for a result that must not be shared."""
    attempt: Callable[[], Awaitable[T]]
    stand_in: Callable[[], T]
    """What a dry run goes on with. No cached prompt may hold its text."""
    tokens: Callable[[], tuple[int, int]] = lambda: (0, 0)
    """The likely input and output tokens."""
    batch_item: BatchItem | None = None
    """Only a call to the model under test has one."""
    misread_before: bool = False
    """The releases that did not mark their entries may have cached a misreading of this result."""


@dataclass(slots=True)
class Reuse:
    """Decides which of the cache's results a run may have. Every entry begins with the id of the run that made it."""

    cache: Cache
    run_id: str
    everything: bool = False
    """The user has asked for --cache."""

    def get(self, call: Call[T]) -> T | None:
        if not (data := call.key and self.cache.get(call.key)):
            return None
        lasting = call.service.pinned and (data.startswith(_MARK) or not call.misread_before)
        if lasting or self.everything or data.startswith(self._own_mark):
            with contextlib.suppress(ValidationError):
                return call.service.results.validate_json(data)
        return None

    def put(self, service: Service[T], key: str, result: T) -> None:
        self.cache.put(key, self._own_mark + service.results.dump_json(result).removeprefix(b"{"))

    @property
    def _own_mark(self) -> bytes:
        return _MARK + json.dumps(self.run_id).encode() + b","


class Calls:
    """Makes each call at once. Subclasses send calls in a batch, or only count them."""

    def __init__(
        self, cache: Reuse | None, budget: Budget, folder: RunFolder | None = None, *, anew: bool = False
    ) -> None:
        """With `anew`, every call is made again, and replaces the cached result."""
        self.anew = anew
        self.cache = cache
        self.budget = budget
        self._folder = folder
        self._under_way: dict[Hashable, asyncio.Future[Any]] = {}
        self._pinned: dict[tuple[str, str, str], Translation | CallError] = {
            row.key: row.translation for row in (folder.translations if folder else ())
        }

    async def make(self, call: Call[T], *, fresh: bool = False) -> tuple[T, bool]:
        """The result, and whether it came without a new call. `fresh` asks again and replaces the cached result."""
        if not (self.cache and call.key):
            return await self._send(call), False
        shared = call.key in self._under_way
        if not (shared or fresh or self.anew) and (known := self._cached(call)):
            return known, True

        async def send_and_cache() -> T:
            result = await self._send(call)
            self._remember(call.service, call.key, result)
            return result

        return await self._once(call.key, send_and_cache), shared

    async def pinned(self, key: tuple[str, str, str], translate: Callable[[], Awaitable[Translation]]) -> Translation:
        """The run's one translation for a case id, source and target, however many trials ask for it."""

        async def pin() -> None:
            try:
                self._pinned[key] = translation = await translate()
                self._store(CaseTranslation(key[0], translation))
            except CallError as error:
                self._pinned[key] = error

        if key not in self._pinned:
            await self._once(key, pin)
        if isinstance(found := self._pinned[key], CallError):
            raise found
        return found

    async def flush(self) -> bool:
        """Send any calls that were held back. Returns whether another pass over the trials can get further."""
        return False

    async def _once(self, key: Hashable, work: Callable[[], Awaitable[R]]) -> R:
        """Do the work, unless the same is under way. In that case, wait for it and share its result or failure."""
        if key in self._under_way:
            shared: R | Exception = await asyncio.shield(self._under_way[key])
            if isinstance(shared, Exception):
                raise shared
            return shared
        future = self._under_way[key] = asyncio.get_running_loop().create_future()
        try:
            future.set_result(result := await work())
            return result
        except (CallError, PostponedError) as error:
            future.set_result(error)
            raise
        finally:
            future.cancel()
            del self._under_way[key]

    async def _send(self, call: Call[T]) -> T:
        service = call.service
        if service.price is None or self.budget.limit is None:
            return dated(await service.pacer.call(call.attempt))
        return dated(await self.budget.pay(service.role, service.price, call.tokens(), service.pacer, call.attempt))

    def _cached(self, call: Call[T]) -> T | None:
        return self.cache.get(call) if self.cache else None

    def _remember(self, service: Service[T], key: str | None, result: T) -> None:
        if self.cache and key:
            self.cache.put(service, key, result)

    def _store(self, row: CaseTranslation) -> None:
        if self._folder:
            self._folder.translations.append(row)


@dataclass(frozen=True)
class Chat:
    """A chat model as the stages use it."""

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


@dataclass(frozen=True)
class Translating:
    """A translator or a rewriter as the stages use it."""

    adapter: Translator
    service: Service[Translated]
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
            sent = f"{source} to {target} is handed to the translator as {tags[0]} to {tags[1]}."
            route = replace(
                route, version=f"{route.version} as {'>'.join(tags)}", notice=f"{sent} {route.notice}".strip()
            )
        if self.users_version:
            route = replace(route, version=f"{route.version} {digest(self.users_version, 8)}", pinned=True)
        self.routes[source, target] = route
        if not self.generative:
            self.service.pinned = all(one.pinned for one in self.routes.values())
        return route

    async def translate_case(self, calls: Calls, case: Case, *, fresh: bool = False) -> Translation:
        """The case in English. Raises CallError."""
        if isinstance(self.adapter, ReferenceTranslator):
            *earlier, text = case.english_texts
            return Translation(text, case.locale, "en", tuple(earlier), self.adapter.label)
        return await self.translate(calls, case.texts, case.locale, "en", fresh=fresh)

    async def translate(
        self, calls: Calls, texts: Sequence[str], source: str, target: str, *, fresh: bool = False
    ) -> Translation:
        """Translate the texts of one case, or the replies of one trial. Raises CallError."""
        fetched = [
            await calls.make(self._call(text, source, target), fresh=fresh)
            if text.strip()
            else (Translated("", seconds=0.0), False)
            for text in texts
        ]
        parts = [part for part, _ in fetched]
        seconds = [None if cached and not part.day else part.seconds for part, cached in fetched]
        return Translation(
            text=parts[-1].text,
            source=source,
            target=target,
            earlier=tuple(part.text for part in parts[:-1]),
            engine=f"{self.adapter.label} {self.routes[source, target].description}",
            cut=any(part.cut for part in parts),
            generative=self.generative,
            seconds=None if None in seconds else sum(filter(None, seconds)),
            day=min((part.day for part in parts if part.seconds), default=""),
            input_tokens=sum(part.input_tokens or 0 for part in parts) or None,
            output_tokens=sum(part.output_tokens or 0 for part in parts) or None,
        )

    def _call(self, text: str, source: str, target: str) -> Call[Translated]:
        version, tags = self.routes[source, target].version, self._tags(source, target)
        return Call(
            self.service,
            digest(["translation", self.adapter.label, version, tags, text], KEY_LENGTH),
            lambda: self.adapter.translate(text, *tags),
            lambda: Translated(f"{text}\0{digest([self.adapter.label, version], 4)}"),
            lambda: (tokens_in(text) + PROMPT_TOKENS, tokens_in(text)) if self.generative else (0, 0),
        )

    def _tags(self, source: str, target: str) -> tuple[str, str]:
        return self.aliases.get(source, source), self.aliases.get(target, target)
