"""BCP 47 tags: one spelling for each locale, and its English name."""

import re
import unicodedata
from functools import cache, lru_cache

import langcodes
from babel import Locale, localedata

from pivot.errors import PivotError

_NICKNAMES = {"hinglish": "hi-Latn", "bengali": "bn", "farsi": "fa", "kiswahili": "sw", "mandarin": "zh"}
_NAMES = {"hi-Latn": "Hinglish (Hindi in Latin letters)"}


class LocaleError(PivotError, ValueError):
    """A text names no locale. It is a ValueError too, so that pydantic reports it as a fault of its field."""


@lru_cache(maxsize=1024)
def normalize_locale(spelling: str) -> str:
    """Return the one tag for `TH`, `th_TH`, `Thai`, `Deutsch` or `Spanish (Mexico)`. Others raise LocaleError.

    A language's default region is dropped (`de-DE` is `de`; `es-MX` stays). Portuguese keeps its region,
    because translators disagree on what a bare `pt` means.
    """
    text = unicodedata.normalize("NFKC", spelling[:200]).strip().partition(".")[0].replace("_", "-")
    tag = text if len(text.partition("-")[0]) <= 3 and langcodes.tag_is_valid(text) else _by_name(text)
    language = langcodes.Language.get(tag) if tag else None
    if language is None or not language.language:
        raise LocaleError(f"{spelling[:40]!r} is not a locale. Use a BCP 47 tag such as th, es-MX or hi-Latn")
    default = langcodes.Language.make(language=language.language, script=language.script).maximize()
    if language.territory == default.territory and language.language != "pt":
        language = language.update_dict({"territory": None})
    return language.simplify_script().to_tag()


def language_of(tag: str) -> str:
    """Return the bare language: `es` for `es-MX`, `hi` for `hi-Latn`."""
    return tag.partition("-")[0]


def is_english(tag: str) -> bool:
    return language_of(tag) == "en"


def covers(wanted: str, tag: str) -> bool:
    """Say whether asking for `wanted` includes `tag`: `es` covers `es-MX`, but `hi` does not cover `hi-Latn`."""
    return wanted == tag or (tag.startswith(wanted + "-") and len(tag) - len(wanted) <= 4)


@lru_cache(maxsize=1024)
def language_name(tag: str) -> str:
    """Return the English name that prompts use, such as `Thai` or `Spanish (Mexico)`."""
    if tag in _NAMES:
        return _NAMES[tag]
    english, language = Locale("en"), langcodes.Language.get(tag)
    details = [english.scripts.get(language.script or ""), english.territories.get(language.territory or "")]
    name: str = english.languages.get(language.language or "", tag)
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else name


@lru_cache(maxsize=1024)
def decimal_sign(tag: str) -> str:
    """Return the sign before a fraction: a comma in `de` and `es`, and a point in `es-MX` or an unknown locale."""
    name = next(filter(localedata.exists, (tag.replace("-", "_"), language_of(tag), "en")))
    return str(Locale.parse(name).number_symbols["latn"]["decimal"])


@cache
def english_names() -> dict[str, str]:
    """Return the tag of each language by its English name, which is in lower case with `_` between words."""
    return {_key(name): code.replace("_", "-") for code, name in Locale("en").languages.items()} | _NICKNAMES


def _by_name(spelling: str) -> str | None:
    """Read a language's English name, perhaps with a script or region after it, or else its own name."""
    name, english = _key(spelling), Locale("en")
    language, _, variety = name.partition("_")
    if name in english_names() or language not in english_names():
        own = (tag for tag in localedata.locale_identifiers() if len(tag) == 2)
        return english_names().get(name) or next((t for t in own if _key(Locale(t).language_name or t) == name), None)
    codes = {_key(text): code for code, text in (*english.scripts.items(), *english.territories.items())}
    code = (codes | {"uk": "GB"}).get(variety, variety)
    tag = f"{english_names()[language]}-{code}"
    return tag if len(code) < 5 and langcodes.tag_is_valid(tag) else None


def _key(name: str) -> str:
    return re.sub(r"[\s_(),\u200b-\u200f\ufeff-]+", "_", name.casefold()).strip("_")
