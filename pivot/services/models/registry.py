"""Turns a model spec into a model. The adapter for `NAME:` is `pivot.services.models.providers.NAME`, or a plugin."""

from pivot.errors import SetupError
from pivot.services.models import providers
from pivot.services.models.base import Model, ModelOptions
from pivot.services.registry import Adapters
from pivot.services.usercode import first_parameter

_PROVIDERS = Adapters(providers, "pivot.models")


def is_chat_model(spec: str) -> bool:
    """Whether a spec that could also name a translator names a model. A function tells by its first parameter."""
    provider, _, name = spec.partition(":")
    return bool(name) and provider in _PROVIDERS and (provider != "python" or first_parameter(name) == "messages")


def check_model_spec(spec: str) -> None:
    provider, _, name = spec.partition(":")
    if provider not in _PROVIDERS or not name:
        raise SetupError(
            f"'{spec}' is not a model spec. Write PROVIDER:NAME, where PROVIDER is one of "
            f"{', '.join(_PROVIDERS.names())}; for example openai:gpt-5.4-mini."
        )


def create_model(spec: str, options: ModelOptions | None = None) -> Model:
    """The model that `PROVIDER:NAME` stands for. Its SDK is imported only when it is started."""
    check_model_spec(spec)
    provider, _, name = spec.partition(":")
    model: Model = _PROVIDERS.create(provider, name, options or ModelOptions())
    return model
