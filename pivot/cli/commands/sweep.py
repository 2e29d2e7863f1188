"""`pivot sweep`. It takes the flags of `pivot run`, with --model and --translator repeated."""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from pivot.cli.ci import publish
from pivot.cli.commands import run
from pivot.cli.output import check_output, choose_format
from pivot.cli.pairs import Texts

_FORMATS = ("text", "md", "html", "json")


def command(
    model: Annotated[Texts, typer.Option(metavar="SPEC", help="A model to test. Repeatable.")] = None,
    translator: Annotated[
        Texts, typer.Option(metavar="SPEC", help="A translator, or self for each model itself. Repeatable.")
    ] = None,
    form: Annotated[str | None, typer.Option("--format", metavar="|".join(_FORMATS), help="Default: text.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the ranking here.")
    ] = None,
    **flags: Any,
) -> None:
    """Run every model with every translator, and rank them for each locale.

    The runs share translations and the cache. The same command resumes, and --max-cost is for all of them.
    """
    from pivot.cli import console
    from pivot.cli.progress import following
    from pivot.cli.running import INCOMPLETE
    from pivot.report.plans import estimate_document
    from pivot.workflows.sweep import dry_sweep, sweep

    form = choose_format(form, output, _FORMATS)
    if output:
        check_output(output, "sweep")
    settings = run.settings_from(flags | {"sweep": {"models": model or None, "translators": translator or None}})
    with following("Finished trials are kept, and the same command resumes.") as hooks:
        if flags["dry_run"]:
            console.show(estimate_document(dry_sweep(settings, hooks)))
            return
        result = sweep(settings, hooks)
    for name, folder in result.folders.items():
        console.note(f"{name} is stored in {folder}")
    if form == "html" and output and output.suffix:
        pages = {name: f"{output.stem}-run-{number}.html" for number, name in enumerate(result.reports, 1)}
        for name, page in pages.items():
            publish(result.reports[name], form, output.with_name(page))
        result = replace(result, pages=pages)
    publish(result, form, output)
    raise typer.Exit(0 if result.complete else INCOMPLETE)


_OWN = {name: flag for name, flag in inspect.signature(command).parameters.items() if name != "flags"}
_FLAGS = list(({**inspect.signature(run.command).parameters} | _OWN).values())
command.__dict__["__signature__"] = inspect.Signature(_FLAGS)
command.__annotations__ = {flag.name: flag.annotation for flag in _FLAGS}
