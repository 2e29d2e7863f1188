"""What the translators that are web services share: one request for each text, and one reading of failures."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

import httpx2

from pivot.core.digest import digest
from pivot.core.secrets import clean, protect, public_url
from pivot.errors import CallError, SetupError
from pivot.languages.tags import language_of
from pivot.services.http import HttpError, decode, fetch
from pivot.services.translators.base import Route, Translated
from pivot.services.translators.batching import Pair
from pivot.services.translators.codes import require_codes, unsupported

_CONNECT_SECONDS = 10
_LIST_SECONDS = 20
_MISSHAPEN = (LookupError, TypeError, AttributeError, ValueError, RecursionError)


class WebTranslator(ABC):
    label: str
    in_process = False
    _name: ClassVar[str]
    _key_variable: ClassVar[str]
    _regional_codes: ClassVar[tuple[str, ...]] = ()
    """The codes that are more than a bare language, for when the service gives no list."""

    def __init__(self, url: str, suffix: str, headers: dict[str, str]) -> None:
        """`suffix` is a path that users may or may not have put at the end of `url`."""
        self._url = public_url(url).removesuffix(suffix)
        try:
            address, base = httpx2.URL(url), httpx2.URL(self._url)
        except httpx2.InvalidURL:
            address = base = httpx2.URL()
        if base.scheme not in ("http", "https") or not base.host or (base.port or 0) > 65535:
            raise SetupError(f"The address of {self._name} is not a URL. Write it as http://HOST:PORT or https://HOST.")
        self._query = dict(address.params)
        self._client = httpx2.AsyncClient(
            headers=headers,
            auth=(address.username, address.password) if address.username else None,
            limits=httpx2.Limits(max_connections=None),
        )
        self._codes: dict[Pair, Pair] = {}

    async def prepare(self, source: str, target: str) -> Route:
        guessed = [language_of(source), language_of(target), *self._regional_codes]
        sources: Collection[str] = guessed
        targets: Collection[str] = guessed
        try:
            sources, targets = await self._languages(source)
        except HttpError as refusal:
            if refusal.status != 404 and isinstance(error := self._failure(refusal), SetupError):
                raise error from None
        except CallError as error:
            if error.reason == "connection":
                raise SetupError(
                    f"Cannot reach {self._name} at {self._url} ({error.detail}). Check the address and the network."
                ) from error
        except _MISSHAPEN:
            pass  # Without a list of languages, the first translation shows whether the pair works.
        first, second = self._codes[source, target] = require_codes(self._name, source, target, sources, targets)
        return Route(f"endpoint {digest(self._url)} {first}>{second}".lower())

    async def translate(self, text: str, source: str, target: str) -> Translated:
        if not text.strip():
            return Translated("")
        started = time.perf_counter()
        try:
            result = clean(await self._translate(clean(text), *self._codes[source, target]))
        except HttpError as refusal:
            if refusal.status == 400 and self._lacks_language(refusal):
                raise unsupported(self._name, source, target, hint=f"It answered {refusal}.") from None
            raise self._failure(refusal) from None
        except _MISSHAPEN as error:
            raise CallError("malformed", f"the reply of {self._name} holds no translation", retry=True) from error
        return Translated(result, cut=self._is_cut(text, result), seconds=time.perf_counter() - started)

    async def close(self) -> None:
        await self._client.aclose()

    @abstractmethod
    async def _languages(self, source: str) -> tuple[Collection[str], Collection[str]]:
        """The codes that the service translates from, and those that it translates `source` into."""

    @abstractmethod
    async def _translate(self, text: str, source: str, target: str) -> Any:
        """The translation, given the service's own codes."""

    @abstractmethod
    def _lacks_language(self, refusal: HttpError) -> bool: ...

    def _is_cut(self, text: str, translation: str) -> bool:
        return False

    def _failure(self, refusal: HttpError) -> SetupError | CallError:
        """What a status means on any service. Adapters put their own cases first."""
        if refusal.status in (401, 403):
            return self._bad_key(refusal)
        if refusal.status < 400 or refusal.status in (404, 405):
            return SetupError(f"{self._name} does not answer at {self._url} ({refusal}). Check the address.")
        error = refusal.call_error()
        too_long = refusal.status in (413, 414) or refusal.says("exceeds", "too long")
        return CallError("too-long", error.detail) if too_long and error.reason == "rejected" else error

    def _bad_key(self, refusal: HttpError) -> SetupError:
        return SetupError(f"{self._name} refused access ({refusal}). Check the key in {self._key_variable}.")

    def _spent(self, refusal: HttpError) -> SetupError:
        return SetupError(
            f"The quota at {self._name} is spent ({refusal}). Raise it or wait, then repeat the command to resume."
        )

    async def _get(self, path: str, **query: str) -> Any:
        return await self._send("GET", path, query, None, _LIST_SECONDS)

    async def _post(self, path: str, body: dict[str, Any]) -> Any:
        return await self._send("POST", path, {}, body, None)  # The runner sets the deadline.

    async def _send(self, method: str, path: str, query: dict[str, str], body: object, seconds: float | None) -> Any:
        timeout = httpx2.Timeout(seconds, connect=_CONNECT_SECONDS)
        options = {"params": self._query | query, "json": body, "timeout": timeout}
        response, content = await fetch(self._client, method, self._url + path, **options)
        if response.status_code != 200:
            raise HttpError(response.status_code, decode(content), response.headers)
        return decode(content)


def read_key(*variables: str) -> str:
    """The first of these environment variables that is set, protected from now on."""
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            protect(key)
            if not (key.isascii() and key.isprintable()):
                raise SetupError(f"{variable} holds characters that no key has. Copy the key again.")
            return key
    return ""
