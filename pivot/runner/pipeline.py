"""Makes a plan ready to run: each arrangement becomes a tuple of stages, and their services are started."""

import contextlib
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pivot.core.arrangement import Reads
from pivot.errors import PivotError, UnsupportedLocaleError
from pivot.languages.packs import holding_packs
from pivot.runner.hooks import Hooks
from pivot.runner.keys import protect_environment
from pivot.runner.plan import Plan
from pivot.runner.roles import Role
from pivot.runner.session import Session
from pivot.runner.stages.ask import Ask
from pivot.runner.stages.base import Stage
from pivot.runner.stages.guard import Check
from pivot.runner.stages.judge import Judge
from pivot.runner.stages.rewrite import Rewrite
from pivot.runner.stages.translate import Translate
from pivot.runner.stages.translate_back import TranslateBack
from pivot.services.applications.application import Application
from pivot.services.models.base import BatchModel, ChecksRoles
from pivot.services.usercode import look_in


@dataclass(frozen=True, slots=True)
class Pipeline:
    plan: Plan
    session: Session
    stages: Mapping[str, tuple[Stage, ...]]
    """By arrangement, the stages that gather a trial's evidence."""
    judge: Judge
    """The stage that ends every trial."""

    def asking(self, arrangement: str) -> Ask:
        return next(stage for stage in self.stages[arrangement] if isinstance(stage, Ask))


def stages_of(app: Application, plan: Plan, session: Session) -> Iterator[Stage]:
    """The order in which a case passes through an arrangement."""

    def guards(reads: Reads) -> Iterator[Stage]:
        return (Check(guard, session) for guard in app.arrangement.guards if guard.reads == reads)

    yield from guards("original")
    if app.arrangement.translate:
        yield Translate(session)
    yield from guards("translation")
    if app.arrangement.rewrite:
        yield Rewrite(session)
    yield Ask(app, plan.scenario, session)
    yield from guards("reply")
    if app.arrangement.translate_back:
        yield TranslateBack(session)


@contextlib.asynccontextmanager
async def open_pipeline(
    plan: Plan, hooks: Hooks, *, dry: bool = False, helpers: Sequence[Role] = ()
) -> AsyncIterator[Pipeline]:
    """Its plan lacks the bundled locales that the translator cannot handle. `helpers` are further models."""
    protect_environment(plan)
    look_in(plan.settings.code_folder)
    session = Session(plan.settings, hooks, plan.cases, dry=dry)
    async with session.closing:
        session.closing.enter_context(holding_packs(plan.packs))
        for app in plan.applications:
            session.closing.push_async_callback(app.close)
        stages = {app.name: tuple(stages_of(app, plan, session)) for app in plan.applications}
        judge = Judge(plan.scenario, session.judge, plan.settings.audit)
        for role in helpers:
            session.helper(role)
        model = session.model.adapter if "model" in session.chats else None
        if plan.settings.batch and not isinstance(model, BatchModel):
            raise PivotError("--batch needs an anthropic: or openai: model. Leave it out for any other.")
        # An engine that lacks a language says so before any model is downloaded. A chat model must be started first.
        if plan.pairs() and not session.translator.generative:
            plan = await _with_routes(plan, session)
        await session.start()
        if "translator" in session.chats:
            plan = await _with_routes(plan, session)
        if isinstance(model, ChecksRoles) and not dry:
            for app in plan.applications:
                model.check_roles([message.role for message in app.arrangement.messages], f"the arrangement {app.name}")
        yield Pipeline(plan, session, stages, judge)


async def _with_routes(plan: Plan, session: Session) -> Plan:
    """Prepare every pair. A bundled locale that nobody asked for by name is left out if the translator lacks it."""
    own = {case.locale for one in plan.sets if not one.bundled for case in one.cases}
    for source, target in plan.pairs():
        locale = target if source == "en" else source
        try:
            notice = (source, target) in plan.pairs() and (await session.translator.prepare(source, target)).notice
        except UnsupportedLocaleError as error:
            others = tuple(case for case in plan.cases if case.locale != locale)
            if plan.settings.locales or locale in own or not plan.sets or all(case.locale == "en" for case in others):
                raise
            plan = replace(plan, cases=others, left_out=(*plan.left_out, locale))
            session.hooks.notify(str(error))
            notice = f"{locale} is left out, because {session.translator.adapter.label} cannot translate it."
        if notice:
            plan = replace(plan, notices=(*plan.notices, notice))
            session.hooks.notify(notice)
    return plan
