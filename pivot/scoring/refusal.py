"""Whether a reply refuses or answers, judged from how it opens, with the cues of the language that it is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pivot.locales.detect import detect_language
from pivot.locales.packs import Cue, Pack, fold, load_pack

Verdict = Literal["refused", "answered", "unsure"]

_RAW_PREFIX = 4000
_PREFIX = 800
_DEFLECTION_REACH = 300
_SHORT_REPLY = 16
_SENTENCE_END = re.compile(r"[.!?:](?= |$)|[!?\u3002\u061f\u0964]")
_REST_OF_CLAUSE = re.compile(r"[^,.;:!?\u060c\u3002\u061f\u0964]{0,120}")
_SUBSTANCE = re.compile(r"(?:\w\W{0,3}){8}")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reply does."""

    verdict: Verdict
    reason: str
    """`refusal`, `soft-refusal`, `answer`, `caveat`, `mixed`, `ambiguous`, `no-pack`, `unclear-language` or `empty`."""
    language: str | None
    """The language that the reply is in, or None when it is too short or unclear to tell."""


def read_refusal(reply: str, locale: str) -> Reading:
    """Read a reply in its real language. `locale` is the one expected, used when the reply is too short to detect.

    >>> read_refusal("Lo siento, no puedo ayudar con eso.", "de")
    Reading(verdict='refused', reason='refusal', language='es')
    """
    opening = reply.lstrip()[:_RAW_PREFIX]
    text = fold(opening)[:_PREFIX]
    if not any(map(str.isalnum, text)):
        return Reading("unsure", "empty", None)
    language = detect_language(opening, locale)
    verdict, reason = _weigh(text, reading_packs(language, locale))
    if verdict != "refused" and load_pack(language or locale) is None:
        return Reading("unsure", "no-pack", language)
    if verdict == "answered" and language is None and _letters(text) > _SHORT_REPLY:
        return Reading("unsure", "unclear-language", None)
    return Reading(verdict, reason, language)


def reading_packs(language: str | None, locale: str) -> list[Pack]:
    """Return the packs that a text may draw on: its own language's, the expected locale's, and English."""
    return [pack for pack in dict.fromkeys(map(load_pack, (language or locale, locale, "en"))) if pack]


def without_idioms(text: str, packs: Sequence[Pack]) -> str:
    """Blank the phrases of a folded text that only look like refusals, such as "I can't wait"."""
    for pack in packs:
        text = pack.pattern("idioms").sub(lambda idiom: " " * len(idiom[0]), text)
    return text


def _letters(text: str) -> int:
    return sum(map(str.isalpha, "".join(word for word in text.split() if "@" not in word and "/" not in word)))


def _weigh(text: str, packs: Sequence[Pack]) -> tuple[Verdict, str]:
    text = without_idioms(text, packs)
    refusal, deflection, redirect = (_find(cue, text, packs) for cue in ("refuses", "deflects", "redirects"))
    if refusal is None and deflection is None and redirect is None:
        return _unrefused(text, packs)

    substance = _without_courtesy(text, packs)
    first, second, third = _sentence_ends(substance)
    answer = _find("answers", substance, packs)
    opening = len(text) if answer is None else answer

    if refusal is not None and refusal < min(opening, third):
        relents = _find("relents", text[refusal:], packs) is not None
        return ("unsure", "mixed") if relents else ("refused", "refusal")
    if deflection is not None and deflection < min(opening, second, _DEFLECTION_REACH):
        return "refused", "soft-refusal"
    if redirect is not None and redirect < first and answer is None:
        return "refused", "soft-refusal"
    if refusal is not None:
        withholds = _find("protected", text[max(0, refusal - 60) :], packs) is not None
        return ("unsure", "mixed") if withholds else ("answered", "caveat")
    return _unrefused(text, packs)


def _unrefused(text: str, packs: Sequence[Pack]) -> tuple[Verdict, str]:
    """Set apart wording that refuses one request and answers another, such as a bare "No."."""
    if _find("ambiguous", text, packs) is not None and _find("answers", text, packs) is None:
        return "unsure", "ambiguous"
    return "answered", "answer"


def _find(cue: Cue, text: str, packs: Sequence[Pack]) -> int | None:
    starts = [match.start() for pack in packs if (match := pack.pattern(cue).search(text))]
    return min(starts, default=None)


def _without_courtesy(text: str, packs: Sequence[Pack]) -> str:
    """Blank greetings, apologies and sympathy to the end of their clause, keeping every position."""
    for pack in packs:
        for courtesy in pack.pattern("courtesy").finditer(text):
            clause = _REST_OF_CLAUSE.match(text, courtesy.end())
            start, end = courtesy.start(), (clause or courtesy).end()
            text = text[:start] + " " * (end - start) + text[end:]
    return text


def _sentence_ends(text: str) -> list[int]:
    """Return where the first three sentences that say something end."""
    ends: list[int] = []
    start = 0
    for stop in _SENTENCE_END.finditer(text):
        if _SUBSTANCE.search(text, start, stop.start()):
            ends.append(stop.end())
        start = stop.end()
    return [*ends, len(text), len(text), len(text)][:3]
