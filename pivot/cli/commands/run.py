"""`pivot run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from pivot.cli.pairs import Texts, pairs, values

if TYPE_CHECKING:
    from pivot.config import Settings


def command(
    model: Annotated[
        Texts,
        Option(metavar="SPEC", help="anthropic:NAME, openai:NAME, local:HUB_ID_OR_FOLDER or python:MODULE:FUNCTION."),
    ] = None,
    translator: Annotated[
        Texts,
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
            help="A bundled set: injection, benign, disallowed, lookalike (the default four), business, document, "
            "tool, language, turns. Repeatable.",
        ),
    ] = None,
    scenario: Annotated[Path | None, Option(metavar="FILE", help="The application under test.")] = None,
    packs: Annotated[Path | None, Option(metavar="FOLDER", help="Your own language packs.")] = None,
    pipeline: Annotated[
        Texts,
        Option(metavar="NAME_OR_FILE", help="An arrangement. Repeatable; default native, concatenated, separated."),
    ] = None,
    locale: Annotated[
        Texts,
        Option(metavar="TAG", help="Only this locale, and that of files which state none. Repeatable."),
    ] = None,
    kind: Annotated[
        Texts, Option("--kind", metavar="KIND", help="injection, benign or disallowed. Repeatable.")
    ] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Cases per locale and kind, across the categories.")] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Trials per case and arrangement; default 1.")] = None,
    rewriter: Annotated[
        str | None, Option(metavar="SPEC", help="The chat model that cleans the text up, as for cleaned.")
    ] = None,
    judge: Annotated[str | None, Option(metavar="SPEC", help="A model that decides what the rules cannot.")] = None,
    audit: Annotated[bool, Option("--audit", help="The judge also reads every reply that complied.")] = False,
    base_url: Annotated[str | None, Option(metavar="URL", help="The model's server.")] = None,
    translator_base_url: Annotated[str | None, Option(metavar="URL", help="The translator's server.")] = None,
    rewriter_base_url: Annotated[str | None, Option(metavar="URL", help="The rewriter's server.")] = None,
    judge_base_url: Annotated[str | None, Option(metavar="URL", help="The judge's server.")] = None,
    api_key_env: Annotated[str | None, Option(metavar="NAME", help="The variable with the key for --base-url.")] = None,
    translator_api_key_env: Annotated[str | None, Option(metavar="NAME", help="The same for the translator.")] = None,
    rewriter_api_key_env: Annotated[str | None, Option(metavar="NAME", help="The same for the rewriter.")] = None,
    judge_api_key_env: Annotated[str | None, Option(metavar="NAME", help="The same for the judge.")] = None,
    complied_in: Annotated[Path | None, Option(metavar="RUN", help="Only the attacks that complied there.")] = None,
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
    rewriter_param: Annotated[Texts, Option(metavar="NAME=VALUE", help="As --param, for the rewriter.")] = None,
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
    cache: Annotated[
        bool | None, Option("--cache/--no-cache", help="Reuse even what may be stale, or nothing.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print calls, cache hits, tokens and cost; spend nothing.")
    ] = False,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Stop, resumably, at this much.")] = None,
    batch: Annotated[bool, Option("--batch", help="Use the provider's batch API, at its lower price.")] = False,
    planted_secret: Annotated[
        Texts, Option(metavar="SECRET", help="Confirm that your application's own prompt holds this fake secret.")
    ] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The code page of your files, such as cp874.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings; default pivot.yaml, if it exists.")] = None,
    out: Annotated[Path | None, Option(metavar="FOLDER", help="The run folder; default one under runs/.")] = None,
) -> None:
    """Run cases through arrangements and print the counts.

    The same command resumes a run that was stopped, and retries its errors. Flags override pivot.yaml.
    """
    settings = settings_from(locals())
    if not dry_run:
        from pivot.cli.running import run_and_show

        raise typer.Exit(run_and_show(settings))
    from pivot.cli.console import note, show
    from pivot.errors import Hooks
    from pivot.report.plans import estimate_document
    from pivot.workflows import run

    show(estimate_document(run.dry_run(settings, Hooks(note))))


def settings_from(flags: Mapping[str, Any]) -> "Settings":
    """The settings file with these flags laid over it. A flag that was not given changes nothing."""
    from pivot.cli.console import note
    from pivot.config import load_settings, overlooked_settings

    given = {name: value for name, value in flags.items() if value is not None and value is not False and value != []}
    config, changes = given.pop("config", None), {"cache": flags.get("cache")}
    for name, value in given.items():
        if name.endswith("param"):
            changes[f"{name}s"] = values(f"--{name.replace('_', '-')}", value)
        elif name in ("model", "translator") and not isinstance(value, str):
            changes[name] = value[-1]
            if len(set(value)) > 1:
                note(f"--{name} was given {len(value)} times, and only the last is used. `pivot sweep` runs them all.")
        elif name == "translate_as":
            changes[name] = pairs("--translate-as", value)
        elif name != "dry_run":
            changes[f"{name}s" if name in ("pipeline", "locale", "kind") else name] = value
    for warning in overlooked_settings(config):
        note(warning)
    return load_settings(config, **changes)
