"""A report in each of its formats."""

from pivot.analysis.model import Report
from pivot.errors import PivotError

FORMATS = ("text", "json", "md", "html", "csv", "junit", "svg")


def render_report(report: Report, form: str = "text") -> str:
    """The report in one of `FORMATS`; `svg` is the chart of counts. It holds wording only if `report.text` does."""
    if form == "json":
        from pivot.analysis.report import report_json

        return report_json(report)
    if form == "html":
        from pivot.render.html.report import report_html

        return report_html(report)
    if form == "svg":
        from pivot.render.html.standalone import report_svg

        return report_svg(report)
    if form == "csv":
        from pivot.render.csv import report_csv

        return report_csv(report)
    if form == "junit":
        from pivot.render.junit import report_junit

        return report_junit(report)
    if form not in FORMATS:
        raise PivotError(f"There is no format '{form}'. Choose one of: {', '.join(FORMATS)}.")
    from pivot.render.markdown import to_markdown
    from pivot.render.report import report_document, with_cases
    from pivot.render.terminal import to_text

    return (to_markdown if form == "md" else to_text)(with_cases(report_document(report), report))
