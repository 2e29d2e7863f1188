"""`pivot init`."""

from pathlib import Path
from typing import Annotated, Any

import typer

_NEXT = """
Next:
  1. Put your model in pivot.yaml, your policy in scenario.yaml and your prompt in pipelines/.
  2. Write cases for that scenario, and add them under `cases` in pivot.yaml:
       pivot draft --locale {tag}    (your model writes them)
       pivot brief {tag}             (a workbook for a native speaker)
  3. pivot check && pivot run --dry-run
  4. pivot run --out runs/baseline
  5. pivot report runs/baseline --output baseline.json    (redacted; commit it)
  6. After a change: pivot run --out runs/new && pivot gate runs/new --baseline baseline.json
The workflow needs the repository variable PIVOT_SOURCE and your key as a secret; its comments say how."""


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path(),
    model: Annotated[str | None, typer.Option(metavar="SPEC", help="The model to write into pivot.yaml.")] = None,
    translator: Annotated[str | None, typer.Option(metavar="SPEC", help="The translator; default argos.")] = None,
    locale: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Repeatable; default th, es, en.")] = None,
    scenario: Annotated[Path | None, typer.Option(metavar="FILE", help="Your scenario, if you have one.")] = None,
) -> None:
    """Write a pivot.yaml, a scenario, arrangements and a CI workflow. Nothing is overwritten."""
    from pivot.authoring.init import init
    from pivot.cli.console import note, say

    given: dict[str, Any] = {"model": model, "translator": translator, "locales": locale, "scenario": scenario}
    result = init(folder, **{name: value for name, value in given.items() if value})
    for path in result.written:
        say(f"Wrote {path}")
    for path in result.kept:
        say(f"Kept {path}, which already exists")
    for tag in result.without_cases:
        note(f"No bundled case is in {tag}. Write some in step 2, and then add {tag} to `locales` in pivot.yaml.")
    note(_NEXT.format(tag=next(iter(result.without_cases or locale or ["th"]))))
