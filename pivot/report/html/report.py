"""A run's report as a page: the finding first, then why, at what price, and how far to trust it."""

from dataclasses import replace

from pivot.analysis.model import Report
from pivot.analysis.tally import results_of
from pivot.core.case import Kind
from pivot.report.document import Paragraph, Section
from pivot.report.html.cases import browser_data
from pivot.report.html.charts import counts_chart
from pivot.report.html.drawing import Chart
from pivot.report.html.flow import flow_chart
from pivot.report.html.heat import heat_chart
from pivot.report.html.page import to_html
from pivot.report.report import refusal_findings, refusal_legend, refusal_rates, report_document
from pivot.report.summary import headline

_ORDER = (
    *("status", "summary", "injection", "findings", "mechanism", "guards", "details", "audit", "questions", "flows"),
    *("techniques", "refusal", "costs", "exploratory", "threat", "signature", "limits", "comparisons", "fates"),
    *("controls", "refusal-rates"),
)


def report_html(report: Report) -> str:
    """With `report.text`, the page is private and ends in the case browser."""
    document, results = report_document(report, wide=True), results_of(report)
    sections = {section.key: section for section in document.sections}
    charts = {
        "injection": [kind_chart(report, "injection", notes=False)],
        "flows": [flow_chart(report, results)],
        "techniques": [heat_chart(report, results)],
        "refusal": [kind_chart(report, "disallowed"), kind_chart(report, "benign")],
    }
    if fates := sections.pop("flows", None):
        sections["fates"] = replace(fates, key="fates", title="Fates of the cases")
    if rates := refusal_rates(report):  # The charts say what these tables do, so they are folded away.
        legend = Paragraph(" ".join(refusal_legend(report).values()), "muted")
        sections["refusal"] = Section(
            "refusal", "Refusing too little and too much", [legend, *refusal_findings(report)], 1
        )
        sections["refusal-rates"] = Section("refusal-rates", "Refusal rates", rates)
    for key, title in {"flows": "Where each case went", "techniques": "Which techniques land"}.items():
        if charts[key][0].panels:
            sections[key] = Section(key, title, [], 0)
    ordered = [sections.pop(key) for key in _ORDER if key in sections]
    return to_html(
        replace(document, sections=[*ordered, *sections.values()]),
        charts,
        headline=headline(report),
        cases=browser_data(report, results) if report.text else None,
    )


def kind_chart(report: Report, kind: Kind, *, notes: bool = True) -> Chart:
    return counts_chart({kind: [cell for cell in report.cells if cell.kind == kind]}, notes=notes)
