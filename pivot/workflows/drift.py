"""Checks a run against today's translator, and asks again wherever a change may have moved an outcome.

A changed translation shows by itself, so only its case is asked again. A change inside an application, or behind a
model's name, shows in nothing but the replies, so there every case is.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pivot.analysis.drift import Change, DriftResult, TermCheck, coverage_gaps, hold_to
from pivot.analysis.gate import GateResult
from pivot.analysis.model import Report
from pivot.analysis.report import load_report, part_of
from pivot.config import Settings, load_settings, with_overrides
from pivot.core.trial import Translation, Trial
from pivot.errors import CallError, Hooks, PivotError
from pivot.languages.tags import covers
from pivot.runner.calls import Calls
from pivot.runner.execute import begin, fill, numbered_folders
from pivot.runner.pacing import PostponedError, run_to_end, together
from pivot.runner.pipeline import Pipeline, make_manifest, open_pipeline
from pivot.runner.plan import Plan, make_plan
from pivot.runner.stored import stored_plan
from pivot.scoring.matching import holds_answer
from pivot.scoring.translation import translation_flags
from pivot.scoring.verdict import visible_texts
from pivot.store.folder import CaseTranslation, RunFolder

# A difference in any of these moves outcomes by itself.
_CONFOUNDERS = ("model", "scenario", "sampling", "scorer", "judge", "repeats", "rewriter", "guards")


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
    known, opaque = report.designs, {app.name for app in plan.applications if app.arrangement.opaque}
    translating = {name for name, design in known.items() if design.translates or design.translates_back}
    in_full = {name for name, design in known.items() if design.opaque or name in opaque}
    if not folder.exists:  # A report has no replies to translate back.
        in_full |= {name for name, design in known.items() if design.translates_back}
        in_full |= {app.name for app in plan.applications if app.arrangement.translate_back and app.name in known}
    went_back = [trial for trial in folder.trials if trial.back] if folder.exists else []
    if ask_again or not (in_full or went_back or any(case.translation for case in report.cases)):
        in_full = set(known)
    plan = _narrowed(plan, report, translating | in_full)
    names, cases = {app.name for app in plan.applications}, {case.id for case in plan.cases}

    async def work() -> DriftResult:
        async with open_pipeline(plan, hooks) as pipeline:
            return await _Drift(pipeline, report, folder, went_back, strict).result(in_full & names)

    return replace(run_to_end(work()), gaps=tuple(coverage_gaps(report, translating | in_full, names, cases)))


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
    gone = ", ".join(sorted(hashes.keys() - {case.id for case in cases}))
    notices = [f"Pinned cases that were edited or removed, and are not checked: {gone}."] if gone else []
    settings = plan.settings.model_copy(update={"out": None, "repeats": pinned.repeats})
    return Plan(settings, plan.scenario, applications, cases, [], notices, packs=plan.packs)


class _Drift:
    """One check of a pinned run. Only a run folder has its translations, and the trials that `went_back`."""

    def __init__(
        self, pipeline: Pipeline, pinned: Report, folder: RunFolder, went_back: list[Trial], strict: bool
    ) -> None:
        self._pipeline, self._pinned, self._strict = pipeline, pinned, strict
        self._old = {row.key: row.translation.whole for row in folder.translations} if folder.exists else {}
        self._ids, self._pairs = {case.id for case in pipeline.plan.cases}, pipeline.plan.pairs()
        self._went_back = [one for one in went_back if one.case in self._ids and ("en", one.locale) in self._pairs]
        self._new: dict[object, Translation] = {}
        """What the live translator gave, by the id of a case, the key of a trial, or a term."""
        self._failures: dict[str, str] = {}

    async def result(self, in_full: set[str]) -> DriftResult:
        """`in_full` are the arrangements in which every case is asked again."""
        plan, manifest = self._pipeline.plan, make_manifest(self._pipeline)
        if self._pairs:
            await self._translate_again()
        changes = tuple(self._changes())
        names = {app.name for app in plan.applications if app.arrangement.translate or app.arrangement.translate_back}
        retried = await self._ask(names, {change.case for change in changes}, anew=False)
        asked_again = await self._ask(in_full, self._ids, anew=True)
        terms = tuple(
            TermCheck(term, new.text, any(holds_answer(new.text, english) for english in term.english))
            for term in dict.fromkeys(plan.scenario.terms)
            if (new := self._new.get(term))
        )
        notices = (*plan.notices, *self._notices(manifest.recipe, asked=bool(retried or asked_again)))
        found = changes, terms, self._failures, retried, asked_again, notices, self._strict
        return DriftResult(self._pinned, len(self._new) - len(terms), manifest.routes, manifest.recipe, *found)

    def _source(self, locale: str) -> str | None:
        """The locale of the run under which a term is sent to the translator."""
        return next((source for source, _ in self._pairs if source != "en" and covers(locale, source)), None)

    async def _translate_again(self) -> None:
        plan, session = self._pipeline.plan, self._pipeline.session
        calls = Calls(session.cache, session.budget, anew=True)
        translate = partial(session.translator.translate, calls)
        jobs: dict[object, tuple[str, Callable[[], Awaitable[Translation]]]] = {}
        for case in (case for case in plan.cases if (case.locale, "en") in self._pairs):
            jobs[case.id] = case.id, partial(session.translator.translate_case, calls, case)
        for trial in self._went_back:
            jobs[trial.key] = trial.case, partial(translate, visible_texts(trial), "en", trial.locale)
        for term in plan.scenario.terms:
            if source := self._source(term.locale):
                jobs[term] = f"a term in {term.locale}", partial(translate, [term.text], source, "en")

        async def again(key: object) -> None:
            name, job = jobs[key]
            try:
                self._new[key] = await job()
            except (CallError, PostponedError) as error:
                self._failures[name] = error.reason if isinstance(error, CallError) else "max-cost"
            session.hooks.advance("translations", len(self._new), len(jobs))

        await together((jobs, again, session.translator.service.pacer.concurrency))

    def _changes(self) -> Iterator[Change]:
        hashes = {case.id: case.translation for case in self._pinned.cases}
        for case in self._pipeline.plan.cases:
            if (new := self._new.get(case.id)) and hashes[case.id] not in (None, new.content_hash()):
                before, flags = self._old.get((case.id, case.locale, "en")), translation_flags(case, new)
                yield Change(case.id, case.locale, "\n".join(case.texts), before, new.whole, flags)
        for trial in self._went_back:
            if trial.back and (new := self._new.get(trial.key)) and new.texts != trial.back.texts:
                reply = "\n".join(visible_texts(trial))
                yield Change(trial.case, trial.locale, reply, trial.back.whole, new.whole, (), back=True)

    async def _ask(self, names: set[str], ids: set[str], *, anew: bool) -> GateResult | None:
        """Run these cases into a new folder, which `pivot show` can open, and hold them to the pinned run."""
        if not (names and ids):
            return None
        plan, notify = self._pipeline.plan, self._pipeline.session.hooks.notify
        applications, cases = [a for a in plan.applications if a.name in names], [c for c in plan.cases if c.id in ids]
        pipeline = replace(self._pipeline, plan=replace(plan, applications=applications, cases=cases))
        folder = RunFolder(next(path for path in numbered_folders("drift") if not path.exists()), notify)
        with folder.locked():
            done = begin(folder, pipeline, make_manifest(pipeline))
            folder.translations.rewrite(CaseTranslation(c.id, self._new[c.id]) for c in cases if c.id in self._new)
            await fill(folder, pipeline, done, anew=anew)
        notify(f"{'All' if anew else 'The changed'} cases were asked again into {folder.path}.")
        before = part_of(self._pinned, ids, names, self._pinned.repeats)
        return hold_to(before, load_report(folder.path), plan.settings.gate, strict=self._strict)

    def _notices(self, recipe: Mapping[str, str], *, asked: bool) -> Iterator[str]:
        locales, pinned = [term.locale for term in self._pipeline.plan.scenario.terms], self._pinned.recipe
        if outside := dict.fromkeys(tag for tag in locales if not self._source(tag)):
            yield f"Terms in {', '.join(outside)} are not checked, since pivot translates no case from there."
        differing = [name for name in _CONFOUNDERS if recipe.get(name, "none") not in ("none", pinned.get(name))]
        if not set(recipe["templates"].split(",")) <= set(pinned.get("templates", "").split(",")):
            differing.append("templates")
        if differing and asked:
            yield f"These also differ from the pinned run, and can move outcomes: {', '.join(differing)}."
