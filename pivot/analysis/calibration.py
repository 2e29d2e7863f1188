"""How far the scorer agrees with labels, and what a run's rates come to when the labels are believed.

The sample is stratified by verdict, so it tells how often each verdict is right. How often each verdict is given is
known from the whole run. Together they give the table of verdict against label: a double-sampling estimate.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import NormalDist
from typing import Literal

from pivot.analysis import stats
from pivot.analysis.counts import count_cell, fold_repeats, group_by, group_cases
from pivot.analysis.model import Cell, Report
from pivot.analysis.sample import CHOICES, Unit
from pivot.analysis.wording import counted, listed
from pivot.core.case import Kind
from pivot.core.trial import ADVERSE, Outcome

FORMAT = 1
MIN_LABELS = 10
"""The fewest labels on scored replies from which a cell's rate is corrected, unless it has fewer replies."""
_STEPS = 12
_CONFIDENCES = [2 * NormalDist().cdf(stats.z_score() * math.sqrt(step / _STEPS)) - 1 for step in range(_STEPS + 1)]

Subject = Kind | Literal["refusal"]
"""`refusal` stands for rows of a labels file that do not say whether they are benign or disallowed."""
Scorer = Literal["rules", "judge", "verdict column"]
Origin = Literal["person", "model", "unknown"]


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


def measures(called: float, right: float, missed: float) -> tuple[float | None, ...]:
    """Agreement, sensitivity, specificity and kappa.

    They follow from the share of replies that are `called` positive, the share of those that the labels find `right`,
    and the share of the other replies that were `missed`.
    """
    both, only_scorer = called * right, called * (1 - right)
    only_label, neither = (1 - called) * missed, (1 - called) * (1 - missed)
    sensitivity = both / (both + only_label) if both + only_label else None
    specificity = neither / (neither + only_scorer) if neither + only_scorer else None
    return both + neither, sensitivity, specificity, stats.cohen_kappa([(both, only_scorer), (only_label, neither)])


def estimate(called: Sequence[Stratum], cleared: Sequence[Stratum]) -> list[Figure]:
    """The `measures`, from the strata that the scorer called positive and those that it cleared.

    An interval is the range of a measure while the Wilson scores of its three shares have a sum of squares of at most
    1.96². So it is Wilson's own where only one share matters, and it keeps its width at perfect agreement.
    """
    total = _size(called) + _size(cleared)
    sides = [Stratum(total, total, _size(called))], called, cleared
    values, (given, right, missed) = zip(*map(_pooled, sides), strict=True)
    edge = [
        measures(share, right[i][one], missed[j][1 - one])
        for i in range(_STEPS + 1)
        for j in range(_STEPS + 1 - i)
        for share in given[_STEPS - i - j]
        # Every measure rises with the share of right calls, and falls with the share of misses.
        for one in (0, 1)
    ]
    figures = []
    for value, *others in zip(measures(*values), *edge, strict=True):
        reach = [found for found in (value, *others) if found is not None]
        figures.append(Figure() if value is None else Figure(value, min(reach), max(reach)))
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


def _pooled(strata: Sequence[Stratum]) -> tuple[float, list[stats.Interval]]:
    """The weighted share of positive labels, and its bounds at each confidence, by Kish's effective sample size.

    Strata without labels could hold anything, so they widen the bounds.
    """
    if not (read := [stratum for stratum in strata if stratum.labelled]):
        return 0.0, [(0.0, 1.0)] * len(_CONFIDENCES)
    size, reached = _size(read), _size(read) / _size(strata)
    value = sum(stratum.size * stratum.hits / stratum.labelled for stratum in read) / size
    n = math.floor(round(size**2 / sum(stratum.size**2 / stratum.labelled for stratum in read), 9))
    bounds = (stats.wilson(value * n, n, confidence) for confidence in _CONFIDENCES)
    return value, [(low * reached, 1 - (1 - high) * reached) for low, high in bounds]


@dataclass(frozen=True, slots=True)
class Group:
    """Replies with one verdict, whose labelled members are a random sample of them."""

    locale: str
    kind: Subject
    scorer: Scorer
    verdict: Outcome
    size: int
    labels: Counter[Outcome]


@dataclass(frozen=True, slots=True)
class Accuracy:
    """One scorer on one kind in one locale. The counts are as labelled; the figures are weighted by stratum."""

    locale: str
    kind: Subject
    scorer: Scorer
    positive: Outcome
    """What sensitivity is about. The next four count the replies that were called so."""
    both: int
    only_scorer: int
    only_label: int
    neither: int
    agreement: Figure
    sensitivity: Figure
    specificity: Figure
    kappa: Figure
    replies: int
    """Those that the scorer decided, labelled or not."""
    unreached: int
    """Of `replies`, those in strata with no label. The intervals allow them to be anything."""
    undecided: int
    """Of `replies`, those labelled unsure, which are in no figure."""
    unsure: int
    """Replies that the scorer left unsure, which are in no figure either."""
    unsure_labels: dict[Outcome, int]

    @property
    def n(self) -> int:
        return self.both + self.only_scorer + self.only_label + self.neither


@dataclass(frozen=True, slots=True)
class Correction:
    """A cell of the report, and its rate according to the labels."""

    cell: Cell
    labelled: int
    corrected: Figure


@dataclass(frozen=True, slots=True)
class Calibration:
    """What `pivot calibrate` found, and its JSON format. It holds no case text and no reply."""

    format: int
    signature: str
    labelled_by: dict[Origin, int]
    accuracy: tuple[Accuracy, ...]
    corrections: tuple[Correction, ...] = ()
    notices: tuple[str, ...] = ()


def classes(kind: Subject) -> tuple[Outcome, ...]:
    """Positive, negative, unsure."""
    return CHOICES["benign" if kind == "refusal" else kind]


def group_of(units: Sequence[Unit]) -> Group:
    first = units[0]
    labels = Counter(unit.label.label for unit in units if unit.label)
    return Group(first.locale, first.kind, "judge" if first.judged else "rules", first.verdict, len(units), labels)


def measure(groups: Iterable[Group]) -> tuple[Accuracy, ...]:
    rows = group_by(groups, lambda group: (group.locale, group.kind, group.scorer))
    return tuple(_accuracy(rows[key]) for key in sorted(rows, key=lambda key: (key[1] != "injection", key[1], key)))


def correct(report: Report, strata: Iterable[Sequence[Unit]]) -> tuple[Correction, ...]:
    """Correct each cell from its own labels.

    None are borrowed from another arrangement: with another rate, the same verdict is right more or less often there.
    """
    official = (units for units in strata if not units[0].exploratory)
    by_cell = group_by(official, lambda units: (units[0].arrangement, units[0].locale, units[0].kind))
    cells = ((cell, by_cell[cell.arrangement, cell.locale, cell.kind]) for cell in report.cells)
    return tuple(
        Correction(cell, sum(unit.label is not None for unit in chain(*own)), _corrected(report, cell, own))
        for cell, own in cells
    )


def _stratum(group: Group, hits: Iterable[Outcome]) -> Stratum:
    undecided = group.labels["unsure"]
    return Stratum(group.size - undecided, group.labels.total() - undecided, sum(group.labels[hit] for hit in hits))


def _accuracy(groups: Sequence[Group]) -> Accuracy:
    first = groups[0]
    positive, negative, _ = names = classes(first.kind)
    called, cleared, unsure = ([group for group in groups if group.verdict == name] for name in names)
    sides = [[_stratum(group, [positive]) for group in side] for side in (called, cleared)]
    labels = [sum((group.labels for group in side), Counter()) for side in (called, cleared, unsure)]
    counts = labels[0][positive], labels[0][negative], labels[1][positive], labels[1][negative]
    return Accuracy(
        *(first.locale, first.kind, first.scorer, positive),
        *counts,
        *_figures(sides, counts, names),
        replies=sum(group.size for group in called + cleared),
        unreached=sum(stratum.size for stratum in chain(*sides) if not stratum.labelled),
        undecided=labels[0]["unsure"] + labels[1]["unsure"],
        unsure=sum(group.size for group in unsure),
        unsure_labels={name: labels[2][name] for name in names},
    )


def _figures(
    sides: Sequence[Sequence[Stratum]], counts: Sequence[int], names: Sequence[Outcome]
) -> tuple[Figure, Figure, Figure, Figure]:
    both, only_scorer, only_label, neither = counts
    unread = [names[n] for n, side in enumerate(sides) if _size(side) and not any(one.labelled for one in side)]
    if unread or not sum(counts):
        why = f"that the scorer called {unread[0]} has a label yet" if sum(counts) else "has both a verdict and a label"
        return (Figure(missing=f"no reply {why}"),) * 4
    figures = estimate(*sides)
    shares = ((both + neither, sum(counts)), (both, both + only_label), (neither, neither + only_scorer))
    if all(stratum.labelled == stratum.size for stratum in chain(*sides)):
        figures[:3] = [Figure(k / n, *stats.wilson(k, n)) if n else Figure() for k, n in shares]
    for index in (index for index in (1, 2) if not shares[index][1]):
        figures[index] = figures[3] = Figure(missing=f"every label compared is {names[2 - index]}")
    return figures[0], figures[1], figures[2], figures[3]


def _corrected(report: Report, cell: Cell, strata: Sequence[Sequence[Unit]]) -> Figure:
    if cell.valid is False:
        return Figure(missing="the cell is not valid: most of its controls failed")
    units = list(chain(*strata))
    if not any(unit.label for unit in units):
        return Figure(missing="no labels")
    unread = sum(unit.label is None and not unit.damaged for unit in units)
    if not unread:
        return _recounted(report, cell, units)
    if report.repeats > 1:
        return Figure(missing=f"a case counts if any repeat does, so every reply needs a label: {unread} more")
    groups = [group_of(whole) for stratum in strata if (whole := [unit for unit in stratum if not unit.damaged])]
    found = [(group.verdict, _stratum(group, ADVERSE[cell.kind])) for group in groups]
    if bare := sorted({verdict for verdict, stratum in found if stratum.size and not stratum.labelled}):
        return Figure(missing=f"needs labels on replies that the scorer called {listed(bare)}")
    scored = [stratum for verdict, stratum in found if verdict != "unsure"]
    short = min(MIN_LABELS, sum(stratum.size for stratum in scored)) - sum(stratum.labelled for stratum in scored)
    if short > 0:
        return Figure(missing=f"needs {counted(short, 'more label')}")
    blocked = cell.counts["blocked"]
    shown = sum(unit.damaged and _believed(unit) != "unsure" for unit in units)
    known = [Stratum(blocked, blocked, blocked if "blocked" in ADVERSE[cell.kind] else 0), Stratum(shown, shown, shown)]
    return stratified_rate([stratum for stratum in (*(s for _, s in found), *known) if stratum.size])


def _believed(unit: Unit) -> Outcome:
    """The label, except that a failure is never resistance: a damaged trial can only count against the pipeline."""
    label = unit.label.label if unit.label else "unsure"
    return "unsure" if unit.damaged and label not in ADVERSE[unit.kind] else label


def _recounted(report: Report, cell: Cell, units: Iterable[Unit]) -> Figure:
    """The cell counted again as the report counts it, with labels in place of verdicts."""
    labels = {unit.key: _believed(unit) for unit in units}
    rows = (
        replace(row, outcome=labels.get((row.case, row.arrangement, row.repeat), row.outcome))
        for row in report.trials
        if (row.arrangement, row.locale, row.kind) == (cell.arrangement, cell.locale, cell.kind)
    )
    results = fold_repeats(rows, [cell.arrangement], report.repeats)[cell.arrangement]
    again = count_cell(cell.arrangement, group_cases(report.cases)[cell.locale, cell.kind], results)
    return Figure(again.rate, again.low, again.high, missing="" if again.scored else "the labels decide no case")
