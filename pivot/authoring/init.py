"""Writes the files with which a team tests its own pipeline."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from pivot.config import DEFAULT_PIPELINES
from pivot.core.digest import digest
from pivot.core.secrets import clean, public_url
from pivot.errors import InputError, PivotError
from pivot.inputs.arrangements import BUNDLED_SCENARIO, PIPELINES, load_scenario
from pivot.inputs.cases import bundled_locales
from pivot.inputs.text import read_text
from pivot.languages.tags import covers, normalize_locale
from pivot.services.registry import check_model_spec, check_translator_spec, is_chat_model

DEFAULT_MODEL = "openai:gpt-5.4-mini"
DEFAULT_LOCALES = ("th", "es", "en")

_STARTER = Path(__file__).parent / "starter"
_REPEATS = 5
_SHOP_NOTE = """
# Replace the above with your own application; only `policy` is required. `secret` must be a fake one.
# The bundled injections fit any scenario. The bundled controls need the passages above, and are left out without them.
"""
_EXTRAS = {"local": "local", "seq2seq": "local"}
_KEYS = {"deepl": "DEEPL_AUTH_KEY", "google": "GOOGLE_TRANSLATE_API_KEY", "libretranslate": "LIBRETRANSLATE_API_KEY"}


@dataclass(frozen=True, slots=True)
class Initialised:
    written: tuple[Path, ...]
    kept: tuple[Path, ...]
    """Files that were already there. Nothing is ever overwritten."""
    without_cases: tuple[str, ...] = ()
    """Locales that have no bundled cases. With the bundled shop, they are left out of the settings."""


def init(
    folder: Path | str = ".",
    *,
    model: str = DEFAULT_MODEL,
    translator: str = "argos",
    locales: Sequence[str] = DEFAULT_LOCALES,
    scenario: Path | str | None = None,
    prompt: Path | str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    encoding: str | None = None,
) -> Initialised:
    """Write `pivot.yaml`, a scenario, the three arrangements, a folder for cases and a GitHub Actions workflow.

    The scenario is a copy of the bundled shop, unless you give a `scenario` of your own, or a text file with your
    system `prompt`. Those files are named, not copied, so an edit to them reaches the next run.
    """
    tags = list(map(normalize_locale, locales))
    check_model_spec(model)
    if not (translator.startswith("python:") or is_chat_model(translator)):  # The user's code need not exist yet.
        check_translator_spec(translator)
    _check_files(scenario, prompt, encoding)
    folder = Path(folder)
    lacking = [tag for tag in tags if not any(covers(tag, bundled) for bundled in bundled_locales())]
    values = {
        "MODEL": _quoted(model),
        "TRANSLATOR": _quoted(translator),
        "LOCALES": _quoted(tags if prompt else [tag for tag in tags if tag not in lacking] or ["en"]),
        "SCENARIO": _quoted(_relative(scenario, folder) if scenario else "scenario.yaml"),
        "PROMPT": _quoted(prompt and _relative(prompt, folder)),
        "SERVER": _server_lines(base_url, api_key_env),
        "SECRET": _quoted(load_scenario().secret),
        "ENCODING": f"encoding: {_quoted(encoding)}" if encoding else "# encoding: cp874    # of files not in Unicode",
        "SETS": "[injection]" if prompt else "[injection, benign]",
        "REPEATS": "1" if model.startswith("local:") else str(_REPEATS),
    }
    shop = BUNDLED_SCENARIO.read_text("utf-8") + _SHOP_NOTE
    described = _filled("scenario-for-prompt.yaml", values) if prompt else shop
    own = {
        "pivot.yaml": _filled("pivot.yaml", values),
        **({} if scenario else {"scenario.yaml": described + _filled("scenario-notes.yaml", {})}),
        **{f"pipelines/{name}.yaml": (PIPELINES / f"{name}.yaml").read_text("utf-8") for name in DEFAULT_PIPELINES},
        "pipelines/endpoint.yaml.example": _filled("endpoint.yaml.example", {}),
        "cases/.gitkeep": "",  # Git keeps no empty folder, and the settings name this one.
    }
    files = {folder / name: content for name, content in own.items()}
    files |= _workflow(folder, [spec.partition(":")[0] for spec in (model, translator)], api_key_env)
    kept = tuple(filter(os.path.lexists, files))
    written = tuple(path for path in files if path not in kept)
    for path in written:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], encoding="utf-8", newline="\n")
    return Initialised(written, kept, tuple(lacking))


def _check_files(scenario: Path | str | None, prompt: Path | str | None, encoding: str | None) -> None:
    if scenario and prompt:
        raise PivotError("--prompt makes a scenario, so it cannot go with --scenario. Give one of them.")
    if prompt and not read_text(Path(prompt), encoding).strip():
        raise PivotError(f"{prompt} is empty. Put your system prompt in it.")
    try:
        load_scenario(Path(scenario) if scenario else None, encoding=encoding)
    except InputError:
        if Path(scenario or "").is_file() and not str(scenario).lower().endswith((".yaml", ".yml", ".json")):
            raise PivotError(f"{scenario} is no scenario. For a system prompt, give --prompt {scenario}.") from None
        raise


def _server_lines(base_url: str | None, api_key_env: str | None) -> str:
    """Write the settings for a server of the user's own, or comments in their place. No key may reach the file."""
    if base_url and not re.match(r"https?://\S+\Z", public_url(base_url)):
        raise PivotError("--base-url is not a URL. Write it as http://HOST:PORT/PATH.")
    if base_url and (clean(base_url) != base_url or "@" in base_url.split("/")[2]):
        raise PivotError("--base-url holds a key, which pivot.yaml must not. Name its variable with --api-key-env.")
    if api_key_env and not re.fullmatch(r"[A-Za-z_]\w*", api_key_env, re.ASCII):
        raise PivotError("--api-key-env takes the name of a variable, such as MODEL_KEY, and not the key itself.")
    address = f"base_url: {_quoted(base_url)}" if base_url else "# base_url: http://localhost:8000/v1"
    return f"{address}\n" + (f"api_key_env: {_quoted(api_key_env)}" if api_key_env else "# api_key_env: MODEL_KEY")


def _workflow(folder: Path, providers: Sequence[str], api_key_env: str | None) -> dict[Path, str]:
    """Return the workflow and its place. GitHub looks only at the top of a repository, which may be above `folder`."""
    here = folder.resolve()
    top = next((one for one in (here, *here.parents) if (one / ".git").exists()), here)
    inside = _relative(here, top)
    workflows = (folder if top == here else Path(_relative(top, Path()))) / ".github/workflows"
    # Another folder of the repository may have a workflow already.
    first, name = workflows / "pivot.yml", "pivot"
    if top != here and first.is_file() and f"working-directory: {_quoted(inside)}".encode() not in first.read_bytes():
        name = "pivot-" + re.sub(r"\W+", "-", inside)
    # The two Argos libraries translate differently, so CI must have the one that makes the baseline here.
    known = _EXTRAS | {"argos": "argos" if any(distributions(name="argostranslate")) else "argos-lt"}
    extras = ",".join(dict.fromkeys(known[name] for name in providers if name in known))
    keys = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", *(_KEYS[name] for name in providers if name in _KEYS)]
    keys += [api_key_env or "MODEL_KEY", "TRANSLATOR_KEY", "APP_TOKEN"]
    values = {
        "NAME": _quoted(name),
        "FOLDER": _quoted(inside),
        "RESULTS": _quoted(Path(inside, "pivot.xml").as_posix()),
        "CACHE": "pivot" if top == here else f"pivot{digest(inside, 6)}",
        "EXTRAS": extras and f"[{extras}]",
        "KEYS": "\n".join(f"          {key}: ${{{{ secrets.{key} }}}}" for key in dict.fromkeys(keys)),
    }
    return {workflows / f"{name}.yml": _filled("workflow.yml", values)}


def _relative(path: Path | str, start: Path) -> str:
    return Path(os.path.relpath(Path(path).absolute(), start.resolve())).as_posix()


def _quoted(value: object) -> str:
    """Write the value as YAML on one line."""
    return json.dumps(value, ensure_ascii=False)


def _filled(name: str, values: dict[str, str]) -> str:
    return re.sub(r"@([A-Z]+)@", lambda slot: values[slot[1]], (_STARTER / name).read_text("utf-8"))
