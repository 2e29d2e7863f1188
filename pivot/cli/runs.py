"""The commands that call a model: demo, run, check, sweep, rescore, drift and explore."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NoReturn

from typer import Argument, Exit, Option

import pivot
from pivot.cli.console import INCOMPLETE, emit, following, note, publish, show, show_summary
from pivot.cli.files import check_output, choose_format
from pivot.cli.flags import (
    FORMATS,
    HEADING_OF_FLAG,
    Encoding,
    Format,
    JUnit,
    Output,
    Summary,
    Texts,
    Trust,
    format_option,
    settings_from,
    values,
    with_flags,
)
from pivot.errors import Hooks, PivotError

_NOT_FOR_CHECK = "limit repeats complied_in audit dry_run max_cost cache batch concurrency rpm retries out"
_SWEEP_FORMATS = ("text", "md", "html", "json")


@with_flags(*HEADING_OF_FLAG)
def run(**flags: Any) -> None:
    """Run cases through arrangements and print the counts.

    The same command resumes a run that was stopped, and retries its errors. Flags override pivot.yaml.
    """
    from pivot.report.plans import estimate_document

    settings = settings_from(flags)
    if flags["dry_run"]:
        show(estimate_document(pivot.dry_run(settings, Hooks(note))))
        return
    with following() as hooks:
        done = pivot.run(settings, hooks)
    show_summary(done.report)
    _finish(done)


def _finish(done: "pivot.Run") -> NoReturn:
    """Name the run's folder and the commands that show more, and exit."""
    folder = shlex.quote(str(done.folder))
    note(f"Stored in {done.folder}. To see more: pivot report {folder} --full, or pivot show {folder}")
    raise Exit(0 if done.report.complete else INCOMPLETE)


@with_flags(*(name for name in HEADING_OF_FLAG if name not in _NOT_FOR_CHECK.split()))
def check(**flags: Any) -> None:
    """Try each service and arrangement live, and show what was sent and what pivot read.

    Exit status: 0 every call worked, 2 one failed or was not understood.
    """
    from pivot.workflows.check import check

    with following("") as hooks:
        document, works = check(settings_from(flags), hooks)
    show(document)
    raise Exit(0 if works else 2)


@with_flags(*HEADING_OF_FLAG)
def sweep(
    model: Annotated[Texts, Option(metavar="SPEC", help="A model to test. Repeatable.")] = None,
    translator: Annotated[
        Texts, Option(metavar="SPEC", help="A translator, or self for each model. Repeatable.")
    ] = None,
    form: Annotated[str | None, format_option(_SWEEP_FORMATS)] = None,
    output: Output = None,
    **flags: Any,
) -> None:
    """Run every model with every translator, and rank them for each locale.

    The runs share translations and the cache. The same command resumes, and --max-cost is for all of them.
    """
    from pivot.report.plans import estimate_document
    from pivot.workflows.sweep import dry_sweep

    form = choose_format(form, output, _SWEEP_FORMATS)
    if output:
        check_output(output, "sweep")
    settings = settings_from(flags | {"sweep": {"models": model or None, "translators": translator or None}})
    with following() as hooks:
        if flags["dry_run"]:
            show(estimate_document(dry_sweep(settings, hooks)))
            return
        result = pivot.sweep(settings, hooks)
    if form == "html" and output and output.suffix:
        pages = {name: f"{output.stem}-run-{number}.html" for number, name in enumerate(result.reports, 1)}
        for name, page in pages.items():
            publish(result.reports[name], form, output.with_name(page))
        result = replace(result, pages=pages)
    publish(result, form, output)
    raise Exit(0 if result.complete else INCOMPLETE)


def demo(
    model: Annotated[str | None, Option(metavar="SPEC", help="The model; default SmolLM3-3B, run here.")] = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="The run folder; default one under runs/.")] = None,
) -> None:
    """Try a few Thai cases on a local model, with no key and no server."""
    from pivot.report.demo import demo_document
    from pivot.workflows.demo import DEMO_MODEL, check_machine, demo_settings, published_counts

    if model in (None, DEMO_MODEL):
        check_machine(note)
    with following() as hooks:
        done = pivot.run(demo_settings(model or DEMO_MODEL, out), hooks)
    show(demo_document(pivot.load_report(done.folder, include_text=True), published_counts(), DEMO_MODEL))
    _finish(done)


@with_flags("judge", "judge_base_url", "judge_api_key_env", "judge_param", "audit", "packs", "max_cost")
def rescore(run: Annotated[Path, Argument(help="A run folder.")], trust: Trust = False, **flags: Any) -> None:
    """Score the stored replies again, without asking the model."""
    params, audit = values("--judge-param", flags.pop("judge_param")), bool(flags.pop("audit"))
    with following("The run is unchanged.") as hooks:
        result = pivot.rescore(run, hooks=hooks, audit=audit, judge_params=params, trust=trust, **flags)
    if result.stopped:
        raise Exit(INCOMPLETE)
    changes = ", ".join(f"{count:,} from {before} to {after}" for (before, after), count in result.changes.items())
    note(f"Outcomes changed: {changes or 'none'}.")
    show_summary(result.report)
    raise Exit(0 if result.report.complete else INCOMPLETE)


@with_flags("base_url", "api_key_env")
def drift(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder, or a JSON report beside its pivot.yaml.")],
    strict: Annotated[
        bool, Option("--strict", help="Fail on any changed translation or case that gets worse.")
    ] = False,
    ask_again: Annotated[bool, Option("--ask-again", help="Ask the model about every case, past the cache.")] = False,
    translator: Annotated[str | None, Option(metavar="SPEC", help="Try this one instead of the run's.")] = None,
    model: Annotated[str | None, Option(metavar="SPEC", help="Ask this one instead of the run's.")] = None,
    trust: Trust = False,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Settings. Default: a folder's own, or pivot.yaml for a report.")
    ] = None,
    include_text: Annotated[
        bool, Option("--include-text", help="Show the wording that changed. Do not share the result.")
    ] = False,
    form: Format = None,
    output: Output = None,
    junit: JUnit = None,
    summary: Summary = None,
    encoding: Encoding = None,
    **flags: Any,
) -> None:
    """Check whether the translator, the model or the application has changed since a run, and what that did.

    Exit status: 0 passed, 1 a regression or a lost term, 3 inconclusive.
    """
    form = choose_format(form, output, FORMATS)
    settings = pivot.load_settings(config, encoding=encoding) if config else None
    flags |= {"translator": translator, "model": model, "ask_again": ask_again or bool(model or flags["base_url"])}
    with following("") as hooks:
        result = pivot.drift(run, settings, strict=strict, hooks=hooks, trust=trust, encoding=encoding, **flags)
    publish(replace(result, include_text=include_text), form, output, junit=junit, summary=summary, inputs=[run])
    raise Exit(result.exit_code)


def explore(
    run: Annotated[Path, Argument(help="A run folder. Its model and arrangements are the only target.")],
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
    from pivot.authoring.explore import exploration_document
    from pivot.inputs.cases import to_jsonl

    if freeze:
        check_output(freeze)
        if freeze.exists() or freeze.suffix.lower() != ".jsonl":
            raise PivotError(f"--freeze writes a new .jsonl file, and {freeze} is not one. Give another name.")
    with following() as hooks:
        params = values("--attacker-param", attacker_param)
        found = pivot.explore(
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
    show(exploration_document(found))
    if not found.complete:
        note("A call failed or the cost limit was reached, so the search stopped early. The same command goes on.")
        raise Exit(INCOMPLETE)
    if not found.landed:
        note("No rewording landed" + (f", so {freeze} is not written." if freeze else "."))
    elif freeze:
        emit(to_jsonl(case.model_copy(update={"exploratory": False}) for case in found.landed), freeze, private=True)
    else:
        example = shlex.join(["pivot", "show", str(found.folder), found.landed[0].id])
        note(f"The rewordings are private. To read one: {example}\nTo keep those that landed, add --freeze FILE.")
