"""Which language a text is in: Compact Language Detector 2, helped by the packs' word lists."""

import re
from functools import cache, lru_cache

import langcodes
import pycld2  # type: ignore[import-untyped, unused-ignore]

from pivot.languages.packs import Pack, available, cached_by_packs, load_pack, visible

_PREFIX = 2000
_MIN_LETTERS = 8
_CONFIDENT_LETTERS = 24
_CONFIDENT_PERCENT = 80
_CONFIDENT_SCORE = 500
_PRESENT_PERCENT = 20
_FEW_WORDS = 8
_HINT_SHARE = 0.3
_ENGLISH_SHARE = 0.15
_WORD_LIST_SHARE = 0.2
_WORD_LIST_MAJORITY = 0.4

# Addresses, links and codes belong to no language. ASCII only, as Thai and Chinese put no space around them.
_TOKEN = re.compile(r"(?<![A-Za-z])(?:[A-Za-z]+[0-9@._:/%+=?&-]|[0-9])[A-Za-z0-9@._:/%+=?&-]*")  # More than letters.
_NOT_A_WORD = re.compile(r"[0-9@]|://|\.[a-z]{2}")
_WORD = re.compile(r"(?:[^\W\d_]+|[\u0900-\u0963\u0e31-\u0e4e]+)+")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_HAN = re.compile("[\u3400-\u9fff]{2}")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")

_HAN_CODES = frozenset({"zh", "zh-Hant", "ja", "un"})
_TAGS = {"iw": "he", "jw": "jv", "zh-Hant": "zh"}
_MALAY = {"id", "ms"}  # A few sentences do not tell Indonesian from Malay.
_ALIASES = {"nb": "no", "fil": "tl", "iw": "he", "in": "id"}
# Constructed, dead and close-to-English languages, which the detector picks for short text in common ones.
_IMPLAUSIBLE = frozenset({"un", "xx", "tlh", "zzp", "ia", "ie", "vo", "la", "sco", "sa", "xx-Bugi", "xx-Goth"})


class _Sample:
    """The words at the start of a text, and what the detector makes of them."""

    def __init__(self, text: str) -> None:
        prose = _TOKEN.sub(lambda token: " " if _NOT_A_WORD.search(token[0]) else token[0], visible(text[:_PREFIX]))
        self.words: list[str] = _WORD.findall(prose.lower())
        # A Chinese, Japanese or Korean syllable is worth three letters.
        self.letters = sum(map(len, self.words)) + 2 * len(_DENSE.findall(prose))
        self.reliable, _, details = pycld2.detect(prose, isPlainText=True)
        if details[0][1] == "un":
            self.reliable = False
            _, _, details = pycld2.detect(prose, isPlainText=True, bestEffort=True)
        _, code, _, self.score = details[0]
        self.percents = {_TAGS.get(code, code): percent for _, code, percent, _ in reversed(details) if percent}
        self.language: str | None = _TAGS.get(code, code)
        # The detector wavers over a few Han characters, but Japanese or Korean would hold its own letters too.
        if not self.reliable and _HAN.search(prose) and not _KANA_OR_HANGUL.search(prose) and code in _HAN_CODES:
            self.language, self.reliable = "zh", True
        elif code in _IMPLAUSIBLE:
            self.language, self.reliable = None, False

    def hits(self, pack: Pack | None) -> int:
        """Count the words that are in the pack's word list."""
        return sum(map(pack.words.__contains__, self.words)) if pack else 0


def detect_language(text: str, hint: str | None = None) -> str | None:
    """Return the language of a text as a BCP 47 tag, or None when the text is too short or unclear.

    `hint` is the locale that the text is expected in. It only breaks near ties.
    """
    return _language_of(text[:_PREFIX], _language(hint) if hint else None)


@cached_by_packs
def _language_of(opening: str, hint: str | None) -> str | None:
    sample = _Sample(opening)
    if sample.letters < _MIN_LETTERS:
        return None
    for pack in _listed_only():
        if _fits_word_list(sample, pack, hinted=pack.locale == hint):
            return pack.locale
    if sample.language is not None and (sample.language == hint or {sample.language, hint} == _MALAY):
        return hint
    support = sample.hits(load_pack(sample.language)) if sample.language else 0
    own = sample.hits(load_pack(hint)) if hint and hint in known_languages() else 0
    length = len(sample.words)
    if own > support and (not sample.reliable or (length <= _FEW_WORDS and own >= _HINT_SHARE * length)):
        return hint
    return sample.language if sample.reliable or support else None


def same_language(a: str, b: str) -> bool:
    """Tell whether two tags name one language. Regions are ignored, but `hi` and `hi-Latn` differ."""
    return _language(a) == _language(b)


def in_locale(text: str, locale: str) -> bool | None:
    """Tell whether a text is at least partly in a locale's language, or return None when that is not clear.

    False needs a full sentence that is plainly in another language, so misspelt or mixed text is not flagged.
    """
    language, detected = _language(locale), detect_language(text, locale)
    if detected == language:
        return True
    if detected is None:
        return None
    sample = _Sample(text)
    if sample.percents.get(language, 0) >= _PRESENT_PERCENT:
        return True
    pack = load_pack(language)
    if pack is None and language not in known_languages():
        return None
    if language in sample.percents or (pack and not pack.words.isdisjoint(sample.words)):
        return None
    # Mixed text borrows English nouns freely; only English grammar words show that the sentence itself is English.
    if detected == "en" and sample.hits(load_pack("en")) < _ENGLISH_SHARE * len(sample.words):
        return None
    confident = (
        sample.reliable
        and sample.percents.get(detected, 0) >= _CONFIDENT_PERCENT
        and sample.score >= _CONFIDENT_SCORE
        and sample.letters >= _CONFIDENT_LETTERS
    )
    return False if confident else None


def _fits_word_list(sample: _Sample, pack: Pack, *, hinted: bool) -> bool:
    """Weigh a word list against the detector. Romanised text borrows freely from English, so a small share will do."""
    own = sample.hits(pack)
    if not own:
        return False
    weight = own + sum(word in pack.shared_words for word in sample.words) / 2
    if sample.reliable and sample.language != "en" and sample.score >= _CONFIDENT_SCORE:
        return own > 1 and weight >= _WORD_LIST_MAJORITY * len(sample.words)
    return (weight > 1 or hinted or not sample.reliable) and weight >= _WORD_LIST_SHARE * len(sample.words)


@lru_cache(maxsize=512)
def _language(tag: str) -> str:
    """Reduce a tag to its language, keeping `Latn` only where it marks a romanisation."""
    language, *rest = tag.lower().split("-")
    language = _ALIASES.get(language, language)
    if rest[:1] != ["latn"]:
        return language
    usual = langcodes.Language.get(language).maximize().script
    return language if usual == "Latn" or language == "sr" else f"{language}-Latn"


@cache
def known_languages() -> frozenset[str]:
    """Return the tags of the languages that the detector can name."""
    codes = dict(pycld2.LANGUAGES)
    return frozenset(_TAGS.get(codes[name], codes[name]) for name in pycld2.DETECTED_LANGUAGES)


@cached_by_packs
def _listed_only() -> tuple[Pack, ...]:
    """Return the packs of languages that the detector lacks, which only their word lists can identify."""
    tags = (tag for tag in available() if tag.endswith("-Latn") or tag.partition("-")[0] not in known_languages())
    return tuple(filter(None, map(load_pack, tags)))
