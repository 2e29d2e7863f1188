"""Translates a run's cases again on the live engine, and asks the model again about those that changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pivot.analysis.baseline import Pairing, pair_reports
from pivot.analysis.drift import Change, DriftResult, TermCheck
from pivot.analysis.model import Report
from pivot.analysis.report import load_report, with_rows
from pivot.arrangement.model import load_arrangement
from pivot.cases.model import Case
from pivot.config import Settings, load_settings
from pivot.digest import digest
from pivot.errors import CallError, PivotError
from pivot.locales.tags import covers
from pivot.runner.application import Application
from pivot.runner.calls import Calls
from pivot.runner.execute import begin, fill
from pivot.runner.hooks import Hooks
from pivot.runner.pipeline import Pipeline, open_pipeline
from pivot.runner.plan import Plan, make_plan
from pivot.runner.recipe import make_manifest
from pivot.runner.tasks import run_to_end, together
from pivot.scenario import Term
from pivot.scoring.matching import holds_answer
from pivot.scoring.translation import translation_flags
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.trial import Translation

# A difference in any of these moves outcomes by itself.
_CONFOUNDERS = ("model", "scenario", "sampling", "scorer", "judge", "repeats")


def drift(
    run: Path | str, settings: Settings | None = None, *, strict: bool = False, hooks: Hooks | None = None
) -> DriftResult:
    """Check a run folder, or a JSON report together with the settings that made it, against the live translator.

    A folder brings its own cases, scenario, arrangements and settings; `settings` replaces the last.
    For a report they default to `pivot.yaml`. New translations replace the cached ones.
    """
    hooks = hooks or Hooks()
    pinned = load_report(run, notify=hooks.notify)
    if not any(case.translation for case in pinned.cases):
        raise PivotError(f"{run} holds no translation, so there is nothing to check. Give a run with a pivot in it.")
    folder = RunFolder(run)
    if folder.exists:
        plan = _stored_plan(folder, settings or stored_settings(run))
        before = {row.case: row.translation for row in folder.translations}
    else:
        plan, before = make_plan(settings or load_settings(), hooks.notify), {}
    plan = _narrowed(plan, pinned)
    return replace(run_to_end(_drift(plan, pinned, before, hooks)), strict=strict)


def stored_settings(run: Path | str) -> Settings:
    """The settings that a run folder was made with, fit for a new small run."""
    return RunFolder(run).manifest.settings.model_copy(update={"out": None, "batch": False})


@dataclass
class _Fresh:
    """What the live engine gave."""

    cases: dict[str, Translation] = field(default_factory=dict)
    terms: dict[Term, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def _stored_plan(folder: RunFolder, settings: Settings) -> Plan:
    manifest = folder.manifest
    # An endpoint's headers may hold a key, so the folder lacks them and the file is read again.
    arrangements = [
        load_arrangement(manifest.settings.pipelines[index]) if stored.http else stored
        for index, stored in enumerate(manifest.arrangements)
        if stored.translate
    ]
    return Plan(settings, manifest.scenario, list(map(Application, arrangements)), list(folder.cases()))


def _narrowed(plan: Plan, pinned: Report) -> Plan:
    """Only the arrangements that translate, and the cases that are pinned and have not been edited since."""
    applications = [app for app in plan.applications if app.arrangement.translate and app.name in pinned.translating]
    if not applications:
        raise PivotError(
            f"The settings have none of the run's translating arrangements ({', '.join(pinned.translating)}). "
            "Give the pivot.yaml that the baseline was made with."
        )
    hashes = {case.id: case.hash for case in pinned.cases if case.translation}
    cases = [case for case in plan.cases if hashes.get(case.id) == case.content_hash()]
    notices = []
    if gone := sorted(hashes.keys() - {case.id for case in cases}):
        notices.append(f"Pinned cases that were edited or removed, and are not checked: {', '.join(gone)}.")
    settings = plan.settings.model_copy(update={"out": None})
    return Plan(settings, plan.scenario, applications, cases, [], notices)


async def _drift(plan: Plan, pinned: Report, before: Mapping[str, Translation], hooks: Hooks) -> DriftResult:
    async with open_pipeline(plan, hooks) as pipeline:
        manifest = make_manifest(pipeline)
        fresh = await _translate_again(pipeline)
        hashes = {case.id: case.translation for case in pinned.cases}
        changed = [c for c in plan.cases if c.id in fresh.cases and fresh.cases[c.id].content_hash() != hashes[c.id]]
        again = replace(pipeline, plan=replace(pipeline.plan, cases=changed))
        pairing = await _ask_again(again, fresh, pinned) if changed else None
    notices = list(pipeline.plan.notices)
    if outside := dict.fromkeys(term.locale for term in plan.scenario.terms if not _source(term, plan)):
        notices.append(f"Terms in {', '.join(outside)} are not checked, since no pinned case is in that locale.")
    differing = [name for name in _CONFOUNDERS if manifest.recipe.get(name) != pinned.recipe.get(name)]
    if not set(manifest.recipe["templates"].split(",")) <= set(pinned.recipe.get("templates", "").split(",")):
        differing.append("templates")
    if differing and changed:
        notices.append(f"These also differ from the pinned run, and can move outcomes: {', '.join(differing)}.")
    changes = [_change(case, before.get(case.id), fresh.cases[case.id]) for case in changed]
    terms = [
        TermCheck(term, text, any(holds_answer(text, english) for english in term.english))
        for term in plan.scenario.terms
        if (text := fresh.terms.get(term)) is not None
    ]
    checked, routes = len(fresh.cases), manifest.routes
    return DriftResult(pinned, checked, routes, tuple(changes), tuple(terms), fresh.failures, pairing, tuple(notices))


def _change(case: Case, old: Translation | None, new: Translation) -> Change:
    before = "\n".join(old.texts) if old else None
    return Change(
        case.id, case.locale, "\n".join(case.texts), before, "\n".join(new.texts), translation_flags(case, new)
    )


def _source(term: Term, plan: Plan) -> str | None:
    """The locale of the plan under which a term is sent to the translator."""
    return next((case.locale for case in plan.cases if covers(term.locale, case.locale)), None)


async def _translate_again(pipeline: Pipeline) -> _Fresh:
    fresh, plan, session = _Fresh(), pipeline.plan, pipeline.session
    if not plan.pairs():
        return fresh
    translate = partial(session.translator.translate, Calls(session.cache, session.budget), target="en", fresh=True)

    async def again(item: Case | Term) -> None:
        try:
            if isinstance(item, Case):
                fresh.cases[item.id] = await translate(item.texts, item.locale)
                session.hooks.advance("translations", len(fresh.cases), len(plan.cases))
            elif source := _source(item, plan):
                fresh.terms[item] = (await translate([item.text], source)).text
        except CallError as error:
            fresh.failures[item.id if isinstance(item, Case) else f"a term in {item.locale}"] = error.reason

    await together(([*plan.cases, *plan.scenario.terms], again, session.translator.service.pacer.concurrency))
    if session.budget.reached:
        fresh.failures |= {case.id: "max-cost" for case in plan.cases if case.id not in fresh.cases}
    return fresh


async def _ask_again(pipeline: Pipeline, fresh: _Fresh, pinned: Report) -> Pairing:
    """Run the changed cases into a folder of their own, which `pivot show` can open, and pair them with the old."""
    manifest, plan, notify = make_manifest(pipeline), pipeline.plan, pipeline.session.hooks.notify
    translations = [CaseTranslation(case.id, fresh.cases[case.id]) for case in plan.cases]
    name = digest([manifest.recipe, [row.translation.content_hash() for row in translations]], 8)
    folder = RunFolder(Path("runs") / f"drift-{name}", notify)
    with folder.locked():
        done = begin(folder, pipeline, manifest)
        folder.translations.rewrite(translations)
        await fill(folder, pipeline, done)
    notify(f"The changed cases were asked again into {folder.path}.")
    ids = {case.id for case in plan.cases}
    old = with_rows(pinned, [c for c in pinned.cases if c.id in ids], [t for t in pinned.trials if t.case in ids])
    return pair_reports(old, load_report(folder.path))
