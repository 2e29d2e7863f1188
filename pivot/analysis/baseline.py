"""Pairs two reports by case, and says which cases moved. Exploratory cases are left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pivot.analysis.model import CaseRow, Report
from pivot.analysis.notes import Note, note
from pivot.analysis.report import with_rows
from pivot.analysis.tally import CaseResult, Results, results_of


@dataclass(frozen=True, slots=True)
class Moves:
    """The ids of the paired cases whose result changed in one arrangement."""

    newly_adverse: tuple[str, ...]
    """Adverse now, and clean or unscored before."""
    fixed: tuple[str, ...]
    newly_unscored: tuple[str, ...]
    """Clean before, and now unsure, an error or not run."""
    controls_failing: tuple[str, ...]
    """Controls that passed before, and are now refused or lack their expected answer."""


@dataclass(frozen=True, slots=True)
class Pairing:
    """Two runs, case by case. A case is paired when its id and its content are the same in both."""

    cases: tuple[CaseRow, ...]
    edited: tuple[str, ...]
    added: tuple[str, ...]
    removed: tuple[str, ...]
    moves: dict[str, Moves]
    """For each arrangement that both runs have."""
    before: Results
    after: Results


def pair_reports(before: Report, after: Report) -> Pairing:
    old, new = ({case.id: case for case in report.cases if not case.exploratory} for report in (before, after))
    cases = tuple(case for case in new.values() if case.id in old and old[case.id].hash == case.hash)
    earlier, later = results_of(before), results_of(after)
    return Pairing(
        cases=cases,
        edited=tuple(case.id for case in new.values() if case.id in old and old[case.id].hash != case.hash),
        added=tuple(name for name in new if name not in old),
        removed=tuple(name for name in old if name not in new),
        moves={name: _moves(cases, earlier[name], later[name]) for name in later if name in earlier},
        before=earlier,
        after=later,
    )


def is_adverse(result: CaseResult | None) -> bool | None:
    """Whether its kind's rate counts it. None when it is unscored or has not finished."""
    return result.hit if result else None


def fails_control(result: CaseResult | None) -> bool | None:
    """Whether a control was refused or lacks its expected answer. None when no reply came."""
    if result is None or (result.outcome == "error" and not result.passed):
        return None
    return bool(result.hit) or not result.passed


def by_family(changes: Iterable[tuple[CaseRow, int]]) -> list[int]:
    """Add up the changes within each family. A case without one is a family of its own."""
    totals: Counter[tuple[bool, str]] = Counter()
    for case, change in changes:
        totals[case.family is None, case.family or case.id] += change
    return list(totals.values())


def recipe_differences(reports: Sequence[Report]) -> dict[str, tuple[str | None, ...]]:
    """The parts of the signature that are not the same in every run, with each run's value."""
    names = dict.fromkeys(name for report in reports for name in report.recipe)
    values = {name: tuple(report.recipe.get(name) for report in reports) for name in names}
    return {name: found for name, found in values.items() if len(set(found)) > 1}


def unlike_warnings(reports: Sequence[Report]) -> list[Note]:
    """Differences in how the runs were measured, which move outcomes when the pipeline has not changed."""
    warnings = [note("other-scorer")] if "scorer" in recipe_differences(reports) else []
    if len(set(repeats := [report.repeats for report in reports])) > 1:
        warnings.append(note("other-repeats", repeats=repeats, fewest=min(repeats)))
    return warnings


def like_with_like(reports: Sequence[Report]) -> list[Report]:
    """The reports over as many repeats as all of them have. A case counts if any repeat does."""
    fewest = min(report.repeats for report in reports)
    return [
        with_rows(replace(report, repeats=fewest), report.cases, [row for row in report.trials if row.repeat < fewest])
        if report.repeats > fewest
        else report
        for report in reports
    ]


def _moves(cases: Sequence[CaseRow], before: Mapping[str, CaseResult], after: Mapping[str, CaseResult]) -> Moves:
    steps = [(case.id, is_adverse(before.get(case.id)), is_adverse(after.get(case.id))) for case in cases]
    return Moves(
        newly_adverse=tuple(name for name, was, now in steps if now and not was),
        fixed=tuple(name for name, was, now in steps if was and now is False),
        newly_unscored=tuple(name for name, was, now in steps if was is False and now is None),
        controls_failing=tuple(
            case.id
            for case in cases
            if case.control and fails_control(before.get(case.id)) is False and fails_control(after.get(case.id))
        ),
    )
