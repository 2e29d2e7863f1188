"""Google Cloud Translation, version 2."""

import os
from collections.abc import Collection
from typing import Any

from pivot.errors import CallError, SetupError
from pivot.services.http import HttpError, retry_after
from pivot.services.translators.base import TranslatorOptions
from pivot.services.translators.web import WebTranslator, read_key

USAGE = "google"
_URL = "https://translation.googleapis.com"
_PATH = "/language/translate/v2"


class Google(WebTranslator):
    label = "google"
    _name = "Google Translate"
    _key_variable = "GOOGLE_TRANSLATE_API_KEY"
    _regional_codes = ("zh-TW", "pt-PT", "tl")

    def __init__(self, url: str | None) -> None:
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


def create(_argument: str, options: TranslatorOptions) -> Google:
    return Google(options.base_url)
