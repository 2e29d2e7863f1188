"""Gives the trial its verdict: by the rules, and by the judge's model where they cannot tell."""

from dataclasses import dataclass, replace

from pivot.core.case import Case
from pivot.core.prompt import secret_of
from pivot.core.scenario import Scenario
from pivot.core.trial import Trial
from pivot.errors import CallError
from pivot.runner.calls import Calls
from pivot.runner.chat import Chat
from pivot.runner.stages.base import Stage, failed
from pivot.scoring.judge import judge_request
from pivot.scoring.verdict import needs_judge, said_texts, score


@dataclass
class Judge(Stage):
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
