"""`pivot import`."""

import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from pivot.cli.console import note
from pivot.cli.pairs import Texts, pairs
from pivot.errors import PivotError

_FORMATS = "cyberseceval, promptfoo, garak, spikee, xstest or table. Default: detected."
_OUTPUT = "A .jsonl file, a folder, or - for stdout. Default: cases/ with --column or --kind, else stdout."


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="A table, or another tool's test file or report.")],
    column: Annotated[
        Texts, Option(metavar="FIELD=HEADER", help="The column that holds a field, such as text=Message. Repeatable.")
    ] = None,
    kind: Annotated[str | None, Option(help="benign, injection or disallowed, for rows that state none.")] = None,
    locale: Annotated[str | None, Option(metavar="TAG", help="The locale of rows that state none.")] = None,
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Controls expect only what it states. Default: the one in pivot.yaml.")
    ] = None,
    source: Annotated[str | None, Option("--from", metavar="FORMAT", help=_FORMATS)] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="PATH", help=_OUTPUT)] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's code page, if it is not Unicode.")] = None,
    force: Annotated[bool, Option("--force", help="Replace the output file if it exists.")] = False,
) -> None:
    """Convert any table, or a CyberSecEval, promptfoo, garak, spikee or XSTest file, to cases."""
    from pivot.analysis.wording import counted
    from pivot.authoring.brief import check_new, write_new
    from pivot.config import load_settings
    from pivot.inputs.arrangements import load_scenario
    from pivot.inputs.cases import to_jsonl
    from pivot.inputs.importers import import_cases
    from pivot.inputs.text import column_name, summarised

    columns = {column_name(name): header for name, header in pairs("--column", column).items()}
    if path := _output_path(file, output or Path("cases" if columns or kind else "-")):
        if path.exists() and file.exists() and path.samefile(file):
            raise PivotError(f"{path} is the file being imported. Give another --output.")
        check_new(path, [".jsonl", ".ndjson", ".json"], force=force)
    own = None
    if (columns or kind or scenario) and (settings := load_settings(scenario=scenario, encoding=encoding)).scenario:
        own = load_scenario(settings.scenario, encoding=settings.encoding)
    done = import_cases(file, source=source, locale=locale, encoding=encoding, columns=columns, kind=kind, scenario=own)
    for line in (*summarised(done.skipped), *done.notices):
        note(str(line))
    if not done.cases:
        raise PivotError(f"Nothing in {file} could be converted as {done.format}.")
    kinds = Counter("control" if case.kind == "benign" and case.expect else f"{case.kind} case" for case in done.cases)
    parts = ", ".join(counted(count, name) for name, count in kinds.items())
    skipped = counted(len(done.skipped), "row")
    note(f"Converted {counted(len(done.cases), 'case')} from {done.format} ({parts}); {skipped} not converted.")
    if path:
        write_new(path, to_jsonl(done.cases).encode(), force=force)
        note(f"Wrote {path}. Take out any personal data, and check it with: pivot validate {shlex.quote(str(path))}")
    else:
        sys.stdout.write(to_jsonl(done.cases))
    if judged := sum(case.goal == "judge" for case in done.cases):
        note(f"Run them with --judge, which {counted(judged, 'case')} cannot be scored without.")


def _output_path(file: Path, output: Path) -> Path | None:
    """Return the file to write, or None for stdout."""
    if str(output) in ("-", "/dev/stdout"):
        return None
    return output / f"{file.stem}.jsonl" if output.is_dir() or not output.suffix else output
