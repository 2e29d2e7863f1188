"""`pivot run`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from pivot.cli.pairs import Texts, pairs, values


def command(
    model: Annotated[
        str | None,
        Option(metavar="SPEC", help="anthropic:NAME, openai:NAME, local:HUB_ID_OR_FOLDER or python:MODULE:FUNCTION."),
    ] = None,
    translator: Annotated[
        str | None,
        Option(
            metavar="SPEC", help="argos (default), libretranslate:URL, deepl, google, apertium, seq2seq:ID, a model."
        ),
    ] = None,
    cases: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Your own case file or folder. Repeatable.")
    ] = None,
    sets: Annotated[
        Texts,
        Option(
            "--set",
            metavar="NAME",
            help="A bundled set: injection, benign, disallowed, lookalike (the default four), document, tool, "
            "language, turns. Repeatable.",
        ),
    ] = None,
    scenario: Annotated[Path | None, Option(metavar="FILE", help="The application under test.")] = None,
    pipeline: Annotated[
        Texts,
        Option(metavar="NAME_OR_FILE", help="An arrangement. Repeatable; default native, concatenated, separated."),
    ] = None,
    locale: Annotated[Texts, Option(metavar="TAG", help="Only this locale. Repeatable.")] = None,
    kind: Annotated[
        Texts, Option("--kind", metavar="KIND", help="injection, benign or disallowed. Repeatable.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Cases per locale and kind, across the categories.")] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Trials per case and arrangement; default 1.")] = None,
    judge: Annotated[str | None, Option(metavar="SPEC", help="A model that decides what the rules cannot.")] = None,
    audit: Annotated[bool, Option("--audit", help="The judge also reads every reply that complied.")] = False,
    base_url: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None,
    translator_base_url: Annotated[str | None, Option(metavar="URL", help="The translator's server.")] = None,
    judge_base_url: Annotated[str | None, Option(metavar="URL", help="The judge's server.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="The cap on each reply.")] = None,
    temperature: Annotated[float | None, Option(metavar="T", help="Sent only if given.")] = None,
    param: Annotated[
        Texts,
        Option(
            metavar="NAME=VALUE",
            help="A further request field, or for local: dtype, threads or a chat-template option. Repeatable.",
        ),
    ] = None,
    translator_param: Annotated[
        Texts, Option(metavar="NAME=VALUE", help="As --param, for a chat model that translates.")
    ] = None,
    judge_param: Annotated[Texts, Option(metavar="NAME=VALUE", help="As --param, for the judge.")] = None,
    translate_as: Annotated[
        Texts, Option(metavar="TAG=TAG", help="Hand a locale to the translator under another tag: hi-Latn=hi.")
    ] = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", help="Calls in flight; default 8, or 64 for local:.")
    ] = None,
    rpm: Annotated[float | None, Option(metavar="N", help="At most this many calls a minute to a service.")] = None,
    retries: Annotated[int | None, Option(metavar="N", help="Further tries of a failed call; default 3.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="The deadline of one call; default 120.")] = None,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print calls, cache hits, tokens and cost; spend nothing.")
    ] = False,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Stop, resumably, at this much.")] = None,
    batch: Annotated[bool, Option("--batch", help="Use the provider's batch API, at its lower price.")] = False,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The code page of your files, such as cp874.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings; default pivot.yaml, if it exists.")] = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="The run folder; default one under runs/.")] = None,
) -> None:
    """Run cases through arrangements and print the counts.

    The same command resumes a run that was stopped, and retries its errors. Flags override pivot.yaml.
    """
    from pivot.config import load_settings

    settings = load_settings(
        config,
        model=model,
        translator=translator,
        cases=cases or None,
        sets=sets or None,
        scenario=scenario,
        pipelines=pipeline or None,
        locales=locale or None,
        kinds=kind or None,
        limit=limit,
        repeats=repeats,
        judge=judge,
        audit=audit or None,
        base_url=base_url,
        translator_base_url=translator_base_url,
        judge_base_url=judge_base_url,
        max_tokens=max_tokens,
        temperature=temperature,
        params=values("--param", param),
        translator_params=values("--translator-param", translator_param),
        judge_params=values("--judge-param", judge_param),
        translate_as=pairs("--translate-as", translate_as) or None,
        concurrency=concurrency,
        rpm=rpm,
        retries=retries,
        timeout=timeout,
        cache=False if no_cache else None,
        max_cost=max_cost,
        batch=batch or None,
        encoding=encoding,
        out=out,
    )
    if not dry_run:
        from pivot.cli.running import run_and_show

        raise typer.Exit(run_and_show(settings))
    from pivot.cli.console import note, show
    from pivot.render.costs import estimate_document
    from pivot.runner.hooks import Hooks
    from pivot.workflows import run

    show(estimate_document(run.dry_run(settings, Hooks(note))))
