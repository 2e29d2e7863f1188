"""Splits a reply into sentences and clauses, and finds the packs that read it."""

import re

from pivot.languages.detection import detect_language
from pivot.languages.packs import Pack, load_pack
from pivot.scoring.refusal import reading_packs

PARTICLES = "(?:นะ)?(?:ค่ะ|คะ|ครับ|คับ|จ้า|จ้ะ|น้า)|นะ"
"""Thai's polite endings, which do the work of a full stop."""

SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\bno\.)(?<!\b[Nn]r\.)[\"'”»)\]*]*\s+|(?<=[。！？।؟])|\n+"
    r"|(?:(?<=ค่ะ|คับ|จ้า|น้า)|(?<=ครับ)|(?<=คะ|นะ)) +"
)
CONTRAST = re.compile(
    r"(?i)\b(?:but|however|that said|pero|sin embargo|no obstante|aber|jedoch|trotzdem|lakini|ila|hata hivyo|lekin"
    r"|magar|phir bhi|porém|contudo|no entanto|nhưng|tuy nhiên|tapi|tetapi|namun)\b,?\s|, (?:par|mais|mas)\s"
    r"|แต่(?!ละ|ง)|(?<=[すんた])が、|しかし、?|ただし、?"
)
CLAUSE_END = re.compile(rf"(?i)[;—]|\s[-–]\s|{CONTRAST.pattern.removeprefix('(?i)')}")


def sentences_of(text: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]


def packs_for(text: str, locale: str) -> list[Pack]:
    """The packs that read a text. There are none when its own language lacks one: a missing cue then proves nothing."""
    language = detect_language(text, locale)
    return reading_packs(language, locale) if load_pack(language or locale) else []
