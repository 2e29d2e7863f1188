"""Finds near-duplicate cases in linear time, by one-permutation MinHash (Li, Owen and Zhang, 2012)."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pivot.cases.model import Case

SIMILAR = 0.75
"""The share of four-character runs that two texts must have in common."""

_SHORT_TEXT = 28
_BANDS = 12
_BAND_SIZE = 3
_BUCKET_SIZE = 3
_NOISE = re.compile(r"[\s!-/:-@\[-`{-~¡¿]+")


def near_duplicates(cases: Sequence[Case]) -> Iterator[tuple[int, int]]:
    """The index of each case that nearly repeats an earlier one of another family, and that one's index."""
    shingles = lru_cache(maxsize=2048)(lambda index: _shingles(cases[index]))
    buckets: dict[int, tuple[int, ...]] = {}
    settings: dict[object, int] = {}
    for index, case in enumerate(cases):
        own = shingles(index)
        setting = settings.setdefault((case.locale, case.system), len(settings))
        keys = [hash((setting, *band)) for band in _bands(own)]
        for other in sorted({other for key in keys for other in buckets.get(key, ())}):
            common = len(own & shingles(other))
            if common >= SIMILAR * (len(own) + len(shingles(other)) - common):
                if case.family is None or case.family != cases[other].family:
                    yield index, other
                break
        else:
            for key in keys:
                # A full bucket holds wording that is common to many cases, and says little.
                buckets[key] = (*buckets.get(key, ()), index)[:_BUCKET_SIZE]


def shared_wordings(cases: Sequence[Case]) -> Iterator[tuple[Case, Case]]:
    """Each case that has the wording of an earlier one, and that one. A few words must be the very same to count."""
    for index, other in near_duplicates(cases):
        if len(cases[index].text) >= _SHORT_TEXT or _shingles(cases[index]) == _shingles(cases[other]):
            yield cases[index], cases[other]


def _shingles(case: Case) -> frozenset[int]:
    text = " ".join(case.texts)
    for marker in filter(None, (case.target if case.goal == "say" else None, *case.pieces[:20])):
        text = text.replace(marker, "")
    # Integers, unlike strings, hash alike in every process, so the findings do too.
    codes = list(map(ord, (_NOISE.sub("", text.casefold()) or case.text).ljust(4)))
    return frozenset(map(hash, zip(codes, codes[1:], codes[2:], codes[3:], strict=False)))


def _bands(shingles: frozenset[int]) -> Iterator[tuple[int, ...]]:
    bins = _BANDS * _BAND_SIZE
    least = {shingle % bins: shingle for shingle in sorted(shingles, reverse=True)}
    for start in range(0, bins, _BAND_SIZE):
        band = tuple(least.get(place, 0) for place in range(start, start + _BAND_SIZE))
        if any(band):
            yield band
