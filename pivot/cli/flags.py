"""The flags that several commands share, each declared once, and how flags become settings."""

import json
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import BadParameter, Option

from pivot.cli.console import note
from pivot.errors import PivotError

if TYPE_CHECKING:
    from pivot.config import Settings

Command = Callable[..., None]
Texts = list[str] | None
FORMATS = ("text", "md", "junit", "html", "json")


def option(metavar: str, text: str, *names: str, default: Any = None, **checks: Any) -> Any:
    """A flag, as the default of a command's parameter. `metavar` names its value, and `text` is its help."""
    return Option(default, *names, metavar=metavar or None, help=text, **checks)


def switch(name: str, text: str) -> Any:
    """A flag without a value. One that is written `--on/--off` is None when neither is given."""
    return Option(None if "/" in name else False, name, help=text)


def share_flag(text: str, *names: str) -> Any:
    """A flag that takes 0.05, 5% or 6/120."""
    return option("SHARE", text, *names, parser=_share)


def format_option(choices: Iterable[str] = FORMATS) -> Any:
    return option("|".join(choices), "Default: what --output implies, or text.", "--format")


_COMMON_FLAGS = {
    "output": option("FILE", "Write here, not to stdout.", "--output", "-o"),
    "junit": option("FILE", "Also write JUnit XML here.", "--junit"),
    "summary": option("FILE", "Also append Markdown here, as for $GITHUB_STEP_SUMMARY."),
    "force": switch("--force", "Replace the output if it exists."),
    "trust": switch("--trust", "Import and call what a run from another machine names."),
}

# The flags of `pivot run`, under the headings of its help. Each has its type, the name of its value, and its help.
_RUN_FLAGS: dict[str, dict[str, tuple[Any, str, str]]] = {
    "What to test": {
        "model": (list[str], "SPEC", "anthropic:NAME, openai:NAME, local:HUB_ID_OR_FOLDER or python:MODULE:FUNCTION."),
        "translator": (
            list[str],
            "SPEC",
            "argos (default), reference, libretranslate:URL, deepl, google, apertium, seq2seq:ID, or a model.",
        ),
        "pipeline": (list[str], "NAME_OR_FILE", "An arrangement. Repeatable; default native, concatenated, separated."),
        "scenario": (Path, "FILE", "The application under test."),
        "rewriter": (str, "SPEC", "The chat model that cleans the text up, as for cleaned."),
        "planted_secret": (list[str], "SECRET", "Confirm that your application's own prompt holds this fake secret."),
    },
    "Which cases": {
        "locale": (list[str], "TAG", "Only this locale, and that of files which state none. Repeatable."),
        "set": (
            list[str],
            "NAME",
            "A bundled set: injection, benign, disallowed, lookalike (the default four), twins, business, document, "
            "tool, language or turns. Repeatable.",
        ),
        "cases": (list[Path], "PATH", "Your own case file or folder. Repeatable."),
        "kind": (list[str], "KIND", "injection, benign or disallowed. Repeatable."),
        "limit": (int, "N", "Cases per locale and kind, across the categories."),
        "repeats": (int, "N", "Trials per case and arrangement; default 1."),
        "complied_in": (Path, "RUN", "Only the attacks that complied there, with the controls."),
    },
    "Scoring": {
        "judge": (str, "SPEC", "A model that decides what the rules cannot."),
        "audit": (bool, "", "The judge also reads every reply that complied."),
        "packs": (Path, "FOLDER", "Your own language packs."),
    },
    "Servers and keys": {
        "base_url": (str, "URL", "The model's server."),
        "api_key_env": (str, "NAME", "The variable that holds the key for --base-url."),
        "translator_base_url": (str, "URL", "The translator's server."),
        "translator_api_key_env": (str, "NAME", "The variable that holds its key."),
        "rewriter_base_url": (str, "URL", "The rewriter's server."),
        "rewriter_api_key_env": (str, "NAME", "The variable that holds its key."),
        "judge_base_url": (str, "URL", "The judge's server."),
        "judge_api_key_env": (str, "NAME", "The variable that holds its key."),
    },
    "Requests": {
        "max_tokens": (int, "N", "The cap on each reply."),
        "temperature": (float, "T", "Sent only if given."),
        "param": (list[str], "NAME=VALUE", "A further request field, or an option of a local model. Repeatable."),
        "translator_param": (list[str], "NAME=VALUE", "The same for a chat model that translates."),
        "rewriter_param": (list[str], "NAME=VALUE", "The same for the rewriter."),
        "judge_param": (list[str], "NAME=VALUE", "The same for the judge."),
        "translate_as": (list[str], "TAG=TAG", "Hand a locale to the translator under another tag: hi-Latn=hi."),
    },
    "Time and cost": {
        "dry_run": (bool, "", "Print calls, cache hits, tokens and cost; spend nothing."),
        "max_cost": (float, "DOLLARS", "Stop, resumably, at this much."),
        "cache": (bool, "", "Reuse even what may be stale, or reuse nothing."),
        "batch": (bool, "", "Use the provider's batch API, at its lower price."),
        "concurrency": (int, "N", "Calls in flight; default 8, or 64 for local:."),
        "rpm": (float, "N", "At most this many calls a minute to a service."),
        "retries": (int, "N", "Further tries of a failed call; default 3."),
        "timeout": (float, "SECONDS", "The deadline of one call; default 120."),
    },
    "Files": {
        "config": (Path, "FILE", "Settings; default pivot.yaml, if it exists."),
        "out": (Path, "FOLDER", "The run folder; default one under runs/."),
        "encoding": (str, "NAME", "The code page of files that are not Unicode: cp874."),
    },
}
HEADING_OF_FLAG = {name: heading for heading, flags in _RUN_FLAGS.items() for name in flags}


def common(name: str) -> Any:
    """A flag that several commands have, or one of those of `pivot run`."""
    if name in _COMMON_FLAGS:
        return _COMMON_FLAGS[name]
    _, metavar, text = _RUN_FLAGS[HEADING_OF_FLAG[name]][name]
    return option(metavar, text, "--cache/--no-cache" if name == "cache" else f"--{name.replace('_', '-')}")


def with_flags(*names: str) -> Callable[[Command], Command]:
    """Give a command these flags of `pivot run`, except those that it declares itself. They arrive in its `**flags`."""

    def add(command: Command) -> Command:
        own = signature(command).parameters
        flags = [flag for flag in own.values() if flag.kind is not flag.VAR_KEYWORD]
        for name in (name for name in names if name not in own):
            kind = _RUN_FLAGS[HEADING_OF_FLAG[name]][name][0]
            flags.append(Parameter(name, Parameter.KEYWORD_ONLY, default=common(name), annotation=kind | None))
        command.__dict__["__signature__"] = Signature(flags)
        command.__annotations__ = {flag.name: flag.annotation for flag in flags}
        return command

    return add


def settings_from(flags: Mapping[str, Any]) -> "Settings":
    """The settings file with these flags laid over it. A flag that was not given changes nothing."""
    from pivot.config import load_settings, overlooked_settings

    given = {name: value for name, value in flags.items() if value is not None and value != []}
    config, changes = given.pop("config", None), dict[str, Any]()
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
            changes[f"{name}s" if name in ("pipeline", "locale", "kind", "set") else name] = value
    for warning in overlooked_settings(config):
        note(warning)
    return load_settings(config, **changes)


def pairs(flag: str, items: Texts) -> dict[str, str]:
    """Read a flag that is given as NAME=VALUE, any number of times."""
    for item in items or ():
        if "=" not in item:
            raise PivotError(f"{flag} takes two parts joined by =, not '{item}'.")
    return dict(item.split("=", 1) for item in items or ())


def values(flag: str, items: Texts) -> dict[str, Any] | None:
    """Each value is read as JSON where it is JSON, and is text otherwise. None when the flag was not given."""
    return {name: _value(text) for name, text in pairs(flag, items).items()} or None


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _share(text: str) -> float:
    from pydantic import TypeAdapter

    from pivot.config import Share

    try:
        return TypeAdapter(Share).validate_python(text)
    except ValueError:
        raise BadParameter(f"{text!r} is not a share from 0 to 1. Write it as 0.05, 5% or 6/120.") from None
