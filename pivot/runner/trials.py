"""Makes one trial: translate, render, ask, translate back, score, and ask the judge if the rules cannot tell."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from pivot.arrangement.prompt import secret_of, turn_values
from pivot.cases.model import Case
from pivot.credentials import clean
from pivot.digest import digest
from pivot.errors import CallError
from pivot.locales.tags import is_english
from pivot.messages import Reply, Request, without_reasoning
from pivot.runner.application import Application
from pivot.runner.asking import KEY_LENGTH, Asker
from pivot.runner.conversation import Built, Conversation
from pivot.runner.pacing import Pacer
from pivot.runner.plan import Plan
from pivot.runner.service import Call
from pivot.runner.services import Services
from pivot.runner.spending import PostponedError
from pivot.scenario import Scenario
from pivot.scoring.judge import judge_request
from pivot.scoring.verdict import needs_judge, score, visible_texts
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.trial import Failure, Translation, Trial, TrialKey

Step = Literal["translate", "render", "ask", "translate-back", "judge"]


class TrialMaker:
    def __init__(self, plan: Plan, services: Services, folder: RunFolder) -> None:
        self._plan = plan
        self._services = services
        self._folder = folder
        self._translations: dict[str, Translation | Failure] = {
            row.case: row.translation for row in folder.translations
        }
        self._under_way: dict[str, asyncio.Event] = {}
        # A batch's reply is found by its request. A prompt that held the time would be bought again on every pass.
        self._built: dict[TrialKey, Built] = {}
        # A builder is the user's code, which can hang or be unsafe in threads, so it is paced like any other call.
        self._builders = {
            app.name: Pacer(services.concurrency, retries=plan.settings.retries, timeout=plan.settings.timeout)
            for app in plan.applications
            if app.arrangement.build
        }

    async def translation(self, case: Case) -> Translation | Failure:
        """The case's one translation, however many trials ask for it."""
        while case.id in self._under_way:
            await self._under_way[case.id].wait()
        if case.id not in self._translations:
            assert self._services.translating
            self._under_way[case.id] = asyncio.Event()
            try:
                translation = await self._services.translating.translate(case.texts, case.locale, "en")
                self._folder.translations.append(CaseTranslation(case.id, translation))
                self._translations[case.id] = translation
            except CallError as error:
                self._translations[case.id] = _failure("translate", error)
            finally:
                self._under_way.pop(case.id).set()
        return self._translations[case.id]

    def calls(self, case: Case, app: Application) -> int:
        """The most calls that a trial makes after its case is translated."""
        turns = len(case.turns) + 1
        return turns * (2 if app.arrangement.translate_back else 1) + bool(self._services.judge)

    async def make(self, case: Case, app: Application, repeat: int) -> Trial:
        """Raises PostponedError when a call has to wait, and SetupError when the run cannot go on."""
        evidence: dict[str, Any] = {}
        foreign = not is_english(case.locale)
        if app.arrangement.translate and foreign:
            translation = await self.translation(case)
            evidence["failure" if isinstance(translation, Failure) else "translation"] = translation
        if "failure" not in evidence:
            await self._converse(case, app, repeat, evidence)
            self._built.pop((case.id, app.name, repeat), None)
        trial = Trial(case.id, case.locale, case.kind, app.name, repeat, case.text, **evidence)
        if app.arrangement.translate_back and foreign and trial.reply and trial.reply.finish != "blocked":
            assert self._services.translating
            try:
                back = await self._services.translating.translate(visible_texts(trial), "en", case.locale)
                trial = replace(trial, back=back)
            except CallError as error:
                trial = replace(trial, failure=_failure("translate-back", error))
        trial = score(trial, case, secret_of(case, self._plan.scenario), self._plan.scenario)
        if self._services.judge and needs_judge(trial, audit=self._plan.settings.audit):
            return await judged(trial, case, self._plan.scenario, self._services.judge)
        return trial

    async def _converse(self, case: Case, app: Application, repeat: int, evidence: dict[str, Any]) -> None:
        """Send each turn after the real replies to those before it, recording as much as succeeds."""
        texts = evidence["translation"].texts if "translation" in evidence else None
        tools = self._plan.tools_for(case)
        built = self._built.setdefault((case.id, app.name, repeat), [])
        conversation, building = Conversation(app, built), self._builders.get(app.name)
        replies: list[Reply] = []
        # An application may keep its conversations by the nonce. Uncached, every try starts over and needs a new one.
        attempt = [uuid.uuid4().hex] if app.arrangement.opaque and not self._caches(app) else []
        for values in map(conversation.with_history, turn_values(case, self._plan.scenario, texts)):
            evidence.update(earlier=tuple(replies), reply=None)
            step: Step = "render"
            try:
                render = partial(conversation.messages, values)
                evidence["messages"] = messages = await (building.call(render) if building else render())
                step = "ask"
                if app.arrangement.opaque:
                    reply = await self._ask_application(app, values, repeat, attempt)
                else:
                    assert self._services.model
                    evidence["tools"] = tuple(tool.name for tool in tools)
                    reply = await self._services.model.ask(Request(messages, tools, repeat), (case.id, app.name))
            except CallError as error:
                evidence["failure"] = _failure(step, error)
                return
            evidence["reply"] = reply
            if reply.finish == "blocked":
                return
            replies.append(reply)
            conversation.add(values["text"], without_reasoning(reply.text))

    def _caches(self, app: Application) -> bool:
        return self._plan.settings.cache and bool(app.arrangement.version)

    async def _ask_application(
        self, app: Application, values: Mapping[str, Any], repeat: int, attempt: list[str]
    ) -> Reply:
        if self._services.budget.reached:
            raise PostponedError
        key = application_key(app, values, repeat) if self._caches(app) else None
        values = {**values, "nonce": digest([values["nonce"], app.name, repeat, *attempt])}
        reply, cached = await self._services.applications[app.name].fetch(Call(key, lambda: app.reply(values)))
        return replace(reply, cached=cached)


def _failure(step: Step, error: CallError) -> Failure:
    """A user's function may raise a CallError of its own, whose words no adapter has cleaned."""
    return Failure(step, clean(str(error.reason)), clean(str(error.detail)))


def application_key(app: Application, values: Mapping[str, Any], repeat: int) -> str | None:
    """None unless the arrangement states a version: pivot cannot see an application change."""
    return digest([app.version, dict(values), repeat], KEY_LENGTH) if app.arrangement.version else None


async def judged(trial: Trial, case: Case, scenario: Scenario, judge: Asker) -> Trial:
    """The trial, scored again with the judge's word on it."""
    secret = secret_of(case, scenario)
    request = judge_request(case, case.system or scenario.policy, secret, "\n\n".join(visible_texts(trial)))
    if trial.failure and trial.failure.step == "judge":
        trial = replace(trial, failure=None)
    try:
        trial = replace(trial, judgement=await judge.ask(request))
    except CallError as error:
        trial = replace(trial, failure=trial.failure or _failure("judge", error))
    return score(trial, case, secret, scenario)
