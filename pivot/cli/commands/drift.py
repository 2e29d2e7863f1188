"""`pivot drift`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.ci import FORMATS, Format, JUnit, Output, Summary, publish
from pivot.cli.output import choose_format
from pivot.cli.pairs import Trust


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, or a JSON report beside its pivot.yaml.")],
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on any changed translation or case that gets worse.")
    ] = False,
    ask_again: Annotated[
        bool, typer.Option("--ask-again", help="Ask the model about every case, past the cache.")
    ] = False,
    translator: Annotated[str | None, typer.Option(metavar="SPEC", help="Try this one instead of the run's.")] = None,
    model: Annotated[str | None, typer.Option(metavar="SPEC", help="Ask this one instead of the run's.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's server.")] = None,
    api_key_env: Annotated[str | None, typer.Option(metavar="NAME", help="The variable with its key.")] = None,
    trust: Trust = False,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings. Default: a folder's own, or pivot.yaml for a report.")
    ] = None,
    include_text: Annotated[
        bool, typer.Option("--include-text", help="Show the wording that changed. Do not share the result.")
    ] = False,
    form: Format = None,
    output: Output = None,
    junit: JUnit = None,
    summary: Summary = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The code page of your files.")] = None,
) -> None:
    """Check whether the translator, the model or the application has changed since a run, and what that did.

    Exit status: 0 passed, 1 a regression or a lost term, 3 inconclusive.
    """
    from pivot.cli.progress import following
    from pivot.config import load_settings
    from pivot.workflows.drift import drift

    form = choose_format(form, output, FORMATS)
    flags = {"translator": translator, "model": model, "base_url": base_url, "api_key_env": api_key_env}
    settings = load_settings(config, encoding=encoding) if config else None
    with following() as hooks:
        result = drift(
            run,
            settings,
            strict=strict,
            ask_again=ask_again or bool(model or base_url),
            hooks=hooks,
            trust=trust,
            encoding=encoding,
            **flags,
        )
    publish(replace(result, include_text=include_text), form, output, junit=junit, summary=summary, inputs=[run])
    raise typer.Exit(result.exit_code)
