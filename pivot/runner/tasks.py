"""Runs async work to its end, from a plain function or a notebook, with many workers at once."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from pivot.runner.budget import PostponedError

T = TypeVar("T")


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run` that also works where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(work)
    return asyncio.run(work)


def _run_in_thread(work: Coroutine[Any, Any, T]) -> T:
    stop: Future[Callable[[], object]] = Future()

    async def stoppable() -> T:
        task = asyncio.ensure_future(work)
        stop.set_result(partial(asyncio.get_running_loop().call_soon_threadsafe, task.cancel))
        return await task

    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(asyncio.run, stoppable())
        try:
            return ending.result()
        except KeyboardInterrupt:  # Only this thread hears of it; the other would go on spending.
            with contextlib.suppress(RuntimeError):  # Its loop has just closed.
                stop.result()()
            raise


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
