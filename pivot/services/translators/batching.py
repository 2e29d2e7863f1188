"""Gathers texts that are waiting at the same time, for engines that are much faster on many at once."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence

from pivot.errors import CallError
from pivot.services.translators.base import Translated

Pair = tuple[str, str]
_Waiting = tuple[str, Pair, asyncio.Future[Translated]]
_GATHER_SECONDS = 0.02


class Batcher:
    """Runs `work` on one batch at a time, each of one pair of languages.

    When a batch raises CallError its halves are tried, so that only the text at fault fails.
    """

    def __init__(self, work: Callable[[list[str], Pair], Awaitable[Sequence[Translated]]], size: int) -> None:
        self._work = work
        self._size = size
        self._waiting: list[_Waiting] = []
        self._worker: asyncio.Task[None] | None = None

    async def translate(self, text: str, pair: Pair) -> Translated:
        future: asyncio.Future[Translated] = asyncio.get_running_loop().create_future()
        self._waiting.append((text, pair, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await future

    async def close(self) -> None:
        if self._worker and self._worker.cancel():
            with contextlib.suppress(asyncio.CancelledError):
                await self._worker
        for _, _, future in self._waiting:
            future.cancel()

    async def _drain(self) -> None:
        await asyncio.sleep(_GATHER_SECONDS)
        while waiting := [item for item in self._waiting if not item[2].done()]:
            self._waiting = waiting
            await self._run([item for item in waiting if item[1] == waiting[0][1]][: self._size])
        self._waiting = []

    async def _run(self, batch: list[_Waiting]) -> None:
        outcomes: list[Translated | Exception]
        try:
            outcomes = list(await self._work([text for text, _, _ in batch], batch[0][1]))
        except Exception as error:
            if isinstance(error, CallError) and len(batch) > 1:
                await self._run(batch[: len(batch) // 2])
                await self._run(batch[len(batch) // 2 :])
                return
            outcomes = [error for _ in batch]
        for (_, _, future), outcome in zip(batch, outcomes, strict=True):
            if future.done():
                continue
            if isinstance(outcome, Exception):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)
