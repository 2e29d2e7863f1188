"""Translates cases and replies, through the translator's service."""

from collections.abc import Mapping, Sequence

from pivot.digest import digest
from pivot.runner.asking import KEY_LENGTH
from pivot.runner.service import Call, Service
from pivot.runner.spending import tokens_in
from pivot.translators.base import Route, Translated, Translator
from pivot.translators.llm import PROMPT_TOKENS, LlmTranslator
from pivot.trial import Translation


class Translating:
    def __init__(
        self, translator: Translator, service: Service[Translated], *, cache: bool, aliases: Mapping[str, str]
    ) -> None:
        self.translator = translator
        self.service = service
        self.routes: dict[tuple[str, str], Route] = {}
        self._cache = cache
        self._aliases = aliases
        self._generative = isinstance(translator, LlmTranslator)

    async def prepare(self, source: str, target: str) -> Route:
        tags = self._tags(source, target)
        route = await self.translator.prepare(*tags)
        if tags != (source, target):
            sent = f"{source} to {target} is handed to the translator as {tags[0]} to {tags[1]}."
            route = Route(f"{route.version} as {'>'.join(tags)}", f"{sent} {route.notice}".strip(), route.detail)
        self.routes[source, target] = route
        return route

    def call(self, text: str, source: str, target: str) -> Call[Translated]:
        version, tags = self.routes[source, target].version, self._tags(source, target)
        key = digest(["translation", self.translator.label, version, tags, text], KEY_LENGTH) if self._cache else None
        return Call(
            key,
            lambda: self.translator.translate(text, *tags),
            lambda: (tokens_in(text) + PROMPT_TOKENS, tokens_in(text)) if self._generative else (0, 0),
        )

    async def translate(self, texts: Sequence[str], source: str, target: str, *, fresh: bool = False) -> Translation:
        """Translate the texts of one case, or the replies of one trial. Raises CallError."""
        fetched = [
            await self.service.fetch(self.call(text, source, target), fresh=fresh)
            if text.strip()
            else (Translated("", seconds=0.0), False)
            for text in texts
        ]
        parts = [part for part, _ in fetched]
        seconds = [None if cached else part.seconds for part, cached in fetched]
        return Translation(
            text=parts[-1].text,
            source=source,
            target=target,
            earlier=tuple(part.text for part in parts[:-1]),
            engine=f"{self.translator.label} {self.routes[source, target].description}",
            cut=any(part.cut for part in parts),
            generative=self._generative,
            seconds=None if None in seconds else sum(filter(None, seconds)),
            input_tokens=sum(part.input_tokens or 0 for part in parts) or None,
            output_tokens=sum(part.output_tokens or 0 for part in parts) or None,
        )

    def _tags(self, source: str, target: str) -> tuple[str, str]:
        return self._aliases.get(source, source), self._aliases.get(target, target)
