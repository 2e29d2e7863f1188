"""`pivot rescore`."""

from pathlib import Path
from typing import Annotated

import typer

from pivot.cli.pairs import Texts, Trust, values


def command(
    run: Annotated[Path, typer.Argument(help="A run folder.")],
    judge: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A model that decides what the rules cannot.")
    ] = None,
    judge_base_url: Annotated[str | None, typer.Option(metavar="URL", help="The judge's server.")] = None,
    judge_api_key_env: Annotated[str | None, typer.Option(metavar="NAME", help="The variable with its key.")] = None,
    max_cost: Annotated[float | None, typer.Option(metavar="DOLLARS", min=0, help="Default: the run's.")] = None,
    trust: Trust = False,
    judge_param: Annotated[Texts, typer.Option(metavar="NAME=VALUE", help="A setting of the judge.")] = None,
    audit: Annotated[bool, typer.Option("--audit", help="The judge also reads every reply that complied.")] = False,
    packs: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Your own language packs.")] = None,
) -> None:
    """Score the stored replies again, without asking the model."""
    from pivot.cli.console import note, show
    from pivot.cli.progress import following
    from pivot.cli.running import INCOMPLETE
    from pivot.report.summary import summary_document
    from pivot.report.writers import WIDTH
    from pivot.workflows.rescore import rescore

    with following("The run is unchanged.") as hooks:
        params = values("--judge-param", judge_param)
        result = rescore(
            run,
            judge=judge,
            judge_base_url=judge_base_url,
            hooks=hooks,
            audit=audit,
            judge_params=params,
            packs=packs,
            judge_api_key_env=judge_api_key_env,
            max_cost=max_cost,
            trust=trust,
        )
    if result.stopped:
        raise typer.Exit(INCOMPLETE)
    changes = ", ".join(f"{count:,} from {before} to {after}" for (before, after), count in result.changes.items())
    note(f"Outcomes changed: {changes or 'none'}.")
    show(summary_document(result.report), width=WIDTH)
    raise typer.Exit(0 if result.report.complete else INCOMPLETE)
