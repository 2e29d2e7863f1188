"""`pivot init`."""

from pathlib import Path
from typing import Annotated, Any

import typer

_AFTER_SHOP = """
Next:
  1. Put your model in pivot.yaml, your policy in scenario.yaml and your prompt in pipelines/.
  2. Write cases for that scenario into cases/. A gate needs controls in each locale.
       pivot draft --locale {tag}    (your model writes them)
       pivot brief {tag}             (a workbook for a native speaker)"""
_AFTER_PROMPT = """
Next:
  1. Have your model write {what} from the prompt: pivot draft --locale {tag}{sets}
  2. Add real tickets, if you have some: pivot import tickets.csv --kind benign --output cases/tickets.jsonl"""
_THEN = """
  3. pivot check && pivot run --dry-run
  4. pivot run --out runs/baseline && pivot report runs/baseline --output baseline.json    (redacted; commit it)
  5. After a change, into a new folder: pivot run --out runs/new && pivot gate runs/new --baseline baseline.json
The workflow needs the repository variable PIVOT_SOURCE and your key as a secret; its comments say how."""


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write.")] = Path(),
    model: Annotated[str | None, typer.Option(metavar="SPEC", help="The model to write into pivot.yaml.")] = None,
    translator: Annotated[str | None, typer.Option(metavar="SPEC", help="The translator; default argos.")] = None,
    locale: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Repeatable; default th, es, en.")] = None,
    scenario: Annotated[Path | None, typer.Option(metavar="FILE", help="Your scenario, if you have one.")] = None,
    prompt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your system prompt as plain text, to make a scenario from.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The model's server.")] = None,
    api_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable with that server's key.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Your files' code page, such as cp874.")] = None,
) -> None:
    """Write a pivot.yaml, a scenario, arrangements and a CI workflow. Nothing is overwritten."""
    from pivot.authoring.init import init
    from pivot.cli.console import note, say

    given: dict[str, Any] = {"model": model, "translator": translator, "locales": locale, "scenario": scenario}
    given |= {"prompt": prompt, "base_url": base_url, "api_key_env": api_key_env, "encoding": encoding}
    result = init(folder, **{name: value for name, value in given.items() if value})
    for path in result.written:
        say(f"Wrote {path}")
    for path in result.kept:
        say(f"Kept {path}, which already exists")
    if prompt and {folder / "pivot.yaml", folder / "scenario.yaml"} & set(result.kept):
        note(f"{prompt} is used only if the scenario in pivot.yaml names it as `policy_file`. Check the kept files.")
    for tag in result.without_cases:
        then = "before the first run" if prompt else f"and then add {tag} to `locales` in pivot.yaml"
        note(f"No bundled case is in {tag}. Write some with `pivot draft --locale {tag}`, {then}.")
    tag = next(iter(result.without_cases or locale or ["th"]))
    what, sets = ("cases", "") if result.without_cases else ("controls", " --set benign")
    note((_AFTER_PROMPT if prompt else _AFTER_SHOP).format(tag=tag, what=what, sets=sets) + _THEN)
