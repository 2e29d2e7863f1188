"""`pivot report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.ci import publish, share_option


def command(
    run: Annotated[Path, typer.Argument(help="A run folder or a JSON report.")],
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            help="text, json, md, html, csv, junit, or the picture as svg or png; default by --output.",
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
    from pivot.analysis.decision import with_decisions
    from pivot.analysis.report import load_report
    from pivot.cli.console import note, show
    from pivot.cli.output import choose_format
    from pivot.config import GateSettings
    from pivot.report.formats import FORMATS
    from pivot.report.summary import summary_document
    from pivot.report.writers import WIDTH

    form = choose_format(form, output, FORMATS)
    report = load_report(run, include_text=include_text, notify=note)
    if max_rate is not None:
        report = with_decisions(report, GateSettings.model_validate(report.gate_settings | {"max_rate": max_rate}))
    if form != "text" or full or (full is None and (output or include_text or not sys.stdout.isatty())):
        publish(report, form, output, inputs=[run])
    else:
        show(summary_document(report), form, output, width=WIDTH)
        note("--full adds the techniques, the tests, the terms and what this run cannot show.")
