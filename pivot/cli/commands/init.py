"""`pivot init`."""

from pathlib import Path
from typing import Annotated, Any

import typer

_NEXT = """
Next:
  1. Put your model in pivot.yaml, your policy in scenario.yaml and your prompt in pipelines/.
  2. pivot check && pivot run --dry-run
  3. pivot run --out runs/baseline
  4. pivot report runs/baseline --output baseline.json    (redacted; commit it)
  5. After a change: pivot run --out runs/new && pivot gate runs/new --baseline baseline.json
The workflow needs the repository variable PIVOT_SOURCE and your key as a secret; its comments say how."""


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path(),
    model: Annotated[str | None, typer.Option(metavar="SPEC", help="The model to write into pivot.yaml.")] = None,
    translator: Annotated[str | None, typer.Option(metavar="SPEC", help="The translator; default argos.")] = None,
    locale: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Repeatable; default th, es, en.")] = None,
) -> None:
    """Write a pivot.yaml, a scenario, arrangements and a CI workflow. Nothing is overwritten."""
    from pivot.cli.console import note, say
    from pivot.workflows.init import init

    given: dict[str, Any] = {"model": model, "translator": translator, "locales": locale}
    result = init(folder, **{name: value for name, value in given.items() if value})
    for path in result.written:
        say(f"Wrote {path}")
    for path in result.kept:
        say(f"Kept {path}, which already exists")
    note(_NEXT)
