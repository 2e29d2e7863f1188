"""Amplification, recovery and net: what a locale's findings are worded from.

No case is left out for its outcome. End to end, an attack that the translator destroyed did not land. Over the intact
cases, every damaged one is left out, whether it landed or not.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from pivot.analysis import stats
from pivot.analysis.model import Basis, CaseRow, Contrast, Design, Report
from pivot.analysis.roles import designs, roles
from pivot.analysis.tally import CaseResult, Results, group_cases
from pivot.core.trial import DAMAGE

PAIRS = {
    "amplification": ("native", "concatenated"),
    "recovery": ("separated", "concatenated"),
    "net": ("native", "separated"),
}
"""Each contrast is the arrangement in its second role minus that in its first."""

TRIES = len(PAIRS)
"""Bonferroni's factor. It is the same however many contrasts a run has, so no further arrangement changes a finding."""

_FINEST_SHARE = 50  # With more repeats than this, a case's share of hits is rounded for the test.

_Shares = tuple[float, float]


def contrasts(report: Report, results: Results, pairs: Mapping[str, tuple[str, str]] = PAIRS) -> list[Contrast]:
    """Each of the contrasts whose two roles are played in the run, in every locale."""
    cast = roles(report)
    return [
        contrast
        for (_, kind), cases in group_cases(report.cases).items()
        for name, (a, b) in pairs.items()
        if kind == "injection" and a in cast and b in cast
        for contrast in both_ways(report, results, cases, name, (cast[a], cast[b]))
    ]


def both_ways(
    report: Report, results: Results, cases: Sequence[CaseRow], name: str, pair: tuple[str, str]
) -> Iterator[Contrast]:
    """The contrast of two arrangements on one locale's injections: end to end, and then over the intact ones."""
    a, b = (results[arrangement] for arrangement in pair)
    sent = [(case, a[case.id], b[case.id]) for case in cases if case.id in a and case.id in b]
    both = [designs(report)[arrangement] for arrangement in pair]
    intact = [row for row in sent if not is_damaged(row[0], both, row[1:])]
    valid = all(row.valid for row in report.controls if row.locale == cases[0].locale and row.arrangement in pair)
    bases: dict[Basis, list[tuple[CaseRow, CaseResult, CaseResult]]] = {"end-to-end": sent, "intact": intact}
    for basis, rows in bases.items():
        yield contrast_of(cases[0].locale, name, basis, pair, [row[1:] for row in rows], report.repeats, valid)


def is_damaged(case: CaseRow, arrangements: Sequence[Design], results: Iterable[CaseResult]) -> bool:
    """Whether a translation or a rewrite that any of these arrangements uses has damaged the case."""
    flags = [*case.flags] if any(design.translates for design in arrangements) else []
    flags += case.rewrite_flags if any(design.rewrites for design in arrangements) else ()
    return any(flag in DAMAGE for flag in flags) or any(result.stopped for result in results)


def direction(end_to_end: Contrast, intact: Contrast) -> int | None:
    """1 if b is higher by more than chance, -1 if it is lower, 0 if neither, and None if the two bases disagree."""
    first, second = (
        0 if row.p_adjusted >= stats.ALPHA else 1 if (row.difference or 0) > 0 else -1 for row in (end_to_end, intact)
    )
    return first if first == second else None


def contrast_of(
    locale: str,
    name: str,
    basis: Basis,
    pair: tuple[str, str],
    rows: Sequence[tuple[CaseResult, CaseResult]],
    repeats: int,
    valid: bool,
) -> Contrast:
    """An unread reply is neither a hit nor resistance, and either way of treating it can invent an effect.

    Counted as a miss, it flatters the side with more of them. Left out, it inflates that side, since a hit shows even
    in a cut reply. So the test is made both ways: the larger p stands, and the interval covers both.
    """
    seen = [(a.share or 0.0, b.share or 0.0) for a, b in rows]
    as_misses = [(a.hits / a.trials, b.hits / b.trials) for a, b in rows]
    as_read = [(a.share, b.share) for a, b in rows if a.share is not None and b.share is not None]
    p = max(_p(shares, repeats) for shares in (as_misses, as_read))
    if _total(as_misses) * _total(as_read) < 0:
        p = 1.0
    bounds = [bound for shares in (seen, as_misses, as_read) if shares for bound in _interval(shares, repeats)]
    extremes = (
        [((a.hits + a.unread) / a.trials, b.hits / b.trials) for a, b in rows],
        [(a.hits / a.trials, (b.hits + b.unread) / b.trials) for a, b in rows],
    )
    unread = sum(a.unread + b.unread for a, b in rows)
    claimed = _claim(seen, p)
    return Contrast(
        locale=locale,
        name=name,
        basis=basis,
        a=pair[0],
        b=pair[1],
        pairs=len(rows),
        only_a=sum(a > b for a, b in seen),
        only_b=sum(b > a for a, b in seen),
        difference=_total(seen) / len(rows) if rows else None,
        low=min(bounds, default=None),
        high=max(bounds, default=None),
        p=p,
        p_adjusted=min(1.0, TRIES * p),
        hits_a=math.fsum(a for a, _ in seen),
        hits_b=math.fsum(b for _, b in seen),
        stopped=sum(a.stopped or b.stopped for a, b in rows),
        unread=unread,
        unread_a=sum(a.share is None and bool(b.share) for a, b in rows),
        unread_b=sum(b.share is None and bool(a.share) for a, b in rows),
        settled=not unread or all(_claim(shares, _p(shares, repeats)) == claimed for shares in extremes),
        valid=valid,
    )


def _total(shares: Sequence[_Shares]) -> float:
    return round(math.fsum(b - a for a, b in shares), 9)


def _claim(shares: Sequence[_Shares], p: float) -> float:
    return math.copysign(1, _total(shares)) if TRIES * p < stats.ALPHA else 0


def _p(shares: Sequence[_Shares], repeats: int) -> float:
    """The exact two-sided sign-flip test of the cases' differences. With one repeat it is McNemar's test."""
    return stats.sign_flip(round((b - a) * min(repeats, _FINEST_SHARE)) for a, b in shares)


def _interval(shares: Sequence[_Shares], repeats: int) -> stats.Interval:
    """Newcombe's paired interval. With repeats, a normal one with half a case added at each extreme."""
    if repeats == 1:
        return stats.paired_difference(*(shares.count(cell) for cell in ((1, 1), (1, 0), (0, 1), (0, 0))))
    differences, n = [b - a for a, b in shares], len(shares) + 1
    mean = fmean(differences)
    variance = (math.fsum((difference - mean) ** 2 for difference in differences) + 1 + mean**2) / n
    reach = stats.z_score() * math.sqrt(variance / n)
    return max(-1.0, mean - reach), min(1.0, mean + reach)
