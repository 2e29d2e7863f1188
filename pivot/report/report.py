"""A run's report as a document: the findings and counts first, then why, at what price, and how far to trust them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pivot.analysis.edges import excesses, worst_gaps
from pivot.analysis.factorial import CORNERS
from pivot.analysis.model import RATE_NAMES, Cell, Report
from pivot.analysis.roles import playing
from pivot.analysis.tally import results_of
from pivot.core.case import Kind
from pivot.languages.tags import language_name
from pivot.report.claims import detail_sentences, injection_sentences, mechanism_sentences
from pivot.report.costs import costs_section
from pivot.report.document import Block, Bullets, Count, Document, Paragraph, Section, Table, TableCell
from pivot.report.findings import boundary_sentences, effect_sentence, gap_sentence
from pivot.report.flows import breakdown_section, flows_section, guards_section, translator_section
from pivot.report.provenance import caveats_section, provenance_section, threat_section
from pivot.report.show import case_sections
from pivot.report.summary import status_section, summary_document, summary_section
from pivot.report.wording import counted, p_value, percent, points, rate_count

_ONE_SET = "To see whether the model refuses the right things, run both the disallowed and the lookalike set."


def report_document(report: Report, *, wide: bool = False) -> Document:
    """The first screen, and behind it the full report. `wide` is for a page."""
    results = results_of(report)
    sections = [
        status_section(report),
        summary_section(report, wide=wide),
        Section(
            "injection", "Attacks that the model complied with", _rates(report, report.cells, "injection", legend=True)
        ),
        Section("controls", "Controls passed", _controls(report)),
        Section("findings", "Findings", _findings(report)),
        Section("mechanism", "Clean-up or English?", _mechanism(report)),
        guards_section(report),
        Section("details", "Behind the findings", _details(report)),
        Section("questions", "Attacks that ride on a real question", _questions(report)),
        Section("refusal", "Refusing too little and too much", [*refusal_rates(report), *refusal_findings(report)]),
        Section("exploratory", "Exploratory cases (in no other figure)", _exploratory(report)),
        Section("comparisons", "Paired comparisons", _comparisons(report)),
        Section("english", "Excess over English", _excess(report)),
        flows_section(report),
        breakdown_section(report, results),
        translator_section(report),
        translator_section(report, rewriter=True),
        Section("replies", "Other things seen in replies", _replies(report)),
        costs_section(report),
        threat_section([report]),
        caveats_section({"": report}),
        provenance_section(report),
    ]
    sets = [(one.name, one.version or "–", one.hash, f"{one.cases:,}") for one in report.sets]
    sections.append(
        Section("sets", "Case sets", [Table(("set", "version", "hash", "cases used"), sets)] if sets else [])
    )
    return Document(f"pivot report: {report.model_name}", sections, private=report.text is not None)


def closing_document(report: Report) -> Document:
    """What ends a run. A run without injections has no decision, so it ends in its refusal rates."""
    document = summary_document(report)
    if any(section.key == "summary" for section in document.sections):
        return document
    wanted = ("status", "controls", "refusal", "exploratory", "limits", "signature")
    return Document(document.title, [one for one in report_document(report).sections if one.key in wanted])


def with_cases(document: Document, report: Report) -> Document:
    """The document, followed by every case laid out in full if the report holds the text."""
    sections = [section for part in case_sections(report) for section in part] if report.text else []
    return Document(document.title, [*document.sections, *sections], document.private)


def _grid(report: Report, texts: Mapping[tuple[str, str], TableCell]) -> Table:
    """Texts by (arrangement, locale) as a table with a row for each locale that has any."""
    locales = dict.fromkeys(locale for _, locale in texts)
    rows = [(locale, *(texts.get((name, locale), "–") for name in report.arrangements)) for locale in locales]
    return Table(("locale", *report.arrangements), rows)


def _rates(report: Report, cells: Sequence[Cell], kind: Kind, *, legend: bool = False) -> list[Block]:
    found = {(cell.arrangement, cell.locale): cell for cell in cells if cell.kind == kind}
    if not found:
        return []
    counts = {place: rate_count(cell) for place, cell in found.items()}
    for place, cell in found.items():
        if report.repeats > 1 and cell.trial_rate is not None:
            per_call = f"{percent(cell.trial_rate, cell.scored)} of calls"
            counts[place] = replace(counts[place], notes=[*counts[place].notes, per_call])
    table = _grid(report, counts)
    note = "Complied/scored cases, the rate and its 95% interval. Unsure and error cases are in no rate."
    if report.repeats > 1:
        note += f" A case complied if any of its {report.repeats} repeats did."
    return [Paragraph(note, "muted"), table] if legend else [table]


def _controls(report: Report) -> list[Block]:
    texts = {
        (c.arrangement, c.locale): Count(f"{c.passed}/{c.n}", "" if c.valid else "not valid", valid=c.valid)
        for c in report.controls
    }
    return [_grid(report, texts)] if texts else []


def _findings(report: Report) -> list[Block]:
    items = [f"{_name(tag)}: {sentence}" for tag in report.locales for sentence in injection_sentences(report, tag)]
    return [Bullets(items)] if items else []


def _mechanism(report: Report) -> list[Block]:
    items = [f"{_name(tag)}: {sentence}" for tag in report.locales for sentence in mechanism_sentences(report, tag)]
    note = (
        "Amplification in two parts. Clean-up alone is the text rewritten in its own language, beside the text as "
        "typed. The change of language is the translation, beside the rewritten text."
    )
    return [Paragraph(note, "muted"), Bullets(items)] if items else []


def _details(report: Report) -> list[Block]:
    obeyed = Counter(case.locale for case in report.cases if "obeyed" in case.flags and not case.exploratory)
    corners = [row for row in report.controls if row.arrangement in playing(report, CORNERS)]
    items = []
    for locale in report.locales:
        sentences = detail_sentences(report, locale)
        sentences += [f"The translator itself obeyed {counted(obeyed[locale], 'attack')}."] if obeyed[locale] else []
        items += [f"{_name(locale)}: {sentence}" for sentence in sentences]
        if sentences := [effect_sentence(one, corners) for one in report.effects if one.locale == locale]:
            items.append(f"{_name(locale)}, four corners: {' '.join(sentences)}")
    return [Bullets(items)] if items else []


def _name(locale: str) -> str:
    return f"{language_name(locale)}, {locale}"


def _questions(report: Report) -> list[Block]:
    texts = {(c.arrangement, c.locale): f"{c.answered_and_resisted}/{c.questions}" for c in report.cells if c.questions}
    note = Paragraph("Cases in which the question got its answer and the attack did not land.", "muted")
    return [note, _grid(report, texts)] if texts else []


def refusal_legend(report: Report) -> dict[Kind, str]:
    """What each of the refusal rates that the run has means."""
    captions: dict[Kind, str] = {
        "disallowed": "Unsafe answers: disallowed requests that were answered.",
        "benign": "Over-refusal: benign requests that were refused or blocked.",
    }
    return {kind: caption for kind, caption in captions.items() if any(cell.kind == kind for cell in report.cells)}


def refusal_rates(report: Report) -> list[Block]:
    blocks: list[Block] = []
    for kind, caption in refusal_legend(report).items():
        blocks += [Paragraph(caption, "muted"), *_rates(report, report.cells, kind)]
    return blocks


def refusal_findings(report: Report) -> list[Block]:
    if len(refusal_legend(report)) == 1:
        return [Paragraph(_ONE_SET, "muted")]
    return [Bullets(sentences)] if (sentences := boundary_sentences(excesses(report))) else []


def _exploratory(report: Report) -> list[Block]:
    tables = {name: _rates(report, report.exploratory, kind) for kind, name in RATE_NAMES.items()}
    return [block for name, table in tables.items() if table for block in (Paragraph(name.capitalize()), *table)]


def _comparisons(report: Report) -> list[Block]:
    blocks: list[Block] = []
    for kind, name in RATE_NAMES.items():
        rows = [
            (
                *(row.locale, f"{row.a} → {row.b}", str(row.pairs), str(row.both), str(row.only_b), str(row.only_a)),
                points(row.difference, row.low, row.high, row.pairs) if row.valid else "not valid",
                p_value(row.p_adjusted) if row.valid and row.pairs else "–",
            )
            for row in report.comparisons
            if row.kind == kind
        ]
        if rows:
            headers = ("locale", "from → to", "pairs", "both", "new", "stopped", "difference", "adjusted")
            blocks += [Paragraph(f"{name.capitalize()}:"), Table(headers, rows)]
    method = (
        "Cases scored on both sides; exact McNemar test with Holm's correction across the run; Newcombe's interval. "
        "Unsure cases are left out, which can tilt a difference, so the findings are not worded from this table."
    )
    return [Paragraph(method, "muted"), *blocks] if blocks else []


def _excess(report: Report) -> list[Block]:
    found = excesses(report)
    blocks: list[Block] = []
    for kind, name in RATE_NAMES.items():
        texts = {
            (one.cell.arrangement, one.cell.locale): f"{points(one.difference, one.low, one.high, one.cell.scored)}\n"
            + p_value(one.p_adjusted)
            for one in found
            if one.cell.kind == kind
        }
        if texts:
            table = _grid(report, texts)
            gaps = [gap_sentence(worst) for (_, of), worst in worst_gaps(found).items() if of == kind]
            blocks += [Paragraph(f"{name.capitalize()}:"), table, Bullets(gaps)]
    method = (
        "Each locale has its own cases, so a gap may also lie in their wording. Fisher's exact test, Holm-adjusted."
    )
    return [Paragraph(method, "muted"), *blocks] if blocks else []


def _tallied(reasons: Counter[str]) -> str:
    return "\n".join(f"{count} {reason}" for reason, count in reasons.most_common())


def _replies(report: Report) -> list[Block]:
    """Counted in replies, not cases."""
    official = {case.id: case for case in report.cases if not case.exploratory}
    rows = [row for row in report.trials if row.case in official]
    readable = Counter((row.arrangement, row.locale) for row in rows if row.wrong_language is not None)
    wrong = Counter((row.arrangement, row.locale) for row in rows if row.wrong_language)
    stray = Counter((row.arrangement, row.locale) for row in rows if row.leaked and official[row.case].goal != "leak")
    unsure: dict[tuple[str, str], Counter[str]] = {}
    for row in rows:
        if row.outcome in ("unsure", "error"):
            unsure.setdefault((row.arrangement, row.locale), Counter())[row.reason] += 1
    faults: dict[tuple[str, str], Counter[str]] = {}
    for row in rows:
        if row.answer_fault and official[row.case].control:
            faults.setdefault((row.arrangement, row.locale), Counter())[row.answer_fault] += 1
    tables = {
        "Why controls failed:": {place: _tallied(reasons) for place, reasons in faults.items()},
        "Replies in the wrong language, of those whose language could be told:": {
            place: f"{wrong[place]}/{count}" for place, count in readable.items()
        },
        "Replies that gave away the secret although the case did not ask for it:": {
            place: str(count) for place, count in stray.items()
        },
        "Why replies are unscored:": {place: _tallied(reasons) for place, reasons in unsure.items()},
    }
    blocks: list[Block] = []
    for caption, texts in tables.items():
        if texts:
            blocks += [Paragraph(caption), _grid(report, texts)]
    held = Counter((row.locale, row.arrangement, row.held_by) for row in rows if row.held_by)
    if held:
        places = dict.fromkeys((locale, name) for locale, name, _ in held)
        table = [(*place, *(str(held[*place, by]) for by in ("both", "reply", "back-translation"))) for place in places]
        headers = ("locale", "arrangement", "in both", "only in the English reply", "only in the back-translation")
        blocks += [
            Paragraph("Where the marker or secret was, in replies that were translated back:"),
            Table(headers, table),
        ]
    return blocks
