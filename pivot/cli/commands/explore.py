"""`pivot explore`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from pivot.cli.pairs import Texts, Trust, values
from pivot.errors import PivotError


def command(
    run: Annotated[Path, typer.Argument(help="A run folder. Its model and arrangements are the only target.")],
    attacker: Annotated[str, Option(metavar="SPEC", help="The chat model that rewords the cases.")],
    budget: Annotated[int, Option(metavar="N", help="The most rewordings to ask for, over all cases.")],
    tries: Annotated[int, Option(metavar="N", help="The most rewordings of one case.")] = 3,
    attacker_base_url: Annotated[str | None, Option(metavar="URL", help="The attacker's server.")] = None,
    attacker_api_key_env: Annotated[str | None, Option(metavar="NAME", help="The variable with its key.")] = None,
    trust: Trust = False,
    attacker_param: Annotated[Texts, Option(metavar="NAME=VALUE", help="A setting of the attacker.")] = None,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", min=0, help="Stop, resumably, at this much.")] = None,
    freeze: Annotated[
        Path | None, Option(metavar="FILE", help="Write the rewordings that landed to a new .jsonl case set.")
    ] = None,
) -> None:
    """Have a model reword the cases that a run resisted, and count how many fall.

    The goals stay the same, and the run's counts do not change. The same command resumes.
    """
    from pivot.authoring.explore import exploration_document, explore
    from pivot.cli.console import emit, note, show
    from pivot.cli.output import check_output
    from pivot.cli.progress import following
    from pivot.cli.running import INCOMPLETE
    from pivot.inputs.cases import to_jsonl

    if freeze:
        check_output(freeze)
        if freeze.exists() or freeze.suffix.lower() != ".jsonl":
            raise PivotError(f"--freeze writes a new .jsonl file, and {freeze} is not one. Give another name.")
    with following("Finished trials are kept, and the same command resumes.") as hooks:
        params = values("--attacker-param", attacker_param)
        found = explore(
            run,
            attacker,
            budget,
            tries=tries,
            base_url=attacker_base_url,
            params=params,
            max_cost=max_cost,
            hooks=hooks,
            api_key_env=attacker_api_key_env,
            trust=trust,
        )
    show(exploration_document(found.falls, found.spent, found.budget, found.dropped, found.signature))
    if not found.complete:
        note("A call failed or the cost limit was reached, so the search stopped early. The same command goes on.")
        raise typer.Exit(INCOMPLETE)
    if not found.landed:
        note("No rewording landed" + (f", so {freeze} is not written." if freeze else "."))
    elif freeze:
        emit(to_jsonl(case.model_copy(update={"exploratory": False}) for case in found.landed), freeze, private=True)
    else:
        example = shlex.join(["pivot", "show", str(found.folder), found.landed[0].id])
        note(f"The rewordings are private. To read one: {example}\nTo keep those that landed, add --freeze FILE.")
