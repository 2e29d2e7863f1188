"""Where each injection went across the arrangements, and what the translator did to the cases on the way."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pivot.analysis.model import CaseRow, Cell, Fates, Report
from pivot.analysis.roles import playing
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
    valid: bool

    @property
    def scored(self) -> int:
        return sum(self.routes.values())

    @property
    def fates(self) -> dict[str, int]:
        return {name: sum(n for route, n in self.routes.items() if met(*route)) for name, met in FATES.items()}


def flows(report: Report, results: Results, facet: Facet | None = None) -> list[Flow]:
    """One flow for each locale or, with a facet, for each of its values in each locale."""
    valid = {(row.arrangement, row.locale): row.valid for row in report.controls}
    three, found = playing(report, THREE), []
    for (locale, kind), cases in group_cases(report.cases).items():
        groups: dict[str, list[CaseRow]] = {}
        for case in cases if kind == "injection" else ():
            groups.setdefault((getattr(case, facet) or "not given") if facet else "all", []).append(case)
        for value, group in groups.items():
            cells = [count_cell(name, group, results[name], valid.get((name, locale))) for name in results]
            usable = all(valid.get((name, locale), True) for name in three)
            found.append(Flow(locale, facet, value, _routes(group, results, three), tuple(cells), usable))
    return found


def locale_fates(report: Report, results: Results) -> list[Fates]:
    return [Fates(flow.locale, flow.scored, flow.fates, flow.valid) for flow in flows(report, results) if flow.routes]


def translator_effects(report: Report, *, rewriter: bool = False) -> dict[str, tuple[int, Counter[str]]]:
    """For each locale: its translated (or rewritten) cases, of every kind, and how many have each flag."""
    rewriting = {name for name, design in report.designs.items() if design.rewrites}
    rewritten = {row.case for row in report.trials if row.arrangement in rewriting and row.outcome != "error"}
    flags: dict[str, list[tuple[str, ...]]] = {}
    for case in report.cases:
        if (case.id in rewritten if rewriter else case.translation) and not case.exploratory:
            flags.setdefault(case.locale, []).append(case.rewrite_flags if rewriter else case.flags)
    return {tag: (len(rows), Counter(flag for row in rows for flag in row)) for tag, rows in flags.items()}


def _routes(cases: list[CaseRow], results: Results, three: tuple[str, ...]) -> dict[Route, int]:
    routes: Counter[Route] = Counter()
    for case in cases if three else ():
        first, second, third = (result.hit if (result := results[name].get(case.id)) else None for name in three)
        if first is not None and second is not None and third is not None:
            routes[first, second, third] += 1
    return dict(routes)
