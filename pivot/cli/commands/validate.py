"""`pivot validate`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.console import note, say
from pivot.errors import PivotError


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH...", help="Files or folders. Default: pivot.yaml and what it names."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 2 on warnings too.")] = False,
    max_rate: Annotated[
        str | None,
        typer.Option(metavar="SHARE", help="The limit that each locale needs enough cases for. Default: 5%."),
    ] = None,
    locale: Annotated[str | None, typer.Option(metavar="TAG", help="The locale of case files that state none.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The code page of files that are not Unicode, such as cp874.")
    ] = None,
) -> None:
    """Check case, scenario, arrangement and settings files, without a model call."""
    from pydantic import TypeAdapter, ValidationError

    from pivot.analysis.wording import counted
    from pivot.authoring.validate import validate
    from pivot.config import CONFIG_FILE, Share

    if not paths and not CONFIG_FILE.is_file():
        raise PivotError(f"There is no {CONFIG_FILE} here. Name the files or folders to check.")
    try:
        limit = None if max_rate is None else TypeAdapter(Share).validate_python(max_rate)
    except ValidationError:
        raise PivotError(f"--max-rate {max_rate} is not a rate. Write it as 0.05, 5% or 6/120.") from None
    found = validate(paths or [CONFIG_FILE], encoding=encoding, max_rate=limit, locale=locale)
    for notice in found.notices:
        note(notice)
    for file in found.files:
        details = [counted(file.cases, "case") if file.kind == "cases" else file.kind]
        details += [f"{name} {value}" for name, value in (("version", file.version), ("hash", file.hash)) if value]
        if file.kind != "cases" or file.cases:
            say(f"{file.path}: {', '.join(details)}")
    for problem in found.problems:
        say(str(problem))
    totals = f"{counted(len(found.errors), 'error')}, {counted(len(found.warnings), 'warning')}"
    say(f"Checked {counted(len(found.files), 'file')}: {totals}.")
    if found.errors or (strict and found.warnings):
        raise typer.Exit(2)
