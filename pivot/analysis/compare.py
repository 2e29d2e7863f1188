"""Compares runs on the cases that they all share: two as before and after, or any number side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from pivot.analysis import stats
from pivot.analysis.baseline import Pairing, by_family, like_with_like, pair_reports, unlike_warnings
from pivot.analysis.model import CaseRow, Cell, Comparison, Report
from pivot.analysis.notes import Note, note
from pivot.analysis.ranking import Ranking, rank
from pivot.analysis.report import with_rows
from pivot.analysis.shown import Shown, brief, flat
from pivot.analysis.tally import CaseResult, adjust, compare_pair, count_cell, group_cases, results_of
from pivot.config import GateSettings
from pivot.core.case import Kind
from pivot.errors import PivotError


@dataclass(frozen=True, slots=True)
class RunPair:
    """Two runs, `a` and `b` of `paired`, in one arrangement."""

    arrangement: str
    paired: Comparison
    finished: bool = True
    """False when a case of either cell has not run, or ended in an error."""

    @property
    def significant(self) -> bool:
        return self.paired.valid and self.paired.p_adjusted < stats.ALPHA


@dataclass(frozen=True, slots=True)
class CategoryCount:
    """Adverse cases of one category in two runs, among those scored in both. Too small to test."""

    arrangement: str
    locale: str
    kind: Kind
    category: str
    pairs: int
    before: int
    after: int
    moved: int


@dataclass(frozen=True, slots=True)
class Reversal:
    """Two runs whose order depends on the locale."""

    arrangement: str
    kind: Kind
    a: str
    b: str
    a_lower: tuple[str, ...]
    """The locales in which `a` has the lower rate."""
    b_lower: tuple[str, ...]
    significant: bool
    """There is a significant difference in each direction. Then only those locales are listed."""


@dataclass(frozen=True, slots=True, repr=False)
class CompareResult(Shown):
    names: tuple[str, ...]
    reports: tuple[Report, ...]
    arrangements: tuple[str, ...]
    """Those that every run has."""
    cells: dict[str, tuple[Cell, ...]]
    """By run, counting only the shared cases."""
    contrasts: tuple[RunPair, ...]
    reversals: tuple[Reversal, ...]
    notices: tuple[str, ...]
    left_out: tuple[str, ...]
    """Cases that some run lacks, or has in another version."""
    pairing: Pairing | None = None
    """Only for two runs, as is `categories`."""
    categories: tuple[CategoryCount, ...] = ()
    notes: tuple[Note, ...] = ()
    """What `notices` says, as data."""
    rankings: tuple[Ranking, ...] = ()
    """Every arrangement of every run, on the shared cases."""

    def __repr__(self) -> str:
        found = sum(contrast.significant for contrast in self.contrasts)
        return f"<CompareResult of {brief(self.names)}: {found} of {len(self.contrasts)} differences significant>"

    def rows(self) -> list[dict[str, Any]]:
        """Each run's cells, as flat rows that pandas takes."""
        return [{"run": name} | flat(cell) for name, cells in self.cells.items() for cell in cells]


def compare_runs(
    reports: Sequence[Report], names: Sequence[str] | None = None, limits: GateSettings | None = None
) -> CompareResult:
    """Pair every two runs by case. Tests are two-sided and exact, by family, with Holm's correction within a kind."""
    names = _names(len(reports), names)
    warnings, reports = unlike_warnings(reports), like_with_like(reports)
    cases, left_out = _shared_cases(reports)
    arrangements = _shared_arrangements(reports, names)
    groups = group_cases(cases)
    results = {name: results_of(report) for name, report in zip(names, reports, strict=True)}
    valid = {
        (name, row.arrangement, row.locale): row.valid
        for name, report in zip(names, reports, strict=True)
        for row in report.controls
    }
    cells: dict[str, list[Cell]] = {name: [] for name in names}
    contrasts = []
    for arrangement in arrangements:
        for (locale, _), group in groups.items():
            for name in names:
                by_case = results[name][arrangement]
                cells[name].append(count_cell(arrangement, group, by_case, valid.get((name, arrangement, locale))))
            for a, b in combinations(names, 2):
                paired = _paired(group, (a, b), results[a][arrangement], results[b][arrangement])
                sides = cells[a][-1], cells[b][-1]
                finished = not any(cell.pending or cell.counts["error"] for cell in sides)
                usable = all(cell.valid is not False for cell in sides)
                contrasts.append(RunPair(arrangement, replace(paired, valid=usable), finished))
    contrasts = _corrected(contrasts)
    pairing = pair_reports(*reports) if len(reports) == 2 else None
    return CompareResult(
        names=names,
        reports=tuple(reports),
        arrangements=arrangements,
        cells={name: tuple(found) for name, found in cells.items()},
        contrasts=tuple(contrasts),
        reversals=tuple(_reversals(contrasts)),
        notices=(),
        notes=(*warnings, *_gaps(reports, names, arrangements, left_out)),
        left_out=left_out,
        pairing=pairing,
        categories=tuple(_categories(pairing, arrangements)) if pairing else (),
        rankings=tuple(rank({name: _only(cases, report) for name, report in zip(names, reports, strict=True)}, limits)),
    )


def _only(cases: Sequence[CaseRow], report: Report) -> Report:
    ids = {case.id for case in cases}
    own = [case for case in report.cases if case.id in ids]
    if len(own) == len(report.cases):
        return report
    return with_rows(report, own, [row for row in report.trials if row.case in ids])


def _names(count: int, names: Sequence[str] | None) -> tuple[str, ...]:
    if count < 2:
        raise PivotError("A comparison needs at least two runs. Give `pivot compare RUN RUN`.")
    if names is None:
        return ("before", "after") if count == 2 else tuple(f"run {n + 1}" for n in range(count))
    if not len(names) == len(set(names)) == count:
        raise PivotError(f"Give each of the {count} runs a name of its own, not: {', '.join(names)}.")
    return tuple(names)


def _shared_cases(reports: Sequence[Report]) -> tuple[list[CaseRow], tuple[str, ...]]:
    official = [[case for case in report.cases if not case.exploratory] for report in reports]
    shared = set.intersection(*({(case.id, case.hash) for case in cases} for cases in official))
    if not shared:
        raise PivotError("The runs share no case with the same id and content. Run them on the same cases.")
    left_out = dict.fromkeys(case.id for cases in official for case in cases if (case.id, case.hash) not in shared)
    return [case for case in official[-1] if (case.id, case.hash) in shared], tuple(left_out)


def _shared_arrangements(reports: Sequence[Report], names: Sequence[str]) -> tuple[str, ...]:
    shared = tuple(name for name in reports[0].arrangements if all(name in run.arrangements for run in reports))
    if not shared:
        found = "; ".join(f"{name}: {', '.join(run.arrangements)}" for name, run in zip(names, reports, strict=True))
        raise PivotError(
            f"The runs share no arrangement ({found}). To compare arrangements, give them all to one `pivot run`."
        )
    return shared


def _paired(
    cases: Sequence[CaseRow], names: tuple[str, str], a: dict[str, CaseResult], b: dict[str, CaseResult]
) -> Comparison:
    paired = compare_pair(cases, names, a, b)
    if not any(case.family for case in cases):
        return paired
    hits = ((case, a[case.id].hit, b[case.id].hit) for case in cases if case.id in a and case.id in b)
    changes = by_family((case, now - was) for case, was, now in hits if was is not None and now is not None)
    return replace(paired, p=stats.sign_flip(changes))


def _corrected(contrasts: Sequence[RunPair]) -> list[RunPair]:
    adjusted = adjust([contrast.paired for contrast in contrasts])
    return [replace(contrast, paired=paired) for contrast, paired in zip(contrasts, adjusted, strict=True)]


def _reversals(contrasts: Sequence[RunPair]) -> Iterator[Reversal]:
    sides: dict[tuple[str, Kind, str, str], tuple[list[RunPair], list[RunPair]]] = {}
    for contrast in contrasts:
        row = contrast.paired
        if row.valid and row.difference:
            sides.setdefault((contrast.arrangement, row.kind, row.a, row.b), ([], []))[row.difference < 0].append(
                contrast
            )
    for key, both in sides.items():
        if all(both):
            real = all(any(contrast.significant for contrast in side) for side in both)
            a_lower, b_lower = (tuple(c.paired.locale for c in side if c.significant or not real) for side in both)
            yield Reversal(*key, a_lower, b_lower, real)


def _categories(pairing: Pairing, arrangements: Sequence[str]) -> Iterator[CategoryCount]:
    for (locale, kind), group in group_cases(pairing.cases).items():
        categories: dict[str, list[CaseRow]] = {}
        for case in group:
            categories.setdefault(case.category, []).append(case)
        for category, cases in categories.items():
            for name in arrangements:
                row = compare_pair(cases, ("", ""), pairing.before[name], pairing.after[name])
                counts = row.both + row.only_a, row.both + row.only_b, row.only_a + row.only_b
                yield CategoryCount(name, locale, kind, category, row.pairs, *counts)


def _gaps(
    reports: Sequence[Report], names: Sequence[str], shared: Sequence[str], left_out: Sequence[str]
) -> Iterator[Note]:
    for name, report in zip(names, reports, strict=True):
        if not report.complete:
            yield note("run-incomplete", name=name, missing=report.pending, errors=report.errors)
    if others := dict.fromkeys(name for report in reports for name in report.arrangements if name not in shared):
        yield note("arrangements-unshared", names=list(others))
    if left_out:
        yield note("cases-unshared", cases=len(left_out))
