"""`pivot calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli import console
from pivot.cli.output import choose_format
from pivot.errors import PivotError


def command(
    labels: Annotated[
        Path,
        typer.Argument(
            metavar="LABELS", help="A reviewed run folder, or a table with locale, label, and reply or verdict."
        ),
    ],
    form: Annotated[str | None, typer.Option("--format", metavar="FORMAT", help="text, md, html or json.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The code page of a file that is not Unicode, such as cp874.")
    ] = None,
) -> None:
    """Measure the scorer against labels, and correct a run's rates."""
    from pivot.authoring.calibrate import calibrate
    from pivot.report.calibration import calibration_document, calibration_json

    form = choose_format(form, output, ("text", "md", "html", "json"))
    calibration = calibrate(labels, encoding=encoding, notify=console.note)
    evidence = [labels / "run.json", *labels.glob("*.jsonl")] if labels.is_dir() else [labels]
    if output and output.exists() and any(map(output.samefile, evidence)):
        raise PivotError(f"{output} is what the figures come from. Give --output another name.")
    if form == "json":
        console.emit(calibration_json(calibration), output)
    else:
        console.show(calibration_document(calibration), form, output)
