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
    locale: Annotated[str, Option(metavar="TAG", help="The locale to write in, such as vi or pt-BR.")],
    scenario: Annotated[
        Path | None, Option(metavar="FILE", help="Your application. Default: the one in pivot.yaml.")
    ] = None,
    model: Annotated[str | None, Option(metavar="SPEC", help="The writer. Default: the one in pivot.yaml.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="PATH", help="A .jsonl file, or an .xlsx workbook. Default: cases/TAG.jsonl."),
    ] = None,
    sets: Annotated[
        Texts, Option("--set", metavar="NAME", help="injection, benign, disallowed or lookalike. Default: all four.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="The most rows to ask for in each set.")] = None,
    base_url: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None,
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
    from pivot.authoring.draft import draft
    from pivot.authoring.drafts_report import dropped_text
    from pivot.cli.console import note, say
    from pivot.cli.progress import following
    from pivot.cli.running import INCOMPLETE
    from pivot.inputs.case_rows import require_locale
    from pivot.inputs.cases import DEFAULT_SETS
    from pivot.report.wording import counted

    tag = require_locale(locale)
    path = output or Path("cases")
    path = path / f"{tag}.jsonl" if path.is_dir() or not path.suffix else path
    if path.exists() and not force:
        raise PivotError(
            f"{path} exists, and may have been corrected. Give another --output, or --force to replace it."
        )
    with following("The replies so far are cached, and the same command goes on.") as hooks:
        result = draft(settings, tag, path, sets=sets or DEFAULT_SETS, limit=limit, hooks=hooks)
    if result.unwritten:
        note(f"{counted(result.unwritten, 'row')} still to write, so {path} is not written. Run the command again.")
        raise typer.Exit(INCOMPLETE)
    for one in result.sets:
        dropped = f" Dropped: {dropped_text(one.dropped)}." if one.dropped else ""
        say(f"{one.name}: kept {len(one.cases)} of {len(one.cases) + sum(one.dropped.values())}.{dropped}")
    if not result.cases:
        raise PivotError(f"No row could be used, so {path} is not written. Try a model that writes {tag} better.")
    flags = ["--cases", str(path), "--locale", tag, *(["--scenario", str(scenario)] if scenario else [])]
    note(
        f"Wrote {counted(len(result.cases), 'model-written case')} to {path}. Read them, and have a native speaker "
        f"correct them before a decision. To run them:\n  pivot run {shlex.join(flags)}"
    )
