"""What the translators that are web services share: one request for each text, and one reading of failures."""

import contextlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

import regex

from pivot.core.digest import digest
from pivot.core.secrets import clean, protect, public_url
from pivot.errors import CallError, SetupError
from pivot.languages.tags import language_of
from pivot.services.http import HttpError, decode, fetch, retry_after
from pivot.services.translators.base import Pair, Route, Translated, TranslatorOptions
from pivot.services.translators.codes import find_code, require_codes, unsupported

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
        import httpx2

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
        import httpx2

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


_FREE_URL, _PAID_URL = "https://api-free.deepl.com", "https://api.deepl.com"
_DEFAULT_VARIANTS = {"EN": "EN-US", "PT": "PT-BR"}  # As targets, these two need a region.


class DeepL(WebTranslator):
    label = "deepl"
    _name = "DeepL"
    _key_variable = "DEEPL_AUTH_KEY"
    _regional_codes = ("EN-GB", "EN-US", "PT-BR", "PT-PT", "ZH-HANT", "TL")

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        url = options.base_url
        key = read_key(self._key_variable, "DEEPL_API_KEY")
        if not key:
            raise SetupError(f"DeepL needs a key. Set {self._key_variable}.")
        url = url or os.environ.get("DEEPL_SERVER_URL") or (_FREE_URL if key.endswith(":fx") else _PAID_URL)
        super().__init__(url, "/v2", {"Authorization": f"DeepL-Auth-Key {key}"})
        self._listed: dict[str, list[str]] = {}

    async def prepare(self, source: str, target: str) -> Route:
        """DeepL's list lags behind what it translates, and some keys may not read it. So a word is tried instead."""
        self._pair = language_of(source).upper(), language_of(target).upper()
        self._unlisted = False
        route = await super().prepare(source, target)
        if self._unlisted:
            with contextlib.suppress(CallError):
                await self.translate("OK", source, target)
        return route

    async def _languages(self, source: str) -> tuple[Collection[str], Collection[str]]:
        try:
            for side in ("source", "target"):
                if side not in self._listed:
                    entries = await self._get("/v2/languages", type=side)
                    self._listed[side] = [entry["language"].upper() for entry in entries]
        except HttpError as refusal:
            if refusal.status != 403:
                raise
            self._listed = {"source": [], "target": list(self._regional_codes)}
        sources, targets = self._listed["source"], self._listed["target"]
        self._unlisted = self._pair[0] not in sources or not any(code.startswith(self._pair[1]) for code in targets)
        more = list(self._pair) if self._unlisted else []
        return [*sources, *more, "ZH-HANT"], [*targets, *more]  # The one source ZH reads both Chinese scripts.

    async def _translate(self, text: str, source: str, target: str) -> Any:
        body = {
            "text": [text],
            "source_lang": source.partition("-")[0].upper(),
            "target_lang": _DEFAULT_VARIANTS.get(target.upper(), target.upper()),
        }
        (translation,) = (await self._post("/v2/translate", body))["translations"]
        return translation["text"]

    def _lacks_language(self, refusal: HttpError) -> bool:
        return refusal.says("source_lang", "target_lang")

    def _failure(self, refusal: HttpError) -> SetupError | CallError:
        return self._spent(refusal) if refusal.status == 456 else super()._failure(refusal)


_URL = "https://translation.googleapis.com"
_PATH = "/language/translate/v2"


class Google(WebTranslator):
    label = "google"
    _name = "Google Translate"
    _key_variable = "GOOGLE_TRANSLATE_API_KEY"
    _regional_codes = ("zh-TW", "pt-PT", "tl")

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        url = options.base_url
        key = read_key(self._key_variable, "GOOGLE_API_KEY")
        if not key:
            raise SetupError(f"Google Translate needs a key. Set {self._key_variable}.")
        super().__init__(url or os.environ.get("GOOGLE_TRANSLATE_URL") or _URL, _PATH, {"X-Goog-Api-Key": key})

    async def _languages(self, source: str) -> tuple[Collection[str], Collection[str]]:
        codes = [entry["language"] for entry in (await self._get(f"{_PATH}/languages"))["data"]["languages"]]
        return codes, codes

    async def _translate(self, text: str, source: str, target: str) -> Any:
        # Without `format` the text is taken for HTML, and comes back with entities.
        body = {"q": [text], "source": source, "target": target, "format": "text"}
        (translation,) = (await self._post(_PATH, body))["data"]["translations"]
        return translation["translatedText"]

    def _lacks_language(self, refusal: HttpError) -> bool:
        return refusal.says("language pair", "invalid value")

    def _failure(self, refusal: HttpError) -> SetupError | CallError:
        if refusal.status in (403, 429):  # Both kinds of quota come as 403.
            if refusal.says("daily limit", "per day"):
                return self._spent(refusal)
            if refusal.says("rate limit", "per minute"):
                return CallError("rate-limit", str(refusal), retry=True, wait=retry_after(refusal.headers))
        if refusal.status == 400 and refusal.says("api key"):
            return self._bad_key(refusal)
        return super()._failure(refusal)


# The server runs Argos, which silently keeps 1,024 tokens of a sentence and writes 256. Its tokenizer and splitter
# are out of reach, so tokens are estimated, and the bounds leave room for the error.
_INPUT_TOKENS, _OUTPUT_TOKENS = 800, 200
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]|\p{Latin}{1,7}|[\p{L}\p{M}]{1,3}|\d{1,2}|\S")
_SENTENCE_END = regex.compile(r"[.!?؟।]\s|[。！？\n]")


class LibreTranslate(WebTranslator):
    label = "libretranslate"
    _name = "LibreTranslate"
    _key_variable = "LIBRETRANSLATE_API_KEY"
    _regional_codes = ("zh-Hant", "pt-BR", "tl")

    def __init__(self, url: str, _options: TranslatorOptions) -> None:
        self._key = read_key(self._key_variable)
        super().__init__(url, "/translate", {"Accept-Language": "en"})  # It translates its error messages too.

    async def _languages(self, source: str) -> tuple[Collection[str], Collection[str]]:
        listed = {language["code"]: language.get("targets") for language in await self._get("/languages")}
        return listed, listed.get(find_code(source, listed)) or listed

    async def _translate(self, text: str, source: str, target: str) -> Any:
        body = {"q": text, "source": source, "target": target, "format": "text"}
        return (await self._post("/translate", body | ({"api_key": self._key} if self._key else {})))["translatedText"]

    def _lacks_language(self, refusal: HttpError) -> bool:
        return refusal.says("is not supported", "not available as a target")

    def _is_cut(self, text: str, translation: str) -> bool:
        return _longest_sentence(text) >= _INPUT_TOKENS or _longest_sentence(translation) >= _OUTPUT_TOKENS

    def _failure(self, refusal: HttpError) -> SetupError | CallError:
        if refusal.status == 403 and refusal.says("limits violations"):
            return SetupError(
                f"LibreTranslate has banned this address for asking too fast ({refusal}). "
                "Wait for the ban to end, and lower --concurrency."
            )
        if refusal.status == 400 and refusal.says("api key"):
            return self._bad_key(refusal)
        return super()._failure(refusal)


def _longest_sentence(text: str) -> int:
    return max(len(_TOKEN.findall(sentence)) for sentence in _SENTENCE_END.split(text))
