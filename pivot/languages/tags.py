"""BCP 47 tags: one spelling for each locale, and its English name."""

from functools import lru_cache

import langcodes

_NICKNAMES = {"hinglish": "hi-Latn", "bengali": "bn", "farsi": "fa", "kiswahili": "sw", "mandarin": "zh"}
_NAMES = {"hi-Latn": "Hinglish (Hindi in Latin letters)"}


@lru_cache(maxsize=1024)
def normalize_locale(spelling: str) -> str:
    """The canonical tag for `TH`, `th_TH`, `Thai` and the like. Raises ValueError for anything else.

    A language's default region is dropped (`de-DE` is `de`; `es-MX` stays). Portuguese keeps its region,
    because translators disagree on what a bare `pt` means.
    """
    text = spelling.strip().partition(".")[0].replace("_", "-")
    tag = text if len(text.partition("-")[0]) <= 3 and langcodes.tag_is_valid(text) else _by_name(text)
    language = langcodes.Language.get(tag) if tag else None
    if language is None or not language.language:
        raise ValueError(f"{spelling[:40]!r} is not a locale. Use a BCP 47 tag such as th, es-MX or hi-Latn")
    default = langcodes.Language.make(language=language.language, script=language.script).maximize()
    if language.territory == default.territory and language.language != "pt":
        language = language.update_dict({"territory": None})
    return language.simplify_script().to_tag()


def language_of(tag: str) -> str:
    """The bare language: `es` for `es-MX`, `hi` for `hi-Latn`."""
    return tag.partition("-")[0]


def is_english(tag: str) -> bool:
    return language_of(tag) == "en"


def script_of(tag: str) -> str:
    """The tag's script, or the one its language is usually written in: `Latn`, `Thai`, `Deva`…"""
    return langcodes.Language.get(tag).maximize().script or "Latn"


def covers(wanted: str, tag: str) -> bool:
    """Whether asking for `wanted` includes `tag`: `es` covers `es-MX`, but `hi` does not cover `hi-Latn`."""
    return wanted == tag or (tag.startswith(wanted + "-") and len(tag) - len(wanted) <= 4)


@lru_cache(maxsize=1024)
def language_name(tag: str) -> str:
    """The English name that prompts use, such as `Thai` or `Spanish (Mexico)`."""
    if tag in _NAMES:
        return _NAMES[tag]
    from babel import Locale

    english, language = Locale("en"), langcodes.Language.get(tag)
    details = [english.scripts.get(language.script or ""), english.territories.get(language.territory or "")]
    name: str = english.languages.get(language.language or "", tag)
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else name


@lru_cache(maxsize=1024)
def decimal_sign(tag: str) -> str:
    """The sign before a fraction: a comma in `de` and `es`, and a point in `es-MX` or in a locale that is not known."""
    from babel import Locale, localedata

    name = next(filter(localedata.exists, (tag.replace("-", "_"), language_of(tag), "en")))
    return str(Locale.parse(name).number_symbols["latn"]["decimal"])


def _by_name(name: str) -> str | None:
    from babel import Locale

    tags = {english.casefold(): code.replace("_", "-") for code, english in Locale("en").languages.items()}
    return (tags | _NICKNAMES).get(name.casefold())
