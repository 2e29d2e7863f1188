"""Fills a run folder with trials, resuming whatever it already holds."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from pivot.arrangement.prompt import secret_of
from pivot.cases.model import Case
from pivot.locales.packs import compile_packs
from pivot.locales.tags import is_english
from pivot.models.base import BatchModel
from pivot.runner.application import Application
from pivot.runner.batches import BatchAsker
from pivot.runner.plan import Plan
from pivot.runner.recipe import check_same_run
from pivot.runner.services import Services
from pivot.runner.spending import PostponedError
from pivot.runner.trials import TrialMaker
from pivot.scoring.verdict import score
from pivot.store.folder import CaseTranslation, RunFolder
from pivot.store.manifest import Manifest
from pivot.trial import Trial, TrialKey

T = TypeVar("T")

# Workers that wait out a retry or a shared call hold no slot, so there are more workers than slots.
_WORKERS_PER_SLOT = 3
# Seconds after which the first calls are out and a served model has rarely answered, so that the loop is idle.
_LULL = 0.25


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run` that also works where a loop is already running, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(work)
    return asyncio.run(work)


def _run_in_thread(work: Coroutine[Any, Any, T]) -> T:
    stop: Future[Callable[[], object]] = Future()

    async def stoppable() -> T:
        task = asyncio.ensure_future(work)
        stop.set_result(partial(asyncio.get_running_loop().call_soon_threadsafe, task.cancel))
        return await task

    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(asyncio.run, stoppable())
        try:
            return ending.result()
        except KeyboardInterrupt:  # Only this thread hears of it; the other would go on spending.
            with contextlib.suppress(RuntimeError):  # Its loop has just closed.
                stop.result()()
            raise


async def together(*jobs: tuple[Iterable[Any], Callable[[Any], Awaitable[None]], int]) -> None:
    """For each (items, handle, workers), handle every item. The first failure stops all, and is raised alone."""

    async def work(items: Iterator[Any], handle: Callable[[Any], Awaitable[None]]) -> None:
        for item in items:
            with contextlib.suppress(PostponedError):
                await handle(item)
            await asyncio.sleep(0)  # Cached work never waits, and would shut out Ctrl-C.

    tasks = []
    for items, handle, workers in jobs:
        shared = iter(items)
        tasks += [asyncio.create_task(work(shared, handle)) for _ in range(workers)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def begin(folder: RunFolder, plan: Plan, manifest: Manifest) -> set[TrialKey]:
    """Create the run or check that it is the same one. Returns the trials that need no more work."""
    if not folder.exists:
        folder.create(manifest, plan.cases)
        return set()
    check_same_run(folder, manifest)
    stale = folder.manifest.recipe["scorer"] != manifest.recipe["scorer"]
    cases = {case.id: case for case in plan.cases}
    done: set[TrialKey] = set()
    folder.translations.rewrite(folder.translations)
    translated = {row.case for row in folder.translations}

    def finished() -> Iterator[Trial]:
        for trial in folder.trials:
            if (case := cases.get(trial.case)) and trial.key not in done:
                if trial.translation and case.id not in translated:  # Its other trials must get the same text.
                    folder.translations.append(CaseTranslation(case.id, trial.translation))
                    translated.add(case.id)
                kept = score(trial, case, secret_of(case, plan.scenario), plan.scenario) if stale else trial
                if kept.outcome != "error":
                    done.add((case.id, kept.arrangement, kept.repeat))
                    yield kept

    folder.trials.rewrite(finished())
    folder.create(manifest.model_copy(update={"created": folder.manifest.created}), plan.cases)
    return done


async def fill(folder: RunFolder, plan: Plan, services: Services, done: set[TrialKey]) -> None:
    """Make every trial that is not `done`. Translation runs ahead of the asking, in workers of its own."""
    advance, batches = services.hooks.advance, None
    if (
        services.model
        and isinstance(services.model.model, BatchModel)
        and (plan.settings.batch or BatchAsker.begun(folder))
    ):
        services.model = batches = BatchAsker(services.model, services, folder)
    maker = TrialMaker(plan, services, folder)
    finished = len(done)
    fragile = not (plan.settings.cache or batches)  # Nothing keeps the replies of a trial that is left halfway.

    def waiting() -> Iterator[tuple[Case, Application, int]]:
        for case, app, repeat in plan.trials():
            if (case.id, app.name, repeat) not in done and (batches or not services.budget.reached):
                yield case, app, repeat

    def untranslated() -> Iterator[Case]:
        last = None
        for case, app, _ in waiting():
            if app.arrangement.translate and not is_english(case.locale) and case is not last:
                yield (last := case)

    door = asyncio.Lock()

    async def translate(case: Case) -> None:
        async with door:  # One starts in each turn of the loop, so that a quick translator never holds up the calls.
            await asyncio.sleep(0)
        await maker.translation(case)

    async def make(item: tuple[Case, Application, int]) -> None:
        nonlocal finished
        async with services.budget.together(maker.calls(*item[:2]) if fragile else 1):
            trial = await maker.make(*item)
        folder.trials.append(trial)
        if batches:
            done.add(trial.key)
        finished += 1
        advance("trials", finished, plan.size)

    advance("trials", finished, plan.size)
    translators = services.translating.service.pacer.concurrency if services.translating else 0
    locales = {"en", *(case.locale for case in plan.cases)}
    warming = asyncio.get_running_loop().call_later(_LULL, compile_packs, locales)
    try:
        if batches:
            await batches.collect()
        while True:
            await together(
                (untranslated(), translate, translators), (waiting(), make, _WORKERS_PER_SLOT * services.concurrency)
            )
            if not batches or not await batches.flush():
                break
    finally:
        warming.cancel()
        if batches:
            batches.close()
