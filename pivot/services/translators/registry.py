"""Turns a spec into a translator. The adapter for `NAME` is `pivot.services.translators.engines.NAME`, or a plugin."""

from pivot.core.secrets import public_url
from pivot.errors import SetupError
from pivot.services.registry import Adapters
from pivot.services.translators import engines
from pivot.services.translators.base import Translator, TranslatorOptions

_ENGINES = Adapters(engines, "pivot.translators")


def check_translator_spec(spec: str) -> None:
    name, _, argument = spec.partition(":")
    own = _ENGINES.own_names()
    if name not in _ENGINES:
        choices = ", ".join(_ENGINES.load(name).USAGE if name in own else name for name in _ENGINES.names())
        shown = public_url(spec) if name in ("http", "https") else name
        raise SetupError(
            f"'{shown}' is not a translator. The choices are {choices}. "
            "Any model spec works too, such as openai:gpt-5.4-mini."
        )
    if name in own and bool(argument) != (":" in (usage := _ENGINES.load(name).USAGE)):
        fault = "takes nothing after its name" if argument else "needs more than its name"
        raise SetupError(f"The translator {name} {fault}. Write {usage}.")


def create_translator(spec: str, options: TranslatorOptions | None = None) -> Translator:
    """The translator that `NAME` or `NAME:ARGUMENT` stands for. Its libraries are imported only when it is prepared.

    An engine's module has `create(argument, options)`, and `USAGE`, which shows how its spec is written.
    """
    check_translator_spec(spec)
    name, _, argument = spec.partition(":")
    translator: Translator = _ENGINES.create(name, argument, options or TranslatorOptions())
    return translator
