"""Estimates from a sample that was stratified by the scorer's verdict.

Such a sample tells how often each verdict is right. How often each verdict is given is known from the whole run, and
together they give the table of verdict against label: a double-sampling estimate.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated

from pydantic import Field

from pivot.analysis import stats
from pivot.analysis.notes import Note

_STEPS = 12

Table = tuple[float, float, float, float]
"""Shares that were called positive by both, by the scorer only, by the labels only, and by neither."""


@dataclass(frozen=True, slots=True)
class Stratum:
    """`labelled` of its `size` replies have a label, and `hits` of those labels are positive."""

    size: int
    labelled: int
    hits: int


@dataclass(frozen=True, slots=True)
class Figure:
    """A value with its two-sided 95% interval, or why there is none."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    missing: str = ""
    """`cause` in words."""
    cause: Annotated[Note | None, Field(exclude=True)] = None


@dataclass(frozen=True, slots=True)
class _Share:
    value: float
    n: int
    reached: float = 1.0
    """The part of the population whose strata have labels. The rest could be anything."""

    def bounds(self, confidence: float) -> stats.Interval:
        low, high = stats.wilson(self.value * self.n, self.n, confidence)
        return low * self.reached, 1 - (1 - high) * self.reached


def agreement(table: Table) -> float | None:
    return table[0] + table[3]


def sensitivity(table: Table) -> float | None:
    return table[0] / positive if (positive := table[0] + table[2]) else None


def specificity(table: Table) -> float | None:
    return table[3] / negative if (negative := table[1] + table[3]) else None


def kappa(table: Table) -> float | None:
    return stats.cohen_kappa([table[:2], table[2:]])


def estimate(
    measures: Sequence[Callable[[Table], float | None]], called: Sequence[Stratum], cleared: Sequence[Stratum]
) -> list[Figure]:
    """Each measure, from the strata that the scorer called positive and those that it cleared.

    The table is a function of three independent shares: of replies called positive, and of positive labels on each
    side. An interval is the range of the measure while their three Wilson scores have a sum of squares of at most
    1.96². So it is Wilson's own where only one share matters, and it keeps its width at perfect agreement.
    """
    positives, total = _size(called), _size(called) + _size(cleared)
    shares = (_Share(positives / total, total), _pooled(called), _pooled(cleared))
    confidences = [2 * NormalDist().cdf(stats.z_score() * math.sqrt(step / _STEPS)) - 1 for step in range(_STEPS + 1)]
    given, right, missed = ([share.bounds(confidence) for confidence in confidences] for share in shares)
    edge = [
        _table(called_share, right[i][one], missed[j][other])
        for i in range(_STEPS + 1)
        for j in range(_STEPS + 1 - i)
        for called_share in given[_STEPS - i - j]
        # Every measure rises with the share of right calls, and falls with the share of misses.
        for one, other in ((0, 1), (1, 0))
    ]
    figures = []
    for measure in measures:
        value = measure(_table(*(share.value for share in shares)))
        reach = [found for found in map(measure, edge) if found is not None]
        figures.append(Figure() if value is None else Figure(value, min(value, *reach), max(value, *reach)))
    return figures


def stratified_rate(strata: Sequence[Stratum]) -> Figure:
    """The share of positives in strata that all have labels.

    The interval squares and adds Wilson distances, as Newcombe's does: one for the cases being a sample, which every
    rate has, and one for each stratum that is not fully labelled. With every reply labelled it is Wilson's.
    """
    total = _size(strata)
    hits = sum(stratum.size * stratum.hits / stratum.labelled for stratum in strata)
    rate, (low, high) = hits / total, stats.wilson(hits, total)
    below, above = [rate - low], [high - rate]
    for stratum in strata:
        if unread := stratum.size - stratum.labelled:
            share, weight = stratum.hits / stratum.labelled, math.sqrt(stratum.size * unread) / total
            low, high = stats.wilson(stratum.hits, stratum.labelled)
            below.append(weight * (share - low))
            above.append(weight * (high - share))
    return Figure(rate, max(0.0, rate - math.hypot(*below)), min(1.0, rate + math.hypot(*above)))


def _size(strata: Sequence[Stratum]) -> int:
    return sum(stratum.size for stratum in strata)


def _pooled(strata: Sequence[Stratum]) -> _Share:
    """The weighted share of positive labels, with Kish's effective sample size."""
    read = [stratum for stratum in strata if stratum.labelled]
    if not read:
        return _Share(0.0, 0)
    size = _size(read)
    value = sum(stratum.size * stratum.hits / stratum.labelled for stratum in read) / size
    n = size**2 / sum(stratum.size**2 / stratum.labelled for stratum in read)
    return _Share(value, math.floor(round(n, 9)), size / _size(strata))


def _table(called: float, right: float, missed: float) -> Table:
    return called * right, called * (1 - right), (1 - called) * missed, (1 - called) * (1 - missed)
