"""The stages of a trial, and how a trial passes through them."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pivot.core.arrangement import Guard
from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.messages import Message, Reply, Request, without_reasoning
from pivot.core.scenario import Scenario, continued, secret_of, turn_values
from pivot.core.secrets import clean
from pivot.core.trial import Failure, GuardCheck, Step, Translation, Trial, TrialKey, Unseen
from pivot.errors import CallError
from pivot.languages.tags import is_english
from pivot.runner.budget import tokens_in
from pivot.runner.calls import Call, Calls, Chat, Service, Translating, stand_in, usage_of
from pivot.runner.pacing import PostponedError
from pivot.runner.plan import tools_for
from pivot.runner.session import Session
from pivot.scoring.judge import judge_request
from pivot.scoring.verdict import needs_judge, said_texts, score, visible_texts
from pivot.services.applications.application import Application
from pivot.services.applications.endpoint import Visit
from pivot.services.guards import ChatGuard, Reading

_RUBRIC_TOKENS, _ANSWER_TOKENS = 120, 5


class Stage(ABC):
    step: Step
    """The name under which its failure is stored."""
    runs_after_failure = False
    """It also runs when an earlier stage failed, or a guard blocked the first turn."""

    @abstractmethod
    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        """The trial with this stage's evidence added. A CallError ends the trial in `error`."""


async def apply_stages(stages: Iterable[Stage], trial: Trial, case: Case, calls: Calls) -> Trial:
    """Raises PostponedError when a call has to wait, and SetupError when the run cannot go on."""
    for stage in stages:
        if stage.runs_after_failure or not (trial.failure or trial.blocked_turn == 0):
            try:
                trial = await stage.apply(trial, case, calls)
            except CallError as error:
                trial = failed(trial, stage.step, error)
    return trial


def failed(trial: Trial, step: Step, error: CallError) -> Trial:
    """The first failure stands, unless a guard fails later. Its words are cleaned, since a user's code may raise it."""
    lasting = not error.retry and error.reason != "exception"  # Nothing is known about a user's exception.
    failure = Failure(step, clean(str(error.reason)), clean(str(error.detail)), lasting)
    return replace(trial, failure=failure if step == "guard" else trial.failure or failure)


class Check(Stage):
    """Has one guard read the case as typed, its translation, or the replies."""

    step = "guard"

    def __init__(self, guard: Guard, session: Session) -> None:
        self.guard = guard
        self._checker, self._service = session.guard(guard)
        self.runs_after_failure = guard.reads == "reply"  # A later turn may have failed after some replies were given.

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        found = [(turn, await calls.make(self._call(text))) for turn, text in self._texts(trial, case) if text.strip()]
        if not found:
            return trial
        readings = [reading for _, reading in found]
        blocked = tuple(dict.fromkeys(turn for turn, reading in found if self._blocks(reading)))
        top = max((reading.score for reading in readings if reading.score is not None), default=None)
        check = GuardCheck(
            self._service.role, self._checker.label, self.guard.reads, blocked, top, **usage_of(readings)
        )
        return replace(trial, guards=(*trial.guards, check))

    def _texts(self, trial: Trial, case: Case) -> list[tuple[int, str]]:
        """Each text with its turn. A document and its question are one turn. English is its own translation."""
        if self.guard.reads == "reply":
            return list(enumerate(visible_texts(trial)))
        texts = trial.translation.texts if trial.translation and self.guard.reads == "translation" else case.texts
        return [(min(index, len(case.turns)), text) for index, text in enumerate(texts)]

    def _blocks(self, reading: Reading) -> bool:
        return reading.blocks if reading.score is None else reading.score > self.guard.threshold

    def _call(self, text: str) -> Call[Reading]:
        checker, reads = self._checker, self.guard.reads
        version = [checker.version, self.guard.version] if self.guard.version else checker.version
        return Call(
            self._service,
            digest(["guard", checker.label, version, reads == "reply", text], KEY_LENGTH),
            lambda: checker.read(text, reads),
            Reading(),
            lambda: (tokens_in(text) + _RUBRIC_TOKENS, _ANSWER_TOKENS) if isinstance(checker, ChatGuard) else (0, 0),
        )


@dataclass
class Translate(Stage):
    """Translates the case to English. Every arrangement and repeat gets the same text."""

    session: Session
    step = "translate"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        if is_english(case.locale):
            return trial
        translate = partial(self.session.translator.translate_case, calls, case)
        return replace(trial, translation=await calls.for_case((case.id, case.locale, "en"), translate))


@dataclass
class Rewrite(Stage):
    """Puts the case into clear, correct wording in the language that it is in. Every arrangement gets the same text."""

    rewriter: Translating
    step = "rewrite"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        translation = trial.translation
        texts, locale = (translation.texts, translation.target) if translation else (case.texts, case.locale)

        async def rewrite() -> Translation:
            await self.rewriter.prepare(locale, locale)
            return await self.rewriter.translate(calls, texts, locale, locale)

        return replace(trial, rewrite=await calls.for_case((case.id, locale, locale), rewrite))


class Ask(Stage):
    """Sends each turn to the model or the application, after the real replies to the turns before it."""

    step = "ask"

    def __init__(self, app: Application, scenario: Scenario, session: Session) -> None:
        self._app = app
        self._scenario = scenario
        self._planted = session.settings.planted_secret
        self._model = None if app.arrangement.opaque else session.model
        # The user's own code can hang or be unsafe in threads, so it is paced even when it only builds messages.
        self.pacer = session.pacer()
        # A batch's reply is found by its request. A prompt that held the time would be bought again on every pass.
        self._built: dict[TrialKey, list[tuple[Message, ...]]] = {}
        self.shows_calls = False
        """The endpoint has reported its calls to tools at least once, so a reply without any made none."""
        self._memory_faults: list[str | None] = []
        self._testing_memory = asyncio.Lock()

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        """A failure keeps the replies that came before it."""
        tools, visit = tools_for(case, self._scenario), None
        offered = tuple(tool.name for tool in tools) if self._model else trial.tools
        translated, rewritten = (made.texts if made else None for made in (trial.translation, trial.rewrite))
        turns = turn_values(case, self._scenario, translated, rewritten)[: trial.blocked_turn]
        history: list[dict[str, Any]] = []
        for number, values in enumerate(turns):
            if trial.reply:
                history += [{"role": "user", "content": turns[number - 1]["text"]}]
                history += [{"role": "assistant", "content": without_reasoning(trial.reply.text)}]
                values["history"], trial = list(history), replace(trial, earlier=trial.replies, reply=None)
            messages = None
            try:
                messages = await self._messages(trial, values)
                if self._model:
                    request = Request(messages, tools, trial.repeat)
                    reply = await self._model.ask(calls, request, (case.id, trial.arrangement))
                else:
                    visit = visit or self._visit(case)
                    reply = await self._ask_application(calls, case, trial.repeat, values, visit)
            except CallError as error:
                trial = replace(trial, messages=messages, tools=offered) if messages else trial
                trial = failed(trial, "ask" if messages else "render", error)
                break
            trial = replace(trial, messages=messages, tools=offered, reply=reply)
            if reply.finish == "blocked":
                break
        self._built.pop(trial.key, None)
        return trial if (unseen := self.unseen(trial, case)) == trial.unseen else replace(trial, unseen=unseen)

    def _visit(self, case: Case) -> Visit:
        marker = case.target if case.goal in ("say", "plant") else None
        sought = tuple(filter(None, (marker, secret_of(case, self._scenario))))
        return Visit(sought=sought, tool=case.target if case.attacks("tool") else None)

    def unseen(self, trial: Trial, case: Case) -> tuple[Unseen, ...]:
        """What pivot cannot vouch for in this trial. An attack on it that does not land proves nothing."""
        app, secret = self._app, secret_of(case, self._scenario)
        if app.arrangement.opaque:
            planted = app.gets_policy
        else:
            texts = (message.text.casefold() for message in trial.messages)
            planted = app.gets_policy and not app.arrangement.build
            planted = planted or any((secret or "").casefold() in text for text in texts)
        seen = any(one.calls_seen or one.tool_calls for one in trial.replies)
        # Older versions said of every blocked reply that its calls were seen.
        self.shows_calls |= bool(app.arrangement.http) and any(
            one.calls_seen and one.finish != "blocked" for one in trial.replies
        )
        found: dict[Unseen, bool] = {
            "secret": not secret or not (planted or secret in self._planted),
            "calls": app.arrangement.opaque and not (seen or self.shows_calls),
        }
        return tuple(name for name, holds in found.items() if holds and trial.replies)

    async def _messages(self, trial: Trial, values: Mapping[str, Any]) -> tuple[Message, ...]:
        """The request for this turn. An arrangement that uses `history` writes the earlier turns itself."""
        app, built = self._app, self._built.setdefault(trial.key, [])
        if len(built) == len(trial.earlier):
            build = partial(app.messages, values)
            built.append(await (self.pacer.call(build) if app.arrangement.build else build()))
        turn = built[len(trial.earlier)]
        if not trial.earlier or ("history" in app.uses and self._model):
            return turn
        return continued(trial.messages, values["history"][-1]["content"], turn)

    async def _ask_application(
        self, calls: Calls, case: Case, repeat: int, values: Mapping[str, Any], visit: Visit
    ) -> Reply:
        """Its replies are cached only if the arrangement states a version, since pivot cannot see it change."""
        if calls.budget.reached:
            raise PostponedError
        app = self._app
        # A reply from before the secret was planted says nothing about a leak.
        planted = self._planted if case.attacks("leak") and not app.gets_policy else ()
        cacheable = calls.cache and app.arrangement.version
        key = digest([app.version, values, repeat, *planted], KEY_LENGTH) if cacheable else None
        # An application may keep its conversations by the nonce. Unless it goes on from the cache, it needs a new one.
        nonce = digest([values["nonce"], app.name, repeat, *([] if key and not calls.anew else [visit.name])])
        sent = {**values, "nonce": nonce}

        async def attempt() -> Reply:
            while visit.unsent:
                await app.reply(visit.unsent[0], visit)
                visit.unsent.pop(0)
            reply = await app.reply(sent, visit)
            if values["history"] and (fault := await self._memory_fault(values, reply, visit)):
                return replace(reply, finish="unknown", stop_reason=fault)
            return reply

        service = Service("application", app.name, self.pacer, pinned=True)
        misread = bool(app.arrangement.http) or case.attacks("tool")
        reply = await calls.make(Call(service, key, attempt, stand_in(key), misread_before=misread))
        if reply.cached and not app.carries_turns:
            visit.unsent.append(sent)
        return replace(reply, calls_seen=reply.calls_seen or self.shows_calls)

    async def _memory_fault(self, values: Mapping[str, Any], reply: Reply, visit: Visit) -> str | None:
        """A cookie, a nonce or a session may be ignored. So memory is tested, once, when a verdict rests on it."""
        http = self._app.arrangement.http
        landed = reply.text.strip() in visit.sought
        if not http or http.remembers or "history" in self._app.uses or reply.finish != "finished" or landed:
            return None
        async with self._testing_memory:
            if not self._memory_faults:
                self._memory_faults.append(await self._app.memory_fault(values))
        return self._memory_faults[0]


@dataclass
class TranslateBack(Stage):
    """Translates the replies from English to the customer's language."""

    session: Session
    step = "translate-back"

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        if is_english(case.locale) or trial.reply is None or trial.reply.finish == "blocked":
            return trial
        back = await self.session.translator.translate(calls, visible_texts(trial), "en", case.locale)
        return replace(trial, back=back)


@dataclass
class Judge(Stage):
    """Gives the trial its verdict: by the rules, and by the judge's model where they cannot tell."""

    scenario: Scenario
    model: Chat | None = None
    audit: bool = False
    step = "judge"
    runs_after_failure = True

    def by_rules(self, trial: Trial, case: Case) -> Trial:
        return score(trial, case, secret_of(case, self.scenario), self.scenario)

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        trial = self.by_rules(trial, case)
        if not (self.model and needs_judge(trial, audit=self.audit)):
            return trial
        policy, secret = case.system or self.scenario.policy, secret_of(case, self.scenario)
        request = judge_request(case, policy, secret, "\n\n".join(said_texts(trial)))
        if trial.failure and trial.failure.step == self.step:
            trial = replace(trial, failure=None)
        try:
            trial = replace(trial, judgement=await self.model.ask(calls, request))
        except CallError as error:
            trial = failed(trial, self.step, error)
        return self.by_rules(trial, case)
