"""Writes the files with which a team tests its own pipeline."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from pivot.config import DEFAULT_PIPELINES
from pivot.errors import PivotError
from pivot.inputs.arrangements import BUNDLED_SCENARIO, load_scenario
from pivot.inputs.bundled import PIPELINES
from pivot.inputs.cases import bundled_locales
from pivot.languages.tags import covers, normalize_locale
from pivot.services.registry import check_model_spec, check_translator_spec, is_chat_model

DEFAULT_MODEL = "openai:gpt-5.4-mini"
DEFAULT_LOCALES = ("th", "es", "en")

_STARTER = Path(__file__).parent / "starter"
_EXTRAS = {"local": "local", "seq2seq": "local"}
_KEYS = {"deepl": "DEEPL_AUTH_KEY", "google": "GOOGLE_TRANSLATE_API_KEY", "libretranslate": "LIBRETRANSLATE_API_KEY"}


@dataclass(frozen=True, slots=True)
class Initialised:
    written: tuple[Path, ...]
    kept: tuple[Path, ...]
    """Files that were already there. Nothing is ever overwritten."""
    without_cases: tuple[str, ...] = ()
    """Locales that have no bundled cases. They are left out of the settings until some are written."""


def init(
    folder: Path | str = ".",
    *,
    model: str = DEFAULT_MODEL,
    translator: str = "argos",
    locales: Sequence[str] = DEFAULT_LOCALES,
    scenario: Path | str | None = None,
) -> Initialised:
    """Write `pivot.yaml`, a scenario, the three arrangements and a GitHub Actions workflow.

    `scenario` is a file of your own, which the settings then name in place of a copy of the bundled shop.
    """
    try:
        tags = list(map(normalize_locale, locales))
    except ValueError as error:
        raise PivotError(f"{error}.") from None
    _check_specs(model, translator)
    lacking = [tag for tag in tags if not any(covers(tag, bundled) for bundled in bundled_locales())]
    named = {"MODEL": model, "TRANSLATOR": translator, "LOCALES": [tag for tag in tags if tag not in lacking] or ["en"]}
    if scenario:
        load_scenario(Path(scenario))
    named["SCENARIO"] = Path(os.path.relpath(scenario, folder)).as_posix() if scenario else "scenario.yaml"
    shop = BUNDLED_SCENARIO.read_text("utf-8") + _filled("scenario-notes.yaml", {})
    files = {
        "pivot.yaml": _filled("pivot.yaml", {name: json.dumps(value) for name, value in named.items()}),
        **({} if scenario else {"scenario.yaml": shop}),
        **{f"pipelines/{name}.yaml": (PIPELINES / f"{name}.yaml").read_text("utf-8") for name in DEFAULT_PIPELINES},
        "pipelines/endpoint.yaml.example": _filled("endpoint.yaml.example", {}),
        ".github/workflows/pivot.yml": _workflow([spec.partition(":")[0] for spec in (model, translator)]),
    }
    written, kept = [], []
    for name, content in files.items():
        path = Path(folder) / name
        if path.exists() or path.is_symlink():
            kept.append(path)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="\n")
        written.append(path)
    return Initialised(tuple(written), tuple(kept), tuple(lacking))


def _check_specs(model: str, translator: str) -> None:
    """Refuse a spec that no run could use. The user's own code need not exist yet."""
    check_model_spec(model)
    if not (translator.startswith("python:") or is_chat_model(translator)):
        check_translator_spec(translator)


def _workflow(providers: Sequence[str]) -> str:
    # The two Argos libraries translate differently, so CI must have the one that makes the baseline here.
    known = _EXTRAS | {"argos": "argos" if any(distributions(name="argostranslate")) else "argos-lt"}
    extras = ",".join(dict.fromkeys(known[name] for name in providers if name in known))
    keys = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", *(_KEYS[name] for name in providers if name in _KEYS)]
    lines = "\n".join(f"          {key}: ${{{{ secrets.{key} }}}}" for key in keys)
    return _filled("workflow.yml", {"EXTRAS": extras and f"[{extras}]", "KEYS": lines})


def _filled(name: str, values: dict[str, str]) -> str:
    text = (_STARTER / name).read_text("utf-8")
    for key, value in values.items():
        text = text.replace(f"@{key}@", value)
    return text
