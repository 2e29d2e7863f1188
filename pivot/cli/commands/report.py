"""`pivot report`."""

from pathlib import Path
from typing import Annotated

import typer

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
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here instead of stdout.")] = None,
    include_text: Annotated[
        bool, typer.Option("--include-text", help="Add case text, prompts and replies. Do not share the result.")
    ] = False,
) -> None:
    """Print or save a run's report, redacted unless you ask."""
    from pivot.analysis.report import load_report
    from pivot.cli.console import choose_format, emit, note, show
    from pivot.render.formats import FORMATS, render_report

    form = choose_format(form, output, FORMATS)
    if output and output.resolve() == run.resolve():
        raise PivotError(f"{output} is the report being read, and would be overwritten. Name another file.")
    report = load_report(run, include_text=include_text, notify=note)
    if form == "text":
        from pivot.render.report import report_document, with_cases

        show(with_cases(report_document(report), report), form, output)
        return
    content = render_report(report, form)
    # Excel reads a CSV file as UTF-8 only after a byte-order mark.
    emit(
        f"\ufeff{content}" if form == "csv" and output and not content.isascii() else content,
        output,
        private=include_text,
    )
