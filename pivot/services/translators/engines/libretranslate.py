"""A LibreTranslate server."""

from collections.abc import Collection
from typing import Any

import regex

from pivot.errors import CallError, SetupError
from pivot.services.http import HttpError
from pivot.services.translators.base import TranslatorOptions
from pivot.services.translators.codes import find_code
from pivot.services.translators.web import WebTranslator, read_key

USAGE = "libretranslate:URL"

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

    def __init__(self, url: str) -> None:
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


def create(argument: str, _options: TranslatorOptions) -> LibreTranslate:
    return LibreTranslate(argument)


def _longest_sentence(text: str) -> int:
    return max(len(_TOKEN.findall(sentence)) for sentence in _SENTENCE_END.split(text))
