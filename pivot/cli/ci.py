"""What the commands that print a result share. One call in CI can write every file."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pivot.cli import console
from pivot.cli.output import append_summary, check_output, check_summary
from pivot.errors import PivotError

if TYPE_CHECKING:
    from pivot.report.formats import Result

FORMATS = ("text", "md", "junit", "html", "json")

Format = Annotated[
    str | None, typer.Option("--format", metavar="|".join(FORMATS), help="Default: what --output implies, or text.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")]
JUnit = Annotated[Path | None, typer.Option("--junit", metavar="FILE", help="Also write JUnit XML here.")]
Summary = Annotated[
    Path | None,
    typer.Option("--summary", metavar="FILE", help="Also append Markdown here, as for $GITHUB_STEP_SUMMARY."),
]


def share_option(flag: str, text: str) -> object:
    """An option that takes 0.05, 5% or 6/120."""
    return typer.Option(flag, metavar="SHARE", help=text, parser=_share)


def _share(text: str) -> float:
    from pydantic import TypeAdapter

    from pivot.config import Share

    try:
        return TypeAdapter(Share).validate_python(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a share from 0 to 1. Write it as 0.05, 5% or 6/120.") from None


def publish(
    result: "Result",
    form: str,
    output: Path | None,
    *,
    junit: Path | None = None,
    summary: Path | None = None,
    inputs: Iterable[Path | None] = (),
) -> None:
    """Write the result in `form`, and then the extra files. No file that was read is written over."""
    from pivot.report.formats import document_of, render_report

    read = {path.resolve() for path in inputs if path}
    for path in filter(None, (output, junit)):
        if path.resolve() in read:
            raise PivotError(f"{path} is one of the reports being read, and would be overwritten. Name another file.")
        check_output(path)
    if summary:
        check_summary(summary)
    private = bool(getattr(result, "text", None) or getattr(result, "include_text", False))
    if form == "text":
        console.show(document_of(result), form, output)
    else:
        content = render_report(result, form)
        # Excel reads a CSV file as UTF-8 only after a byte-order mark.
        marked = form == "csv" and output and not content.isascii()
        console.emit(f"\ufeff{content}" if marked else content, output, private=private)
    if junit:
        console.emit(render_report(result, "junit"), junit)
    if summary:
        append_summary(summary, render_report(result, "md"), private=private)
