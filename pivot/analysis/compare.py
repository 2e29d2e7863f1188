"""Compares runs on the cases that they all share. A sweep's result is such a comparison."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from typing import Any

from pivot.analysis import stats
from pivot.analysis.baseline import Pairing, pair_reports, unlike_notices
from pivot.analysis.counts import group_cases
from pivot.analysis.decision import Ranking, rank
from pivot.analysis.model import Contrast, Report
from pivot.analysis.paired import Sample, compare_all
from pivot.analysis.report import part_of
from pivot.analysis.shown import Shown, flat
from pivot.analysis.wording import counted, listed
from pivot.config import GateSettings
from pivot.core.case import KINDS
from pivot.errors import PivotError


@dataclass(frozen=True, slots=True, repr=False)
class CompareResult(Shown):
    reports: dict[str, Report]
    """By name, each over only the shared cases."""
    rankings: tuple[Ranking, ...]
    """For each locale, every arrangement of every run."""
    overall: Ranking | None
    contrasts: tuple[tuple[str, Contrast], ...]
    """An arrangement, and two runs compared in it."""
    notices: tuple[str, ...]
    left_out: tuple[str, ...]
    """Cases that some run lacks, or has in another version."""
    pairing: Pairing | None
    """Only for two runs."""
    folders: dict[str, Path] = field(default_factory=dict)
    """Only for a sweep, as are the next two."""
    pages: dict[str, str] = field(default_factory=dict)
    """The file that holds each run's own page, when those have been written."""
    not_run: tuple[str, ...] = ()
    """The combinations for which `max_cost` left nothing."""

    @property
    def complete(self) -> bool:
        return not self.not_run and all(report.complete for report in self.reports.values())

    def __repr__(self) -> str:
        clear = sum(bool(row.direction) for _, row in self.contrasts)
        return f"<CompareResult of {counted(len(self.reports), 'run')}: {counted(clear, 'clear difference')}>"

    def rows(self) -> list[dict[str, Any]]:
        """Each run's cells, as flat rows that pandas takes."""
        return [{"run": name} | flat(cell) for name, report in self.reports.items() for cell in report.cells]


def compare(
    reports: Sequence[Report], names: Sequence[str] | None = None, limits: GateSettings | None = None
) -> CompareResult:
    """Compare two runs as before and after, or more side by side, on the cases that they all share.

    The ranking holds each locale to `limits`, or else to those that the last run was made with.
    """
    if (count := len(reports)) < 2:
        raise PivotError("A comparison needs at least two runs. Give `pivot compare RUN RUN`.")
    names = names or (("before", "after") if count == 2 else [f"run {n + 1}" for n in range(count)])
    if not len(names) == len(set(names)) == count:
        raise PivotError(f"Give each of the {count} runs a name of its own, not: {', '.join(names)}.")
    if not _shared_arrangements(reports):
        found = "; ".join(f"{name}: {', '.join(run.arrangements)}" for name, run in zip(names, reports, strict=True))
        raise PivotError(
            f"The runs share no arrangement ({found}). To compare arrangements, give them all to one `pivot run`."
        )
    return side_by_side(dict(zip(names, reports, strict=True)), limits)


def side_by_side(reports: Mapping[str, Report], limits: GateSettings | None) -> CompareResult:
    """Rank one or more runs, and test every two of them against each other, with Holm's correction within a kind."""
    whole = list(reports.values())
    official = [[(case.id, case.hash) for case in report.cases if not case.exploratory] for report in whole]
    shared = set(official[0]).intersection(*official)
    if not shared:
        raise PivotError("The runs share no case with the same id and content. Run them on the same cases.")
    left_out = tuple(dict.fromkeys(case[0] for cases in official for case in cases if case not in shared))
    ids, repeats = {case for case, _ in shared}, min(report.repeats for report in whole)
    parts = {name: part_of(report, ids, report.arrangements, repeats) for name, report in reports.items()}
    rankings, overall = rank(parts, limits, reports)
    notices = (*unlike_notices(whole), *_gaps(reports, left_out))
    pairing = pair_reports(*whole) if len(whole) == 2 else None
    return CompareResult(parts, tuple(rankings), overall, tuple(_contrasts(parts)), notices, left_out, pairing)


def _shared_arrangements(reports: Collection[Report]) -> list[str]:
    return [name for name in next(iter(reports)).arrangements if all(name in run.arrangements for run in reports)]


def _contrasts(runs: Mapping[str, Report]) -> Iterator[tuple[str, Contrast]]:
    groups, picked = group_cases([*runs.values()][-1].cases), any(run.complied_in for run in runs.values())
    for kind in KINDS:
        names, found = [], []
        for name, ((locale, own), cases) in product(_shared_arrangements(runs.values()), groups.items()):
            for a, b in combinations(runs, 2) if own == kind else ():
                cells = (runs[run].cell(name, locale, kind) for run in (a, b))
                valid = all(cell and cell.scored and cell.valid is not False for cell in cells) and not picked
                row = Contrast(locale, a, b, kind=kind, valid=valid)
                names.append(name)
                found.append((row, Sample.of(cases, runs[a].results[name], runs[b].results[name])))
        yield from zip(names, compare_all(found, stats.holm), strict=True)


def _gaps(reports: Mapping[str, Report], left_out: Sequence[str]) -> Iterator[str]:
    for name, report in reports.items():
        if not report.complete:
            yield f"{name} is incomplete: {counted(report.pending, 'trial')} not run, {report.errors} ended in error."
        if report.complied_in:
            yield f"The attacks of {name} were picked because the model had complied with them, so nothing is tested."
    shared = _shared_arrangements(reports.values())
    if others := dict.fromkeys(name for run in reports.values() for name in run.arrangements if name not in shared):
        yield f"Ranked, but not tested run against run, as not every run has them: {listed(others)}."
    if left_out:
        yield f"Left out of every figure: {counted(len(left_out), 'case')} that a run lacks or has in another version."
