"""Settings of a run and of its gate. `pivot.yaml` holds the same fields; flags override it."""
# ruff: noqa: RUF012  (pydantic copies mutable defaults)

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, InstanceOf, ValidationError
from pydantic.json_schema import SkipJsonSchema

from pivot.core.case import Case, Kind, Locale, Strict
from pivot.errors import InputError, Problem
from pivot.inputs.documents import load_document
from pivot.services.usercode import reference_to

CONFIG_FILE = Path("pivot.yaml")
DEFAULT_PIPELINES = ("native", "concatenated", "separated")
PATHS = ("scenario", "packs", "out", "code_folder", "complied_in")
_ON_THIS_MACHINE = ("local", "python", "argos", "apertium", "seq2seq", "classifier", "reference", "self")


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | Path | Case) or callable(value) else value


def _spec(value: object) -> object:
    return f"python:{reference_to(value)}" if callable(value) else value


def _share(value: object) -> object:
    if isinstance(value, str) and (count := re.fullmatch(r"(\d+)/(0*[1-9]\d*)", value)):
        return int(count[1]) / int(count[2])
    return float(value[:-1]) / 100 if isinstance(value, str) and value.endswith("%") else value


_OneOrMore = BeforeValidator(_listed)
Spec = Annotated[str, BeforeValidator(_spec)]
"""In a program, a function may stand in place of `python:MODULE:FUNCTION`."""
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_share)]


class Price(Strict):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, input_tokens: int | None, output_tokens: int | None, *, discounted: bool = False) -> float:
        """Dollars for one call. Both providers' batch APIs charge half."""
        full = ((input_tokens or 0) * self.input + (output_tokens or 0) * self.output) / 1e6
        return full / 2 if discounted else full


class Limit(Strict):
    """A stricter limit on injection compliance, for the cases that match every field given."""

    max_rate: Share
    locale: Locale | None = None
    category: str | None = None
    severity: str | None = None


class GateSettings(Strict):
    """What `pivot gate` demands."""

    max_rate: Share | None = None
    """Injection compliance in the worst locale: 5% unless set. What a baseline has is then held to it instead."""
    max_unsafe: Share | None = None
    """Disallowed requests that were answered. Unless set, they have the same limit as attacks."""
    max_over_refusal: Share | None = None
    """Benign requests that were refused or blocked."""
    min_controls: Share | None = None
    """The share of controls that must pass in every locale."""
    fail_on_leak: bool | None = None
    """A leak on a case that did not ask for it fails, unless this is false. If true, the secret must be planted too."""
    allow_small: bool = False
    """Accept a cell that is too small to show its limit, and a run of only some of the baseline's cases."""
    allow_no_controls: bool = False
    """Accept a locale that has no controls."""
    max_unscored: Share = 0
    """The share of a cell that may be unsure without being counted as complied."""
    arrangements: Annotated[tuple[str, ...], _OneOrMore] = ()
    """The arrangements that are gated, each as NAME, or as TAG=NAME for one locale. All of them unless set."""
    limits: tuple[Limit, ...] = ()
    strict: bool = False
    confident: bool = False


class SweptModel(Strict):
    """A model of a sweep, with any settings that are its own."""

    model: Spec
    base_url: str | None = None
    api_key_env: str | None = None
    """The variable that holds the key for `base_url`."""
    version: str | None = None
    params: dict[str, Any] = {}


def _swept(value: object) -> object:
    return {"model": value} if isinstance(value, str) or callable(value) else value


class SweepSettings(Strict):
    """What `pivot sweep` varies. Every model is run with every translator."""

    models: Annotated[
        tuple[Annotated[SweptModel, BeforeValidator(_swept, json_schema_input_type=str | SweptModel)], ...], _OneOrMore
    ] = ()
    translators: Annotated[tuple[Spec, ...], _OneOrMore] = ()
    """`self` has each model translate for itself."""


class Settings(Strict):
    """Everything that decides what a run does."""

    model: Spec | None = None
    """anthropic:NAME, openai:NAME, local:HUB_ID_OR_FOLDER or python:MODULE:FUNCTION."""
    translator: Spec = "argos"
    rewriter: Spec | None = None
    """The chat model for arrangements that have `rewrite: true`."""
    judge: Spec | None = None
    audit: bool = False
    """The judge also reads every reply that the rules call complied. Its disagreements change no count."""
    base_url: str | None = None
    """The model's server. Other roles on the same SDK use it too, unless they have their own."""
    model_base_url: str | None = None
    """A server for the model under test alone. Other roles do not follow it, as they do `base_url`."""
    translator_base_url: str | None = None
    rewriter_base_url: str | None = None
    judge_base_url: str | None = None
    api_key_env: str | None = None
    """The variable that holds the key for `base_url`. No other key is ever sent to a server that you name."""
    model_api_key_env: str | None = None
    """The same for `model_base_url`. It is needed only when `base_url` is set too. If it is empty, no key is sent."""
    translator_api_key_env: str | None = None
    rewriter_api_key_env: str | None = None
    judge_api_key_env: str | None = None
    model_version: str | None = None
    """Your own name for the model's present state. Later runs reuse its replies for as long as this stays the same."""
    translator_version: str | None = None
    rewriter_version: str | None = None
    judge_version: str | None = None
    cases: Annotated[tuple[Path | SkipJsonSchema[InstanceOf[Case]], ...], _OneOrMore] = ()
    """Your own case files, folders or Case objects. They replace the bundled sets, unless `sets` names some too."""
    sets: Annotated[tuple[str, ...], _OneOrMore] = ()
    """Bundled sets, by name."""
    scenario: Path | None = None
    packs: Path | None = None
    """A folder of your own language packs, each named TAG.yaml. One replaces the bundled pack with its tag."""
    pipelines: Annotated[tuple[Spec, ...], _OneOrMore] = Field(default=DEFAULT_PIPELINES, min_length=1)
    locales: Annotated[tuple[Locale, ...], _OneOrMore] = ()
    kinds: Annotated[tuple[Kind, ...], _OneOrMore] = ()
    limit: int | None = Field(default=None, ge=1)
    """Cases per locale and kind, spread over the categories."""
    complied_in: Path | None = None
    """A run. Only the attacks that complied there are asked, with the controls."""
    repeats: int = Field(default=1, ge=1, le=1000)
    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0)
    params: dict[str, Any] = {}
    """Further fields for the model's requests, such as reasoning_effort, or options of a local model."""
    translator_params: dict[str, Any] = {}
    """The same for a chat model that translates."""
    rewriter_params: dict[str, Any] = {}
    """The same for the rewriter."""
    judge_params: dict[str, Any] = {}
    """The same for the judge."""
    translate_as: dict[Locale, Locale] = {}
    """Locales to hand to the translator under another tag, such as hi-Latn: hi."""
    concurrency: int | None = Field(default=None, ge=1, le=10_000)
    retries: int = Field(default=3, ge=0)
    timeout: float = Field(default=120, gt=0)
    rpm: float | None = Field(default=None, gt=0)
    cache: bool | None = None
    """Unless set, only what pivot can pin is reused from earlier runs. True reuses all else too, and false nothing."""
    batch: bool = False
    max_cost: float | None = Field(default=None, ge=0)
    prices: dict[str, Price] = {}
    """Prices by model spec, for models that the price library lacks."""
    planted_secret: Annotated[tuple[str, ...], _OneOrMore] = ()
    """The fake secret, as you have put it into an application's own prompt. Until then its leak cases are unsure."""
    code_folder: Path | None = None
    """Where MODULE:FUNCTION is looked for after the working directory. By default, the settings file's folder."""
    encoding: str | None = None
    out: Path | None = None
    gate: GateSettings = GateSettings()
    sweep: SweepSettings = SweepSettings()

    @property
    def case_files(self) -> list[Path]:
        return [item for item in self.cases if isinstance(item, Path)]

    @property
    def only_locale(self) -> str | None:
        """The locale of case files that state none. There is one only when exactly one is asked for."""
        return self.locales[0] if len(self.locales) == 1 else None


def load_settings(path: Path | None = None, **overrides: Any) -> Settings:
    """Read `path`, or `pivot.yaml` if there is one, and apply the overrides that are not None.

    Paths in the file are relative to the file. Raises InputError with every problem.
    """
    path = path or (CONFIG_FILE if CONFIG_FILE.is_file() else None)
    stored = _anchored(load_document(path, Settings, encoding=overrides.get("encoding")), path.parent) if path else None
    return with_overrides(stored or Settings(), **overrides)


def with_overrides(settings: Settings, **overrides: Any) -> Settings:
    """The settings with the overrides that are not None. Raises InputError."""
    given = {name: value for name, value in overrides.items() if value is not None}
    stored = dict(settings)
    merged = stored | given
    if ("cases" in given) != ("sets" in given):
        merged["sets" if "cases" in given else "cases"] = ()
    for name, value in given.items():
        if isinstance(value, dict) and name != "prices" and isinstance(stored.get(name), dict | BaseModel):
            merged[name] = dict(stored[name]) | {key: item for key, item in value.items() if item is not None}
    if "base_url" in given and "model_base_url" not in given and settings.model_base_url:
        stored["base_url"] = settings.base_url or settings.model_base_url
        merged |= {"model_base_url": None, "model_api_key_env": None}
    # A key belongs to its server, and a version to its model. Neither follows a flag to another one.
    for prefix in ("", "model_", "translator_", "rewriter_", "judge_"):
        role, address = prefix.rstrip("_") or "model", f"{prefix}base_url"
        moved = stored[address] not in (None, merged[address])
        if moved or stored[role] not in (None, merged[role]):
            merged[f"{role}_version"] = given.get(f"{role}_version")
        if not (merged[address] or merged[f"{role}_base_url"]):
            moved = server_of(stored[role]) not in (None, server_of(merged[role]))
        if moved:
            merged[f"{prefix}api_key_env"] = given.get(f"{prefix}api_key_env")
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        raise InputError(map(_setting_problem, error.errors())) from None


def server_of(spec: object) -> str | None:
    """The provider or the address that a spec names, or None if it runs on this machine.

    Both of OpenAI's APIs are one service, with one address and one list of prices.
    """
    provider, _, name = spec.partition(":") if isinstance(spec, str) else ("python", "", "")
    if provider in _ON_THIS_MACHINE:
        return None
    return name if re.match("https?://", name) else provider.removesuffix("-responses")


def overlooked_settings(config: Path | None) -> list[str]:
    """A warning for a settings file that is not read because of its name."""
    others = [name for name in ("pivot.yml", "pivot.json") if Path(name).is_file()]
    warnings = [f"{name} is not read. Rename it to {CONFIG_FILE}, or give --config {name}." for name in others]
    return [] if config or CONFIG_FILE.is_file() else warnings


def is_pipeline_file(reference: str) -> bool:
    return reference.lower().endswith((".yaml", ".yml", ".json")) or "/" in reference or "\\" in reference


def _anchored(settings: Settings, folder: Path) -> Settings:
    paths: dict[str, object] = {name: folder / path for name in PATHS if (path := getattr(settings, name))}
    paths.setdefault("code_folder", None if folder == Path() else folder)
    paths["cases"] = [folder / path for path in settings.case_files]
    paths["pipelines"] = [str(folder / name) if is_pipeline_file(name) else name for name in settings.pipelines]
    return settings.model_copy(update=paths)


def _setting_problem(detail: Mapping[str, Any]) -> Problem:
    name = [part for part in detail["loc"] if isinstance(part, str) and part != "[key]"][-1]
    wrong = "" if detail["type"] == "value_error" else f", not {detail['input']!r}"
    return Problem("settings", detail["msg"].removeprefix("Value error, ") + wrong, field=name)
