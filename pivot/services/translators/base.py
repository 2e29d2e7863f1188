"""What the runner needs from a translator, and the batching that local engines share."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pivot.core.case import Case
from pivot.errors import CallError, Download, Notify, ignore

Pair = tuple[str, str]

_GATHER_SECONDS = 0.02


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

    async def close(self) -> None:
        """Release what it holds. By default there is nothing."""
        return


@dataclass(eq=False)
class _Job:
    text: str
    pair: Pair
    result: Translated | None = None
    alone: bool = False


class Batcher:
    """Gathers the texts that wait at the same time, and runs `work` on one batch at a time, each of one pair.

    When a batch raises CallError its texts are tried one by one, so that only the text at fault fails.
    """

    def __init__(self, work: Callable[[list[str], Pair], Awaitable[Sequence[Translated]]], size: int) -> None:
        self._work = work
        self._size = size
        self._waiting: list[_Job] = []
        self._turn = asyncio.Lock()

    async def translate(self, text: str, pair: Pair) -> Translated:
        self._waiting.append(own := _Job(text, pair))
        try:
            await asyncio.sleep(_GATHER_SECONDS)
            async with self._turn:
                while own.result is None:
                    await self._run_with(own)
            return own.result
        finally:
            self._waiting.remove(own)

    async def _run_with(self, own: _Job) -> None:
        others = [job for job in self._waiting if job is not own and job.pair == own.pair and not job.alone]
        batch = [own] if own.alone else [own, *(job for job in others if job.result is None)][: self._size]
        try:
            for job, result in zip(batch, await self._work([job.text for job in batch], own.pair), strict=True):
                job.result = result
        except CallError:
            if len(batch) == 1:
                raise
            for job in batch:
                job.alone = True
