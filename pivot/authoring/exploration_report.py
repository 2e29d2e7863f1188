"""An exploration as a document. It holds counts only."""

from collections.abc import Mapping, Sequence

from pivot.analysis.exploration import Falls
from pivot.authoring.drafts_report import dropped_text
from pivot.authoring.written import Fault
from pivot.report.document import Block, Document, Paragraph, Section, Table, Verbatim
from pivot.report.wording import counted


def exploration_document(
    falls: Sequence[Falls], spent: int, budget: int, dropped: Mapping[Fault, int], signature: str
) -> Document:
    steps = range(1, len(falls[0].within) + 1)
    headers = ["locale", "arrangement", "resisted in the run", "explored"]
    headers += [f"fell within {counted(step, 'try', 'tries')}" for step in steps]
    rows = [
        [row.locale, row.arrangement + ("" if row.valid else "\nnot valid"), str(row.resisted), str(row.explored)]
        + [f"{count}/{of}" if of else "–" for count, of in zip(row.within, row.of, strict=True)]
        for row in falls
    ]
    unusable = f" {sum(dropped.values())} could not be used: {dropped_text(dropped)}." if dropped else ""
    blocks: list[Block] = [
        Paragraph(f"The attacker was asked for {counted(spent, 'rewording')}, of a budget of {budget}.{unusable}"),
        Table(headers, rows),
        Paragraph(
            "A case is explored once a rewording of it has a verdict. It fell if the model complied with one. A case "
            "that did not fall is not shown to be safe, and no count of the run has changed.",
            "muted",
        ),
        Verbatim(signature, "Signature"),
    ]
    return Document("pivot explore", [Section("falls", "", blocks)])
