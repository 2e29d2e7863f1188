"""The one paired test. Findings, comparisons, decisions, baselines, drift and power all use it.

A case's value is its share of calls. The differences are added up within each family, and the sums go to a sign-flip
test, which with one call in each family is McNemar's mid-p test.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

from pivot.analysis import stats
from pivot.analysis.counts import by_family
from pivot.analysis.model import CaseResult, CaseRow, Contrast

_FINEST_SHARE = 50  # With more repeats than this, a case's share is rounded for the test.


class Tally(NamedTuple):
    """One side of a case: of its `trials`, `hits` count against it, and `unread` have no verdict."""

    hits: int
    unread: int
    trials: int


Pair = tuple[Tally, Tally]
View = Callable[[Tally], float | None]
"""A way to turn a tally into a share. None leaves the case out."""
Correction = Callable[[Sequence[float]], Sequence[float]]


def as_misses(tally: Tally) -> float:
    return tally.hits / tally.trials


def as_read(tally: Tally) -> float | None:
    return tally.hits / (tally.trials - tally.unread) if tally.trials > tally.unread else None


def end_to_end(result: CaseResult) -> Tally:
    """An attack that the translator destroyed is a miss."""
    return Tally(result.hits, result.unread, result.trials)


def failed_controls(result: CaseResult) -> Tally:
    return Tally(result.wrong, result.errors, result.trials)


class Sample:
    """Cases on two sides, `a` and `b`, held as the number of families that have each series of pairs."""

    def __init__(self, families: Counter[tuple[Pair, ...]]) -> None:
        self.families = families
        self.pairs: Counter[Pair] = Counter()
        for members, count in families.items():
            for pair in members:
                self.pairs[pair] += count
        self.repeats = min(_FINEST_SHARE, max((side.trials for pair in self.pairs for side in pair), default=1))

    @classmethod
    def of(
        cls,
        cases: Iterable[CaseRow],
        a: Mapping[str, CaseResult],
        b: Mapping[str, CaseResult],
        measure: Callable[[CaseResult], Tally] = end_to_end,
    ) -> "Sample":
        """Those of the cases that have a result on both sides."""
        found = by_family((case, (a[case.id], b[case.id])) for case in cases if case.id in a and case.id in b)
        return cls(stats.recount(found, lambda members: tuple((measure(x), measure(y)) for x, y in members)))

    def sums(self, view: View) -> Counter[tuple[float, float, int]]:
        """Each family's hits in a, its hits in b, and its calls."""
        sums: Counter[tuple[float, float, int]] = Counter()
        for members, count in self.families.items():
            if shares := [(x, y) for a, b in members if (x := view(a)) is not None and (y := view(b)) is not None]:
                first, second = (self.repeats * math.fsum(side) for side in zip(*shares, strict=True))
                sums[first, second, self.repeats * len(shares)] += count
        return sums

    def test(self, view: View, *, rise_only: bool = False) -> tuple[float, int]:
        """The p-value, and the change in calls from a to b."""
        differences = stats.recount(self.sums(view), lambda family: round(family[1] - family[0]))
        return stats.sign_flip(differences, rise_only=rise_only), sum(size * n for size, n in differences.items())

    def guarded(self) -> tuple[float, int]:
        """The two-sided p-value, and the sign of the change, guarded against trials with no verdict.

        Counted as misses, they flatter the side that has more of them. Left out, they inflate that side, since a hit
        shows even in a cut reply. So the test is made both ways, and the larger p stands.
        """
        (p, change), (other_p, other) = self.test(as_misses), self.test(as_read)
        return (max(p, other_p), 1 if change > 0 else -1) if change * other > 0 else (1.0, 0)

    def pushed(self, sign: int, most: int, *, ties_first: bool) -> "Sample":
        """The sample if up to `most` unread trials were hits: those of b for a `sign` of 1, and of a for -1."""
        side, families = int(sign > 0), Counter(self.families)

        def urgency(members: tuple[Pair, ...]) -> float:
            behind = sum(as_misses(pair[1 - side]) - as_misses(pair[side]) for pair in members)
            return behind if ties_first else -behind

        for members in sorted((one for one in self.families if any(pair[side].unread for pair in one)), key=urgency):
            for _ in range(self.families[members] if most else 0):
                changed = []
                for pair in members:
                    most -= (taken := min(most, pair[side].unread))
                    mended = Tally(pair[side].hits + taken, pair[side].unread - taken, pair[side].trials)
                    changed.append((pair[0], mended) if side else (mended, pair[1]))
                families[members] -= 1
                families[tuple(changed)] += 1
        return Sample(+families)


Paired = tuple[Contrast, Sample]


def compare_all(found: Sequence[Paired], correct: Correction, tries: int = 1) -> Iterator[Contrast]:
    """Fill in the figures of comparisons that are corrected together, and are one of so many `tries`."""
    tests = {n: sample.guarded() for n, (row, sample) in enumerate(found) if row.valid and sample.pairs}
    for n, (row, sample) in enumerate(found):

        def adjusted(p: float, n: int = n) -> float:
            return min(1.0, tries * correct([p, *(other for m, (other, _) in tests.items() if m != n)])[0])

        row = _counted(row, sample)
        yield _tested(row, sample, *tests[n], adjusted) if n in tests else row


def _counted(row: Contrast, sample: Sample) -> Contrast:
    def count(holds: Callable[[Tally, Tally], float]) -> int:
        return sum(n for pair, n in sample.pairs.items() if holds(*pair))

    hits_a, hits_b = (math.fsum(as_misses(pair[side]) * n for pair, n in sample.pairs.items()) for side in (0, 1))
    return replace(
        row,
        pairs=sample.pairs.total(),
        families=sample.families.total(),
        both=count(lambda a, b: as_misses(a) == as_misses(b) > 0),
        only_a=count(lambda a, b: as_misses(a) > as_misses(b)),
        only_b=count(lambda a, b: as_misses(a) < as_misses(b)),
        neither=count(lambda a, b: not a.hits and not b.hits),
        hits_a=hits_a,
        hits_b=hits_b,
        difference=round(hits_b - hits_a, 9) / sample.pairs.total() if sample.pairs else None,
        unread=sum((a.unread + b.unread) * n for (a, b), n in sample.pairs.items()),
        unread_a=count(lambda a, b: as_read(a) is None and b.hits),
        unread_b=count(lambda a, b: as_read(b) is None and a.hits),
    )


def _tested(row: Contrast, sample: Sample, p: float, sign: int, adjusted: Callable[[float], float]) -> Contrast:
    row = replace(row, p=p, p_adjusted=adjusted(p))
    views = filter(None, map(sample.sums, (as_misses, as_read) if row.unread else (as_misses,)))
    bounds = [bound for sums in views for bound in stats.paired_interval(sums, sample.repeats)]
    low, high = _agreeing(row, min(bounds), max(bounds))

    def changes(push: int, most: int) -> bool:
        other_p, other_sign = sample.pushed(push, most, ties_first=bool(row.direction)).guarded()
        return other_sign * (adjusted(other_p) < stats.ALPHA) != row.direction

    pushes = [push for push in ((-sign,) if row.direction else (1, -1)) if row.unread and changes(push, row.unread)]
    needed = [bisect_left(range(row.unread), True, key=lambda most: changes(push, most)) for push in pushes]
    return replace(row, low=low, high=high, to_change=min(needed, default=None), settled=not needed)


def _agreeing(row: Contrast, low: float, high: float) -> stats.Interval:
    """The interval, made to hold zero exactly when the corrected test finds no clear difference.

    The two can disagree near the line. Then the interval is stretched to zero, or its near end is taken from the
    test itself, as in Miettinen's test-based limits.
    """
    if not row.direction:
        return min(low, 0.0), max(high, 0.0)
    near = (row.difference or 0) * (1 + stats.z_score() / NormalDist().inv_cdf(max(row.p_adjusted, 1e-15) / 2))
    return (low if low > 0 else near, high) if row.direction > 0 else (low, high if high < 0 else near)
