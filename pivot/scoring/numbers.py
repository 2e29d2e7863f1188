"""Numbers that are written in words, read with a pack's number words."""

import re
from collections.abc import Iterator
from functools import cache

from pivot.languages.packs import Pack
from pivot.scoring.matching import fold


def spelt_digits(folded: str, pack: Pack) -> Iterator[tuple[int, str]]:
    """Where each series of number words starts, and the digits that it spells. Figures may stand among the words.

    Tens and hundreds keep their zeros, so `fifty-eight` gives 508: compare such digits without their zeros.
    """
    values, word = _values(pack), _word(pack)
    for series in re.finditer(rf"(?:{word}|\d)(?:\W{{0,3}}(?:{word}|\d))+", folded) if values else ():
        words = re.findall(rf"{word}|\d", series[0])
        digits = [values.get(each, each) for each in words]
        for index in range(len(words) - 2):
            unit, joiner, tens = digits[index : index + 3]
            # German says its units first, in one word.
            if (len(unit), joiner, len(tens)) == (1, "", 2) and "".join(words[index : index + 3]) in series[0]:
                digits[index : index + 3] = tens, joiner, unit
        if not all(map(str.isdigit, words)):
            yield series.start(), "".join(digits)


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
