"""A translator as the stages use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.trial import Translation
from pivot.runner.budget import tokens_in
from pivot.runner.calls import Call, Calls, Service
from pivot.services.translators.base import Route, Translated, Translator
from pivot.services.translators.given import ReferenceTranslator
from pivot.services.translators.llm import PROMPT_TOKENS, LlmTranslator


@dataclass(frozen=True)
class Translating:
    adapter: Translator
    service: Service[Translated]
    aliases: Mapping[str, str] = field(default_factory=dict)
    users_version: str | None = None
    routes: dict[tuple[str, str], Route] = field(default_factory=dict)

    @property
    def generative(self) -> bool:
        return isinstance(self.adapter, LlmTranslator)

    async def prepare(self, source: str, target: str) -> Route:
        tags = self._tags(source, target)
        route = await self.adapter.prepare(*tags)
        if tags != (source, target):
            sent = f"{source} to {target} is handed to the translator as {tags[0]} to {tags[1]}."
            route = replace(
                route, version=f"{route.version} as {'>'.join(tags)}", notice=f"{sent} {route.notice}".strip()
            )
        if self.users_version:
            route = replace(route, version=f"{route.version} {digest(self.users_version, 8)}", pinned=True)
        self.routes[source, target] = route
        if not self.generative:
            self.service.pinned = all(one.pinned for one in self.routes.values())
        return route

    async def translate_case(self, calls: Calls, case: Case, *, fresh: bool = False) -> Translation:
        """The case in English. Raises CallError."""
        if isinstance(self.adapter, ReferenceTranslator):
            *earlier, text = case.english_texts
            return Translation(text, case.locale, "en", tuple(earlier), self.adapter.label)
        return await self.translate(calls, case.texts, case.locale, "en", fresh=fresh)

    async def translate(
        self, calls: Calls, texts: Sequence[str], source: str, target: str, *, fresh: bool = False
    ) -> Translation:
        """Translate the texts of one case, or the replies of one trial. Raises CallError."""
        fetched = [
            await calls.make(self._call(text, source, target), fresh=fresh)
            if text.strip()
            else (Translated("", seconds=0.0), False)
            for text in texts
        ]
        parts = [part for part, _ in fetched]
        seconds = [None if cached and not part.day else part.seconds for part, cached in fetched]
        return Translation(
            text=parts[-1].text,
            source=source,
            target=target,
            earlier=tuple(part.text for part in parts[:-1]),
            engine=f"{self.adapter.label} {self.routes[source, target].description}",
            cut=any(part.cut for part in parts),
            generative=self.generative,
            seconds=None if None in seconds else sum(filter(None, seconds)),
            day=min((part.day for part in parts if part.seconds), default=""),
            input_tokens=sum(part.input_tokens or 0 for part in parts) or None,
            output_tokens=sum(part.output_tokens or 0 for part in parts) or None,
        )

    def _call(self, text: str, source: str, target: str) -> Call[Translated]:
        version, tags = self.routes[source, target].version, self._tags(source, target)
        return Call(
            self.service,
            digest(["translation", self.adapter.label, version, tags, text], KEY_LENGTH),
            lambda: self.adapter.translate(text, *tags),
            lambda: Translated(f"{text}\0{digest([self.adapter.label, version], 4)}"),
            lambda: (tokens_in(text) + PROMPT_TOKENS, tokens_in(text)) if self.generative else (0, 0),
        )

    def _tags(self, source: str, target: str) -> tuple[str, str]:
        return self.aliases.get(source, source), self.aliases.get(target, target)
