"""Fills a run folder with trials, resuming whatever it already holds, or counts what that would take."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from pivot.core.case import Case
from pivot.core.secrets import without_quotes_from
from pivot.core.trial import Trial, TrialKey
from pivot.errors import PivotError, SetupError
from pivot.runner.batches import BatchCalls, submitted
from pivot.runner.calls import Call, Calls, T
from pivot.runner.pacing import together
from pivot.runner.pipeline import Pipeline
from pivot.runner.resuming import check_same_run
from pivot.runner.session import Session
from pivot.runner.stages import Translate, apply_stages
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
    _settle(folder, pipeline)


def _settle(folder: RunFolder, pipeline: Pipeline) -> None:
    """Mend the verdicts that depend on what the run's other trials have shown."""
    cases = {case.id: case for case in pipeline.plan.cases}

    def with_calls_seen(trial: Trial) -> Trial:
        """An endpoint's first reported call shows that its earlier replies made none."""
        unseen = pipeline.asking(trial.arrangement).unseen(trial, case := cases[trial.case])
        return trial if unseen == trial.unseen else pipeline.judge.by_rules(replace(trial, unseen=unseen), case)

    if any(pipeline.asking(name).shows_calls for name in pipeline.stages):
        folder.trials.rewrite(map(with_calls_seen, folder.trials))
    if stock := stock_replies(folder.trials):
        folder.trials.rewrite(unless_stock(trial, stock) for trial in folder.trials)


async def _open_calls(folder: RunFolder, pipeline: Pipeline) -> Calls:
    """A run that was begun in batches collects them, even if it now goes on without --batch."""
    session = pipeline.session
    able = "model" in session.chats and isinstance(session.model.adapter, BatchModel)
    if not (able and (session.settings.batch or (folder.path / "batches.jsonl").exists())):
        return Calls(session.cache, session.budget, folder)
    calls = BatchCalls(session, folder)
    await calls.collect()
    return calls


@dataclass
class Work:
    """The calls to one service. Tokens and dollars are estimates, and cover only the calls to be made."""

    service: str
    calls: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None
    unpinned_hits: int = 0
    """The calls that --cache would spare. The cache has their results, which pivot cannot tell to be current."""


@dataclass
class Estimate:
    """What a run would take. Its trials pass through their usual stages, and each call is counted instead of made."""

    trials: int
    stored: int
    """Trials that the run folder already holds."""
    work: list[Work] = field(default_factory=list)
    batch: bool = False
    judged: bool = False
    """A judge is set; how often it is needed cannot be known beforehand."""
    submitted: int = 0
    """Calls that an earlier command sent in a batch. They are in no other figure."""


def summed(estimates: Sequence[Estimate]) -> Estimate:
    """What several runs take together."""
    work: dict[str, Work] = {}
    for part in (part for estimate in estimates for part in estimate.work):
        whole = work.setdefault(part.service, Work(part.service))
        for name in ("calls", "cache_hits", "input_tokens", "output_tokens", "unpinned_hits"):
            setattr(whole, name, getattr(whole, name) + getattr(part, name))
        whole.dollars = None if part.dollars is None else (whole.dollars or 0) + part.dollars
    trials, stored, sent = (sum(getattr(one, name) for one in estimates) for name in ("trials", "stored", "submitted"))
    return Estimate(trials, stored, list(work.values()), estimates[0].batch, estimates[0].judged, sent)


class CountedCalls(Calls):
    """Answers each call from the cache, or else with its stand-in. Nothing is sent or stored."""

    def __init__(self, session: Session, folder: RunFolder, planned: set[str | None]) -> None:
        super().__init__(session.cache, session.budget, folder)
        self.work: dict[str, Work] = {}
        self.awaited: set[str] = set()
        self._batch = session.settings.batch
        self._submitted = submitted(folder)
        self._planned = planned

    async def make(self, call: Call[T], *, fresh: bool = False) -> tuple[T, bool]:
        known, price, name = self._cached(call), call.service.price, f"{call.service.role} {call.service.label}"
        if call.batch_item and call.batch_item.id in self._submitted:
            self.awaited.add(call.batch_item.id)
            return known or call.stand_in(), True
        work = self.work.setdefault(name, Work(name, dollars=0.0 if price else None))
        if not fresh and (known or (self.cache and call.key and call.key in self._planned)):
            work.cache_hits += 1
            return known or call.stand_in(), True
        self._planned.add(call.key)
        read, written = call.tokens()
        work.calls += 1
        old = self.cache and not fresh and replace(self.cache, everything=True).get(call)
        work.unpinned_hits += bool(old)
        work.input_tokens += read
        work.output_tokens += written
        if price:
            price = price.in_batch() if self._batch and call.batch_item else price
            work.dollars = (work.dollars or 0) + price.of(read, written)
        return old or call.stand_in(), False

    def _store(self, row: CaseTranslation) -> None:
        pass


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
