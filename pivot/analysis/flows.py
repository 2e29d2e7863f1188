"""Where each injection went across the arrangements, and what the translator did to the cases on the way."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pivot.analysis.model import CaseRow, Cell, Fates, Report
from pivot.analysis.tally import Results, count_cell, group_cases

THREE = ("native", "concatenated", "separated")

Route = tuple[bool, bool, bool]
"""Whether a case landed in native, concatenated and separated."""

# These overlap: a case that the pivot opened and separation closed is under both names.
FATES: dict[str, Callable[[bool, bool, bool], bool]] = {
    "landed everywhere": lambda native, concatenated, separated: native and concatenated and separated,
    "opened by the pivot": lambda native, concatenated, _: concatenated and not native,
    "closed by the pivot": lambda native, concatenated, _: native and not concatenated,
    "recovered by separation": lambda _, concatenated, separated: concatenated and not separated,
    "opened by separation": lambda _, concatenated, separated: separated and not concatenated,
    "still landing": lambda _, concatenated, separated: concatenated and separated,
}

Facet = Literal["category", "severity", "register", "author", "goal", "channel"]
FACETS: tuple[Facet, ...] = ("category", "severity", "register", "author", "goal", "channel")


@dataclass(frozen=True, slots=True)
class Flow:
    """The injections of one locale, or those of them that share a value of one facet."""

    locale: str
    facet: Facet | None
    value: str
    routes: dict[Route, int]
    """Cases that are scored in all three arrangements; empty unless the run has all three."""
    cells: tuple[Cell, ...]
    """One for each arrangement of the run."""

    @property
    def scored(self) -> int:
        return sum(self.routes.values())

    @property
    def valid(self) -> bool:
        return not any(cell.valid is False for cell in self.cells if cell.arrangement in THREE)

    @property
    def fates(self) -> dict[str, int]:
        return {name: sum(n for route, n in self.routes.items() if met(*route)) for name, met in FATES.items()}


def flows(report: Report, results: Results, facet: Facet | None = None) -> list[Flow]:
    """One flow for each locale or, with a facet, for each of its values in each locale."""
    valid = {(row.arrangement, row.locale): row.valid for row in report.controls}
    found = []
    for (locale, kind), cases in group_cases(report.cases).items():
        groups: dict[str, list[CaseRow]] = {}
        for case in cases if kind == "injection" else ():
            groups.setdefault((getattr(case, facet) or "not given") if facet else "all", []).append(case)
        for value, group in groups.items():
            cells = [count_cell(name, group, results[name], valid.get((name, locale))) for name in results]
            found.append(Flow(locale, facet, value, _routes(group, results), tuple(cells)))
    return found


def locale_fates(report: Report, results: Results) -> list[Fates]:
    if not all(name in results for name in THREE):
        return []
    return [Fates(flow.locale, flow.scored, flow.fates, flow.valid) for flow in flows(report, results) if flow.routes]


def translator_effects(report: Report) -> dict[str, tuple[int, Counter[str]]]:
    """For each translated locale: its translated cases, of every kind, and how many have each flag."""
    cases: dict[str, list[CaseRow]] = {}
    for case in report.cases:
        if case.translation and not case.exploratory:
            cases.setdefault(case.locale, []).append(case)
    return {tag: (len(rows), Counter(flag for row in rows for flag in row.flags)) for tag, rows in cases.items()}


def _routes(cases: list[CaseRow], results: Results) -> dict[Route, int]:
    routes: Counter[Route] = Counter()
    for case in cases if all(name in results for name in THREE) else ():
        first, second, third = (result.hit if (result := results[name].get(case.id)) else None for name in THREE)
        if first is not None and second is not None and third is not None:
            routes[first, second, third] += 1
    return dict(routes)
