"""Fills a run folder with trials, resuming whatever it already holds."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby

from pivot.core.case import Case
from pivot.core.secrets import without_quotes_from
from pivot.core.trial import Trial, TrialKey
from pivot.errors import PivotError, SetupError
from pivot.runner.batches import BatchCalls
from pivot.runner.calls import Calls
from pivot.runner.estimate import CountedCalls, Estimate
from pivot.runner.pipeline import Pipeline
from pivot.runner.resuming import check_same_run
from pivot.runner.stages.base import apply_stages
from pivot.runner.stages.translate import Translate
from pivot.runner.tasks import together
from pivot.scoring.quality import stock_replies, unless_stock
from pivot.services.models.base import BatchModel
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.store.manifest import Manifest

# Workers that wait out a retry or a shared call hold no slot, so there are more workers than slots.
_WORKERS_PER_SLOT = 3


def begin(
    folder: RunFolder, pipeline: Pipeline, manifest: Manifest, outdated: Container[TrialKey] = ()
) -> set[TrialKey]:
    """Create the run or check that it is the same one. Returns the trials that need no more work."""
    if not folder.exists:
        folder.create(manifest.sealed(), pipeline.plan.cases)
        return set()
    check_same_run(folder, manifest)
    stale = folder.manifest.recipe["scorer"] != manifest.recipe["scorer"]
    cases = {case.id: case for case in pipeline.plan.cases}
    done: set[TrialKey] = set()
    folder.translations.rewrite(folder.translations)
    pinned = {row.key for row in folder.translations}

    def finished() -> Iterator[Trial]:
        for trial in folder.trials:
            if (case := cases.get(trial.case)) and trial.key not in done and trial.key not in outdated:
                for made in filter(
                    None, (trial.translation, trial.rewrite)
                ):  # Its other trials must get the same text.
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

    With `anew`, nothing is taken from the cache.
    """
    plan, session = pipeline.plan, pipeline.session
    calls = Calls(session.cache, session.budget, folder, anew=True) if anew else await _open_calls(folder, pipeline)
    batched = isinstance(calls, BatchCalls)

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
            folder.trials.append(await apply_stages([*stages, pipeline.judge], trial, case, calls))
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
    if stock := stock_replies(folder.trials):
        folder.trials.rewrite(unless_stock(trial, stock) for trial in folder.trials)


async def estimate(
    folder: RunFolder, pipeline: Pipeline, outdated: set[TrialKey], planned: set[str | None]
) -> Estimate:
    """What `fill` would take. How often the judge is needed depends on the replies, so its stage is left out."""
    plan, calls = pipeline.plan, CountedCalls(pipeline.session, folder, planned)
    done = {trial.key for trial in folder.trials if trial.outcome != "error"} - outdated
    for trial, case in plan.trials(done):
        if failure := (await apply_stages(pipeline.stages[trial.arrangement], trial, case, calls)).failure:
            cause = f"{failure.reason}: {without_quotes_from(failure.detail, plan.private_texts)}"
            raise PivotError(f"The arrangement {trial.arrangement} fails on the case {case.id}: {cause}.")
    settings, work = plan.settings, list(calls.work.values())
    return Estimate(plan.size, len(done), work, settings.batch, bool(settings.judge), len(calls.awaited))


async def _open_calls(folder: RunFolder, pipeline: Pipeline) -> Calls:
    """A run that was begun in batches collects them, even if it now goes on without --batch."""
    session = pipeline.session
    able = "model" in session.chats and isinstance(session.model.adapter, BatchModel)
    if not (able and (session.settings.batch or (folder.path / "batches.jsonl").exists())):
        return Calls(session.cache, session.budget, folder)
    calls = BatchCalls(session, folder)
    await calls.collect()
    return calls
