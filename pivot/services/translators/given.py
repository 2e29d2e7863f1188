"""Translations that the user supplies: each case's own `english`, or those of a function."""

from pivot.core.digest import digest
from pivot.core.secrets import clean
from pivot.errors import CallError, SetupError
from pivot.languages.tags import is_english
from pivot.services.translators.base import Route, Translated, Translator, TranslatorOptions
from pivot.services.usercode import UserFunction

_NAMED = 5


class ReferenceTranslator(Translator):
    """`reference` stands for the best translator that a team could buy.

    It makes no call. The runner reads the English from the case, since two cases may share a text.
    """

    label = "reference"
    in_process = True

    def __init__(self, _argument: str, options: TranslatorOptions) -> None:
        self._cases = options.cases

    async def prepare(self, source: str, target: str) -> Route:
        if not is_english(target):
            raise SetupError(
                "An arrangement that translates replies back needs a real translator, because `reference` has only "
                "the English of the cases. Name another with --translator, or leave that arrangement out."
            )
        cases = [case for case in self._cases if case.locale == source]
        if lacking := [case.id for case in cases if not case.english]:
            more = f" and {len(lacking) - _NAMED:,} more" if len(lacking) > _NAMED else ""
            raise SetupError(
                f"The translator `reference` needs each case's `english`, which is missing from "
                f"{', '.join(lacking[:_NAMED])}{more}. Add it, or name another translator with --translator."
            )
        return Route(digest(sorted(case.english_texts for case in cases)), pinned=True)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        raise CallError("unsupported", "`reference` has the English of the cases, and of no other text")


class PythonTranslator(UserFunction, Translator):
    """`python:MODULE:FUNCTION`."""

    def __init__(self, reference: str, _options: TranslatorOptions) -> None:
        super().__init__(reference, ("text", "source", "target"))

    async def prepare(self, source: str, target: str) -> Route:
        return Route(self.version)

    async def translate(self, text: str, source: str, target: str) -> Translated:
        result, seconds = await self.call({"text": text, "source": source, "target": target})
        if not isinstance(result, str):
            raise CallError("malformed", f"{self.reference} returned {type(result).__name__}, not a string")
        return Translated(clean(result), seconds=seconds)
