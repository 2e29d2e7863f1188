"""Makes calls to services. Caching, sharing, pacing and the budget are all applied here."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from pivot.config import Price
from pivot.core.messages import Request
from pivot.core.trial import Translation
from pivot.errors import CallError
from pivot.runner.budget import Billed, Budget, PostponedError
from pivot.runner.pacing import Pacer
from pivot.store.cache import Cache
from pivot.store.folder import CaseTranslation, RunFolder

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
