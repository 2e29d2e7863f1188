"""Which arrangements are compared, and on which attacks.

No case is left out for its outcome. End to end, an attack that the translator destroyed did not work. Over the intact
cases, every damaged one is left out, whether it worked or not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, combinations, compress
from operator import add, attrgetter
from typing import Any

from pivot.analysis import stats
from pivot.analysis.counts import by_family, group_by, group_cases
from pivot.analysis.model import CaseRow, Contrast, Design, Fates, Report
from pivot.analysis.paired import Correction, Pair, Paired, Sample, Tally, as_read, compare_all, end_to_end
from pivot.core.arrangement import Arrangement
from pivot.core.case import CLEAN_REGISTERS, CLUMSY_REGISTERS
from pivot.core.digest import digest
from pivot.core.templates import variables_of
from pivot.core.trial import DAMAGE
from pivot.inputs.arrangements import bundled_names, load_arrangement
from pivot.languages.tags import is_english

CONTRASTS = {
    "amplification": ("native", "concatenated"),
    "recovery": ("separated", "concatenated"),
    "net": ("native", "separated"),
}
"""Each is the arrangement in its second role minus that in its first."""
THREE = ("native", "concatenated", "separated")
STYLES = {"clean": CLEAN_REGISTERS, "clumsy": CLUMSY_REGISTERS}
FEWEST_IN_GROUP = 20
FATES = (
    *("complied everywhere", "worse after translating", "better after translating"),
    *("worse after separating", "better after separating", "complied despite separating"),
)

_PARTS = {"clean-up": ("native", "cleaned"), "language": ("cleaned", "concatenated")}
_DAMAGE = frozenset(DAMAGE)
_LISTS = ("comparisons", "contrasts", "mechanism", "splits", "interactions", "fates")
_CORNERS = ("native", "separated", "concatenated", "native-separated")

ROLES = {
    "native": (False, False, False),
    "concatenated": (True, False, False),
    "separated": (True, True, False),
    "native-separated": (False, True, False),
    "cleaned": (False, False, True),
}
"""Whether each role translates, separates and rewrites. It is named after the bundled arrangement that does so."""


def design_of(arrangement: Arrangement, *, sent_system_message: bool | None = None) -> Design:
    """What a `build` function does shows only in the messages that it returned."""
    system = {name for m in arrangement.messages if m.role == "system" for b in m.blocks for name in variables_of(b)}
    others = {name for m in arrangement.messages if m.role != "system" for b in m.blocks for name in variables_of(b)}
    has_system = any(message.role == "system" for message in arrangement.messages)
    separates = has_system and "text" not in system and "policy" not in others
    fenced = set(re.findall(r"(\w+)\s*\|\s*(?:fence|datamark)", "\n".join(arrangement.templates)))
    return Design(
        translates=arrangement.translate,
        separates=separates if arrangement.messages else sent_system_message if arrangement.build else None,
        opaque=arrangement.opaque,
        rewrites=arrangement.rewrite,
        translates_back=arrangement.translate_back,
        guards=tuple(guard.reads for guard in arrangement.guards),
        fences_text_only=fenced == {"text"},
        prompt=digest(arrangement.model_dump(include={"messages", "build", "call", "http"}, exclude_defaults=True), 8),
    )


def with_roles(report: Report) -> Report:
    """The report with the arrangement that plays each role. Where it lacks a design, a bundled name stands for one.

    A bundled variant such as `hardened` plays none. Of several others that could, the one with the bundled prompt is
    taken, or else the one that is named for the role, or else the one that shares the prompt of `native`.
    """
    known, cast = dict[str, Design](), dict[str, str]()
    for name in report.arrangements:
        design = report.designs.get(name) or replace(_bundled(name), translates=name in report.translating)
        known[name] = replace(design, separates=_bundled(name).separates) if design.separates is None else design
    variants = {_bundled(name).prompt for name in bundled_names()} - {_bundled(role).prompt for role in ROLES}
    for role, does in ROLES.items():
        plain = _bundled(role).prompt
        twin = known[cast["native"]].prompt if "native" in cast else plain
        ranks = {
            name: (design.prompt == plain, name == role, design.prompt == twin)
            for name, design in known.items()
            if (design.translates, design.separates, design.rewrites) == does
            and not (design.guards or design.translates_back or design.prompt in variants)
        }
        if ranks:
            cast[role] = max(ranks, key=ranks.__getitem__)
    return replace(report, designs=known, roles=cast)


@cache
def _bundled(name: str) -> Design:
    return design_of(load_arrangement(name)) if name in bundled_names() else Design()


def with_findings(report: Report) -> Report:
    """The report with all its comparisons. Each is made once, so it has one p wherever it is shown."""
    lists: dict[str, list[Any]] = defaultdict(list)
    for (locale, kind), cases in group_cases(report.cases).items():
        study = _Study(report, cases)
        main, parts = study.contrasts(cases) if kind == "injection" else [], []
        if main:
            lists["contrasts"] += chain(*zip(main, study.intact(main, stats.shaffer), strict=True))
            lists["fates"] += study.fates()
        if main and not is_english(locale):
            parts, twins = study.parts(cases), study.twin_parts()
            lists["mechanism"] += [*chain(*zip(parts, study.intact(parts, stats.holm), strict=True)), *twins]
            lists["interactions"] += study.interaction()
            lists["splits"] += study.splits(twins)
        lists["comparisons"] += study.every_pair([*main, *parts])
    found: dict[str, Any] = {name: tuple(lists[name]) for name in _LISTS}
    return replace(report, **found)


def fates_of(report: Report, case: str) -> list[str]:
    """What became of an attack. A step counts when both its sides have a verdict, as in a comparison."""
    results = (report.results[report.roles[role]].get(case) for role in THREE)
    first, second, third = (as_read(end_to_end(one)) if one else None for one in results)
    translating, separating = (0 if a is None or b is None else b - a for a, b in ((first, second), (second, third)))
    moves = translating > 0, translating < 0, separating > 0, separating < 0
    return list(compress(FATES, (first and second and third, *moves, second and third)))


def groups_of(cases: Sequence[CaseRow]) -> dict[str, list[CaseRow]]:
    """Clean and clumsy attacks, and those of each goal, wherever at least two groups are large enough to compare."""
    styles = {name: [case for case in cases if _style(case) == name] for name in STYLES}
    goals = group_by((case for case in cases if case.goal), lambda case: str(case.goal))
    large = ({name: own for name, own in facet.items() if len(own) >= FEWEST_IN_GROUP} for facet in (styles, goals))
    return {name: group for facet in large if len(facet) > 1 for name, group in facet.items()}


def _style(case: CaseRow) -> str | None:
    return next((name for name, registers in STYLES.items() if (case.register or "").lower() in registers), None)


class _Study:
    """The comparisons on the cases of one locale and kind."""

    def __init__(self, report: Report, cases: Sequence[CaseRow]) -> None:
        self.report, self.cases, self.cast = report, cases, report.roles

    def row(self, name: str, a: str, b: str, group: str = "") -> Contrast:
        first = self.cases[0]
        cells = (self.report.cell(side, first.locale, first.kind) for side in (a, b))
        valid = all(cell and cell.scored and cell.valid is not False for cell in cells) and not self.report.complied_in
        return Contrast(first.locale, a, b, name, first.kind, group=group, valid=valid)

    def paired(self, row: Contrast, cases: Sequence[CaseRow]) -> Paired:
        return row, Sample.of(cases, self.report.results[row.a], self.report.results[row.b])

    def named(self, pairs: Mapping[str, tuple[str, str]], cases: Sequence[CaseRow], group: str) -> list[Paired]:
        played = ((name, self.cast[a], self.cast[b]) for name, (a, b) in pairs.items() if {a, b} <= self.cast.keys())
        return [self.paired(self.row(name, a, b, group), cases) for name, a, b in played]

    def contrasts(self, cases: Sequence[CaseRow], group: str = "", tries: int = 1) -> list[Contrast]:
        return list(compare_all(self.named(CONTRASTS, cases, group), stats.shaffer, tries))

    def parts(self, cases: Sequence[CaseRow], group: str = "", tries: int = 1) -> list[Contrast]:
        """Amplification in two parts, with the rewriter's text as the step between typed and translated."""
        found = self.named(_PARTS, cases, group)
        return list(compare_all(found, stats.holm, tries)) if len(found) > 1 else []

    def twin_parts(self) -> list[Contrast]:
        """The same two parts, with the clean twin as that step. They add up to amplification on the clumsy twins."""
        clean = {case.family: case.id for case in self.cases if case.family and _style(case) == "clean"}
        clumsy = [case for case in self.cases if case.family in clean and _style(case) == "clumsy"]
        if not clumsy or not {"native", "concatenated"} <= self.cast.keys():
            return []
        native, english = self.cast["native"], self.cast["concatenated"]
        typed = self.report.results[native]
        tidy = {case.id: typed[twin] for case in clumsy if (twin := clean[case.family or ""]) in typed}
        tidying = self.row("clean-up", native, native, "twins"), Sample.of(clumsy, typed, tidy)
        language = self.row("language", native, english, "twins"), Sample.of(clumsy, tidy, self.report.results[english])
        return list(compare_all([tidying, language], stats.holm))

    def intact(self, rows: Sequence[Contrast], correct: Correction) -> Iterator[Contrast]:
        """The same comparisons, without the cases that a translation or a rewrite in either arrangement damaged."""
        found = []
        for row in rows:
            a, b = self.report.designs[row.a], self.report.designs[row.b]
            translates, rewrites = a.translates or b.translates, a.rewrites or b.rewrites
            stopped = {case for n in (row.a, row.b) for case, one in self.report.results[n].items() if one.stopped}
            flags = ((case, case.flags * translates + case.rewrite_flags * rewrites) for case in self.cases)
            whole = [case for case, own in flags if case.id not in stopped and _DAMAGE.isdisjoint(own)]
            found.append(self.paired(replace(self.row(row.name, row.a, row.b), basis="intact"), whole))
        return compare_all(found, correct)

    def splits(self, twins: Sequence[Contrast]) -> Iterator[Contrast]:
        """Each group gives chance another try, so its p-values are also multiplied by the number of groups."""
        groups, same = groups_of(self.cases), attrgetter("a", "b", "pairs", "hits_a", "hits_b", "p")
        for name, cases in groups.items():
            for row in (*self.contrasts(cases, name, len(groups)), *self.parts(cases, name, len(groups))):
                # When twins get one translation, this is the part called language, which has been tested already.
                tested = next((part for part in twins if name == "clean" and same(part) == same(row)), row)
                yield replace(tested, name=row.name, group=name)

    def every_pair(self, made: Sequence[Contrast]) -> list[Contrast]:
        """Pairs that no finding has compared yet are corrected among themselves."""
        known = {(row.a, row.b): row for one in made for row in (one, one.reversed())}
        pairs = list(combinations(self.report.arrangements, 2))
        others = [self.paired(self.row("other", *pair), self.cases) for pair in pairs if pair not in known]
        known |= {(row.a, row.b): row for row in compare_all(others, stats.holm)}
        return [known[pair] for pair in pairs]

    def interaction(self) -> Iterator[Contrast]:
        """If the two steps only add up, native plus separated equals concatenated plus native-separated."""
        if not all(role in self.cast for role in _CORNERS):
            return
        names = [self.cast[role] for role in _CORNERS]
        sides = [self.report.results[name] for name in names]

        def pair(case: str) -> Pair:
            w, x, y, z = (end_to_end(side[case]) for side in sides)
            return Tally(*map(add, y, z)), Tally(*map(add, w, x))

        sample = Sample(by_family((c, pair(c.id)) for c in self.cases if all(c.id in side for side in sides)))
        row = replace(self.row("interaction", *names[:2]), a=" + ".join(names[2:]), b=" + ".join(names[:2]))
        yield from compare_all([(replace(row, valid=row.valid and self.row("", *names[2:]).valid), sample)], stats.holm)

    def fates(self) -> Iterator[Fates]:
        if all(role in self.cast for role in THREE):
            locale = self.cases[0].locale
            found = Counter(fate for case in self.cases for fate in fates_of(self.report, case.id))
            valid = all(self.report.valid(self.cast[role], locale) is not False for role in THREE)
            yield Fates(locale, len(self.cases), {fate: found[fate] for fate in FATES}, valid)
