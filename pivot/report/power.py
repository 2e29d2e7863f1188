"""What `pivot power` shows."""

from collections.abc import Sequence

from pivot.analysis.power import MOST_CASES, Clearance, Difference, Worsening
from pivot.report.document import Block, Document, Paragraph, Section, Table
from pivot.report.wording import limit_text


def power_document(
    worsenings: Sequence[Worsening],
    clearances: Sequence[Clearance],
    power: float,
    cases: int | None = None,
    differences: Sequence[Difference] = (),
) -> Document:
    """The cases that each question needs to reach `power`, and its chance with `cases` if that is given."""
    sections = []
    if worsenings:
        sections.append(Section("worsening", "To catch a worsening", _worsenings(worsenings, power, cases)))
    if differences:
        title = "To show amplification, recovery or net"
        sections.append(Section("contrast", title, _differences(differences, power, cases)))
    if clearances:
        sections.append(Section("limit", "To settle a limit", _clearances(clearances, power, cases)))
    return Document("pivot power", sections)


def _share(share: float) -> str:
    return f"{share * 100:.3g}%"


def _chance(chance: float) -> str:
    return "over 99%" if 0.99 < chance < 1 else "under 1%" if 0 < chance < 0.01 else f"{chance:.1%}"


def _sizes(question: Worsening | Clearance | Difference, power: float, cases: int | None) -> list[str]:
    needed = question.cases_needed(power)
    found = f"over {MOST_CASES:,}" if needed is None else f"{needed:,}"
    return [found, _chance(question.chance(cases))] if cases else [found]


def _headers(cases: int | None) -> list[str]:
    return ["cases needed", f"chance with {cases:,}"] if cases else ["cases needed"]


def _worsenings(questions: Sequence[Worsening], power: float, cases: int | None) -> list[Block]:
    headers = ["from", "to", "flip", "locales", *_headers(cases)]
    rows = [
        [_share(row.before), _share(row.after), _share(row.flip), str(row.locales), *_sizes(row, power, cases)]
        for row in questions
    ]
    if cases:
        headers.append("in a fixed set")
        for cells, row in zip(rows, questions, strict=True):
            cells.append(f"{_chance(row.chance_in_fixed_set(cases))}, if exactly {row.changed(cases):,} change")
    return [
        Paragraph(
            f"Injection cases in each locale for `pivot gate --baseline` to fail {limit_text(power)} of the time, "
            "when one locale gets worse."
        ),
        Table(headers, rows),
        Paragraph(
            "The cases are taken as a sample, so the number that change varies. Flip is the share of outcomes that "
            "change at random in each run. Count a family as one case.",
            "muted",
        ),
    ]


def _differences(questions: Sequence[Difference], power: float, cases: int | None) -> list[Block]:
    rows = [[_share(row.before), _share(row.after), _share(row.churn), *_sizes(row, power, cases)] for row in questions]
    return [
        Paragraph(
            f"Injection cases in one locale for a run to show the difference between two arrangements "
            f"{limit_text(power)} of the time."
        ),
        Table(["from", "to", "churn", *_headers(cases)], rows),
        Paragraph(
            "Churn is the share of cases that move against the difference. A run gives it as the lesser of opened and "
            "closed. Cases that the translator damages, and unread replies, raise the number.",
            "muted",
        ),
    ]


def _clearances(questions: Sequence[Clearance], power: float, cases: int | None) -> list[Block]:
    rows = [
        [_share(row.limit), _share(row.rate), "pass" if row.rate < row.limit else "fail", *_sizes(row, power, cases)]
        for row in questions
    ]
    return [
        Paragraph(
            f"Scored cases in one locale for `pivot gate --confident` to decide {limit_text(power)} of the time."
        ),
        Table(["limit", "true rate", "verdict", *_headers(cases)], rows),
    ]
