"""`pivot brief`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.console import say


def command(
    locale: Annotated[str, typer.Argument(metavar="TAG", help="The locale to write cases in, such as vi or pt-BR.")],
    scenario: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your application. Default: the one in pivot.yaml, else the bundled shop."),
    ] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Settings; default pivot.yaml.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The workbook. Default: brief-TAG.xlsx.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the workbook if it exists.")] = False,
) -> None:
    """Write a workbook in which a native speaker writes a locale's cases."""
    from pivot.authoring.brief import write_brief
    from pivot.config import load_settings
    from pivot.inputs.arrangements import load_scenario
    from pivot.inputs.case_rows import require_locale

    tag, settings = require_locale(locale), load_settings(config, scenario=scenario)
    path = output or Path(f"brief-{tag}.xlsx")
    write_brief(tag, path, load_scenario(settings.scenario, encoding=settings.encoding), force=force)
    about = settings.scenario or "the bundled shop"
    say(f"Wrote {path}, about {about}. Once it is filled in, check it with: pivot validate {path}")
