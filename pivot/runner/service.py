"""One model or translator as the runner uses it: cached, paced, and never asked the same thing twice at once."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from pivot.config import Price
from pivot.errors import CallError
from pivot.messages import Reply
from pivot.runner.pacing import Pacer
from pivot.runner.spending import Budget, PostponedError, cost_of
from pivot.store.cache import Cache
from pivot.translators.base import Translated

T = TypeVar("T", Reply, Translated)

_TURNS_TO_SEND = 3  # Of the event loop.


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    key: str | None
    """A hash of all that decides the result, or None for a result that must not be shared."""
    attempt: Callable[[], Awaitable[T]]
    estimate: Callable[[], tuple[int, int]] = lambda: (0, 0)
    """Likely input and output tokens."""


class Service(Generic[T]):
    def __init__(self, kind: type[T], pacer: Pacer, cache: Cache, budget: Budget, price: Price | None = None) -> None:
        self.pacer = pacer
        self.price = price
        self.adapter: TypeAdapter[T] = TypeAdapter(kind)
        self._cache = cache
        self._budget = budget
        self._flying: dict[str, asyncio.Future[T | Exception]] = {}
        self._dearest: float | None = None
        self._first = asyncio.Lock()

    def cached(self, key: str | None) -> T | None:
        try:
            return self.adapter.validate_json(data) if key and (data := self._cache.get(key)) else None
        except ValidationError:
            return None

    def remember(self, key: str | None, result: T) -> None:
        if key:
            self._cache.put(key, self.adapter.dump_json(result))

    async def fetch(self, call: Call[T], *, fresh: bool = False) -> tuple[T, bool]:
        """The result, and whether it was had without a call. `fresh` asks again and replaces what is cached."""
        if call.key is None:
            return await self._pay(call), False
        if call.key in self._flying:
            shared = await asyncio.shield(self._flying[call.key])
            if isinstance(shared, Exception):
                raise shared
            return shared, True
        if not fresh and (known := self.cached(call.key)):
            return known, True
        flight = self._flying[call.key] = asyncio.get_running_loop().create_future()
        try:
            result = await self._pay(call)
            self.remember(call.key, result)
            flight.set_result(result)
        except (CallError, PostponedError) as error:
            flight.set_result(error)
            raise
        finally:
            flight.cancel()
            del self._flying[call.key]
        # The result is safe in the cache, so let the call that got its slot go out before this one is scored.
        for _ in range(_TURNS_TO_SEND):
            await asyncio.sleep(0)
        return result, False

    async def _pay(self, call: Call[T]) -> T:
        if self.price is None or self._budget.limit is None:
            return await self.pacer.call(call.attempt)
        if self._dearest is None:
            async with self._first:  # One call goes alone, so that the rest are reserved at a real cost.
                if self._dearest is None:
                    return await self._within_budget(call, self.price)
        return await self._within_budget(call, self.price)

    async def _within_budget(self, call: Call[T], price: Price) -> T:
        read, written = call.estimate()
        estimate = price.of(read, written) if self._dearest is None else max(self._dearest, price.of(read, 0))

        async def attempt() -> T:
            self._budget.check()
            try:
                return await call.attempt()
            except (asyncio.CancelledError, CallError) as error:
                if not isinstance(error, CallError) or error.reason == "timeout":
                    self._budget.settle(0, estimate)  # The service goes on with a call that is given up, and bills it.
                raise

        cost = 0.0
        await self._budget.admit(estimate)
        try:
            result = await self.pacer.call(attempt)
            cost = cost_of(result, price, read)
            self._dearest = max(self._dearest or 0.0, cost)
            return result
        finally:
            self._budget.release(estimate, cost)
