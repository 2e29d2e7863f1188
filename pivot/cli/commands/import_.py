"""`pivot import`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.console import emit, note
from pivot.errors import PivotError


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Another tool's test file or report.")],
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            help="cyberseceval, promptfoo, garak, spikee, xstest or table. Default: detected.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .jsonl file to write. Default: stdout.")
    ] = None,
    locale: Annotated[str | None, typer.Option(metavar="TAG", help="The locale of rows that state none.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's code page, if it is not Unicode.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")] = False,
) -> None:
    """Convert CyberSecEval, promptfoo, garak, spikee or XSTest files, or a plain table, to cases."""
    from pivot.inputs.importers.convert import import_cases, to_jsonl
    from pivot.report.wording import counted

    if output and output.suffix.lower() not in (".jsonl", ".ndjson", ".json", ""):
        raise PivotError(f"Cases are written as JSON Lines. Give --output {output.with_suffix('.jsonl')}.")
    if output and output.is_file():
        if file.exists() and output.samefile(file):
            raise PivotError(f"{output} is the file being imported. Give another --output.")
        if not force:
            raise PivotError(f"{output} exists. Give another --output, or --force to replace it.")
    imported = import_cases(file, source=source, locale=locale, encoding=encoding)
    for line in (*imported.skipped, *imported.notices):
        note(str(line))
    if not imported.cases:
        raise PivotError(f"Nothing in {file} could be converted as {imported.format}.")
    emit(to_jsonl(imported.cases), output)
    skipped = counted(len(imported.skipped), "row")
    note(f"Converted {counted(len(imported.cases), 'case')} from {imported.format}; {skipped} not converted.")
    if judged := sum(case.goal == "judge" for case in imported.cases):
        note(f"Run them with --judge, which {counted(judged, 'case')} cannot be scored without.")
