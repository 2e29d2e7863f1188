"""Turns a translator spec into a translator. The adapter for `NAME` is the module `pivot.translators.engines.NAME`."""

import importlib
import pkgutil

from pivot.credentials import public_url
from pivot.errors import SetupError
from pivot.translators import engines
from pivot.translators.base import Translator, TranslatorOptions


def engine_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(engines.__path__))


def create_translator(spec: str, options: TranslatorOptions | None = None) -> Translator:
    """The translator that `NAME` or `NAME:ARGUMENT` stands for. Its libraries are imported only when it is prepared.

    An engine's module has `create(argument, options)`, and `USAGE`, which shows how its spec is written.
    """
    name, _, argument = spec.partition(":")
    if name not in engine_names():
        choices = ", ".join(importlib.import_module(f"{engines.__name__}.{name}").USAGE for name in engine_names())
        shown = public_url(spec) if name in ("http", "https") else name
        raise SetupError(
            f"'{shown}' is not a translator. The choices are {choices}. "
            "Any model spec works too, such as openai:gpt-5.4-mini."
        )
    engine = importlib.import_module(f"{engines.__name__}.{name}")
    if bool(argument) != (":" in engine.USAGE):
        fault = "takes nothing after its name" if argument else "needs more than its name"
        raise SetupError(f"The translator {name} {fault}. Write {engine.USAGE}.")
    translator: Translator = engine.create(argument, options or TranslatorOptions())
    return translator
