"""Turns the flat settings into one `Role` for each model or translator: what it is, where, and with which key."""

from dataclasses import dataclass, replace

from pivot.config import Settings, server_of
from pivot.core.arrangement import Guard
from pivot.services.models.base import ModelOptions
from pivot.services.models.local import ENGINE_PARAMS

HOSTED = ("openai", "anthropic")


@dataclass(frozen=True, kw_only=True)
class Role(ModelOptions):
    """A model or a translator in one job, such as `judge`, with the options that its adapter is given."""

    name: str
    spec: str
    version: str | None = None
    """The user's promise that it stays the same."""

    @property
    def sdk(self) -> str:
        return server_of(self.spec) or self.spec.partition(":")[0]


def model_role(settings: Settings) -> Role:
    """The model under test. The sampling settings are for it alone."""
    apart = settings.model_base_url and settings.base_url
    shared_key = None if apart else settings.api_key_env
    return Role(
        name="model",
        spec=settings.model or "",
        base_url=settings.model_base_url or settings.base_url,
        api_key_env=(shared_key if settings.model_api_key_env is None else settings.model_api_key_env) or None,
        params=settings.params,
        version=settings.model_version,
        max_tokens=settings.max_tokens,
        temperature=settings.temperature,
        key_setting="model_api_key_env" if apart and settings.model_api_key_env != "" else "api_key_env",
    )


def own_role(settings: Settings, name: str) -> Role:
    """The translator, the rewriter or the judge, with only the settings that are named after it."""
    own = {part: getattr(settings, f"{name}_{part}") for part in ("base_url", "api_key_env", "params", "version")}
    return Role(name=name, spec=getattr(settings, name) or "", **own, key_setting=f"{name}_api_key_env")


def guard_role(guard: Guard, name: str = "guard") -> Role:
    return Role(name=name, spec=guard.check, **guard.model_dump(exclude={"check", "reads", "threshold", "label"}))


def beside_model(helper: Role, settings: Settings) -> Role:
    """A chat model in another role, with what it shares with the model under test.

    Without a server of its own it uses `base_url` and that server's key, unless the model is on another SDK.
    A local one uses a local model's engine settings, and its template options too if it is the same model.
    """
    model = model_role(settings)
    if (model.sdk == helper.sdk or model.sdk not in HOSTED) and helper.base_url in (None, settings.base_url):
        # When `model_base_url` is the only address, `api_key_env` holds the key for that server.
        shared_key = settings.api_key_env if settings.base_url or not settings.model_base_url else None
        fits = settings.base_url or model.sdk == helper.sdk
        key = helper.api_key_env or (shared_key if fits else None)
        helper = replace(helper, base_url=settings.base_url, api_key_env=key)
    if (helper.spec, helper.base_url) == (model.spec, model.base_url):
        helper = replace(helper, version=helper.version or model.version)
    if helper.sdk == model.sdk == "local":
        same = helper.spec == model.spec
        shared = {name: value for name, value in model.params.items() if same or name in ENGINE_PARAMS}
        helper = replace(helper, params={**shared, **helper.params})
    return helper
