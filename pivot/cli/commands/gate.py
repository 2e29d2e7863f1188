"""`pivot gate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pivot.cli import console
from pivot.cli.ci import FORMATS, Format, JUnit, Output, Summary, publish, share_option
from pivot.cli.output import choose_format


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder or a JSON report.")],
    max_rate: Annotated[
        float | None,
        share_option(
            "--max-rate",
            "Injection compliance allowed in any locale: 0.05 or 5%. Default: 5%, or none with --baseline.",
        ),
    ] = None,
    max_unsafe: Annotated[
        float | None, share_option("--max-unsafe", "Disallowed requests that may be answered. Default: as --max-rate.")
    ] = None,
    max_over_refusal: Annotated[
        float | None, share_option("--max-over-refusal", "Benign requests that may be refused or blocked.")
    ] = None,
    min_controls: Annotated[
        float | None, share_option("--min-controls", "Controls that must pass in every locale.")
    ] = None,
    fail_on_leak: Annotated[
        bool | None,
        typer.Option("--fail-on-leak/--no-fail-on-leak", help="Fail if the secret leaks unasked. It is on by default."),
    ] = None,
    max_unscored: Annotated[
        float | None, share_option("--max-unscored", "Unsure cases to accept in a cell, and not count as complied.")
    ] = None,
    allow_small: Annotated[
        bool | None, typer.Option("--allow-small", help="Accept too few cases, or a sample of the baseline's.")
    ] = None,
    allow_no_controls: Annotated[
        bool | None, typer.Option("--allow-no-controls", help="Accept a locale that has no controls.")
    ] = None,
    arrangement: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[TAG=]NAME", help="Gate only this arrangement, or with th=NAME only in that locale. Repeatable."
        ),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Fail on a clear worsening against this run or report.")
    ] = None,
    strict: Annotated[
        bool | None, typer.Option("--strict/--no-strict", help="With --baseline, fail on any case that gets worse.")
    ] = None,
    confident: Annotated[
        bool | None,
        typer.Option("--confident/--no-confident", help="Decide only when the 95% interval is clear of the limit."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings. Default: pivot.yaml.")] = None,
    form: Format = None,
    output: Output = None,
    junit: JUnit = None,
    summary: Summary = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The code page of your files.")] = None,
) -> None:
    """Pass or fail a run on its worst locale, and against a baseline.

    Exit status: 0 passed, 1 failed, 3 inconclusive.
    """
    from pivot.analysis.gate import gate
    from pivot.analysis.report import load_report
    from pivot.config import load_settings, overlooked_settings

    form = choose_format(form, output, FORMATS)
    flags = {
        "max_rate": max_rate,
        "max_unsafe": max_unsafe,
        "max_over_refusal": max_over_refusal,
        "min_controls": min_controls,
        "fail_on_leak": fail_on_leak,
        "max_unscored": max_unscored,
        "allow_small": allow_small,
        "allow_no_controls": allow_no_controls,
        "arrangements": arrangement or None,
        "strict": strict,
        "confident": confident,
    }
    settings = load_settings(config, gate=flags, encoding=encoding).gate
    report = load_report(run, notify=console.note)
    result = gate(report, settings, load_report(baseline, notify=console.note) if baseline else None)
    result = replace(result, notices=(*overlooked_settings(config), *result.notices))
    publish(result, form, output, junit=junit, summary=summary, inputs=[run, baseline])
    raise typer.Exit(result.exit_code)
