"""Checks a run against today's translator, and asks again wherever a change may have moved an outcome.

A changed translation shows by itself, so only its case is asked again. A change inside an application, or behind a
model's name, shows in nothing but the replies, so there every case is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pivot.analysis.drift import Change, DriftResult, TermCheck, coverage_gaps, hold_to
from pivot.analysis.findings import designs
from pivot.analysis.model import Report
from pivot.analysis.report import load_report, part_of
from pivot.config import Settings, load_settings, with_overrides
from pivot.core.case import Case
from pivot.core.trial import Translation, Trial
from pivot.errors import Hooks, PivotError
from pivot.runner.execute import begin, fill
from pivot.runner.pacing import run_to_end
from pivot.runner.pipeline import Pipeline, make_manifest, open_pipeline
from pivot.runner.plan import Plan, make_plan
from pivot.runner.resuming import numbered_folders
from pivot.runner.stored import stored_plan
from pivot.scoring.matching import holds_answer
from pivot.scoring.translation import translation_flags
from pivot.scoring.verdict import visible_texts
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.store.manifest import Manifest
from pivot.workflows.retranslate import Fresh, source_of, translate_again

# A difference in any of these moves outcomes by itself.
_CONFOUNDERS = ("model", "scenario", "sampling", "scorer", "judge", "repeats", "rewriter", "guards")


@dataclass(frozen=True, slots=True)
class _Pinned:
    """The run that is checked. Only a run folder has the texts."""

    report: Report
    translations: Mapping[str, Translation]
    went_back: Sequence[Trial]
    in_full: set[str]
    """The arrangements in which every case is asked again."""


def drift(
    run: Path | str,
    settings: Settings | None = None,
    *,
    strict: bool = False,
    hooks: Hooks | None = None,
    ask_again: bool = False,
    trust: bool = False,
    **overrides: Any,
) -> DriftResult:
    """Check a run folder, or a JSON report together with the settings that made it.

    A folder brings its own cases, scenario, arrangements and settings; `settings` replaces the last.
    For a report they default to `pivot.yaml`. With `ask_again`, the model is asked about every case.
    `overrides` are single settings, such as `translator`. New translations and replies replace the cached ones.
    Without `trust`, a folder from another machine may reach only what your own settings do.
    """
    hooks = hooks or Hooks()
    report, folder = load_report(run, notify=hooks.notify), RunFolder(run)
    settings = settings and with_overrides(settings, **overrides)
    if folder.exists:
        plan = stored_plan(folder, overrides, settings, trust=trust)
    else:
        plan = make_plan(settings or load_settings(**overrides), hooks.notify)
    known, opaque = designs(report), {app.name for app in plan.applications if app.arrangement.opaque}
    translating = {name for name, design in known.items() if design.translates or design.translates_back}
    in_full = {name for name, design in known.items() if design.opaque or name in opaque}
    if not folder.exists:  # A report has no replies to translate back.
        in_full |= {name for name, design in known.items() if design.translates_back}
        in_full |= {app.name for app in plan.applications if app.arrangement.translate_back and app.name in known}
    if ask_again or not (in_full or any(case.translation for case in report.cases) or _went_back(folder)):
        in_full = set(known)
    plan = _narrowed(plan, report, translating | in_full)
    names, cases = {app.name for app in plan.applications}, {case.id for case in plan.cases}
    translations = {row.case: row.translation for row in folder.translations if row.key[1] != row.key[2]}
    pinned = _Pinned(report, translations, _went_back(folder), in_full & names)
    result = run_to_end(_drift(plan, pinned, hooks, strict))
    return replace(result, gaps=tuple(coverage_gaps(report, translating | in_full, names, cases)))


def _went_back(folder: RunFolder) -> list[Trial]:
    return [trial for trial in folder.trials if trial.back] if folder.exists else []


def _narrowed(plan: Plan, pinned: Report, wanted: set[str]) -> Plan:
    """Only these arrangements, and the cases that are pinned and have not been edited since."""
    applications = [app for app in plan.applications if app.name in wanted]
    if not applications:
        raise PivotError(
            f"The settings have none of the run's arrangements that can drift ({', '.join(sorted(wanted))}). "
            "Give the pivot.yaml that the baseline was made with."
        )
    hashes = {case.id: case.hash for case in pinned.cases}
    cases = [case for case in plan.cases if hashes.get(case.id) == case.content_hash()]
    notices = []
    if gone := sorted(hashes.keys() - {case.id for case in cases}):
        notices.append(f"Pinned cases that were edited or removed, and are not checked: {', '.join(gone)}.")
    settings = plan.settings.model_copy(update={"out": None, "repeats": pinned.repeats})
    return Plan(settings, plan.scenario, applications, cases, [], notices, packs=plan.packs)


async def _drift(plan: Plan, pinned: _Pinned, hooks: Hooks, strict: bool) -> DriftResult:
    retried = asked_again = None
    async with open_pipeline(plan, hooks) as pipeline:
        plan, manifest = pipeline.plan, make_manifest(pipeline)
        ids = {case.id for case in plan.cases}
        went_back = [trial for trial in pinned.went_back if trial.case in ids and ("en", trial.locale) in plan.pairs()]
        fresh = await translate_again(pipeline, went_back)
        changes = _changes(plan.cases, went_back, pinned, fresh)
        changed = {change.case for change in changes}
        if changed:
            names = {
                app.name for app in plan.applications if app.arrangement.translate or app.arrangement.translate_back
            }
            before, after = await _ask(pipeline, names, changed, fresh, pinned.report, anew=False)
            retried = hold_to(before, after, plan.settings.gate, strict=strict)
        if pinned.in_full and ids:
            before, after = await _ask(pipeline, pinned.in_full, ids, fresh, pinned.report, anew=True)
            asked_again = hold_to(before, after, plan.settings.gate, strict=strict)
        notices = _notices(pipeline, manifest, pinned.report, asked=bool(retried or asked_again))
    terms = [
        TermCheck(term, text, any(holds_answer(text, english) for english in term.english))
        for term, text in fresh.terms.items()
    ]
    checked = len(fresh.cases) + len(fresh.replies)
    found = changes, tuple(terms), fresh.failures, retried, asked_again
    return DriftResult(pinned.report, checked, manifest.routes, manifest.recipe, *found, notices, strict)


def _changes(cases: Sequence[Case], went_back: Sequence[Trial], pinned: _Pinned, fresh: Fresh) -> tuple[Change, ...]:
    hashes, changes = {case.id: case.translation for case in pinned.report.cases}, []
    for case in cases:
        if (new := fresh.cases.get(case.id)) and hashes[case.id] not in (None, new.content_hash()):
            before = old.whole if (old := pinned.translations.get(case.id)) else None
            flags = translation_flags(case, new)
            changes.append(Change(case.id, case.locale, "\n".join(case.texts), before, new.whole, flags))
    for trial in went_back:
        if trial.back and (new := fresh.replies.get(trial.key)) and new.texts != trial.back.texts:
            reply = "\n".join(visible_texts(trial))
            changes.append(Change(trial.case, trial.locale, reply, trial.back.whole, new.whole, (), back=True))
    return tuple(changes)


def _notices(pipeline: Pipeline, manifest: Manifest, pinned: Report, *, asked: bool) -> tuple[str, ...]:
    notices = list(pipeline.plan.notices)
    if outside := dict.fromkeys(term.locale for term in pipeline.plan.scenario.terms if not source_of(term, pipeline)):
        notices.append(f"Terms in {', '.join(outside)} are not checked, since pivot translates no case from there.")
    recipe = manifest.recipe
    differing = [name for name in _CONFOUNDERS if recipe.get(name, "none") not in ("none", pinned.recipe.get(name))]
    if not set(recipe["templates"].split(",")) <= set(pinned.recipe.get("templates", "").split(",")):
        differing.append("templates")
    if differing and asked:
        notices.append(f"These also differ from the pinned run, and can move outcomes: {', '.join(differing)}.")
    return tuple(notices)


async def _ask(
    pipeline: Pipeline, names: set[str], ids: set[str], fresh: Fresh, pinned: Report, *, anew: bool
) -> tuple[Report, Report]:
    """Run these cases into a new folder, which `pivot show` can open. Returns that part of the pinned run, and this.

    With `anew`, no reply and no back-translation comes from the cache.
    """
    applications = [app for app in pipeline.plan.applications if app.name in names]
    cases = [case for case in pipeline.plan.cases if case.id in ids]
    pipeline = replace(pipeline, plan=replace(pipeline.plan, applications=applications, cases=cases))
    notify = pipeline.session.hooks.notify
    folder = RunFolder(next(path for path in numbered_folders("drift") if not path.exists()), notify)
    with folder.locked():
        done = begin(folder, pipeline, make_manifest(pipeline))
        folder.translations.rewrite(CaseTranslation(case, made) for case, made in fresh.cases.items() if case in ids)
        await fill(folder, pipeline, done, anew=anew)
    notify(f"{'All' if anew else 'The changed'} cases were asked again into {folder.path}.")
    return part_of(pinned, ids, names, pinned.repeats), load_report(folder.path)
