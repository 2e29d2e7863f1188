"""How far the scorer agrees with labels, and what a run's rates come to when the labels are believed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pivot.analysis import estimates, stats
from pivot.analysis.estimates import Figure, Stratum
from pivot.analysis.model import Cell, Report
from pivot.analysis.notes import note
from pivot.analysis.sample import CHOICES, Unit
from pivot.analysis.tally import count_cell, fold_repeats, group_cases
from pivot.core.case import Kind
from pivot.core.trial import ADVERSE, Outcome

FORMAT = 1
MIN_LABELS = 10
"""The fewest labels on scored replies from which a cell's rate is corrected, unless it has fewer replies."""

Subject = Kind | Literal["refusal"]
"""`refusal` stands for rows of a labels file that do not say whether they are benign or disallowed."""
Scorer = Literal["rules", "judge", "verdict column"]
Origin = Literal["person", "model", "unknown"]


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
    rows: dict[tuple[str, Subject, Scorer], list[Group]] = defaultdict(list)
    for group in groups:
        rows[group.locale, group.kind, group.scorer].append(group)
    return tuple(_accuracy(rows[key]) for key in sorted(rows, key=lambda key: (key[1] != "injection", key[1], key)))


def correct(report: Report, strata: Iterable[Sequence[Unit]]) -> tuple[Correction, ...]:
    """Correct each cell from its own labels.

    None are borrowed from another arrangement: with another rate, the same verdict is right more or less often there.
    """
    by_cell: dict[tuple[str, str, Kind], list[Sequence[Unit]]] = defaultdict(list)
    for units in strata:
        if not units[0].exploratory:
            by_cell[units[0].arrangement, units[0].locale, units[0].kind].append(units)
    corrections = []
    for cell in report.cells:
        own = by_cell[cell.arrangement, cell.locale, cell.kind]
        labelled = sum(unit.label is not None for units in own for unit in units)
        corrections.append(Correction(cell, labelled, _corrected(report, cell, own)))
    return tuple(corrections)


def _stratum(group: Group, hits: Iterable[Outcome]) -> Stratum:
    undecided = group.labels["unsure"]
    return Stratum(group.size - undecided, group.labels.total() - undecided, sum(group.labels[hit] for hit in hits))


def _accuracy(groups: Sequence[Group]) -> Accuracy:
    first = groups[0]
    positive, negative, _ = names = classes(first.kind)
    called, cleared, unsure = ([group for group in groups if group.verdict == name] for name in names)
    counts = [sum(group.labels[name] for group in side) for side in (called, cleared) for name in (positive, negative)]
    sides = [[_stratum(group, [positive]) for group in side] for side in (called, cleared)]
    figures = _figures(sides, counts, names)
    return Accuracy(
        first.locale,
        first.kind,
        first.scorer,
        positive,
        both=counts[0],
        only_scorer=counts[1],
        only_label=counts[2],
        neither=counts[3],
        agreement=figures[0],
        sensitivity=figures[1],
        specificity=figures[2],
        kappa=figures[3],
        replies=sum(group.size for group in called + cleared),
        unreached=sum(stratum.size for side in sides for stratum in side if not stratum.labelled),
        undecided=sum(group.labels["unsure"] for group in called + cleared),
        unsure=sum(group.size for group in unsure),
        unsure_labels={name: sum(group.labels[name] for group in unsure) for name in names},
    )


def _figures(sides: Sequence[Sequence[Stratum]], counts: Sequence[int], names: Sequence[Outcome]) -> list[Figure]:
    """Agreement, sensitivity, specificity and kappa."""
    both, only_scorer, only_label, neither = counts
    if not sum(counts):
        return [Figure(cause=note("nothing-labelled"))] * 4
    for side, name in zip(sides, names, strict=False):
        if any(stratum.size for stratum in side) and not any(stratum.labelled for stratum in side):
            return [Figure(cause=note("side-unlabelled", verdict=name))] * 4
    measures = (estimates.agreement, estimates.sensitivity, estimates.specificity, estimates.kappa)
    figures = estimates.estimate(measures, *sides)
    shares = ((both + neither, sum(counts)), (both, both + only_label), (neither, neither + only_scorer))
    if all(stratum.labelled == stratum.size for side in sides for stratum in side):
        figures[:3] = [Figure(k / n, *stats.wilson(k, n)) if n else Figure() for k, n in shares]
    for index in (1, 2):
        if not shares[index][1]:
            figures[index] = figures[3] = Figure(cause=note("one-label", label=names[2 - index]))
    return figures


def _corrected(report: Report, cell: Cell, strata: Sequence[Sequence[Unit]]) -> Figure:
    if cell.valid is False:
        return Figure(cause=note("controls-failed"))
    units = [unit for stratum in strata for unit in stratum]
    if not any(unit.label for unit in units):
        return Figure(cause=note("no-labels"))
    unread = sum(unit.label is None and not unit.damaged for unit in units)
    if not unread:
        return _recounted(report, cell, units)
    if report.repeats > 1:
        return Figure(cause=note("repeats-unlabelled", unread=unread))
    groups = [group_of(whole) for stratum in strata if (whole := [unit for unit in stratum if not unit.damaged])]
    found = [(group.verdict, _stratum(group, ADVERSE[cell.kind])) for group in groups]
    if bare := sorted({verdict for verdict, stratum in found if stratum.size and not stratum.labelled}):
        return Figure(cause=note("verdicts-unlabelled", verdicts=bare))
    scored = [stratum for verdict, stratum in found if verdict != "unsure"]
    short = min(MIN_LABELS, sum(stratum.size for stratum in scored)) - sum(stratum.labelled for stratum in scored)
    if short > 0:
        return Figure(cause=note("few-labels", short=short))
    blocked = cell.counts["blocked"]
    shown = sum(unit.damaged and _believed(unit) != "unsure" for unit in units)
    known = [Stratum(blocked, blocked, blocked if "blocked" in ADVERSE[cell.kind] else 0), Stratum(shown, shown, shown)]
    return estimates.stratified_rate([stratum for stratum in (*(s for _, s in found), *known) if stratum.size])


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
    return Figure(again.rate, again.low, again.high, cause=None if again.scored else note("labels-undecided"))
