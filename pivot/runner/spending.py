"""Prices, estimates, and the limit on what one command may spend."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from pivot.config import Price, Settings
from pivot.messages import Reply, Request
from pivot.translators.base import Translated

ASSUMED_REPLY_TOKENS = 150
_BYTES_PER_TOKEN = 4
_PROBE_TOKENS = 1000  # Few enough to stay in the lowest tier of a tiered price.


class PostponedError(Exception):
    """The call was not made now: it waits for a batch, or the budget is spent. Its trial stays pending."""


def price_of(spec: str, settings: Settings) -> Price | None:
    """The price in the settings, else the list price in the genai-prices package. Nothing is fetched."""
    provider, _, name = spec.partition(":")
    if spec in settings.prices or name in settings.prices:
        return settings.prices.get(spec) or settings.prices[name]
    if provider not in ("openai", "anthropic"):
        return None
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(Usage(input_tokens=_PROBE_TOKENS, output_tokens=_PROBE_TOKENS), name, provider_id=provider)
    except LookupError:
        return None
    scale = 1_000_000 // _PROBE_TOKENS
    return Price(input=float(found.input_price * scale), output=float(found.output_price * scale))


def tokens_in(text: str) -> int:
    """A rough count. It goes by bytes, since scripts that take more bytes also take more tokens."""
    return len(text.encode("utf-8")) // _BYTES_PER_TOKEN + 1


def cost_of(result: Reply | Translated, price: Price, read: int, *, discounted: bool = False) -> float:
    """What a call cost. Where the service gave no usage, it is estimated from `read` and the text that came back."""
    if result.input_tokens is None:
        return price.of(read, tokens_in(result.text), discounted=discounted)
    return price.of(result.input_tokens, result.output_tokens, discounted=discounted)


def prompt_tokens(request: Request) -> int:
    return sum(tokens_in(message.text) + 4 for message in request.messages) + sum(
        map(tokens_in, map(str, request.tools))
    )


class Budget:
    """A call starts only if its estimate, and those of the calls in flight, still fit under the limit."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.spent = 0.0
        self.reached = False
        self.needed = 0.0
        """The estimate of the first call that did not fit."""
        self._reserved = 0.0
        self._live = self._promised = 0
        self._dearest: float | None = None
        self._gate = asyncio.Lock()
        self._ended = asyncio.Event()
        self._door = asyncio.Lock()
        self._settled = asyncio.Event()

    def fits(self, estimate: float) -> bool:
        return self.limit is None or (not self.reached and self.spent + self._reserved + estimate <= self.limit)

    def reserve(self, estimate: float) -> None:
        if not self.fits(estimate):
            self.reached, self.needed = True, self.needed or estimate
            raise PostponedError
        self._reserved += estimate

    def settle(self, estimate: float, cost: float) -> None:
        self._reserved -= estimate
        self.spent += cost

    async def admit(self, estimate: float) -> None:
        """Reserve for a live call. Those in flight may cost less than was feared, so it waits before giving up."""
        async with self._door:
            while self._live and not self.reached and not self.fits(estimate):
                self._settled.clear()
                await self._settled.wait()
            self.reserve(estimate)
            self._live += 1

    def release(self, estimate: float, cost: float) -> None:
        """Settle a call that was admitted."""
        self.settle(estimate, cost)
        self._dearest = max(self._dearest or 0.0, cost)
        self._live -= 1
        self._settled.set()

    def together(self, calls: int) -> AbstractAsyncContextManager[None]:
        """Holds back work of several calls until all fit or it is alone, so the limit cuts at most one such short."""
        return nullcontext() if self.limit is None or calls == 1 else self._promising(calls)

    @asynccontextmanager
    async def _promising(self, calls: int) -> AsyncIterator[None]:
        async with self._gate:
            while self._promised and (self._dearest is None or not self.fits((self._promised + calls) * self._dearest)):
                self._ended.clear()
                await self._ended.wait()
            self._promised += calls
        try:
            yield
        finally:
            self._promised -= calls
            self._ended.set()

    def check(self) -> None:
        """Hold back a call that was admitted before others turned out dearer than their estimates."""
        if self.limit is not None and self.spent > self.limit:
            self.reached = True
            raise PostponedError
