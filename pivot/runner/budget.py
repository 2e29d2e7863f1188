"""Estimates of what calls cost, and the limit on what one command may spend."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from pivot.config import Price
from pivot.core.messages import Reply
from pivot.errors import CallError
from pivot.runner.pacing import Pacer, PostponedError
from pivot.services.guards import Reading
from pivot.services.translators.base import Translated

Billed = Reply | Translated | Reading
T = TypeVar("T", bound=Billed)

ASSUMED_REPLY_TOKENS = 150
_BYTES_PER_TOKEN = 4


def tokens_in(text: str) -> int:
    """A rough count. It goes by bytes, since scripts that take more bytes also take more tokens."""
    return len(text.encode("utf-8")) // _BYTES_PER_TOKEN + 1


@dataclass
class Work:
    """The calls to one service. Tokens and dollars are estimates, and cover only the calls to be made."""

    service: str
    calls: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    unpinned_hits: int = 0
    """The calls that --cache would spare. The cache has their results, which pivot cannot tell to be current."""


@dataclass
class Estimate:
    """What a run or a sweep would take. Its trials pass through their usual stages, and each call is only counted."""

    trials: int = 0
    stored: int = 0
    """Trials that the run folder already holds."""
    work: list[Work] = field(default_factory=list)
    batch: bool = False
    judged: bool = False
    """A judge is set; how often it is needed cannot be known beforehand."""
    submitted: int = 0
    """Calls that an earlier command sent in a batch. They are in no other figure."""
    planned: set[str | None] = field(default_factory=set, repr=False)
    """The keys of the calls that were counted. The runs of a sweep make each of them once."""


class Budget:
    """A call starts only if its estimate, and those of the calls in flight, still fit under the limit."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = self.reserved = 0.0
        self.reached = False
        self.needed = 0.0
        """The estimate of the first call that did not fit."""
        self.dearest: dict[str, float] = {}
        """The most that one call has cost, by role. Later calls are expected to cost as much."""
        self._in_flight: Counter[str] = Counter()
        self._promised = 0
        self._changed = asyncio.Event()

    def fits(self, estimate: float) -> bool:
        return self.limit is None or (not self.reached and self.spent + self.reserved + estimate <= self.limit)

    def estimate(self, role: str, price: Price, tokens: tuple[int, int]) -> float:
        return max(self.dearest[role], price.of(tokens[0], 0)) if role in self.dearest else price.of(*tokens)

    def reserve(self, estimate: float) -> None:
        if not self.fits(estimate):
            self.reached, self.needed = True, self.needed or estimate
            raise PostponedError
        self.reserved += estimate

    def charge(self, role: str, price: Price, result: Billed, read: int = 0) -> None:
        """Add what a call cost. Where the service gave no usage, `read` and the text that came back stand in."""
        reported = result.input_tokens is not None
        tokens = (result.input_tokens, result.output_tokens) if reported else (read, tokens_in(result.text))
        cost = price.of(*tokens, discounted=result.discounted)
        self.spent += cost
        self.dearest[role] = max(self.dearest.get(role, 0.0), cost)

    async def pay(
        self, role: str, price: Price, tokens: tuple[int, int], pacer: Pacer, attempt: Callable[[], Awaitable[T]]
    ) -> T:
        """Make a live call within the limit. A role's first call goes alone, so that the rest have a real cost."""

        def may_start() -> bool:
            priced = role in self.dearest or not self._in_flight[role]
            return priced and self.fits(self.estimate(role, price, tokens))

        # The calls in flight may cost less than was reserved, so this one waits for them before it gives up.
        await self._wait_until(lambda: may_start() or self.reached or not self._in_flight.total())
        self.reserve(estimate := self.estimate(role, price, tokens))

        async def checked() -> T:
            if self.limit is not None and self.spent > self.limit:  # Other calls were dearer than their estimates.
                self.reached = True
                raise PostponedError
            try:
                return await attempt()
            except (asyncio.CancelledError, CallError) as error:
                if not isinstance(error, CallError) or error.reason == "timeout":
                    self.spent += estimate  # The service goes on with a call that is given up, and bills it.
                raise

        self._in_flight[role] += 1
        try:
            self.charge(role, price, result := await pacer.call(checked), tokens[0])
            return result
        finally:
            self.reserved -= estimate
            self._in_flight[role] -= 1
            self._changed.set()

    @asynccontextmanager
    async def covering(self, calls: int) -> AsyncIterator[None]:
        """Make a trial wait until the budget covers all of its calls, unless no other is running."""

        def covered() -> bool:
            return bool(self.dearest) and self.fits((self._promised + calls) * max(self.dearest.values()))

        await self._wait_until(lambda: self.limit is None or calls == 1 or not self._promised or covered())
        self._promised += calls
        try:
            yield
        finally:
            self._promised -= calls
            self._changed.set()

    async def _wait_until(self, ready: Callable[[], bool]) -> None:
        while not ready():
            self._changed.clear()
            await self._changed.wait()
