"""A run's report as a page."""

from pivot.analysis.model import Report
from pivot.render.html.page import to_html
from pivot.render.report import report_document


def report_html(report: Report) -> str:
    return to_html(report_document(report))
