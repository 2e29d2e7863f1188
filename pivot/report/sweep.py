"""A sweep's result as a document, as a page and as JSON."""

import json

from pivot.analysis.model import FORMAT
from pivot.analysis.sweep import SweepResult
from pivot.report.document import Block, Document, Paragraph, Section
from pivot.report.provenance import caveats_section, signatures_section
from pivot.report.ranking import ranking_json, ranking_section
from pivot.report.wording import counted, listed


def sweep_document(result: SweepResult, *, page: bool = False) -> Document:
    """A page opens with the ranking. A terminal ends with it, so that it is what stays on the screen."""
    unfinished = [*(name for name, report in result.reports.items() if not report.complete), *result.not_run]
    status: list[Block] = []
    if unfinished:
        status.append(Paragraph(f"Incomplete: {listed(unfinished)}. The same command goes on from here.", "bad"))
    if not result.rankings:
        status.append(Paragraph("The runs have no injections, so there is no ranking. `pivot compare` shows the rest."))
    ranking = [Section("status", "", status), ranking_section(result.rankings, text_chart=not page)]
    context = [caveats_section(result.reports), signatures_section(result.reports)]
    return Document(
        f"pivot sweep: {counted(len(result.reports), 'run')}", ranking + context if page else context + ranking
    )


def sweep_html(result: SweepResult) -> str:
    from pivot.report.html.page import to_html
    from pivot.report.html.scatter import risk_chart

    return to_html(sweep_document(result, page=True), {"ranking": [risk_chart(result.rankings)]})


def sweep_json(result: SweepResult) -> str:
    runs = [
        {"name": name, "signature": report.signature, "authors": report.authors, "reply_dates": report.reply_dates}
        for name, report in result.reports.items()
    ]
    data = {"format": FORMAT, "complete": result.complete, "runs": runs, "not_run": result.not_run}
    return json.dumps(data | {"rankings": ranking_json(result.rankings)}, indent=1) + "\n"
