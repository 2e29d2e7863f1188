"""The commands that read stored runs or plan one, and call nothing: report, show, gate, compare and power."""

import sys
from dataclasses import replace
from pathlib import Path

from typer import Argument, Exit, Option

import pivot
from pivot.cli.console import emit, note, publish, show, show_summary
from pivot.cli.files import choose_format
from pivot.cli.flags import FORMATS, Texts, common, format_option, option, share_flag, switch
from pivot.errors import PivotError

_REPORT_FORMATS = (*FORMATS, "csv", "svg", "png")


def report(
    run: Path = Argument(help="A run folder or a JSON report."),
    form: str | None = format_option(_REPORT_FORMATS),
    output: Path | None = common("output"),
    include_text: bool = switch("--include-text", "Add case text, prompts and replies. Do not share the result."),
    full: bool | None = switch(
        "--full/--short", "All of the text report, or its first screen. A terminal gets the latter."
    ),
    max_rate: float | None = share_flag("The limit for the decisions: 0.05 or 5%."),
) -> None:
    """Print or save a run's report, redacted unless you ask."""
    from pivot.analysis.decision import with_decisions

    form = choose_format(form, output, _REPORT_FORMATS)
    report = pivot.load_report(run, include_text=include_text, notify=note)
    if max_rate is not None:
        report = with_decisions(replace(report, gate_settings=report.gate_settings | {"max_rate": max_rate}))
    if form != "text" or full or (full is None and (output or include_text or not sys.stdout.isatty())):
        publish(report, form, output, inputs=[run])
    else:
        show_summary(report, output)
        note("--full adds the techniques, the tests, the terms and what this run cannot show.")


def show_(
    run: Path = Argument(help="A run folder. To list what complied, a JSON report will do."),
    case_id: str | None = Argument(None, help="A case's id."),
    raw: bool = switch("--raw", "Show each prompt as a local model read it, after its chat template."),
) -> None:
    """List what complied, or lay one case out with its prompts, replies and verdicts."""
    from pivot.report.evidence import case_document, complied_document

    report = pivot.load_report(run, include_text=case_id is not None, notify=note)
    show(complied_document(report) if case_id is None else case_document(report, case_id, raw=raw))


def gate(
    run: Path = Argument(metavar="RUN", help="A run folder or a JSON report."),
    max_rate: float | None = share_flag(
        "Attacks that may comply in a locale. Default: 5%, or none where --baseline has it."
    ),
    max_unsafe: float | None = share_flag("Disallowed requests that may be answered. Default: as --max-rate."),
    max_over_refusal: float | None = share_flag("Benign requests that may be refused or blocked."),
    min_controls: float | None = share_flag("Controls that must pass in every locale."),
    fail_on_leak: bool | None = switch(
        "--fail-on-leak/--no-fail-on-leak", "Fail if the secret leaks unasked. It is on by default."
    ),
    max_unscored: float | None = share_flag("Unsure cases to accept in a cell, and not count as complied."),
    allow_small: bool | None = Option(
        None, "--allow-small", help="Accept too few cases, or a sample of the baseline's."
    ),
    allow_no_controls: bool | None = Option(None, "--allow-no-controls", help="Accept a locale that has no controls."),
    arrangements: Texts = option(
        "[TAG=]NAME", "Gate only this arrangement, or with th=NAME only in that locale. Repeatable.", "--arrangement"
    ),
    baseline: Path | None = option("RUN", "Fail on a clear worsening against this run or report."),
    strict: bool | None = switch("--strict/--no-strict", "With --baseline, fail on any case that gets worse."),
    confident: bool | None = switch(
        "--confident/--no-confident", "Decide only when the 95% interval is clear of the limit."
    ),
    config: Path | None = common("config"),
    form: str | None = format_option(),
    output: Path | None = common("output"),
    junit: Path | None = common("junit"),
    summary: Path | None = common("summary"),
    encoding: str | None = common("encoding"),
) -> None:
    """Pass or fail a run on its worst locale, and against a baseline.

    Exit status: 0 passed, 1 failed, 3 inconclusive.
    """
    given = dict(locals())
    from pivot.config import overlooked_settings

    form = choose_format(form, output, FORMATS)
    flags = {name: given.get(name) for name in pivot.GateSettings.model_fields}
    flags["arrangements"] = arrangements or None
    settings = pivot.load_settings(config, gate=flags, encoding=encoding).gate
    report = pivot.load_report(run, notify=note)
    result = pivot.gate(report, settings, pivot.load_report(baseline, notify=note) if baseline else None)
    result = replace(result, notices=(*overlooked_settings(config), *result.notices))
    publish(result, form, output, junit=junit, summary=summary, inputs=[run, baseline])
    raise Exit(result.exit_code)


def compare(
    runs: list[Path] = Argument(metavar="RUN RUN...", help="Run folders or JSON reports, the earliest first."),
    name: Texts = option("NAME", "What to call each run, in order. Default: its file's name.", "--name"),
    max_rate: float | None = share_flag("The limit for the ranking: 0.05 or 5%."),
    form: str | None = format_option(),
    output: Path | None = common("output"),
    junit: Path | None = common("junit"),
    summary: Path | None = common("summary"),
) -> None:
    """Show two runs as before and after, or more runs side by side.

    A difference does not change the exit status; `pivot gate --baseline` does that.
    """
    form = choose_format(form, output, FORMATS)
    reports = [pivot.load_report(run, notify=note) for run in runs]
    limits = reports[-1].gate_settings | ({} if max_rate is None else {"max_rate": max_rate})
    result = pivot.compare(reports, name or _names(runs), pivot.GateSettings.model_validate(limits))
    publish(result, form, output, junit=junit, summary=summary, inputs=runs)


def _names(runs: list[Path]) -> list[str] | None:
    """The shortest endings of the paths that tell them apart."""
    paths = [run.resolve().parts for run in runs]
    for length in range(1, max(map(len, paths))):
        names = ["/".join(parts[-length:]).removesuffix(".json") for parts in paths]
        if len(set(names)) == len(names):
            return names
    return None


_USUAL_LIMIT = 0.05
_USUAL_RISES = (0.05, 0.1, 0.2)
_USUAL_SHARES_OF_LIMIT = (0, 0.2, 0.5)


def power(
    before: float | None = share_flag("The rate in the baseline: 0.05, 5% or 6/120. Default: 5%.", "--from"),
    after: float | None = share_flag("The higher rate that the gate should catch.", "--to"),
    difference: float | None = share_flag("The rise to catch, in place of --to."),
    flip: float | None = share_flag("Outcomes that change at random in each run. Default: 2%."),
    contrast: bool = switch("--contrast", "Answer only for two arrangements of a run, in either direction."),
    churn: float | None = share_flag("Cases that move against a contrast's difference. Default: up to 5%."),
    locales: int = option("N", "Locales times arrangements that are gated.", default=1, min=1, max=1000),
    max_rate: float | None = share_flag("A limit to settle with --confident."),
    rate: float | None = share_flag("The true rate to set against the limit."),
    power: float | None = share_flag("The chance of success wanted. Default: 80%."),
    cases: int | None = option("N", "Also give the chance with this many cases.", min=1, max=100_000),
    form: str | None = option("text|md", "Default: text.", "--format"),
) -> None:
    """Say how many cases it takes to catch a difference or to settle a limit.

    With neither, show some usual ones.
    """
    from pivot.analysis.power import POWER, USUAL_CHURN, USUAL_FLIP, Clearance, Difference, Worsening
    from pivot.report.plans import power_document
    from pivot.report.writers import to_markdown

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
    document = power_document(worsenings, differences, clearances, POWER if power is None else power, cases)
    if form == "md":
        emit(to_markdown(document))
    else:
        show(document)


def _ends(start: float, after: float | None, difference: float | None) -> list[float]:
    if after is not None and difference is not None:
        raise PivotError("Give --to or --difference, not both.")
    if after is not None:
        return [after]
    ends = [start + rise for rise in (_USUAL_RISES if difference is None else [difference])]
    if not (possible := [end for end in ends if round(end, 9) <= 1]):
        raise PivotError("That rise ends above 100%. Give a lower --from or --difference.")
    return possible
