"""Options that `gate`, `compare` and `power` share. One call in CI can write every file."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pivot.cli import console
from pivot.cli.output import append_summary, check_output, check_summary
from pivot.errors import PivotError

if TYPE_CHECKING:
    from pivot.report.document import Document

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
    try:
        number = Fraction(text) if "/" in text else Fraction(str(float(text.removesuffix("%"))))
        if 0 <= (share := number / 100 if text.endswith("%") else number) <= 1:
            return float(share)
    except (ValueError, ZeroDivisionError):
        pass
    raise typer.BadParameter(f"{text!r} is not a share from 0 to 1. Write it as 0.05, 5% or 6/120.")


def publish(
    document: "Document",
    writers: Mapping[str, Callable[[], str]],
    form: str,
    output: Path | None,
    *,
    junit: Path | None,
    summary: Path | None,
    inputs: Iterable[Path | None],
) -> None:
    """Write the result in `form`, and then the extra files. `writers` make the formats that a document cannot."""
    from pivot.report.markdown import to_markdown

    read = {path.resolve() for path in inputs if path}
    for path in filter(None, (output, junit)):
        check_output(path)
        if path.resolve() in read:
            raise PivotError(f"{path} is one of the reports being read, and would be overwritten. Name another file.")
    if summary:
        check_summary(summary)
    if form in writers:
        console.emit(writers[form](), output, private=document.private)
    else:
        console.show(document, form, output)
    if junit:
        console.emit(writers["junit"](), junit)
    if summary:
        append_summary(summary, to_markdown(document), private=document.private)
