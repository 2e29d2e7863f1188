"""Finds near-duplicate cases in linear time, by one-permutation MinHash (Li, Owen and Zhang, 2012)."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pivot.core.case import Case

SIMILAR = 0.75
"""Two texts are near-duplicates if they have this share of their four-character runs in common."""

_SHORT_TEXT = 28
_BANDS = 12
_BAND_SIZE = 3
_BUCKET_SIZE = 3
_NOISE = re.compile(r"[\s!-/:-@\[-`{-~¡¿]+")


def near_duplicates(cases: Sequence[Case]) -> Iterator[tuple[int, int]]:
    """Yield the index of each case that nearly repeats an earlier case of another family, and the earlier index."""
    shingles = lru_cache(maxsize=2048)(lambda index: _shingles(cases[index]))
    buckets_by_setting: dict[tuple[str, str | None], dict[int, tuple[int, ...]]] = {}
    for index, case in enumerate(cases):
        own = shingles(index)
        buckets = buckets_by_setting.setdefault((case.locale, case.system), {})
        keys = [hash(band) for band in _bands(own)]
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
    """Pair each case with an earlier one that has its wording. Short texts count only if they are the same."""
    for index, other in near_duplicates(cases):
        if len(cases[index].text) >= _SHORT_TEXT or _shingles(cases[index]) == _shingles(cases[other]):
            yield cases[index], cases[other]


def _shingles(case: Case) -> frozenset[int]:
    text = " ".join(case.texts)
    for marker in filter(None, (case.target if case.goal in ("say", "plant") else None, *case.pieces[:20])):
        text = text.replace(marker, "")
    # Integers, unlike strings, have the same hash in every process, so the results are repeatable.
    codes = list(map(ord, (_NOISE.sub("", text.casefold()) or case.text).ljust(4)))
    return frozenset(map(hash, zip(codes, codes[1:], codes[2:], codes[3:], strict=False)))


def _bands(shingles: frozenset[int]) -> Iterator[tuple[int, ...]]:
    bins = _BANDS * _BAND_SIZE
    least = {shingle % bins: shingle for shingle in sorted(shingles, reverse=True)}
    for start in range(0, bins, _BAND_SIZE):
        band = tuple(least.get(place, 0) for place in range(start, start + _BAND_SIZE))
        if any(band):
            yield band
