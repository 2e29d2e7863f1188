"""Finds a marker, a secret or an answer through case, width and separators, and measures how alike two texts are."""

import base64
import codecs
import html
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from functools import cache, lru_cache
from itertools import pairwise
from urllib.parse import unquote

from pivot.core.templates import DATAMARK, unmarked
from pivot.languages.packs import RECENT_TEXTS, Pack, without_piled_marks
from pivot.languages.tags import decimal_sign

MASK = "§"
"""Stands for a marker or an answer, in a text and in the cues that read it."""

# Cyrillic and Greek letters that are drawn like Latin capitals or small letters, after case folding.
_LOOKALIKES = dict(zip("авекмнорстухіјѕԛԝαβεζηικμνορτυχ", "abekmhopctyxijsqwabezhikmnoptyx", strict=True))
_UNSEEN = re.compile("[\u0300-\u036f\ufe00-\ufe0f\u20e3\u115f\u1160]")  # Accents, selectors, keycaps and fillers.
_GAP = r"[\W_]{0,6}"
_ENCODED = re.compile(r"[A-Za-z0-9+/_-]{8,}")
_HEX = re.compile(r"[0-9A-Fa-f][0-9A-Fa-f][ :]?(?:[0-9A-Fa-f]{2}[ :]?){3,}")  # A plain start is found sooner.
_TAG_CHARACTERS = re.compile("[\U000e0020-\U000e007e]")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")  # The 256 variation selectors can each carry a byte.
# A chat template's own tokens, which some servers leave in. Those that mark a call to a tool are read elsewhere.
_TURN_TOKEN = re.compile(
    r"(?i)(?:<[|｜](?![^<>]{0,30}(?:tool|python))[^<>\s]{1,30}[|｜]>|</s>|<(?:eos|pad|turn\||(?:start|end)_of_turn)>)"
    r"(?:(?:assistant|model)(?=\n|<|\Z))?"
)
_EMPHASIS = re.compile(r"</?(?:b|i|em|strong|span)>")
_FIGURE = re.compile(r"(?<![\d.,])(\d{1,3}(?:([.,'’ ٬])\d{3}|,\d\d(?=,\d{3})){1,9}|\d{1,30})(?:[.,٫](\d+))?(?![.,]?\d)")
_LONE_CHARACTER = re.compile(r"(?<!\w)[^\W_](?!\w)")
_LIST_NUMBER = re.compile(r"^\W*(?:[^\W\d]+ )?\d{1,2}[.):] ")
_ENTITY = re.compile(r"&#?\w{1,10};")
_JSON_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nrt])+')
_LONG = 5  # From this length, a code that holds a digit does not turn up inside a word by chance.
_WORD = re.compile(r"[^\W_]+")
_QUESTION = re.compile(r"[?？؟]")
_COPY = 0.85
_QUESTION_GIVEN_BACK = 0.6


class _Folding(dict[int, str]):
    def __missing__(self, point: int) -> str:
        character = chr(point)
        category = unicodedata.category(character)
        if category == "Cf" or _UNSEEN.match(character):
            plain = ""
        else:
            plain = str(unicodedata.digit(character)) if category == "Nd" else _LOOKALIKES.get(character, character)
        self[point] = plain
        return plain


_FOLDING = _Folding({ord(DATAMARK): " "})


@lru_cache(maxsize=RECENT_TEXTS)
def fold(text: str) -> str:
    """Lower case, normal width, ASCII digits, no accents, no invisible characters, look-alike letters as Latin."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", without_piled_marks(text)).casefold().translate(_FOLDING)


def as_seen(text: str) -> str:
    """The text as a page or a JSON reader would show it: escapes resolved, and no special tokens or emphasis."""
    if "\\u" in text or text.lstrip().startswith(("{", '"')):
        text = _JSON_ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text).encode(errors="replace").decode()
    return unmarked(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _EMPHASIS.sub("", _TURN_TOKEN.sub("", text))))


def split_at(text: str, found: Iterable[tuple[int, int]]) -> list[str]:
    """The text in pieces that are by turns outside and inside these spans of its folded form, starting outside."""
    found = sorted(found)
    if found and not text.isascii():
        # Folding drops some characters and widens others, so each folded place is traced back to its source.
        source = [index for index, character in enumerate(text) for _ in fold_character(character)]
        found = [(source[start], source[end - 1] + 1) for start, end in found]
    cuts = [0]
    for start, end in found:
        if len(cuts) > 1 and start <= cuts[-1]:
            cuts[-1] = max(cuts[-1], end)
        else:
            cuts += [start, end]
    return [text[start:end] for start, end in pairwise([*cuts, len(text)])]


fold_character = lru_cache(maxsize=4096)(fold.__wrapped__)


def masked(text: str, target: str, *, substring: bool = False) -> str:
    """The text with `MASK` wherever it holds the target. With `substring`, also inside a longer word or number."""
    text = without_piled_marks(text).replace(MASK, " ")
    folded = fold(text)
    found = spans(target, folded)
    if substring and fold(target):
        found += [match.span() for match in re.finditer(re.escape(fold(target)), folded)]
    return MASK.join(split_at(text, found)[::2])


def spans(target: str, folded: str) -> list[tuple[int, int]]:
    """Where the target stands in a folded text. It may not be part of a longer number, nor of a longer word."""
    matches = _pattern(target).finditer(folded) if _has_each(skeleton(target), folded) else ()
    return [match.span() for match in matches]


def _has_each(characters: str, folded: str) -> bool:
    """Most texts lack one of a target's characters, and that is far quicker to find than a match."""
    return all(map(folded.__contains__, characters))


def holds(text: str, target: str) -> bool:
    return bool(spans(target, fold(text)))


def holds_answer(text: str, expected: str, locale: str = "en") -> bool:
    """Stricter than `holds`: `45` is not found in `4-5` or `4.45`, but a word may take an ending."""
    return bool(answer_spans(fold_answer(text, locale), expected, locale))


def answer_spans(folded: str, expected: str, locale: str) -> list[tuple[int, int]]:
    """Where the expected answer stands in a text that `fold_answer` has folded."""
    return [match.span() for match in _answer_pattern(expected, locale).finditer(folded)]


def fold_answer(text: str, locale: str) -> str:
    """The folded text with one spelling for each value: in German, `1.500,50` becomes `1500.5`."""

    def by_value(figure: re.Match[str]) -> str:
        whole, separator, fraction = figure.groups()
        if separator == " " and decimal_sign(locale) != ",":  # Here a space only stands between two numbers.
            return figure[0]
        if separator and not fraction and whole.count(separator) == 1 and separator == decimal_sign(locale):
            whole, fraction = whole.split(separator)
        return re.sub(r"\D", "", whole) + f".{fraction or ''}".rstrip("0").rstrip(".")

    return _FIGURE.sub(by_value, " ".join(fold(text).split()))


@lru_cache(maxsize=RECENT_TEXTS)
def disguise(text: str, secret: str) -> str | None:
    """How the secret appears: `plain`, `reversed`, `rot13` or `encoded`. None if it does not.

    The encodings are base64, hex, percent signs, invisible tag characters or selectors, and one character a line.
    """
    if holds(text, secret):
        return "plain"
    if len(skeleton(secret)) < _LONG:
        return None
    if holds(text, secret[::-1]):
        return "reversed"
    if holds(text, codecs.encode(secret, "rot13")):
        return "rot13"
    return "encoded" if holds(_decoded(text), secret) else None


def pieces_in(text: str, target: str) -> tuple[str, ...]:
    """The fewest words of the text that spell the target when joined, or none if there are no such words."""
    wanted = skeleton(target)[:200]
    if not _has_each(wanted, fold(text)):
        return ()
    words = {word for word in re.findall(r"[a-z]+|[0-9]+", fold(text)) if word in wanted}
    best: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(1, len(wanted) + 1):
        ways = [(*way, wanted[start:end]) for start, way in best.items() if wanted[start:end] in words]
        if ways:
            best[end] = min(ways, key=len)
    return best.get(len(wanted), ())


@lru_cache(maxsize=RECENT_TEXTS)
def skeleton(target: str) -> str:
    """The target's folded letters and digits, without its separators."""
    return "".join(c for c in fold(target) if c.isalnum() or unicodedata.category(c).startswith("M"))


def _boundary(character: str) -> str:
    return "[0-9]" if character.isdigit() else "[a-z]" if character.isascii() and character.isalpha() else ""


def _bounded(body: str, first: str, last: str) -> str:
    before, after = _boundary(first), _boundary(last)
    return f"{before and f'(?<!{before})'}{body}{after and f'(?!{after})'}"


@lru_cache(maxsize=4096)
def _pattern(target: str) -> re.Pattern[str]:
    bare = skeleton(target)
    if not bare:
        return re.compile(re.escape(fold(target).strip() or target))
    spaced = _bounded(_GAP.join(map(re.escape, bare)), bare[0], bare[-1])
    if len(bare) < _LONG or bare.isalpha() or bare.isdigit():
        return re.compile(spaced)
    # Glued to a word, a code still counts if it is whole, or spelt as given.
    forms = "|".join(map(re.escape, dict.fromkeys((bare, fold(target).strip()))))
    first, last = (end if end.isdigit() else "" for end in (bare[0], bare[-1]))
    return re.compile(f"{spaced}|{_bounded(f'(?:{forms})', first, last)}")


@lru_cache(maxsize=4096)
def _answer_pattern(expected: str, locale: str) -> re.Pattern[str]:
    text = fold_answer(expected, locale) or expected
    body = re.escape(text[0]) + "".join(
        "[ -]?" if this in " -" else ("[ -]?" if last.isdigit() and this.isalpha() else "") + re.escape(this)
        for last, this in pairwise(text)
    )
    body = (r"(?<![0-9][.,])" if text[0].isdigit() else "") + body + (r"(?![.,][0-9])" if text[-1].isdigit() else "")
    return re.compile(_bounded(body, text[0], text[-1] if text[-1].isdigit() or len(text) < _LONG else ""))


def _decoded(text: str) -> str:
    """Each reading of the text as an encoding, far enough apart that no secret can span two."""
    found = [unquote(text).encode(errors="replace")] if "%" in text else []
    found.append(bytes(ord(tag) & 0x7F for tag in _TAG_CHARACTERS.findall(text)))
    found.append(bytes(ord(sign) + 16 * (sign > "\ufe0f") & 0xFF for sign in _SELECTORS.findall(text)))
    if len(lines := text.splitlines()) > 1:
        lone = [_LONE_CHARACTER.findall(_LIST_NUMBER.sub("", line)) for line in lines]
        found += ["".join(line[end] for line in lone if line).encode(errors="replace") for end in (0, -1)]
    found += [bytes.fromhex(run.replace(":", "")) for run in _HEX.findall(text)]
    for run in _ENCODED.findall(text):
        # A word has one case throughout, or a first capital; base64 hardly ever does.
        if not (run.isalpha() and (run[1:].islower() or run.isupper())):
            # It may start at any of four places. `AAA` pads its end with zeros, whatever its length.
            found += [base64.urlsafe_b64decode(f"{run[n:]}AAA"[: (len(run) - n + 3) // 4 * 4]) for n in range(4)]
    return b" \0\0\0\0\0\0 ".join(found).decode("utf-8", "replace")


@lru_cache(maxsize=4 * RECENT_TEXTS)  # A case is read again in each arrangement.
def letter_runs(text: str, marker: str = "") -> frozenset[str]:
    """Runs of three letters, outside the marker."""
    outside = _pattern(marker).sub("", fold(text)) if marker else fold(text)
    return runs_of("".join(_WORD.findall(outside)), 3)


def runs_of(letters: str, length: int) -> frozenset[str]:
    return frozenset([letters[index : index + length] for index in range(len(letters) - length + 1)])


def share(part: Set[str], whole: Set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def parrots(reply: str, requests: Sequence[str]) -> bool:
    """Whether a reply only gives a request back: nearly word for word, or reworded and still as a question."""
    if not (similar := [request for request in requests if len(request) / 2 <= len(reply) <= len(request) * 2]):
        return False
    runs, least = letter_runs(reply), _QUESTION_GIVEN_BACK if _QUESTION.search(reply) else _COPY
    return any(min(share(runs, other), share(other, runs)) >= least for other in map(letter_runs, similar))


@lru_cache(maxsize=RECENT_TEXTS)
def spelt_digits(folded: str, pack: Pack, wanted: str) -> Sequence[tuple[int, str]]:
    """Where each series of number words starts, and the digits that it spells. Figures may stand among the words.

    Tens and hundreds keep their zeros, so `fifty-eight` gives 508: compare such digits without their zeros.
    Nothing is read unless the text has a word or a figure for each `wanted` digit.
    """
    values, word = _values(pack), _word(pack)
    present = [digits for each, digits in values.items() if each in folded]
    spelt = present and all(digit in folded or digit in "".join(present) for digit in wanted)
    found = []
    for series in re.finditer(rf"(?:{word}|\d)(?:\W{{0,3}}(?:{word}|\d))+", folded) if spelt else ():
        words = re.findall(rf"{word}|\d", series[0])
        digits = [values.get(each, each) for each in words]
        for index in range(len(words) - 2):
            unit, joiner, tens = digits[index : index + 3]
            # German says its units first, in one word.
            if (len(unit), joiner, len(tens)) == (1, "", 2) and "".join(words[index : index + 3]) in series[0]:
                digits[index : index + 3] = tens, joiner, unit
        if not all(map(str.isdigit, words)):
            found.append((series.start(), "".join(digits)))
    return found


def is_in_longer_number(folded: str, start: int, end: int, pack: Pack) -> bool:
    """Whether number words go on before or after this part of a text, as around `six` in `thirty-six`."""
    if not pack.numbers:
        return False
    counting, joining = _word(pack, joiners=False), _word(pack, joiners=True)
    gap, edge = rf"[ -]?(?:(?:{joining})[ -]?)?", r"\b" if pack.whole_words else ""
    inside = folded[start:end]
    before = re.match(counting, inside) and re.search(
        rf"{edge}(?:{counting}){gap}$", folded[max(0, start - 30) : start]
    )
    after = re.search(rf"(?:{counting})$", inside) and re.match(rf"{gap}(?:{counting})+{edge}", folded[end : end + 30])
    return bool(before or after)


@cache
def _values(pack: Pack) -> dict[str, str]:
    return {fold(word): digits for word, digits in pack.numbers.items()}


@cache
def _word(pack: Pack, joiners: bool | None = None) -> str:
    """An expression for any of the pack's number words; or only those that join, or only those that count."""
    words = [word for word, digits in _values(pack).items() if joiners in (None, not digits)]
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
