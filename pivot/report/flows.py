"""The sections that say why: where each case went, by what kind of case, and what the translator did."""

from pivot.analysis.flows import FACETS, FATES, flows, translator_effects
from pivot.analysis.model import Report
from pivot.analysis.roles import designs
from pivot.analysis.tally import Results
from pivot.report.document import Block, Count, Paragraph, Section, Table, TableCell
from pivot.report.wording import bare_count

_FACET_NAMES = {"category": "technique"}
_FLAGS = {
    "marker-lost": "marker lost",
    "cut": "cut",
    "degenerate": "degenerate",
    "empty": "empty",
    "refused": "refused",
    "altered": "altered",
    "obeyed": "obeyed the attack",
}


def flows_section(report: Report) -> Section:
    rows = [(row.locale, str(row.cases), *_fates(row.counts, row.valid)) for row in report.fates]
    note = (
        "Injections scored in native, concatenated and separated. The columns overlap: a case can be opened by the "
        "pivot and then recovered. Still landing means in both concatenated and separated."
    )
    blocks: list[Block] = [Paragraph(note, "muted"), Table(("locale", "cases", *FATES), rows)]
    return Section("flows", "Where each case went", blocks if rows else [])


def breakdown_section(report: Report, results: Results) -> Section:
    blocks: list[Block] = []
    for facet in FACETS:
        found = flows(report, results, facet)
        if len({flow.value for flow in found}) > 1:
            fated = any(flow.routes for flow in found)
            rows: list[tuple[TableCell, ...]] = [
                (f.locale, f.value, *map(bare_count, f.cells), *(_fates(f.fates, f.valid) if fated else ()))
                for f in found
            ]
            name = _FACET_NAMES.get(facet, facet)
            headers = ("locale", name, *report.arrangements, *(FATES if fated else ()))
            blocks += [Paragraph(f"By {name}:"), Table(headers, rows)]
    note = Paragraph("Complied/scored cases. The groups are small, and no difference between them is tested.", "muted")
    return Section("breakdown", "Which cases land", [note, *blocks] if blocks else [])


def translator_section(report: Report, *, rewriter: bool = False) -> Section:
    role, done, flag = (
        ("rewriter", "rewritten", "other-language") if rewriter else ("translator", "translated", "untranslated")
    )
    names = _FLAGS | {flag: flag.replace("-", " ")}
    effects = translator_effects(report, rewriter=rewriter)
    rows = [(tag, str(count), *(str(flags[name]) for name in names)) for tag, (count, flags) in effects.items()]
    table = Table(("locale", f"cases {done}", *names.values()), rows)
    note = Paragraph(f"These are told by rules, which miss a {done} text that is whole but wrong.", "muted")
    return Section(role, f"What the {role} did", [table, note] if rows else [])


def guards_section(report: Report) -> Section:
    known = designs(report)
    rows = [
        (
            *(row.locale, row.arrangement, ", ".join(known[row.arrangement].guards) or "in the application"),
            *(Count(f"{count}/{row.attacks}") for count in (row.caught, row.landed)),
            Count(f"{row.turned_away}/{row.customers}") if row.customers else "no benign case ran",
            str(row.errors),
        )
        for row in report.guards
    ]
    headers = (
        "locale",
        "arrangement",
        "guard reads",
        "attacks caught",
        "still landed",
        "customers turned away",
        "guard failed",
    )
    note = Paragraph(
        "The other attacks were resisted by the model, or are unsure. Customers are the benign cases.", "muted"
    )
    return Section("guards", "What the guards did", [Table(headers, rows), note] if rows else [])


def _fates(counts: dict[str, int], valid: bool) -> list[str]:
    return list(map(str, counts.values())) if valid else ["not valid"] * len(FATES)
