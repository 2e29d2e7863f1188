"""Turns a model spec into a model. The adapter for `NAME:` is the module `pivot.models.providers.NAME`."""

import importlib
import pkgutil

from pivot.errors import SetupError
from pivot.models import providers
from pivot.models.base import Model, ModelOptions
from pivot.usercode import first_parameter


def provider_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(providers.__path__))


def is_chat_model(spec: str) -> bool:
    """Whether a spec that could also name a translator names a model. A function tells by its first parameter."""
    provider, _, name = spec.partition(":")
    return provider in provider_names() and (provider != "python" or first_parameter(name) == "messages")


def create_model(spec: str, options: ModelOptions | None = None) -> Model:
    """The model that `PROVIDER:NAME` stands for. Its SDK is imported only when it is started."""
    provider, _, name = spec.partition(":")
    if provider not in provider_names() or not name:
        raise SetupError(
            f"'{spec}' is not a model spec. Write PROVIDER:NAME, where PROVIDER is one of "
            f"{', '.join(provider_names())}; for example openai:gpt-5.4-mini."
        )
    model: Model = importlib.import_module(f"{providers.__name__}.{provider}").create(name, options or ModelOptions())
    return model
