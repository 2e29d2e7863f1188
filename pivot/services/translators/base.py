"""What the runner needs from a translator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pivot.core.case import Case
from pivot.errors import Download, Notify, ignore

Pair = tuple[str, str]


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
