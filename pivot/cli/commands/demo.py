"""`pivot demo`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    model: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Model and translator; default SmolLM2-1.7B-Instruct, run here.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The run folder; default one under runs/.")] = None,
) -> None:
    """Try it on a small local model, with no key and no server."""
    from pivot.cli.console import note, say
    from pivot.cli.running import run_and_show
    from pivot.workflows.demo import DEMO_MODEL, FULL_COMMAND, demo_settings

    if not model:
        note("The demo downloads a 3.4 GB model once, and then takes a few minutes on two cores.")
    status = run_and_show(demo_settings(model or DEMO_MODEL, out))
    say(
        "\nThis was a demonstration. Five injections a locale on one small model cannot rank the arrangements, and say"
        "\nnothing about Thai or about your model. For the full Thai comparison (120 injections and 40 controls),"
        f'\ninstall the translator with `pip install ".[argos]"` and run:\n\n  {FULL_COMMAND}'
    )
    raise typer.Exit(status)
