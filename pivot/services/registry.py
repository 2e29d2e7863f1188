"""Turns a spec into a model or a translator: one of pivot's own, or else another package's entry point."""

from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from typing import Any

from pivot.core.secrets import public_url
from pivot.errors import SetupError
from pivot.services.http import describe
from pivot.services.models.anthropic import AnthropicModel
from pivot.services.models.base import Model, ModelOptions, PythonModel
from pivot.services.models.local import LocalModel
from pivot.services.models.openai import OpenAIModel, ResponsesModel
from pivot.services.translators.apertium import Apertium
from pivot.services.translators.argos import Argos
from pivot.services.translators.base import Translator, TranslatorOptions
from pivot.services.translators.given import PythonTranslator, ReferenceTranslator
from pivot.services.translators.seq2seq import Seq2Seq
from pivot.services.translators.web import DeepL, Google, LibreTranslate
from pivot.services.usercode import first_parameter

_MODELS: dict[str, Callable[[str, ModelOptions], Model]] = {
    "anthropic": AnthropicModel,
    "local": LocalModel,
    "openai": OpenAIModel,
    "openai-responses": ResponsesModel,
    "python": PythonModel,
}
_TRANSLATORS: dict[str, Callable[[str, TranslatorOptions], Translator]] = {
    "apertium": Apertium,
    "argos": Argos,
    "deepl": DeepL,
    "google": Google,
    "libretranslate": LibreTranslate,
    "python": PythonTranslator,
    "reference": ReferenceTranslator,
    "seq2seq": Seq2Seq,
}
_TRANSLATOR_ARGUMENTS = {"libretranslate": ":URL", "python": ":MODULE:FUNCTION", "seq2seq": ":HUB_ID_OR_FOLDER"}
_MODEL_PLUGINS, _TRANSLATOR_PLUGINS = "pivot.models", "pivot.translators"


def is_chat_model(spec: str) -> bool:
    """Whether a spec that could also name a translator names a model. A function tells by its first parameter."""
    provider, _, name = spec.partition(":")
    known = bool(name) and (provider in _MODELS or provider in _names(_MODELS, _MODEL_PLUGINS))
    return known and (provider != "python" or first_parameter(name) == "messages")


def check_model_spec(spec: str) -> None:
    provider, _, name = spec.partition(":")
    if not name or (provider not in _MODELS and provider not in _names(_MODELS, _MODEL_PLUGINS)):
        raise SetupError(
            f"'{spec}' is not a model spec. Write PROVIDER:NAME, where PROVIDER is one of "
            f"{', '.join(_names(_MODELS, _MODEL_PLUGINS))}; for example openai:gpt-5.4-mini."
        )


def check_translator_spec(spec: str) -> None:
    name, _, argument = spec.partition(":")
    if name in _TRANSLATORS:
        if bool(argument) != (name in _TRANSLATOR_ARGUMENTS):
            fault = "takes nothing after its name" if argument else "needs more than its name"
            raise SetupError(f"The translator {name} {fault}. Write {name}{_TRANSLATOR_ARGUMENTS.get(name, '')}.")
    elif name not in (names := _names(_TRANSLATORS, _TRANSLATOR_PLUGINS)):
        choices = ", ".join(choice + _TRANSLATOR_ARGUMENTS.get(choice, "") for choice in names)
        shown = public_url(spec) if name in ("http", "https") else name
        raise SetupError(
            f"'{shown}' is not a translator. The choices are {choices}. "
            "Any model spec works too, such as openai:gpt-5.4-mini."
        )


def create_model(spec: str, options: ModelOptions | None = None) -> Model:
    """The model that `PROVIDER:NAME` stands for. Its SDK is imported only when it is started."""
    check_model_spec(spec)
    provider, _, name = spec.partition(":")
    return (_MODELS.get(provider) or _plugin(_MODEL_PLUGINS, provider))(name, options or ModelOptions())


def create_translator(spec: str, options: TranslatorOptions | None = None) -> Translator:
    """The translator that `NAME` or `NAME:ARGUMENT` stands for. Its libraries are imported only when it is prepared."""
    check_translator_spec(spec)
    name, _, argument = spec.partition(":")
    return (_TRANSLATORS.get(name) or _plugin(_TRANSLATOR_PLUGINS, name))(argument, options or TranslatorOptions())


def _names(own: Mapping[str, object], group: str) -> list[str]:
    return sorted({*own, *entry_points(group=group).names})


def _plugin(group: str, name: str) -> Any:
    """An entry point names a function `create(argument, options)`, or a module that has one."""
    entry = entry_points(group=group)[name]
    try:
        adapter = entry.load()
    except Exception as error:
        raise SetupError(
            f"The adapter '{name}' cannot be loaded from {entry.value} ({describe(error)}). "
            "Install its package again, or ask its authors."
        ) from error
    return getattr(adapter, "create", adapter)
