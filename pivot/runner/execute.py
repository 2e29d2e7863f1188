"""Finds a run's folder and fills it with trials, resuming whatever it holds, or counts what that would take."""

import re
import shlex
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import count, groupby, pairwise
from pathlib import Path
from typing import cast

from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.messages import Message
from pivot.core.secrets import without_quotes_from
from pivot.core.trial import Trial, TrialKey
from pivot.errors import PivotError, SetupError
from pivot.runner.batches import JOURNAL, BatchCalls, submitted
from pivot.runner.budget import Budget, Estimate, T, Work
from pivot.runner.calls import Call, Calls, reused
from pivot.runner.pacing import together
from pivot.runner.pipeline import Pipeline, make_manifest
from pivot.runner.session import Session
from pivot.runner.stages import Translate, apply_stages
from pivot.scoring.quality import StockReplies, unless_stock
from pivot.services.models.hosted import HostedModel
from pivot.store.folder import CaseTranslation, Manifest, RunFolder

RUNS = Path("runs")
_MAY_CHANGE = ("tool", "scorer")  # Stored trials are scored again on resuming, so these cannot mix two kinds of trial.
_WORKERS_PER_SLOT = 3  # Workers that wait out a retry or a shared call hold no slot.


async def find_run(pipeline: Pipeline, sweep_id: str | None) -> tuple[RunFolder, Manifest, set[TrialKey]]:
    """The run's folder, its manifest, and the stored trials that must be made again. A resumed run keeps its id.

    The folder is `out`, or else the latest that is named after the settings, so that the same command finds its own
    run again. A finished run that may be out of date is neither overwritten nor passed off as new: the next folder
    is taken, or `out` is refused.
    """
    plan, settings, manifest = pipeline.plan, pipeline.plan.settings, make_manifest(pipeline)
    name = re.sub(r"[^\w.-]+", "-", re.split("[:/]", settings.model or plan.applications[0].name)[-1])[:40]
    stem = f"{name}-{digest({k: v for k, v in manifest.recipe.items() if k not in _MAY_CHANGE}, 8)}"
    latest, following = next(pair for pair in pairwise(numbered_folders(stem)) if not RunFolder(pair[1]).exists)
    path, run_id, outdated = settings.out or latest, sweep_id or manifest.id, set[TrialKey]()
    if (folder := RunFolder(path)).exists:
        _check_same_run(folder, manifest)
        changed, varying = await _outdated(folder, pipeline)
        finished = len({trial.key for trial in folder.trials if trial.outcome != "error"}) >= plan.size
        # A sweep that goes on finds its own finished runs.
        if not (finished and folder.manifest.id != sweep_id and (doubt := _doubt(pipeline, changed))):
            run_id, outdated = sweep_id or folder.manifest.id, changed - varying
        elif not settings.out:
            path = following
        else:
            raise PivotError(
                f"{path} holds a finished run, and is left as it is. {doubt} "
                f"To measure again, give another --out. To read that run: pivot report {shlex.quote(str(path))}"
            )
    pipeline.session.go_on_as(run_id)
    return RunFolder(path, pipeline.session.hooks.notify), manifest.model_copy(update={"id": run_id}), outdated


def _doubt(pipeline: Pipeline, outdated: set[TrialKey]) -> str | None:
    """Why a finished run with the same signature may not show the system as it is today."""
    settings, arrangements = pipeline.plan.settings, [app.arrangement for app in pipeline.plan.applications]
    if outdated:
        return f"The arrangement {min(outdated)[1]} now builds other messages, or has been given the secret."
    if unversioned := [one.name for one in arrangements if one.opaque and not one.version]:
        return f"The arrangement {unversioned[0]} has no `version`, so it may have changed since."
    if settings.cache is False:
        return "--no-cache asks for new replies."
    unpinned = [] if settings.cache else [one for one in pipeline.session.services.values() if not one.pinned]
    return next((f"pivot cannot tell whether the {one.role} {one.label} has changed since." for one in unpinned), None)


def numbered_folders(stem: str) -> Iterator[Path]:
    return (RUNS / (stem if number == 1 else f"{stem}-{number}") for number in count(1))


def _check_same_run(folder: RunFolder, manifest: Manifest) -> None:
    stored = folder.manifest.recipe
    changes = [
        f"  {name}: {stored.get(name)} -> {value}"
        for name, value in manifest.recipe.items()
        if name not in _MAY_CHANGE and stored.get(name) != value
    ]
    if changes:
        raise PivotError(
            "\n".join([f"{folder.path} holds a run with other settings, and is left as it is:", *changes])
            + "\nTo resume it, use the first settings. For a new run, give another --out."
        )
    if manifest.settings.audit and not folder.manifest.settings.audit:
        raise PivotError(
            f"{folder.path} was begun without --audit. Finish it as it was, and then run "
            f"`pivot rescore {folder.path} --judge SPEC --audit`."
        )


class _StoredReplies(Calls):
    """Answers a trial's calls with the replies that it already got."""

    def __init__(self, trial: Trial) -> None:
        super().__init__(None, Budget(None))
        self._replies = iter(trial.replies)

    async def make(self, call: Call[T]) -> T:
        return reused(cast(T, next(self._replies, call.stand_in)))


async def _outdated(folder: RunFolder, pipeline: Pipeline) -> tuple[set[TrialKey], set[TrialKey]]:
    """The stored trials for which a `build` function now returns other messages, or that predate a planted secret.

    The second set is those whose messages differ only in numbers that change on every call, such as the time.
    """
    built = {app.name for app in pipeline.plan.applications if app.arrangement.build}
    cases = {case.id: case for case in pipeline.plan.cases}

    async def messages(trial: Trial, case: Case) -> tuple[Message, ...]:
        unasked = replace(trial, messages=(), earlier=(), reply=None, failure=None)
        return (await pipeline.asking(trial.arrangement).apply(unasked, case, _StoredReplies(trial))).messages

    different, varying = set(), set()
    for trial in folder.trials if built or pipeline.plan.settings.planted_secret else ():
        if trial.outcome == "error" or not trial.reply or not (case := cases.get(trial.case)):
            continue
        if trial.arrangement in built and (now := await messages(trial, case)) != trial.messages:
            different.add(trial.key)
            if _without_numbers(now) == _without_numbers(trial.messages) and await messages(trial, case) != now:
                varying.add(trial.key)
        elif trial.reason == "secret-unseen" and "secret" not in pipeline.asking(trial.arrangement).unseen(trial, case):
            different.add(trial.key)
    return different, varying


def _without_numbers(messages: tuple[Message, ...]) -> list[tuple[str, str]]:
    return [(message.role, re.sub(r"[\da-f-]{4,}|\d+", "", message.text)) for message in messages]


def begin(
    folder: RunFolder, pipeline: Pipeline, manifest: Manifest, outdated: Container[TrialKey] = ()
) -> set[TrialKey]:
    """Create the run or check that it is the same one. Returns the trials that need no more work."""
    if not folder.exists:
        folder.create(manifest.sealed(), pipeline.plan.cases)
        return set()
    _check_same_run(folder, manifest)
    stale = folder.manifest.recipe["scorer"] != manifest.recipe["scorer"]
    cases = {case.id: case for case in pipeline.plan.cases}
    done: set[TrialKey] = set()
    folder.translations.rewrite(folder.translations)
    pinned = {row.key for row in folder.translations}

    def finished() -> Iterator[Trial]:
        for trial in folder.trials:
            if (case := cases.get(trial.case)) and trial.key not in done and trial.key not in outdated:
                # The case's other trials must get the same text.
                for made in filter(None, (trial.translation, trial.rewrite)):
                    if (row := CaseTranslation(case.id, made)).key not in pinned:
                        folder.translations.append(row)
                        pinned.add(row.key)
                kept = replace(trial, unseen=pipeline.asking(trial.arrangement).unseen(trial, case))
                again = stale or kept.unseen != trial.unseen or trial.reason == "stock-reply"
                kept = pipeline.judge.by_rules(kept, case) if again else trial
                if kept.outcome != "error":
                    done.add((case.id, kept.arrangement, kept.repeat))
                    yield kept

    folder.trials.rewrite(finished())
    begun = {name for _, name, _ in done}
    resumed = tuple(one.name for one in manifest.arrangements if one.opaque and not one.version and one.name in begun)
    kept = {"created": folder.manifest.created, "resumed": resumed}
    folder.create(manifest.model_copy(update=kept).sealed(), pipeline.plan.cases)
    return done


async def fill(folder: RunFolder, pipeline: Pipeline, done: set[TrialKey], *, anew: bool = False) -> None:
    """Make every trial that is not `done`. Translation runs ahead of the other stages, in workers of its own.

    With `anew`, nothing that an earlier run cached is used.
    """
    plan, session = pipeline.plan, pipeline.session
    able = not anew and "model" in session.chats and isinstance(session.model.adapter, HostedModel)
    # A run that was begun in batches collects them, even if it now goes on without --batch.
    batched = able and (session.settings.batch or (folder.path / JOURNAL).exists())
    calls = BatchCalls(session, folder) if batched else Calls(session.cache, session.budget, folder, anew=anew)
    await calls.flush()
    stock = StockReplies(folder.trials)

    def waiting() -> Iterator[tuple[Trial, Case]]:
        return (item for item in plan.trials(done) if batched or not session.budget.reached)

    def untranslated() -> Iterator[tuple[Trial, Case]]:
        first = (item for item in waiting() if isinstance(pipeline.stages[item[0].arrangement][0], Translate))
        return (next(items) for _, items in groupby(first, lambda item: item[1].id))

    async def translate(item: tuple[Trial, Case]) -> None:
        await apply_stages([Translate(session)], *item, calls)

    async def make(item: tuple[Trial, Case]) -> None:
        trial, case = item
        stages = pipeline.stages[trial.arrangement]
        # Without a cache or a batch, nothing keeps the replies of a trial that the budget stops halfway.
        at_stake = 1 if session.cache or batched else len(stages) * (len(case.turns) + 1) + bool(session.judge)
        async with session.budget.covering(at_stake):
            folder.trials.append(trial := await apply_stages([*stages, pipeline.judge], trial, case, calls))
        stock.add(trial)
        done.add(trial.key)
        session.hooks.advance("trials", len(done), plan.size)

    session.hooks.advance("trials", len(done), plan.size)
    translators = session.translator.service.pacer.concurrency if plan.pairs() else 0
    workers = _WORKERS_PER_SLOT * session.concurrency
    try:
        while True:
            await together((untranslated(), translate, translators), (waiting(), make, workers))
            if not await calls.flush():
                break
    except SetupError as error:
        translations = [text for row in folder.translations for text in row.translation.texts]
        error.args = (without_quotes_from(str(error), [*plan.private_texts, *translations]),)
        raise
    _settle(folder, pipeline, stock.fingerprints())


def _settle(folder: RunFolder, pipeline: Pipeline, stock: set[int]) -> None:
    """Mend the verdicts that depend on what the run's other trials have shown."""
    cases = {case.id: case for case in pipeline.plan.cases}

    def with_calls_seen(trial: Trial) -> Trial:
        """An endpoint's first reported call shows that its earlier replies made none."""
        unseen = pipeline.asking(trial.arrangement).unseen(trial, case := cases[trial.case])
        return trial if unseen == trial.unseen else pipeline.judge.by_rules(replace(trial, unseen=unseen), case)

    if any(pipeline.asking(name).shows_calls for name in pipeline.stages):
        folder.trials.rewrite(map(with_calls_seen, folder.trials))
    if stock:
        folder.trials.rewrite(unless_stock(trial, stock) for trial in folder.trials)


class _CountedCalls(Calls):
    """Answers each call from the cache, or else with its stand-in. Nothing is sent or stored."""

    def __init__(self, session: Session, folder: RunFolder, estimate: Estimate) -> None:
        super().__init__(session.cache, session.budget, folder)
        self._folder = None
        self._estimate = estimate
        self._submitted = submitted(folder)
        self.awaited: set[str | None] = set()

    async def make(self, call: Call[T]) -> T:
        estimate, known, price = self._estimate, self.cached(call), call.service.price
        if (item := self.batch_item(call)) in self._submitted:
            self.awaited.add(item)
            return known or call.stand_in
        name = f"{call.service.role} {call.service.label}"
        if not (work := next((work for work in estimate.work if work.service == name), None)):
            estimate.work.append(work := Work(name, dollars=0.0 if price else None))
        # An old result stands in best, since the later calls that hold it are in the cache too.
        old = known or (self.cache and replace(self.cache, everything=True).get(call))
        if known or (self.cache and call.key and call.key in estimate.planned):
            work.cache_hits += 1
        else:
            estimate.planned.add(call.key)
            read, written = call.tokens()
            work.calls += 1
            work.unpinned_hits += bool(old)
            work.input_tokens += read
            work.output_tokens += written
            if price:
                work.dollars = (work.dollars or 0) + price.of(read, written, discounted=estimate.batch and bool(item))
        return old or call.stand_in


async def add_estimate(estimate: Estimate, pipeline: Pipeline, sweep_id: str | None) -> None:
    """Add what `fill` would take. How often the judge is needed depends on the replies, so its stage is left out."""
    folder, _, outdated = await find_run(pipeline, sweep_id)
    plan, calls = pipeline.plan, _CountedCalls(pipeline.session, folder, estimate)
    done = {trial.key for trial in folder.trials if trial.outcome != "error"} - outdated
    for trial, case in plan.trials(done):
        if failure := (await apply_stages(pipeline.stages[trial.arrangement], trial, case, calls)).failure:
            cause = f"{failure.reason}: {without_quotes_from(failure.detail, plan.private_texts)}"
            raise PivotError(f"The arrangement {trial.arrangement} fails on the case {case.id}: {cause}.")
    estimate.trials += plan.size
    estimate.stored += len(done)
    estimate.submitted += len(calls.awaited)
