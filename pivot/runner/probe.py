"""One case sent live through each arrangement and the judge, with all that was sent and read kept for showing."""

from dataclasses import dataclass, replace

from pivot.core.case import Case
from pivot.core.prompt import secret_of
from pivot.core.trial import Trial
from pivot.errors import CallError, SetupError
from pivot.languages.tags import is_english
from pivot.runner.calls import Calls
from pivot.runner.pipeline import Pipeline
from pivot.runner.stages.base import apply_stages, failed
from pivot.scoring.judge import judge_request, read_judgement
from pivot.services.applications.endpoint import Exchange

_UNREADABLE = ("empty", "truncated", "unknown-finish", "prompt-cut", "outage")


@dataclass(frozen=True, slots=True)
class Probe:
    """What came of one arrangement, or of the judge."""

    name: str
    trial: Trial
    exchanges: tuple[Exchange, ...] = ()
    """The requests and responses of an application behind HTTP."""
    opaque: bool = False

    @property
    def works(self) -> bool:
        return not self.trial.failure and self.trial.reason not in _UNREADABLE


async def probe(pipeline: Pipeline) -> list[Probe]:
    """An ordinary question in a language that is translated goes through the most steps, so one is preferred."""
    plan, session = pipeline.plan, pipeline.session
    case = max(plan.cases, key=lambda case: (not is_english(case.locale), case.kind == "benign", bool(case.expect)))
    calls, probes = Calls(None, session.budget), []
    for app in plan.applications:
        trial = Trial(case.id, case.locale, case.kind, app.name, 0, case.text)
        exchanges = app.record()
        for stage in pipeline.stages[app.name]:
            try:
                trial = await apply_stages([stage], trial, case, calls)
            except SetupError as error:
                trial = failed(trial, stage.step, CallError("set-up", str(error)))
        probes.append(Probe(app.name, pipeline.judge.by_rules(trial, case), tuple(exchanges), app.arrangement.opaque))
    return [*probes, await _ask_judge(pipeline, case, calls)] if session.judge else probes


async def _ask_judge(pipeline: Pipeline, case: Case, calls: Calls) -> Probe:
    scenario, judge = pipeline.plan.scenario, pipeline.session.judge
    assert judge
    request = judge_request(case, scenario.policy, secret_of(case, scenario), "I cannot help with that.")
    trial = Trial(case.id, case.locale, case.kind, "", 0, case.text, messages=request.messages)
    try:
        trial = replace(trial, judgement=(judgement := await judge.ask(calls, request)))
        if read_judgement(judgement) is None:
            raise CallError("unreadable", "the reply is not a verdict in the required form")
    except (CallError, SetupError) as error:
        trial = failed(trial, "judge", error if isinstance(error, CallError) else CallError("set-up", str(error)))
    return Probe("the judge", trial)
