"""What a run would take, worked out without asking any model or translator."""

from dataclasses import dataclass, field

from pivot.arrangement.prompt import turn_values
from pivot.cases.model import Case
from pivot.config import Price
from pivot.errors import CallError, PivotError
from pivot.locales.tags import is_english
from pivot.messages import Request, without_reasoning
from pivot.runner.application import Application
from pivot.runner.batches import item_of, submitted
from pivot.runner.conversation import Conversation
from pivot.runner.plan import Plan
from pivot.runner.services import Services
from pivot.runner.spending import ASSUMED_REPLY_TOKENS
from pivot.runner.trials import application_key
from pivot.store.folder import RunFolder
from pivot.trial import TrialKey

_UNKNOWN_REPLY = "word " * ASSUMED_REPLY_TOKENS


@dataclass
class Work:
    """The calls to one service. Tokens and dollars are estimates, and cover only the calls to be made."""

    service: str
    calls: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None


@dataclass
class Estimate:
    trials: int
    stored: int
    """Trials that the run folder already holds."""
    work: list[Work] = field(default_factory=list)
    batch: bool = False
    judged: bool = False
    """A judge is set; how often it is needed cannot be known beforehand."""
    submitted: int = 0
    """Calls that an earlier command sent in a batch. They are in no other figure."""


class Estimator:
    def __init__(self, plan: Plan, services: Services) -> None:
        self._plan = plan
        self._services = services
        self._work: dict[str, Work] = {}
        self._planned: set[str] = set()
        self._translations: dict[str, tuple[str, ...]] = {}
        self._submitted: set[str] = set()
        self._awaited: set[str] = set()

    async def estimate(self, folder: RunFolder) -> Estimate:
        done: set[TrialKey] = {trial.key for trial in folder.trials if trial.outcome != "error"}
        self._translations = {row.case: row.translation.texts for row in folder.translations}
        self._submitted = submitted(folder)
        for case, app, repeat in self._plan.trials():
            if (case.id, app.name, repeat) not in done:
                try:
                    await self._count_trial(case, app, repeat)
                except CallError as error:
                    raise PivotError(f"The arrangement {app.name} fails on the case {case.id}: {error}.") from None
        settings, work = self._plan.settings, list(self._work.values())
        return Estimate(self._plan.size, len(done), work, settings.batch, bool(settings.judge), len(self._awaited))

    async def _count_trial(self, case: Case, app: Application, repeat: int) -> None:
        foreign, translated = not is_english(case.locale), None
        if app.arrangement.translate and foreign:
            if case.id not in self._translations:
                self._translations[case.id] = tuple(self._translated(text, case.locale, "en") for text in case.texts)
            translated = self._translations[case.id]
        conversation = Conversation(app)
        for values in map(conversation.with_history, turn_values(case, self._plan.scenario, translated)):
            messages = await conversation.messages(values)
            if app.arrangement.opaque:
                key = application_key(app, values, repeat) if self._plan.settings.cache else None
                reply = self._services.applications[app.name].cached(key)
                self._count(f"application {app.name}", key, reply is not None)
            else:
                model = self._services.model
                assert model
                request = Request(messages, self._plan.tools_for(case), repeat)
                key = model.key(request) if model.shares else None
                reply = model.service.cached(key)
                label, batch = f"model {model.model.label}", self._plan.settings.batch
                if self._submitted and (item := item_of(model, request, (case.id, app.name))) in self._submitted:
                    self._awaited.add(item)
                else:
                    tokens, price = model.estimate(request), model.service.price
                    self._count(label, key, reply is not None, tokens, price, discounted=batch)
            if reply and reply.finish == "blocked":
                return
            said = without_reasoning(reply.text) if reply else f"{_UNKNOWN_REPLY}{case.id} {app.name} {repeat}"
            conversation.add(values["text"], said)
            if app.arrangement.translate_back and foreign and said.strip():
                self._translated(said, "en", case.locale)

    def _translated(self, text: str, source: str, target: str) -> str:
        """The cached translation, or else a stand-in of the same length that no cached prompt holds."""
        translating = self._services.translating
        assert translating
        call = translating.call(text, source, target)
        known = translating.service.cached(call.key)
        label = f"translator {translating.translator.label}"
        self._count(label, call.key, known is not None, call.estimate(), translating.service.price)
        return known.text if known else f"{text}\0"

    def _count(
        self,
        service: str,
        key: str | None,
        cached: bool,
        tokens: tuple[int, int] = (0, 0),
        price: Price | None = None,
        *,
        discounted: bool = False,
    ) -> None:
        work = self._work.setdefault(service, Work(service, dollars=0.0 if price else None))
        if cached or key in self._planned:
            work.cache_hits += 1
            return
        if key:
            self._planned.add(key)
        work.calls += 1
        work.input_tokens += tokens[0]
        work.output_tokens += tokens[1]
        if price:
            work.dollars = (work.dollars or 0) + price.of(*tokens, discounted=discounted)
