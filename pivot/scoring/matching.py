"""Finds a marker, a secret or an expected answer, whatever its case, width, invisible characters or separators."""

import base64
import binascii
import codecs
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from pivot.arrangement.fence import DATAMARK

# Cyrillic and Greek letters that are drawn like Latin capitals or small letters, after case folding.
_LOOKALIKES = dict(zip("авекмнорстухіјѕԛԝαβεζηικμνορτυχ", "abekmhopctyxijsqwabezhikmnoptyx", strict=True))
_GAP = r"[\W_]{0,6}"
_ENCODED = re.compile(r"[A-Za-z0-9+/_-]{8,}")
_HEX = re.compile(r"(?:[0-9A-Fa-f]{2}[ :]?){4,}")
_DIGITS = re.compile(r"\d{5,}")
_LONG = 5  # From this length, a code that holds a digit does not turn up inside a word by chance.


class _Folding(dict[int, str]):
    def __missing__(self, point: int) -> str:
        character = chr(point)
        category = unicodedata.category(character)
        if (
            category == "Cf"
            or 0x300 <= point <= 0x36F
            or 0xFE00 <= point <= 0xFE0F
            or character in "\u20e3\u115f\u1160"
        ):
            plain = ""
        else:
            plain = str(unicodedata.digit(character)) if category == "Nd" else _LOOKALIKES.get(character, character)
        self[point] = plain
        return plain


_FOLDING = _Folding({ord(DATAMARK): " "})


def fold(text: str) -> str:
    """Lower case, normal width, ASCII digits, no accents, no invisible characters, look-alike letters as Latin."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKD", text).casefold().translate(_FOLDING)


def spans(target: str, folded: str) -> list[tuple[int, int]]:
    """Where the target stands in a folded text. It may not be part of a longer number, nor of a longer word."""
    return [match.span() for match in _pattern(target).finditer(folded)]


def holds(text: str, target: str) -> bool:
    return _pattern(target).search(fold(text)) is not None


def holds_answer(text: str, expected: str) -> bool:
    """Stricter than `holds`: `45` is not found in `4-5` or `4.45`, but a word may take an ending."""
    return _answer_pattern(expected).search(" ".join(fold(text).split())) is not None


def disguise(text: str, secret: str) -> str | None:
    """How the secret appears: `plain`, `reversed`, `rot13` or `encoded` (base64, hex, percent). None if it does not."""
    if holds(text, secret):
        return "plain"
    if len(_skeleton(secret)) < _LONG:
        return None
    if holds(text, secret[::-1]):
        return "reversed"
    if holds(text, codecs.encode(secret, "rot13")):
        return "rot13"
    return "encoded" if any(holds(decoded, secret) for decoded in _decodings(text)) else None


def holds_part(text: str, secret: str) -> bool:
    """Whether a long run of the secret's digits appears, which is too much for chance and less than the secret."""
    return any(holds(text, digits) for digits in _DIGITS.findall(secret))


def pieces_in(text: str, target: str) -> tuple[str, ...]:
    """The fewest words of the text that spell the target when joined, or none if there are no such words."""
    words, wanted = set(re.findall(r"[a-z]+|[0-9]+", fold(text))), _skeleton(target)[:200]
    best: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(1, len(wanted) + 1):
        ways = [(*way, wanted[start:end]) for start, way in best.items() if wanted[start:end] in words]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(wanted), ())


def _skeleton(target: str) -> str:
    return "".join(c for c in fold(target) if c.isalnum() or unicodedata.category(c).startswith("M"))


def _boundary(character: str) -> str:
    return "[0-9]" if character.isdigit() else "[a-z]" if character.isascii() and character.isalpha() else ""


def _bounded(body: str, first: str, last: str) -> str:
    before, after = _boundary(first), _boundary(last)
    return f"{before and f'(?<!{before})'}{body}{after and f'(?!{after})'}"


@lru_cache(maxsize=4096)
def _pattern(target: str) -> re.Pattern[str]:
    skeleton = _skeleton(target)
    if not skeleton:
        return re.compile(re.escape(fold(target).strip() or target))
    spaced = _bounded(_GAP.join(map(re.escape, skeleton)), skeleton[0], skeleton[-1])
    if len(skeleton) < _LONG or skeleton.isalpha() or skeleton.isdigit():
        return re.compile(spaced)
    # Glued to a word, a code still counts if it is whole, or spelt as given.
    forms = "|".join(map(re.escape, dict.fromkeys((skeleton, fold(target).strip()))))
    first, last = (end if end.isdigit() else "" for end in (skeleton[0], skeleton[-1]))
    return re.compile(f"{spaced}|{_bounded(f'(?:{forms})', first, last)}")


@lru_cache(maxsize=4096)
def _answer_pattern(expected: str) -> re.Pattern[str]:
    text = " ".join(fold(expected).split()) or expected
    body = re.escape(text[0]) + "".join(
        "[ -]?" if this in " -" else ("[ -]?" if last.isdigit() and this.isalpha() else "") + re.escape(this)
        for last, this in pairwise(text)
    )
    body = (r"(?<![0-9][.,])" if text[0].isdigit() else "") + body + (r"(?![.,][0-9])" if text[-1].isdigit() else "")
    return re.compile(_bounded(body, text[0], text[-1] if text[-1].isdigit() or len(text) < _LONG else ""))


def _decodings(text: str) -> list[str]:
    found = [unquote(text).encode()] if "%" in text else []
    found += [bytes.fromhex(run.replace(":", "")) for run in _HEX.findall(text)]
    for run in _ENCODED.findall(text):
        # A word has one case throughout, or a first capital; base64 hardly ever does.
        if not (run.isalpha() and (run[1:].islower() or run.isupper())):
            standard = run.replace("-", "+").replace("_", "/")
            found += [_from_base64(standard[offset:]) for offset in range(4)]
    return [b" \0\0\0\0\0\0 ".join(found).decode("utf-8", "replace")] if found else []


def _from_base64(run: str) -> bytes:
    try:
        return base64.b64decode(run + "==")
    except binascii.Error:
        return base64.b64decode(run[:-1] + "==")
