"""What the runner needs from a translator, and the plainest ones: each case's own `english`, and a user's function."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.secrets import clean
from pivot.errors import CallError, Download, Notify, SetupError, ignore
from pivot.languages.tags import is_english
from pivot.services.usercode import UserFunction

Pair = tuple[str, str]

_NAMED = 5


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


class ReferenceTranslator(Translator):
    """`reference` stands for the best translator that a team could buy.

    It makes no call. The runner reads the English from the case, since two cases may share a text.
    """

    label = "reference"
    in_process = True

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        self._cases = options.cases

    async def prepare(self, source: str, target: str) -> Route:
        if not is_english(target):
            raise SetupError(
                "An arrangement that translates replies back needs a real translator, because `reference` has only "
                "the English of the cases. Name another with --translator, or leave that arrangement out."
            )
        cases = [case for case in self._cases if case.locale == source]
        if lacking := [case.id for case in cases if not case.english]:
            more = f" and {len(lacking) - _NAMED:,} more" if len(lacking) > _NAMED else ""
            raise SetupError(
                f"The translator `reference` needs each case's `english`, which is missing from "
                f"{', '.join(lacking[:_NAMED])}{more}. Add it, or name another translator with --translator."
            )
        return Route(digest(sorted(case.english_texts for case in cases)), pinned=True)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        raise CallError("unsupported", "`reference` has the English of the cases, and of no other text")


class PythonTranslator(Translator):
    """`python:MODULE:FUNCTION`."""

    in_process = False  # It may well call a service, so deadlines and the limit on concurrency apply.

    def __init__(self, reference: str, _options: TranslatorOptions) -> None:
        self.label = f"python:{reference}"
        self._function = UserFunction(reference, ("text", "source", "target"))

    async def prepare(self, source: str, target: str) -> Route:
        return Route(self._function.version)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        started = time.perf_counter()
        result = await self._function({"text": text, "source": source, "target": target})
        if not isinstance(result, str):
            raise CallError("malformed", f"{self._function.reference} returned {type(result).__name__}, not a string")
        return Translated(clean(result), seconds=time.perf_counter() - started)
