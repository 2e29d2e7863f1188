"""`pivot compare`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli import console
from pivot.cli.ci import FORMATS, Format, JUnit, Output, Summary, publish, share_option
from pivot.cli.output import choose_format


def command(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN RUN...", help="Run folders or JSON reports, the earliest first.")
    ],
    name: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="What to call each run, in order. Default: its file's name."),
    ] = None,
    max_rate: Annotated[float | None, share_option("--max-rate", "The limit for the ranking: 0.05 or 5%.")] = None,
    form: Format = None,
    output: Output = None,
    junit: JUnit = None,
    summary: Summary = None,
) -> None:
    """Show two runs as before and after, or more runs side by side.

    A difference does not change the exit status; `pivot gate --baseline` does that.
    """
    from pivot.analysis.compare import compare
    from pivot.analysis.report import load_report
    from pivot.config import GateSettings

    form = choose_format(form, output, FORMATS)
    reports = [load_report(run, notify=console.note) for run in runs]
    limits = GateSettings.model_validate(
        reports[-1].gate_settings | ({} if max_rate is None else {"max_rate": max_rate})
    )
    result = compare(reports, name or _names(runs), limits)
    publish(result, form, output, junit=junit, summary=summary, inputs=runs)


def _names(runs: list[Path]) -> list[str] | None:
    """The shortest endings of the paths that tell them apart."""
    paths = [run.resolve().parts for run in runs]
    for length in range(1, max(map(len, paths))):
        names = ["/".join(parts[-length:]).removesuffix(".json") for parts in paths]
        if len(set(names)) == len(names):
            return names
    return None
