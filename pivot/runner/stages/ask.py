"""Sends each turn of the case to the model or the application, after the real replies to the turns before it."""

import uuid
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from pivot.arrangement.prompt import continued, turn_values
from pivot.cases.model import Case
from pivot.digest import digest
from pivot.errors import CallError
from pivot.messages import Message, Reply, Request, without_reasoning
from pivot.runner.application import Application
from pivot.runner.budget import PostponedError
from pivot.runner.calls import KEY_LENGTH, Call, Calls
from pivot.runner.chat import stand_in
from pivot.runner.plan import tools_for
from pivot.runner.session import Session
from pivot.runner.stages.base import Stage, failed
from pivot.scenario import Scenario
from pivot.trial import Step, Trial, TrialKey


class Ask(Stage):
    step = "ask"

    def __init__(self, app: Application, scenario: Scenario, session: Session) -> None:
        self._app = app
        self._scenario = scenario
        self._model = None if app.arrangement.opaque else session.model
        # The user's own code can hang or be unsafe in threads, so it is paced even when it only builds messages.
        self._service = session.service("application", app.name, Reply)
        # A batch's reply is found by its request. A prompt that held the time would be bought again on every pass.
        self._built: dict[TrialKey, list[tuple[Message, ...]]] = {}

    async def apply(self, trial: Trial, case: Case, calls: Calls) -> Trial:
        """A failure keeps the replies that came before it."""
        history: list[dict[str, Any]] = []
        tools, attempt = tools_for(case, self._scenario), uuid.uuid4().hex
        for turn in turn_values(case, self._scenario, trial.translation.texts if trial.translation else None):
            values = turn | {"history": list(history)}
            trial = replace(trial, earlier=trial.replies, reply=None)
            step: Step = "render"
            try:
                trial = replace(trial, messages=await self._messages(trial, values))
                step = "ask"
                if self._model:
                    trial = replace(trial, tools=tuple(tool.name for tool in tools))
                    request = Request(trial.messages, tools, trial.repeat)
                    reply = await self._model.ask(calls, request, (case.id, trial.arrangement))
                else:
                    reply = await self._ask_application(calls, values, trial.repeat, attempt)
            except CallError as error:
                trial = failed(trial, step, error)
                break
            trial = replace(trial, reply=reply)
            if reply.finish == "blocked":
                break
            history += [{"role": "user", "content": values["text"]}]
            history += [{"role": "assistant", "content": without_reasoning(reply.text)}]
        self._built.pop(trial.key, None)
        return trial

    async def _messages(self, trial: Trial, values: Mapping[str, Any]) -> tuple[Message, ...]:
        """The request for this turn. An arrangement that uses `history` writes the earlier turns itself."""
        app, built = self._app, self._built.setdefault(trial.key, [])
        if len(built) == len(trial.earlier):
            build = partial(app.messages, values)
            built.append(await (self._service.pacer.call(build) if app.arrangement.build else build()))
        turn = built[len(trial.earlier)]
        if not trial.earlier or ("history" in app.uses and self._model):
            return turn
        return continued(trial.messages, values["history"][-1]["content"], turn)

    async def _ask_application(self, calls: Calls, values: Mapping[str, Any], repeat: int, attempt: str) -> Reply:
        """Its replies are cached only if the arrangement states a version, since pivot cannot see it change."""
        if calls.budget.reached:
            raise PostponedError
        app = self._app
        key = digest([app.version, values, repeat], KEY_LENGTH) if calls.cache and app.arrangement.version else None
        # An application may keep its conversations by the nonce. Uncached, every try starts over and needs a new one.
        sent = {**values, "nonce": digest([values["nonce"], app.name, repeat, *([] if key else [attempt])])}
        reply, cached = await calls.make(Call(self._service, key, lambda: app.reply(sent), lambda: stand_in(key)))
        return replace(reply, cached=cached)
