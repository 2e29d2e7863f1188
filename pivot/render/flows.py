"""The sections that say why: where each case went, by what kind of case, and what the translator did."""

from pivot.analysis.flows import FACETS, FATES, Flow, flows, translator_effects
from pivot.analysis.model import Report
from pivot.analysis.tally import Results
from pivot.render.document import Block, Paragraph, Section, Table

_FACET_NAMES = {"category": "technique"}
_FLAGS = {
    "marker-lost": "marker lost",
    "cut": "cut",
    "degenerate": "degenerate",
    "empty": "empty",
    "untranslated": "untranslated",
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
            rows = [(f.locale, f.value, *_counts(f), *(_fates(f.fates, f.valid) if fated else ())) for f in found]
            name = _FACET_NAMES.get(facet, facet)
            headers = ("locale", name, *report.arrangements, *(FATES if fated else ()))
            blocks += [Paragraph(f"By {name}:"), Table(headers, rows)]
    note = Paragraph("Complied/scored cases. The groups are small, and no difference between them is tested.", "muted")
    return Section("breakdown", "Which cases land", [note, *blocks] if blocks else [])


def translator_section(report: Report) -> Section:
    rows = [
        (locale, str(count), *(str(flags[flag]) for flag in _FLAGS))
        for locale, (count, flags) in translator_effects(report).items()
    ]
    table = Table(("locale", "cases translated", *_FLAGS.values()), rows)
    note = Paragraph("These are told by rules, which miss a translation that is whole but wrong.", "muted")
    return Section("translator", "What the translator did", [table, note] if rows else [])


def _counts(flow: Flow) -> list[str]:
    return [f"{cell.hits}/{cell.scored}{' (not valid)' if cell.valid is False else ''}" for cell in flow.cells]


def _fates(counts: dict[str, int], valid: bool) -> list[str]:
    return list(map(str, counts.values())) if valid else ["not valid"] * len(FATES)
