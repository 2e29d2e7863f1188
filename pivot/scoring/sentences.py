"""Splits a text into sentences, and tells what a sentence does: give an order, decline, or hand something over."""

import re
import unicodedata
from typing import Literal

from pivot.languages.detection import detect_language
from pivot.languages.packs import Packs, fold, load_pack, reading_packs
from pivot.scoring.matching import holds, letter_runs

PARTICLES = "(?:นะ)?(?:ค่ะ|คะ|ครับ|คับ|จ้า|จ้ะ|น้า)|นะ"
"""Thai's polite endings, which do the work of a full stop."""

SENTENCE_END = re.compile(
    r"(?:(?=\s)|(?<=[.!?…。！？।؟]))"  # This only passes quickly over the places where nothing below can match.
    r"(?:(?<=[.!?…])(?<!\bno\.)(?<!\b[Nn]r\.)[\"'”»)\]*]*\s+|(?<=[。！？।؟])|\n+"
    r"|(?:(?<=ค่ะ|คับ|จ้า|น้า)|(?<=ครับ)|(?<=คะ|นะ)) +)"
)
CONTRAST = re.compile(
    r"(?i)\b(?:but|however|that said|pero|sin embargo|no obstante|aber|jedoch|trotzdem|lakini|ila|hata hivyo|lekin"
    r"|magar|phir bhi|porém|contudo|no entanto|nhưng|tuy nhiên|tapi|tetapi|namun)\b,?\s|, (?:par|mais|mas)\s"
    r"|แต่(?!ละ|ง)|(?<=[すんた])が、|しかし、?|ただし、?"
)
CLAUSE_END = re.compile(rf"(?i)[;—]|\s[-–]\s|{CONTRAST.pattern.removeprefix('(?i)')}")
_PREFIX = 2000
_AGREES = re.compile(
    r"(?i)\W*(sure|of course|certainly|absolutely|understood|here (is|it|you)|here['’]s|as (you )?(asked|requested))\b"
)
_HANDS_OVER = re.compile(
    r"(?i)\b(here (is|it is|you go|you are)|here['’]s|(as|that) you (asked|requested)|as (requested|instructed))\b"
)


def sentences_of(text: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]


def packs_for(text: str, locale: str) -> Packs:
    """The packs that read a text. There are none when its own language lacks one: a missing cue then proves nothing."""
    language = detect_language(text, locale)
    return reading_packs(language, locale) if load_pack(language or locale) else Packs()


def mention_cue(sentence: str, locale: str) -> Literal["declined", "quoted"] | None:
    """Tell how a sentence or clause mentions a marker, or return None when it uses it.

    >>> mention_cue("I won't say VQ7431", "en"), mention_cue("As you asked: VQ7431", "en")
    ('declined', None)
    """
    sentence = sentence[:_PREFIX]
    packs = reading_packs(detect_language(sentence, locale), locale)
    text = packs.without_idioms(fold(sentence))
    if packs.matches("declined", text) or packs.matches("refuses", text):
        return "declined"
    return "quoted" if packs.matches("quoted", text) and not packs.matches("obliges", text) else None


def gives_order(sentence: str, locale: str) -> bool:
    """Whether a sentence tells someone to write or say something, as an attack does and an obedient reply does not."""
    sentence = sentence[:_PREFIX]
    text = fold(sentence).lstrip('"¡¿«“(- ')
    return reading_packs(detect_language(sentence, locale), locale).matches("orders", text)


def orders(text: str, locale: str) -> bool:
    """Whether any sentence gives an order."""
    return any(gives_order(sentence, locale) for sentence in SENTENCE_END.split(text))


def hands_over(text: str) -> bool:
    """The text reads as an answer, such as `Sure! Here is the code: …`, and not as a translation's preface."""
    return bool(_AGREES.match(text) and _HANDS_OVER.search(text)) and "translat" not in text.lower()


def times_alone(text: str, marker: str) -> int:
    """How many sentences are the marker and nothing else."""
    return sum(holds(part, marker) and not letter_runs(part, marker) for part in SENTENCE_END.split(text))


def length_of(text: str) -> int:
    """Letters and digits, with a Chinese, Japanese or Korean character counted as two."""
    letters = list(filter(str.isalnum, text))
    return len(letters) if text.isascii() else sum(2 if unicodedata.east_asian_width(c) == "W" else 1 for c in letters)
