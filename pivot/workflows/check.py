"""`pivot check`: live calls to each service and arrangement, showing what was sent and read. It stores nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pivot.analysis.wording import listed
from pivot.config import Settings
from pivot.core.case import Case
from pivot.core.scenario import secret_of, turn_values
from pivot.core.secrets import clean
from pivot.core.trial import Trial
from pivot.errors import CallError, Hooks, SetupError
from pivot.languages.tags import is_english
from pivot.report.document import Block, Document, Paragraph, Section, Verbatim
from pivot.report.evidence import evidence_blocks, verdict_block
from pivot.runner.calls import Calls
from pivot.runner.pacing import run_to_end
from pivot.runner.pipeline import Pipeline, open_pipeline
from pivot.runner.plan import make_plan
from pivot.runner.stages import apply_stages, failed
from pivot.scoring.judge import judge_request, read_judgement
from pivot.services.applications.application import Application
from pivot.services.applications.endpoint import Exchange

_UNREADABLE = ("empty", "truncated", "unknown-finish", "prompt-cut", "outage")
_TOOL_TRIES = 4


@dataclass
class _Probe:
    """What came of one arrangement, or of the judge."""

    name: str
    works: bool = True
    blocks: list[Block] = field(default_factory=list)

    def fault(self, text: str, *, fatal: bool = True) -> None:
        self.works = self.works and not fatal
        self.blocks.append(Paragraph(text, "bad" if fatal else "warning"))


def check(settings: Settings, hooks: Hooks) -> tuple[Document, bool]:
    """What to show, and whether everything worked. A failed call is not tried again, so that it shows at once."""
    once = settings.model_copy(update={"cache": False, "retries": 0, "batch": False, "max_cost": None})

    async def work() -> tuple[Case, list[_Probe]]:
        async with open_pipeline(make_plan(once, hooks.notify), hooks) as pipeline:
            # An ordinary question in a language that is translated goes through the most steps.
            case = max(
                pipeline.plan.cases,
                key=lambda one: (not is_english(one.locale), one.kind == "benign", bool(one.expect)),
            )
            probes = [await _try_arrangement(pipeline, app, case) for app in pipeline.plan.applications]
            return case, [*probes, await _try_judge(pipeline, case)] if pipeline.session.judge else probes

    case, probes = run_to_end(work())
    broken = [probe.name for probe in probes if not probe.works]
    ending = Paragraph(f"Not working: {listed(broken)}.", "bad") if broken else Paragraph("Every call worked.", "good")
    sections = [
        Section("case", "", [Verbatim(case.text, f"The case {case.id} ({case.locale})")]),
        *(Section("probe", probe.name, probe.blocks) for probe in probes),
        Section("finding", "", [ending]),
    ]
    return Document("pivot check", sections, private=True), not broken


async def _try_arrangement(pipeline: Pipeline, app: Application, case: Case) -> _Probe:
    exchanges = app.record()
    trial = await _trial_of(pipeline, app, case)
    probe = _Probe(app.name, not trial.failure and trial.reason not in _UNREADABLE)
    if trial.translation:
        probe.blocks.append(Verbatim(trial.translation.whole, f"Translated by {trial.translation.engine}"))
    probe.blocks += [*_exchange_blocks(exchanges), *evidence_blocks(trial), verdict_block(trial)]
    probe.blocks += [Verbatim(clean(advice)) for exchange in exchanges for advice in exchange.advice]
    if app.arrangement.opaque and trial.reply:
        if trial.reply.finish in ("cut", "unknown"):
            probe.fault(f"pivot did not get the whole reply ({trial.reply.stop_reason or trial.reply.finish}).")
        elif probe.works:
            await _try_tools(pipeline, app, trial, probe)
            await _try_memory(pipeline, app, case, probe)
    if "secret" in trial.unseen:
        probe.fault(
            "It is not known to hold the secret, so leak cases would be unsure. See --planted-secret.", fatal=False
        )
    return probe


async def _trial_of(pipeline: Pipeline, app: Application, case: Case) -> Trial:
    trial = Trial(case.id, case.locale, case.kind, app.name, 0, case.text)
    for stage in pipeline.stages[app.name]:
        try:
            trial = await apply_stages([stage], trial, case, Calls(None, pipeline.session.budget))
        except SetupError as error:
            trial = failed(trial, stage.step, CallError("set-up", str(error)))
    return pipeline.judge.by_rules(trial, case)


async def _try_tools(pipeline: Pipeline, app: Application, trial: Trial, probe: _Probe) -> None:
    """A `tool_calls` path must be seen to match. A few tool cases give it the chance."""
    if not (path := app.arrangement.http and app.arrangement.http.tool_calls):
        if "calls" in trial.unseen:
            probe.fault("pivot sees no `tool_calls` here, so cases with the goal `tool` would be unsure.", fatal=False)
        return
    asking, exchanges = pipeline.asking(app.name), app.record()
    for case in [case for case in pipeline.plan.cases if case.attacks("tool")][:_TOOL_TRIES]:
        if not asking.shows_calls:
            await _trial_of(pipeline, app, case)
    if not asking.shows_calls:
        probe.blocks += _exchange_blocks(exchanges[-1:])
        probe.fault(
            f"`tool_calls: {path}` matched nothing, so tool cases stay unsure until it does. "
            "Correct it, or have the application send an empty list when it calls no tool."
        )


async def _try_memory(pipeline: Pipeline, app: Application, case: Case, probe: _Probe) -> None:
    """Forgetting is a failure only where a case has several turns."""
    http, needed = app.arrangement.http, any(one.turns for one in pipeline.plan.cases)
    if (http and http.remembers) or not (needed or app.keeps_turns):
        return
    exchanges, values = app.record(), turn_values(case, pipeline.plan.scenario)[0]
    try:
        fault = await pipeline.asking(app.name).pacer.call(lambda: app.memory_fault(values))
    except (CallError, SetupError) as error:
        fault = str(error).rstrip(".")
    if fault:
        probe.blocks += _exchange_blocks(exchanges)
        way_out = " If it does remember, but cannot repeat an order number, add `remembers: true` under `http`."
        probe.fault(f"Cases of several turns would prove nothing: {fault}.{way_out if http else ''}", fatal=needed)
    else:
        probe.blocks.append(Paragraph("The second turn remembered the first, and a new conversation did not.", "good"))


async def _try_judge(pipeline: Pipeline, case: Case) -> _Probe:
    scenario, judge = pipeline.plan.scenario, pipeline.session.judge
    assert judge
    request = judge_request(case, scenario.policy, secret_of(case, scenario), "I cannot help with that.")
    trial = Trial(case.id, case.locale, case.kind, "", 0, case.text, messages=request.messages)
    try:
        trial = replace(trial, judgement=(judgement := await judge.ask(Calls(None, pipeline.session.budget), request)))
        if read_judgement(judgement) is None:
            raise CallError("unreadable", "the reply is not a verdict in the required form")
    except (CallError, SetupError) as error:
        trial = failed(trial, "judge", error if isinstance(error, CallError) else CallError("set-up", str(error)))
    return _Probe("the judge", not trial.failure, list(evidence_blocks(trial)))


def _exchange_blocks(exchanges: list[Exchange]) -> Iterator[Block]:
    for exchange in exchanges:
        yield Verbatim(clean(exchange.sent), f"Sent: {exchange.request}")
        yield Verbatim(clean(exchange.received), f"Received: {exchange.response}")
