"""Runs an experiment, or works out what it would take."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pivot.analysis.model import Report
from pivot.analysis.report import load_report
from pivot.analysis.wording import counted
from pivot.config import Settings
from pivot.core.trial import Trial
from pivot.errors import Hooks
from pivot.runner.budget import Budget, Estimate
from pivot.runner.execute import add_estimate, begin, fill, find_run
from pivot.runner.pacing import run_to_end
from pivot.runner.pipeline import open_pipeline
from pivot.runner.plan import make_plan
from pivot.store.folder import RunFolder

_FAILURES_TOLD = 3
_PIVOTS_OWN_WORDS = ("connection", "timeout", "too-large")


@dataclass(frozen=True, slots=True)
class Run:
    """Where a run is stored, and what it found."""

    folder: Path
    report: Report
    spent: float = 0
    """The dollars that this call counted against `max_cost`."""
    stopped: bool = False
    """It reached `max_cost`."""

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


def run(settings: Settings, hooks: Hooks | None = None) -> Run:
    """Make every trial that the run folder lacks, retrying those that ended in `error`.

    Raises PivotError for bad input before the first call, and for a bad key or spent quota at once.
    A run that met errors or `max_cost` returns as usual, with `report.complete` false.
    """
    return run_to_end(run_async(settings, hooks))


async def run_async(settings: Settings, hooks: Hooks | None = None) -> Run:
    """`run`, on the caller's own event loop, where async functions and their clients already live."""
    return await run_as(None, settings, hooks or Hooks())


async def run_as(sweep_id: str | None, settings: Settings, hooks: Hooks) -> Run:
    """The runs of one sweep have its id, and so share their calls even where pivot cannot pin them."""
    async with open_pipeline(make_plan(settings, hooks.notify), hooks) as pipeline:
        folder, manifest, outdated = await find_run(pipeline, sweep_id)
        with folder.locked():
            done = begin(folder, pipeline, manifest, outdated)
            resumed = f"; {len(done):,} already done" if done else ""
            hooks.notify(f"{counted(pipeline.plan.size, 'trial')} in {folder.path}{resumed}.")
            await fill(folder, pipeline, done)
    tell_spending(budget := pipeline.session.budget, hooks)
    del pipeline, done  # They hold every case and trial, and the report reads those again.
    report = load_report(folder.path)
    if report.errors:
        tell_failures(folder, hooks)
    return Run(folder.path, report, budget.spent, budget.reached)


def dry_run(settings: Settings, hooks: Hooks | None = None) -> Estimate:
    """The calls, cache hits, tokens and cost that `run` would take. It needs no key, and spends and stores nothing."""
    return run_to_end(estimate_runs(None, [settings], hooks or Hooks()))


async def estimate_runs(sweep_id: str | None, runs: Iterable[Settings], hooks: Hooks) -> Estimate:
    """What these runs would take together. A call that several of them share is counted once."""
    estimate = Estimate()
    for settings in runs:
        estimate.batch, estimate.judged = settings.batch, bool(settings.judge)
        async with open_pipeline(make_plan(settings, hooks.notify), hooks, dry=True) as pipeline:
            await add_estimate(estimate, pipeline, sweep_id)
    return estimate


def tell_failures(folder: RunFolder, hooks: Hooks) -> None:
    """Name the commonest causes of `error`. What a service said may quote the prompt, so it stays in the folder."""
    counts: Counter[str] = Counter()
    examples: dict[str, Trial] = {}
    for trial in folder.trials:
        if trial.outcome == "error":
            counts[trial.reason] += 1
            examples.setdefault(trial.reason, trial)
    for reason, count in counts.most_common(_FAILURES_TOLD):
        failure = examples[reason].failure
        command = shlex.join(["pivot", "show", str(folder.path), examples[reason].case])
        cause = reason
        if failure and (status := re.match(r"HTTP \d+", failure.detail)):
            cause += f", {status[0]}"
        elif failure and failure.reason in _PIVOTS_OWN_WORDS:
            cause += f", {failure.detail[:300]}"
        hooks.notify(f"{count:,} ended in error ({cause}). To read an example: {command}")


def tell_spending(budget: Budget, hooks: Hooks) -> None:
    if budget.limit is None:
        return
    limit, spent = f"--max-cost {budget.limit:g}", f"about ${budget.spent:.4f}"
    if budget.reached and not budget.spent:
        hooks.notify(f"Stopped at {limit}: the next call needs about ${budget.needed:.2g}. Raise the limit to go on.")
    elif budget.reached:
        hooks.notify(
            f"Stopped at {limit} after spending {spent}. "
            "The same command goes on from here, and may spend as much again."
        )
    elif budget.spent > budget.limit:
        hooks.notify(f"The run spent {spent}, which is over {limit}: its last calls were dearer than any before.")
