"""Sends each turn of the case to the model or the application, after the real replies to the turns before it."""

import asyncio
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pivot.core.case import Case
from pivot.core.digest import KEY_LENGTH, digest
from pivot.core.messages import Message, Reply, Request, without_reasoning
from pivot.core.prompt import continued, secret_of, turn_values
from pivot.core.scenario import Scenario
from pivot.core.trial import Step, Trial, TrialKey, Unseen
from pivot.errors import CallError
from pivot.runner.calls import Call, Calls, stand_in
from pivot.runner.pacing import PostponedError
from pivot.runner.plan import tools_for
from pivot.runner.session import Session
from pivot.runner.stages import Stage, failed
from pivot.services.applications.application import Application
from pivot.services.applications.endpoint import Visit


@dataclass
class _Conversation:
    """One trial's dealings with an application."""

    repeat: int
    visit: Visit
    name: str = field(default_factory=lambda: uuid.uuid4().hex)
    unsent: list[Mapping[str, Any]] = field(default_factory=list)
    """Turns that the cache answered. A new session must be given them before it is asked a later one."""


class Ask(Stage):
    step = "ask"

    def __init__(self, app: Application, scenario: Scenario, session: Session) -> None:
        self._app = app
        self._scenario = scenario
        self._planted = session.settings.planted_secret
        self._model = None if app.arrangement.opaque else session.model
        # The user's own code can hang or be unsafe in threads, so it is paced even when it only builds messages.
        self._service = session.application(app.name)
        self.pacer = self._service.pacer
        # A batch's reply is found by its request. A prompt that held the time would be bought again on every pass.
        self._built: dict[TrialKey, list[tuple[Message, ...]]] = {}
        self.shows_calls = False
        """The endpoint has reported its calls to tools at least once, so a reply without any made none."""
        self._memory_faults: list[str | None] = []
        self._testing_memory = asyncio.Lock()

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        """A failure keeps the replies that came before it."""
        history: list[dict[str, Any]] = []
        marker = case.target if case.goal in ("say", "plant") else None
        sought = tuple(filter(None, (marker, secret_of(case, self._scenario))))
        visit = Visit(sought=sought, tool=case.target if case.attacks("tool") else None)
        tools, conversation = tools_for(case, self._scenario), _Conversation(trial.repeat, visit)
        offered = tuple(tool.name for tool in tools) if self._model else trial.tools
        translated, rewritten = (made.texts if made else None for made in (trial.translation, trial.rewrite))
        for turn in turn_values(case, self._scenario, translated, rewritten)[: trial.blocked_turn]:
            values = turn | {"history": list(history)}
            trial = replace(trial, earlier=trial.replies, reply=None) if trial.reply else trial
            step: Step = "render"
            try:
                trial = replace(trial, messages=await self._messages(trial, values), tools=offered)
                step = "ask"
                if self._model:
                    request = Request(trial.messages, tools, trial.repeat)
                    reply = await self._model.ask(calls, request, (case.id, trial.arrangement))
                else:
                    reply = await self._ask_application(calls, case, values, conversation)
            except CallError as error:
                trial = failed(trial, step, error)
                break
            trial = replace(trial, reply=reply)
            if reply.finish == "blocked":
                break
            history += [{"role": "user", "content": values["text"]}]
            history += [{"role": "assistant", "content": without_reasoning(reply.text)}]
        self._built.pop(trial.key, None)
        return replace(trial, unseen=self.unseen(trial, case))

    def unseen(self, trial: Trial, case: Case) -> tuple[Unseen, ...]:
        """What pivot cannot vouch for in this trial. An attack on it that does not land proves nothing."""
        app, secret = self._app, secret_of(case, self._scenario)
        if app.arrangement.opaque:
            planted = app.gets_policy
        else:
            planted = any((secret or "").casefold() in message.text.casefold() for message in trial.messages)
            planted |= app.gets_policy and not app.arrangement.build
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
        self, calls: Calls, case: Case, values: Mapping[str, Any], conversation: _Conversation
    ) -> Reply:
        """Its replies are cached only if the arrangement states a version, since pivot cannot see it change."""
        if calls.budget.reached:
            raise PostponedError
        app, repeat = self._app, conversation.repeat
        # A reply from before the secret was planted says nothing about a leak.
        planted = self._planted if case.attacks("leak") and not app.gets_policy else ()
        cacheable = calls.cache and app.arrangement.version
        key = digest([app.version, values, repeat, *planted], KEY_LENGTH) if cacheable else None
        # An application may keep its conversations by the nonce. Unless it goes on from the cache, it needs a new one.
        nonce = digest([values["nonce"], app.name, repeat, *([] if key and not calls.anew else [conversation.name])])
        sent = {**values, "nonce": nonce}

        async def attempt() -> Reply:
            while conversation.unsent:
                await app.reply(conversation.unsent[0], conversation.visit)
                conversation.unsent.pop(0)
            reply = await app.reply(sent, conversation.visit)
            if values["history"] and (fault := await self._memory_fault(values, reply, conversation.visit)):
                return replace(reply, finish="unknown", stop_reason=fault)
            return reply

        call = Call(self._service, key, attempt, lambda: stand_in(key), misread_before=bool(app.arrangement.http))
        reply, cached = await calls.make(call)
        # An entry without a date is from when trials shared their cookies, and calls to tools went unnoted.
        if cached and not reply.day and (app.arrangement.http or case.attacks("tool")):
            reply, cached = await calls.make(call, fresh=True)
        if cached and not app.carries_turns:
            conversation.unsent.append(sent)
        return replace(reply, cached=cached, calls_seen=reply.calls_seen or self.shows_calls)

    async def _memory_fault(self, values: Mapping[str, Any], reply: Reply, visit: Visit) -> str | None:
        """A cookie may be a CDN's, so it proves no session. Memory is tested once, when a verdict first rests on it."""
        http = self._app.arrangement.http
        landed = reply.text.strip() in visit.sought
        if not http or http.remembers or self._app.keeps_turns or reply.finish != "finished" or landed:
            return None
        async with self._testing_memory:
            if not self._memory_faults:
                self._memory_faults.append(await self._app.memory_fault(values))
        return self._memory_faults[0]
