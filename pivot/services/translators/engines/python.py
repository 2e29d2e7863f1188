"""The user's own function as the translator."""

import time

from pivot.core.secrets import clean
from pivot.errors import CallError
from pivot.services.translators.base import Route, Translated, TranslatorOptions
from pivot.services.usercode import UserFunction

USAGE = "python:MODULE:FUNCTION"


class PythonTranslator:
    in_process = False  # It may well call a service, so deadlines and the limit on concurrency apply.

    def __init__(self, reference: str) -> None:
        self.label = f"python:{reference}"
        self._function = UserFunction(reference, ("text", "source", "target"))

    async def prepare(self, source: str, target: str) -> Route:
        return Route(self._function.version)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        started = time.perf_counter()
        result = await self._function({"text": text, "source": source, "target": target})
        if not isinstance(result, str):
            raise CallError("malformed", f"{self._function.reference} returned {type(result).__name__}, not a string")
        return Translated(clean(result), seconds=time.perf_counter() - started)

    async def close(self) -> None:
        pass


def create(argument: str, _options: TranslatorOptions) -> PythonTranslator:
    return PythonTranslator(argument)
