"""The commands that call a model: demo, run, check, sweep, rescore, drift and explore."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from typer import Argument, Exit

import pivot
from pivot.cli.console import INCOMPLETE, emit, following, note, publish, show, show_summary
from pivot.cli.files import check_output, choose_format
from pivot.cli.flags import (
    FORMATS,
    HEADING_OF_FLAG,
    Texts,
    common,
    format_option,
    option,
    settings_from,
    switch,
    values,
    with_flags,
)
from pivot.errors import Hooks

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
    model: Texts = option("SPEC", "A model to test. Repeatable."),
    translator: Texts = option("SPEC", "A translator, or self for each model. Repeatable."),
    form: str | None = format_option(_SWEEP_FORMATS),
    output: Path | None = common("output"),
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
    model: str | None = option("SPEC", "The model; default SmolLM3-3B, run here."),
    out: Path | None = option("FOLDER", "The run folder; default one under runs/."),
) -> None:
    """Try a few Thai cases on a local model, with no key and no server."""
    from pivot.workflows.demo import DEMO_MODEL, check_machine, demo_document, demo_settings

    if model in (None, DEMO_MODEL):
        check_machine(note)
    with following() as hooks:
        done = pivot.run(demo_settings(model or DEMO_MODEL, out), hooks)
    show(demo_document(pivot.load_report(done.folder, include_text=True)))
    _finish(done)


@with_flags("judge", "judge_base_url", "judge_api_key_env", "judge_param", "audit", "packs", "max_cost")
def rescore(run: Path = Argument(help="A run folder."), trust: bool = common("trust"), **flags: Any) -> None:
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
    run: Path = Argument(metavar="RUN", help="A run folder, or a JSON report beside its pivot.yaml."),
    strict: bool = switch("--strict", "Fail on any changed translation or case that gets worse."),
    ask_again: bool = switch("--ask-again", "Ask the model about every case, past the cache."),
    translator: str | None = option("SPEC", "Try this one instead of the run's."),
    model: str | None = option("SPEC", "Ask this one instead of the run's."),
    trust: bool = common("trust"),
    config: Path | None = option("FILE", "Settings. Default: a folder's own, or pivot.yaml for a report."),
    include_text: bool = switch("--include-text", "Show the wording that changed. Do not share the result."),
    form: str | None = format_option(),
    output: Path | None = common("output"),
    junit: Path | None = common("junit"),
    summary: Path | None = common("summary"),
    encoding: str | None = common("encoding"),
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
    run: Path = Argument(help="A run folder. Its model and arrangements are the only target."),
    attacker: str = option("SPEC", "The chat model that rewords the cases.", default=...),
    budget: int = option("N", "The most rewordings to ask for, over all cases.", default=...),
    tries: int = option("N", "The most rewordings of one case.", default=3),
    attacker_base_url: str | None = option("URL", "The attacker's server."),
    attacker_api_key_env: str | None = option("NAME", "The variable with its key."),
    trust: bool = common("trust"),
    attacker_param: Texts = option("NAME=VALUE", "A setting of the attacker."),
    max_cost: float | None = option("DOLLARS", "Stop, resumably, at this much.", min=0),
    freeze: Path | None = option("FILE", "Write the rewordings that landed to a new .jsonl case set."),
) -> None:
    """Have a model reword the cases that a run resisted, and count how many fall.

    The goals stay the same, and the run's counts do not change. The same command resumes.
    """
    from pivot.authoring.explore import exploration_document
    from pivot.inputs.cases import to_jsonl
    from pivot.store.folder import check_new

    if freeze:
        check_new(freeze, [".jsonl"], "--freeze")
    with following() as hooks:
        found = pivot.explore(
            run,
            attacker,
            budget,
            tries=tries,
            base_url=attacker_base_url,
            params=values("--attacker-param", attacker_param),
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
