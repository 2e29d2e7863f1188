"""What the runner needs from a translator, and the batching that local engines share."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pivot.core.case import Case
from pivot.errors import CallError, Download, Notify, ignore


@dataclass(frozen=True, slots=True)
class TranslatorOptions:
    base_url: str | None = None
    notify: Notify = ignore
    download: Download | None = None
    install: bool = True
    """False in a dry run: a missing language package is announced, not fetched."""
    cases: Sequence[Case] = ()
    """The cases of the run."""
    api_key_env: str | None = None
    """The variable that holds the key for a server that the user named."""
    key_setting: str = "translator_api_key_env"
    """What the user calls `api_key_env`, for messages."""


@dataclass(frozen=True, slots=True)
class Route:
    """How one pair of languages will be translated."""

    version: str
    """What decides the output, fit to publish: package versions and a hash of their files, or of an endpoint.
    It is part of every cache key and of the signature."""
    notice: str = ""
    """What users must know, such as a detour through a third language. It is printed, and kept in the report."""
    detail: str = ""
    """What follows from `version` on this machine, such as a number type. It is recorded, and is in no key."""
    pinned: bool = False
    """`version` changes whenever the output can, so a later run may reuse the translations."""

    @property
    def description(self) -> str:
        return f"{self.version} ({self.detail})" if self.detail else self.version


@dataclass(frozen=True, slots=True)
class Translated:
    """One translated text."""

    text: str
    cut: bool = False
    """The engine dropped part of the input or ran out of room."""
    seconds: float | None = None
    """Time spent on this text alone, without queueing. None when it was part of a batch."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    discounted: bool = False
    day: str = ""
    """When it was made. pivot fills this in."""


class Translator(Protocol):
    """Made from the rest of its spec and a `TranslatorOptions`. Locales are canonical BCP 47 tags."""

    label: str
    """The spec, fit to publish: no URL, key or folder."""
    in_process: bool
    """It computes on this machine and queues its own work, so no deadline applies."""

    async def prepare(self, source: str, target: str) -> Route:
        """Get ready for a pair, before any text is sent. Raises UnsupportedLocaleError or SetupError."""

    async def translate(self, text: str, source: str, target: str) -> Translated:
        """Make one attempt; many may be in flight. Raises CallError for this text, SetupError for all."""

    async def close(self) -> None: ...


Pair = tuple[str, str]
_Waiting = tuple[str, Pair, asyncio.Future[Translated]]
_GATHER_SECONDS = 0.02


class Batcher:
    """Gathers the texts that wait at the same time, and runs `work` on one batch at a time, each of one pair.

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
