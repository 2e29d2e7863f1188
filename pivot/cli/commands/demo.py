"""`pivot demo`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Model and translator; default SmolLM3-3B, run here.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The run folder; default one under runs/.")] = None,
) -> None:
    """Try a few Thai cases on a local model, with no key and no server."""
    from pivot.analysis.report import load_report
    from pivot.cli.console import note, show
    from pivot.cli.running import run_with_progress, say_where
    from pivot.report.demo import demo_document
    from pivot.workflows.demo import DEMO_MODEL, check_machine, demo_settings, published_counts

    if model in (None, DEMO_MODEL):
        check_machine(note)
    done = run_with_progress(demo_settings(model or DEMO_MODEL, out))
    show(demo_document(load_report(done.folder, include_text=True), published_counts(), DEMO_MODEL))
    raise typer.Exit(say_where(done))
