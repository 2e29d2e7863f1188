"""Runs many calls at once, and decides how hard one service is pressed: concurrency, rate, deadlines and retries."""

import asyncio
import contextlib
import random
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from pivot.errors import CallError, Notify, ignore

T = TypeVar("T")

_FIRST_PAUSE = {"rate-limit": 1.0}
_OTHER_PAUSE = 0.25
_LONGEST_BACKOFF = 30.0
_LONGEST_WAIT = 120.0
_WINDOW = 60.0  # Most rate limits are by the minute.
_RECOVERY = 0.25
_OUTAGE = 30


class PostponedError(Exception):
    """The call was not made now: it waits for a batch, or the budget is spent. Its trial stays pending."""


@dataclass
class Pacer:
    """A rate limit halves the number of calls in flight, and every four successes add one back."""

    concurrency: int
    retries: int
    timeout: float | None
    rpm: float | None = None
    notify: Notify = ignore

    def __post_init__(self) -> None:
        self._allowed, self._next_start = float(self.concurrency), 0.0
        self._running = self._cuts = self._given_up = 0
        self._queue: deque[asyncio.Future[None]] = deque()

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Try until it works or the retries are spent. In an outage, calls get one try each until one succeeds."""
        tries = count()
        while True:
            async with self._slot():
                while True:
                    try:
                        return await self._once(attempt)
                    except CallError as error:
                        pause, limited = self._pause(error, next(tries)), error.reason == "rate-limit"
                    # A limited call waits in its slot, or those behind it would spend their tries on the same limit.
                    # Then it queues again, unless the pace is down to one call, when no later turn would be better.
                    await asyncio.sleep(pause if limited else 0)
                    if not limited or self._running > 1:
                        break
            await asyncio.sleep(0 if limited else pause)

    def _pause(self, error: CallError, tries: int) -> float:
        """Seconds before the next try. Raises the error if there is to be none."""
        outage = self._given_up >= _OUTAGE and error.reason != "rate-limit"
        if not error.retry or tries >= self.retries or outage or (error.wait or 0) > _LONGEST_WAIT:
            self._given_up += error.retry
            raise error
        last = tries and tries == self.retries - 1
        if error.reason == "rate-limit" and error.wait is None and last and not self._given_up:
            return _WINDOW
        backoff = min(_LONGEST_BACKOFF, _FIRST_PAUSE.get(error.reason, _OTHER_PAUSE) * 2 ** min(tries, 10))
        return backoff * random.uniform(0.75, 1.25) if error.wait is None else error.wait

    async def _once(self, attempt: Callable[[], Awaitable[T]]) -> T:
        if self.rpm:
            now = asyncio.get_running_loop().time()
            start = max(now, self._next_start)
            self._next_start = start + 60 / self.rpm
            await asyncio.sleep(start - now)
        cuts = self._cuts
        try:
            async with asyncio.timeout(self.timeout):
                result = await attempt()
            self._allowed = min(self.concurrency, self._allowed + _RECOVERY)
            self._given_up = 0
            return result
        except TimeoutError:
            raise CallError("timeout", f"no reply within {self.timeout} s; see --timeout", retry=True) from None
        except CallError as error:
            # Calls that were already in flight at the last cut tell nothing about the new pace.
            if error.reason == "rate-limit" and cuts == self._cuts:
                if not cuts:
                    self.notify("The service is limiting the rate; slowing down. --rpm sets a steady pace.")
                self._cuts += 1
                self._allowed = max(1.0, self._allowed / 2)
            raise

    @contextlib.asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
        """Wait for a place among the calls in flight. Places are given in the order of asking."""
        self._queue.append(turn := asyncio.get_running_loop().create_future())
        self._admit()
        try:
            await turn
            yield
        finally:
            self._running -= 0 if turn.cancelled() else 1
            self._admit()

    def _admit(self) -> None:
        while self._queue and self._running < int(self._allowed):
            turn = self._queue.popleft()
            if not turn.done():
                self._running += 1
                turn.set_result(None)


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run` that also works where a loop is already running, as in a notebook."""
    if asyncio._get_running_loop() is None:
        return asyncio.run(work)
    with contextlib.closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as pool:
        task = loop.create_task(work)
        try:
            return pool.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # Only this thread hears of Ctrl-C; the other would go on spending.


async def together(*jobs: tuple[Iterable[Any], Callable[[Any], Awaitable[None]], int]) -> None:
    """For each (items, handle, workers), handle every item. The first failure stops all, and is raised alone."""

    async def work(items: Iterator[Any], handle: Callable[[Any], Awaitable[None]]) -> None:
        for item in items:
            with contextlib.suppress(PostponedError):
                await handle(item)
            await asyncio.sleep(0)  # Cached work never waits, and would shut out Ctrl-C.

    tasks = []
    for items, handle, workers in jobs:
        shared = iter(items)
        tasks += [asyncio.create_task(work(shared, handle)) for _ in range(workers)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
