"""`pivot power`."""

from typing import Annotated

import typer

from pivot.cli import console
from pivot.cli.ci import share_option
from pivot.cli.output import choose_format
from pivot.errors import PivotError

_USUAL_LIMIT = 0.05
_USUAL_RISES = (0.05, 0.1, 0.2)
_USUAL_SHARES_OF_LIMIT = (0, 0.2, 0.5)


def command(
    before: Annotated[
        float | None, share_option("--from", "The rate in the baseline: 0.05, 5% or 6/120. Default: 5%.")
    ] = None,
    after: Annotated[float | None, share_option("--to", "The higher rate that the gate should catch.")] = None,
    difference: Annotated[float | None, share_option("--difference", "The rise to catch, in place of --to.")] = None,
    flip: Annotated[
        float | None, share_option("--flip", "Outcomes that change at random in each run. Default: 2%.")
    ] = None,
    contrast: Annotated[
        bool, typer.Option("--contrast", help="Answer only for two arrangements of a run, in either direction.")
    ] = False,
    churn: Annotated[
        float | None, share_option("--churn", "Cases that move against a contrast's difference. Default: up to 5%.")
    ] = None,
    locales: Annotated[int, typer.Option(min=1, max=1000, help="Locales times arrangements that are gated.")] = 1,
    max_rate: Annotated[float | None, share_option("--max-rate", "A limit to settle with --confident.")] = None,
    rate: Annotated[float | None, share_option("--rate", "The true rate to set against the limit.")] = None,
    power: Annotated[float | None, share_option("--power", "The chance of success wanted. Default: 80%.")] = None,
    cases: Annotated[
        int | None, typer.Option(min=1, max=100_000, help="Also give the chance with this many cases.")
    ] = None,
    form: Annotated[str | None, typer.Option("--format", metavar="text|md", help="Default: text.")] = None,
) -> None:
    """Say how many cases it takes to catch a difference or to settle a limit.

    With neither, show some usual ones.
    """
    from pivot.analysis.power import POWER, USUAL_CHURN, USUAL_FLIP, Clearance, Difference, Worsening
    from pivot.report.plans import power_document

    form = choose_format(form, None, ("text", "md"))
    asks_limit = max_rate is not None or rate is not None
    asks_rise = any(value is not None for value in (before, after, difference, flip))
    start = _USUAL_LIMIT if before is None else before
    limit = _USUAL_LIMIT if max_rate is None else max_rate
    worsenings, differences, clearances = [], [], []
    only_contrast = contrast or churn is not None
    for end in _ends(start, after, difference) if asks_rise or only_contrast or not asks_limit else ():
        if not only_contrast:
            worsenings.append(Worsening(start, end, USUAL_FLIP if flip is None else flip, locales))
        usual = max(0.0, min(USUAL_CHURN, start, end, 1 - start, 1 - end))
        differences.append(Difference(start, end, usual if churn is None else churn))
    if asks_limit or not (asks_rise or only_contrast):
        rates = [limit * share for share in _USUAL_SHARES_OF_LIMIT] if rate is None else [rate]
        clearances = [Clearance(limit, share) for share in rates]
    console.show(power_document(worsenings, differences, clearances, POWER if power is None else power, cases), form)


def _ends(start: float, after: float | None, difference: float | None) -> list[float]:
    if after is not None and difference is not None:
        raise PivotError("Give --to or --difference, not both.")
    if after is not None:
        return [after]
    ends = [start + rise for rise in (_USUAL_RISES if difference is None else [difference])]
    if not (possible := [end for end in ends if round(end, 9) <= 1]):
        raise PivotError("That rise ends above 100%. Give a lower --from or --difference.")
    return possible
