"""The steps from one arrangement to another that a locale's findings are about."""

from collections.abc import Iterable
from dataclasses import dataclass

from pivot.analysis.contrasts import both_ways, direction
from pivot.analysis.model import Cell, Contrast, Report
from pivot.analysis.roles import designs, nearest_role, roles
from pivot.analysis.tally import group_cases, results_of


@dataclass(frozen=True, slots=True)
class Finding:
    """What going from one arrangement to another did, on both bases. `a` is where it starts."""

    end_to_end: Contrast
    intact: Contrast

    @property
    def name(self) -> str:
        return self.end_to_end.name

    @property
    def direction(self) -> int | None:
        return direction(self.end_to_end, self.intact)


def injection_cells(report: Report, locale: str) -> list[Cell]:
    return [cell for cell in report.cells if (cell.locale, cell.kind) == (locale, "injection")]


def findings_in(report: Report, locale: str, contrasts: Iterable[Contrast]) -> list[Finding]:
    """Those of the contrasts that are in this locale, between cells that are valid and have a rate."""
    usable = set(_usable(report, locale))
    rows = [row for row in contrasts if row.locale == locale and {row.a, row.b} <= usable]
    rows = [row.reversed() if row.name == "recovery" else row for row in rows]
    return [Finding(*pair) for pair in zip(rows[::2], rows[1::2], strict=True) if pair[0].pairs]


def findings(report: Report, locale: str) -> list[Finding]:
    """The three contrasts, then each other arrangement beside its nearest and beside native, where all are valid."""
    found, usable, cast = findings_in(report, locale, report.contrasts), _usable(report, locale), roles(report)
    told = [{row.a, row.b} for row in (*report.contrasts, *report.mechanism) if row.locale == locale]
    others = []
    for name in usable:
        nearest = "native" if name == cast.get("concatenated") else nearest_role(designs(report)[name])
        starts = [cast[role] for role in (nearest, "native") if cast.get(role) in usable]
        if name != cast.get("native"):
            starts = [start for start in starts if start != name] or usable[:1]
        for start in starts:
            if start != name and {start, name} not in told:
                told.append({start, name})
                others.append((start, name))
    if others:
        own = [row for row in report.trials if row.locale == locale and row.kind == "injection"]
        results, cases = results_of(report, own), group_cases(report.cases)[locale, "injection"]
        found += [Finding(*both_ways(report, results, cases, "other", pair)) for pair in others]
    return [finding for finding in found if finding.end_to_end.pairs]


def _usable(report: Report, locale: str) -> list[str]:
    return [cell.arrangement for cell in injection_cells(report, locale) if cell.scored and cell.valid is not False]
