"""The DeepL API."""

import contextlib
import os
from collections.abc import Collection
from typing import Any

from pivot.errors import CallError, SetupError
from pivot.languages.tags import language_of
from pivot.services.http import HttpError
from pivot.services.translators.base import Route, TranslatorOptions
from pivot.services.translators.web import WebTranslator, read_key

USAGE = "deepl"
_FREE_URL, _PAID_URL = "https://api-free.deepl.com", "https://api.deepl.com"
_DEFAULT_VARIANTS = {"EN": "EN-US", "PT": "PT-BR"}  # As targets, these two need a region.


class DeepL(WebTranslator):
    label = "deepl"
    _name = "DeepL"
    _key_variable = "DEEPL_AUTH_KEY"
    _regional_codes = ("EN-GB", "EN-US", "PT-BR", "PT-PT", "ZH-HANT", "TL")

    def __init__(self, url: str | None) -> None:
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


def create(_argument: str, options: TranslatorOptions) -> DeepL:
    return DeepL(options.base_url)
