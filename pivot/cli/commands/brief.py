"""`pivot brief`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.console import say
from pivot.errors import PivotError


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

    path = output or Path(f"brief-{require_locale(locale)}.xlsx")
    if path.exists() and not force:
        raise PivotError(f"{path} exists, and may be filled in. Give another --output, or --force to replace it.")
    settings = load_settings(config, scenario=scenario)
    write_brief(locale, path, load_scenario(settings.scenario, encoding=settings.encoding))
    about = settings.scenario or "the bundled shop"
    say(f"Wrote {path}, about {about}. Once it is filled in, check it with: pivot validate {path}")
