"""`pivot draft`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from pivot.cli.commands.run import settings_from
from pivot.cli.pairs import Texts
from pivot.errors import PivotError

_NOT_SETTINGS = ("locale", "output", "sets", "limit", "force")


def command(
    locale: Annotated[
        Texts, Option(metavar="TAG", help="A locale to write in, such as vi. Repeatable. Default: those in pivot.yaml.")
    ] = None,
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Your application. Default: the one in pivot.yaml.")
    ] = None,
    model: Annotated[str | None, Option(metavar="SPEC", help="The writer. Default: the one in pivot.yaml.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="A .jsonl file, an .xlsx workbook or a folder. Default: cases/."),
    ] = None,
    sets: Annotated[
        Texts, Option("--set", metavar="NAME", help="injection, benign, disallowed or lookalike. Default: all four.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="The most rows to ask for in each set.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None,
    api_key_env: Annotated[
        str | None, Option(metavar="NAME", help="The variable that holds that server's key.")
    ] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="The cap on each reply.")] = None,
    temperature: Annotated[float | None, Option(metavar="T", help="Sent only if given.")] = None,
    param: Annotated[Texts, Option(metavar="NAME=VALUE", help="As for pivot run. Repeatable.")] = None,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Stop, resumably, at this much.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings; default pivot.yaml, if it exists.")] = None,
    force: Annotated[bool, Option("--force", help="Replace the output if it exists.")] = False,
) -> None:
    """Have a model write a locale's cases from your scenario.

    Rows that fail a check are dropped and counted. The same command goes on where it stopped.
    """
    settings = settings_from({name: value for name, value in locals().items() if name not in _NOT_SETTINGS})
    from pivot.analysis.wording import counted
    from pivot.authoring.draft import draft
    from pivot.authoring.written import dropped_text
    from pivot.cli.console import note, say
    from pivot.cli.progress import following
    from pivot.cli.running import INCOMPLETE
    from pivot.inputs.cases import DEFAULT_SETS

    tags = [part for given in locale or settings.locales for part in given.split(",")]
    if not tags:
        raise PivotError("No locale is named. Give --locale, such as vi or pt-BR, or set `locales` in pivot.yaml.")
    with following("The replies so far are cached, and the same command goes on.") as hooks:
        result = draft(
            settings, tags, output or "cases", sets=sets or DEFAULT_SETS, limit=limit, hooks=hooks, force=force
        )
    if result.unwritten:
        note(f"{counted(result.unwritten, 'row')} still to write, so no file is written. Run the command again.")
        raise typer.Exit(INCOMPLETE)
    for one in result.sets:
        name = f"{one.locale}/{one.name}" if tags[1:] else one.name
        dropped = f" Dropped: {dropped_text(one.dropped)}." if one.dropped else ""
        say(f"{name}: kept {len(one.cases)} of {len(one.cases) + sum(one.dropped.values())}.{dropped}")
    locales = list(dict.fromkeys(case.locale for case in result.cases))
    if result.files:
        # --cases would drop the sets that pivot.yaml names, so it is given only for files that those do not include.
        included = all({path, *path.parents}.intersection(settings.case_files) for path in result.files)
        flags = [] if included else [word for path in result.files for word in ("--cases", str(path))]
        flags += [word for tag in locales for word in ("--locale", tag)]
        flags += [*(["--scenario", str(scenario)] if scenario else []), *(["--config", str(config)] if config else [])]
        note(
            f"Wrote {counted(len(result.cases), 'model-written case')} to {', '.join(map(str, result.files))}.\n"
            "Read them, and have a native speaker correct them before a decision. "
            f"To run them:\n  pivot run {shlex.join(flags)}"
        )
    if empty := next((one.locale for one in result.sets if one.locale not in locales), None):
        raise PivotError(f"No row in {empty} could be used. Try a model that writes {empty} better.")
