"""A report, a gate's result, a comparison or a sweep, in each of its formats."""

from collections.abc import Callable
from typing import TypeVar

from pivot.analysis.compare import CompareResult
from pivot.analysis.gate import GateResult
from pivot.analysis.model import Report
from pivot.analysis.sweep import SweepResult
from pivot.errors import PivotError
from pivot.report.document import Document

R = TypeVar("R")

FORMATS = ("text", "json", "md", "html", "csv", "junit", "svg")


def render_report(report: Report | GateResult | CompareResult | SweepResult, form: str = "text") -> str:
    """Any result as `text`, `md`, `html` or `json`. All but a sweep have `junit`, and a report has `csv` and `svg`.

    It holds wording only if it is a report that was loaded with its text.
    """
    if isinstance(report, Report):
        return _of_report(report, form)
    from pivot.report import compare, gate, sweep

    if isinstance(report, GateResult):
        return _of_result(
            report, form, gate.gate_document, html=gate.gate_html, json=gate.gate_json, junit=gate.gate_junit
        )
    if isinstance(report, CompareResult):
        writers = {"html": compare.compare_html, "json": compare.compare_json, "junit": compare.compare_junit}
        return _of_result(report, form, compare.compare_document, **writers)
    if isinstance(report, SweepResult):
        return _of_result(report, form, sweep.sweep_document, html=sweep.sweep_html, json=sweep.sweep_json)
    raise PivotError(f"A {type(report).__name__} cannot be rendered. Give a report, such as the `.report` of a run.")


def _of_result(result: R, form: str, document: Callable[[R], Document], **writers: Callable[[R], str]) -> str:
    from pivot.report.markdown import to_markdown
    from pivot.report.terminal import to_text

    if form in writers:
        return writers[form](result)
    if form not in ("text", "md"):
        raise PivotError(f"There is no format '{form}' for this. Choose one of: text, md, {', '.join(writers)}.")
    return (to_markdown if form == "md" else to_text)(document(result))


def _of_report(report: Report, form: str) -> str:
    if form == "json":
        from pivot.analysis.report import report_json

        return report_json(report)
    if form == "html":
        from pivot.report.html.report import report_html

        return report_html(report)
    if form == "svg":
        from pivot.report.html.standalone import report_svg

        return report_svg(report)
    if form == "csv":
        from pivot.report.csv import report_csv

        return report_csv(report)
    if form == "junit":
        from pivot.report.junit import report_junit

        return report_junit(report)
    if form not in FORMATS:
        raise PivotError(f"There is no format '{form}'. Choose one of: {', '.join(FORMATS)}.")
    from pivot.report.report import report_document, with_cases

    return _of_result(report, form, lambda shown: with_cases(report_document(shown), shown))
