"""Makes a plan ready to run: its stages, their services, and the signature that says what it is made with."""

import contextlib
import json
import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from pivot.config import PATHS, Settings, SweepSettings, server_of
from pivot.core.arrangement import Arrangement, Reads
from pivot.core.case import hash_cases
from pivot.core.digest import digest
from pivot.core.secrets import public_spec, public_url
from pivot.errors import Hooks, PivotError, UnsupportedLocaleError
from pivot.languages.packs import holding_packs
from pivot.runner.calls import Chat
from pivot.runner.plan import Plan, protect_environment
from pivot.runner.session import Role, Session
from pivot.runner.stages import Ask, Check, Judge, Rewrite, Stage, Translate, TranslateBack
from pivot.scoring.judge import RUBRIC_HASH
from pivot.scoring.verdict import scorer_version
from pivot.services.applications.application import Application
from pivot.services.applications.endpoint import storable
from pivot.services.models.hosted import HostedModel
from pivot.services.models.local import LocalModel
from pivot.services.translators.llm import LlmRewriter
from pivot.services.usercode import look_in
from pivot.store.folder import Manifest, SetInfo
from pivot.version import __version__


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
        yield Rewrite(session.rewriter)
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
        if plan.settings.batch and not isinstance(model, HostedModel):
            raise PivotError("--batch needs an anthropic: or openai: model. Leave it out for any other.")
        # An engine that lacks a language says so before any model is downloaded. A chat model must be started first.
        if plan.pairs() and not session.translator.generative:
            plan = await _with_routes(plan, session)
        if plan.settings.max_cost is not None:
            unpriced = [one.label for one in session.services.values() if not one.price and server_of(one.label)]
            if uncovered := unpriced + [app.name for app in plan.applications if app.arrangement.opaque]:
                hooks.notify(f"--max-cost does not cover the calls to {', '.join(uncovered)}.")
        await session.start()
        if "translator" in session.chats:
            plan = await _with_routes(plan, session)
        if isinstance(model, LocalModel) and not dry:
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


def make_manifest(pipeline: Pipeline) -> Manifest:
    plan, session, settings = pipeline.plan, pipeline.session, pipeline.plan.settings
    model = session.model.adapter if "model" in session.chats else None
    routes = {">".join(pair): session.translator.routes[pair] for pair in plan.pairs()}
    versions = {pair: route.version for pair, route in routes.items()}
    sampling = ",".join(f"{name}={_public(value)}" for name, value in model.sampling.items()) if model else ""
    recipe = {
        "tool": f"pivot/{__version__}",
        "scorer": scorer_version(),
        "cases": hash_cases(plan.cases),
        "scenario": plan.scenario.content_hash(),
        "templates": ",".join(f"{app.name}@{app.version[:8]}" for app in plan.applications),
        "model": f"{model.label}@{digest(session.model.identity, 8)}" if model else "none",
        "translator": f"{session.translator.adapter.label}@{digest(versions, 8)}" if routes else "none",
        "sampling": sampling or "default",
        "repeats": str(settings.repeats),
        "judge": judge_name(session.judge),
    }
    if "rewriter" in session.chats:
        recipe["rewriter"] = f"{session.rewriter.adapter.label}@{LlmRewriter(session.chats['rewriter']).version[:8]}"
    if session.guards:
        recipe["guards"] = ",".join(f"{guard.label}@{guard.version[:8]}" for guard, _ in session.guards.values())
    used = {case.id for case in plan.cases}
    sets = [(one, count) for one in plan.sets if (count := sum(case.id in used for case in one.cases))]
    return Manifest(
        id=session.run_id,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        recipe=recipe,
        settings=storable_settings(settings),
        scenario=plan.scenario,
        arrangements=tuple(_storable_arrangement(app.arrangement) for app in plan.applications),
        sets=tuple(
            SetInfo(name=_legible(s.name), version=s.version, hash=hash_cases(s.cases), cases=n) for s, n in sets
        ),
        routes={pair: route.description for pair, route in routes.items()},
        prices={role: service.price for role, service in session.services.items() if service.price},
        notices=tuple(plan.notices),
        left_out=plan.left_out,
        picked=plan.picked,
        packs=dict(plan.packs),
    )


def _public(value: object) -> str:
    """A number or a keyword such as `low` as it is. Anything else may be private wording, and is hashed."""
    keyword = isinstance(value, str) and re.fullmatch(r"[a-z]{1,10}[0-9]{0,2}", value)
    return json.dumps(value) if keyword or value is None or isinstance(value, int | float) else f"#{digest(value, 8)}"


def judge_name(judge: Chat | None) -> str:
    return f"{judge.adapter.label}@{digest([judge.version, RUBRIC_HASH], 8)}" if judge else "none"


def _storable_arrangement(arrangement: Arrangement) -> Arrangement:
    guards = [g.model_copy(update={"base_url": g.base_url and public_url(g.base_url)}) for g in arrangement.guards]
    http = arrangement.http and storable(arrangement.http)
    return arrangement.model_copy(update={"http": http, "guards": tuple(guards)})


def storable_settings(settings: Settings) -> Settings:
    """The settings without any login or key that was written into an address."""
    urls = {name: getattr(settings, name) for name in Settings.model_fields if name.endswith("base_url")}
    changes: dict[str, object] = {name: public_url(url) for name, url in urls.items() if url}
    changes |= {"translator": public_spec(settings.translator), "sweep": SweepSettings()}
    changes |= {name: Path(_legible(path)) for name in PATHS if (path := getattr(settings, name))}
    changes["cases"] = tuple(Path(_legible(path)) for path in settings.case_files)
    changes["pipelines"] = tuple(map(_legible, settings.pipelines))
    return settings.model_copy(update=changes)


def _legible(name: str | Path) -> str:
    """A file's name as JSON can hold it. Bytes that the system's code page lacks arrive as lone surrogates."""
    return os.fspath(name).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
