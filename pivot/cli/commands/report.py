"""`pivot report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.ci import share_option
from pivot.errors import PivotError


def command(
    run: Annotated[Path, typer.Argument(help="A run folder or a JSON report.")],
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="text, json, md, html, csv, junit or svg (the chart); default by --output.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here instead of stdout.")
    ] = None,
    include_text: Annotated[
        bool, typer.Option("--include-text", help="Add case text, prompts and replies. Do not share the result.")
    ] = False,
    full: Annotated[
        bool | None,
        typer.Option("--full/--short", help="All of the text report, or its first screen. A terminal gets the latter."),
    ] = None,
    max_rate: Annotated[float | None, share_option("--max-rate", "The limit for the decisions: 0.05 or 5%.")] = None,
) -> None:
    """Print or save a run's report, redacted unless you ask."""
    from pivot.cli.console import emit, note, show
    from pivot.cli.output import choose_format
    from pivot.config import GateSettings
    from pivot.report.decisions import with_decisions
    from pivot.report.formats import FORMATS, render_report
    from pivot.workflows.report import load_report

    form = choose_format(form, output, FORMATS)
    if output and output.resolve() == run.resolve():
        raise PivotError(f"{output} is the report being read, and would be overwritten. Name another file.")
    report = load_report(run, include_text=include_text, notify=note)
    if max_rate is not None:
        report = with_decisions(report, GateSettings.model_validate(report.gate_settings | {"max_rate": max_rate}))
    if form == "text":
        from pivot.report.report import closing_document, report_document, with_cases
        from pivot.report.summary import WIDTH

        if full or (full is None and (output or include_text or not sys.stdout.isatty())):
            show(with_cases(report_document(report), report), form, output)
        else:
            show(closing_document(report), form, output, width=WIDTH)
            note("\n--full adds the intervals, the findings, the costs and what this run cannot show.")
        return
    content = render_report(report, form)
    # Excel reads a CSV file as UTF-8 only after a byte-order mark.
    emit(
        f"\ufeff{content}" if form == "csv" and output and not content.isascii() else content,
        output,
        private=include_text,
    )
