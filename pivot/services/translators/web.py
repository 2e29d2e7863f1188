"""DeepL, Google and LibreTranslate: one request for each text, and one reading of failures."""

import contextlib
import time
from abc import abstractmethod
from collections.abc import Collection
from dataclasses import replace
from typing import Any, ClassVar

import regex

from pivot.core.digest import digest
from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.languages.tags import language_of
from pivot.services.address import Address, Provider
from pivot.services.http import HttpError, connect, decode, send
from pivot.services.replies import WRONG_SHAPE
from pivot.services.translators.base import Pair, Route, Translated, Translator, TranslatorOptions
from pivot.services.translators.codes import find_code, require_codes, unsupported

_LIST_SECONDS = 20


class WebTranslator(Translator):
    in_process = False
    _name: ClassVar[str]
    _regional_codes: ClassVar[tuple[str, ...]] = ()
    """The codes that are more than a bare language, for when the service gives no list."""
    _lacks_language: ClassVar[tuple[str, ...]]
    """Phrases with which it turns down a pair of languages."""

    def __init__(self, address: Address, suffix: str, headers: dict[str, str]) -> None:
        """`suffix` is a path that users may or may not have put at the end of the address."""
        self._address = address
        self._url = address.url.removesuffix(suffix)
        self._client = connect(headers=headers | address.login())
        self._has_answered = False
        self._codes: dict[Pair, Pair] = {}

    async def prepare(self, source: str, target: str) -> Route:
        sources: Collection[str] = [language_of(source), language_of(target), *self._regional_codes]
        targets = sources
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
        except WRONG_SHAPE:
            pass  # Without a list of languages, the first translation shows whether the pair works.
        first, second = self._codes[source, target] = require_codes(self._name, source, target, sources, targets)
        endpoint = " ".join([digest(self._url), *self._address.routing.values()])
        return Route(f"endpoint {endpoint} {first}>{second}".lower())

    async def translate(self, text: str, source: str, target: str) -> Translated:
        if not text.strip():
            return Translated("")
        started = time.perf_counter()
        try:
            result = clean(await self._translate(clean(text), *self._codes[source, target]))
        except HttpError as refusal:
            if refusal.status == 400 and refusal.says(*self._lacks_language):
                raise unsupported(self._name, source, target, hint=f"It answered {refusal}.") from None
            raise self._failure(refusal) from None
        except WRONG_SHAPE as error:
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

    def _is_cut(self, text: str, translation: str) -> bool:
        return False

    def _failure(self, refusal: HttpError) -> SetupError | CallError:
        """What a refusal means. DeepL has a status for spent quota, and the other two tell by their words."""
        status = refusal.status
        if status == 456 or (status in (403, 429) and refusal.says("daily limit", "per day")):
            advice = "Raise it or wait, then repeat the command to resume"
            return SetupError(f"The quota at {self._name} is spent ({refusal}). {advice}.")
        if status == 403 and refusal.says("limits violations"):
            advice = "Wait for the ban to end, and lower --concurrency"
            return SetupError(f"{self._name} has banned this address for asking too fast ({refusal}). {advice}.")
        if status == 403 and refusal.says("rate limit", "per minute"):
            return replace(refusal, status=429).call_error()
        # A page that is not the service's own JSON comes from a firewall, which may object to just this one text.
        firewall = not refusal.structured and (self._has_answered or (status == 403 and bool(refusal.body)))
        if status == 401 or (status == 403 and not firewall) or (status == 400 and refusal.says("api key")):
            return SetupError(f"{self._name} refused access ({refusal}). {self._address.key_advice}")
        if not firewall and (status < 400 or status in (404, 405)):
            return SetupError(f"{self._name} does not answer at {self._url} ({refusal}). Check the address.")
        error = refusal.call_error()
        too_long = status in (413, 414) or refusal.says("exceeds", "too long")
        return CallError("too-long", error.detail) if too_long and error.reason == "rejected" else error

    async def _ask(self, path: str, body: dict[str, Any] | None = None, **query: str) -> Any:
        """Post the body, or without one get a list of languages. Raises HttpError for any status but 200."""
        method, seconds = ("POST", None) if body else ("GET", _LIST_SECONDS)
        url, params = self._url + path, self._address.query | query
        response, content, broken = await send(self._client, method, url, seconds=seconds, params=params, json=body)
        answer = decode(content)
        if broken or response.status_code != 200:
            raise broken or HttpError(response.status_code, answer, response.headers)
        if not body:
            self._has_answered = isinstance(answer, dict | list)
        return answer


_DEEPL = Provider("deepl.com", "https://api.deepl.com", ("DEEPL_AUTH_KEY",), "DEEPL_SERVER_URL")
_DEEPL_FREE_URL = "https://api-free.deepl.com"
_DEFAULT_VARIANTS = {"EN": "EN-US", "PT": "PT-BR"}  # As targets, these two need a region.


class DeepL(WebTranslator):
    label = "deepl"
    _name = "DeepL"
    _regional_codes = ("EN-GB", "EN-US", "PT-BR", "PT-PT", "ZH-HANT", "TL")
    _lacks_language = ("source_lang", "target_lang")

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        key = _address(_DEEPL, options).key()
        provider = replace(_DEEPL, url=_DEEPL_FREE_URL) if key.endswith(":fx") else _DEEPL
        super().__init__(_address(provider, options), "/v2", {"Authorization": f"DeepL-Auth-Key {key}"} if key else {})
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
                    entries = await self._ask("/v2/languages", type=side)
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
        (translation,) = (await self._ask("/v2/translate", body))["translations"]
        return translation["text"]


_GOOGLE_HOST = "translation.googleapis.com"
_GOOGLE = Provider(_GOOGLE_HOST, f"https://{_GOOGLE_HOST}", ("GOOGLE_TRANSLATE_API_KEY",), "GOOGLE_TRANSLATE_URL")
_GOOGLE_PATH = "/language/translate/v2"


class Google(WebTranslator):
    label = "google"
    _name = "Google Translate"
    _regional_codes = ("zh-TW", "pt-PT", "tl")
    _lacks_language = ("language pair", "invalid value")

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        address = _address(_GOOGLE, options)
        super().__init__(address, _GOOGLE_PATH, {"X-Goog-Api-Key": key} if (key := address.key()) else {})

    async def _languages(self, source: str) -> tuple[Collection[str], Collection[str]]:
        codes = [entry["language"] for entry in (await self._ask(f"{_GOOGLE_PATH}/languages"))["data"]["languages"]]
        return codes, codes

    async def _translate(self, text: str, source: str, target: str) -> Any:
        # Without `format` the text is taken for HTML, and comes back with entities.
        body = {"q": [text], "source": source, "target": target, "format": "text"}
        (translation,) = (await self._ask(_GOOGLE_PATH, body))["data"]["translations"]
        return translation["translatedText"]


_LIBRETRANSLATE = Provider("libretranslate.com", "https://libretranslate.com", ("LIBRETRANSLATE_API_KEY",))
# The server runs Argos, which silently keeps 1,024 tokens of a sentence and writes 256. Its tokenizer and splitter
# are out of reach, so tokens are estimated, and the bounds leave room for the error.
_INPUT_TOKENS, _OUTPUT_TOKENS = 800, 200
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]|\p{Latin}{1,7}|[\p{L}\p{M}]{1,3}|\d{1,2}|\S")
_SENTENCE_END = regex.compile(r"[.!?؟।]\s|[。！？\n]")


class LibreTranslate(WebTranslator):
    label = "libretranslate"
    _name = "LibreTranslate"
    _regional_codes = ("zh-Hant", "pt-BR", "tl")
    _lacks_language = ("is not supported", "not available as a target")

    def __init__(self, url: str, options: TranslatorOptions) -> None:
        address = Address(_LIBRETRANSLATE, url, options.api_key_env, options.key_setting, "libretranslate:URL")
        self._key = address.key()
        super().__init__(address, "/translate", {"Accept-Language": "en"})  # It translates its error messages too.

    async def _languages(self, source: str) -> tuple[Collection[str], Collection[str]]:
        listed = {language["code"]: language.get("targets") for language in await self._ask("/languages")}
        return listed, listed.get(find_code(source, listed)) or listed

    async def _translate(self, text: str, source: str, target: str) -> Any:
        body = {"q": text, "source": source, "target": target, "format": "text"}
        return (await self._ask("/translate", body | ({"api_key": self._key} if self._key else {})))["translatedText"]

    def _is_cut(self, text: str, translation: str) -> bool:
        sides = ((text, _INPUT_TOKENS), (translation, _OUTPUT_TOKENS))
        return any(len(_TOKEN.findall(part)) >= most for side, most in sides for part in _SENTENCE_END.split(side))


def _address(provider: Provider, options: TranslatorOptions) -> Address:
    return Address(provider, options.base_url, options.api_key_env, options.key_setting)
