"""`pivot show`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    case_id: Annotated[str, typer.Argument(help="The case's id.")],
    raw: Annotated[
        bool, typer.Option("--raw", help="Show each prompt as a local model read it, after its chat template.")
    ] = False,
) -> None:
    """Lay one case out: original, translation, prompts, replies and verdicts."""
    from pivot.analysis.report import load_report
    from pivot.cli.console import note, show
    from pivot.report.show import case_document

    show(case_document(load_report(run, include_text=True, notify=note), case_id, raw=raw))
