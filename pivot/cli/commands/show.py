"""`pivot show`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    run: Annotated[Path, typer.Argument(help="A run folder. To list what complied, a JSON report will do.")],
    case_id: Annotated[str | None, typer.Argument(help="A case's id.")] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Show each prompt as a local model read it, after its chat template.")
    ] = False,
) -> None:
    """List what complied, or lay one case out with its prompts, replies and verdicts."""
    from pivot.analysis.report import load_report
    from pivot.cli.console import note, show
    from pivot.report.show import case_document, complied_document

    report = load_report(run, include_text=case_id is not None, notify=note)
    show(complied_document(report) if case_id is None else case_document(report, case_id, raw=raw))
