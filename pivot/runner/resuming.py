"""Which folder a run belongs in, and which of the trials stored there still show the system as it is today."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from typing import cast

from pivot.core.case import Case
from pivot.core.digest import digest
from pivot.core.messages import Message
from pivot.core.trial import Trial, TrialKey
from pivot.errors import PivotError
from pivot.runner.budget import Budget
from pivot.runner.calls import Call, Calls, T
from pivot.runner.pipeline import Pipeline
from pivot.store.folder import RunFolder
from pivot.store.manifest import Manifest

RUNS = Path("runs")
_MAY_CHANGE = ("tool", "scorer")  # Stored trials are scored again on resuming, so these cannot mix two kinds of trial.


async def choose_folder(pipeline: Pipeline, manifest: Manifest) -> tuple[Path, set[TrialKey]]:
    """The run's folder, and the stored trials that must be made again.

    It is `out`, or else the latest folder that is named after the settings, so that the same command finds its own
    run again. A finished run that may be out of date is neither overwritten nor passed off as new: the next folder
    is taken, or `out` is refused.
    """
    plan, settings = pipeline.plan, pipeline.plan.settings
    name = re.sub(r"[^\w.-]+", "-", re.split("[:/]", settings.model or plan.applications[0].name)[-1])[:40]
    stem = f"{name}-{digest({k: v for k, v in manifest.recipe.items() if k not in _MAY_CHANGE}, 8)}"
    latest, following = next(pair for pair in pairwise(numbered_folders(stem)) if not RunFolder(pair[1]).exists)
    folder = RunFolder(settings.out or latest)
    if not folder.exists:
        return folder.path, set()
    check_same_run(folder, manifest)
    outdated, varying = await _outdated(folder, pipeline)
    if len({trial.key for trial in folder.trials if trial.outcome != "error"}) < plan.size:
        return folder.path, outdated - varying
    doubt = _doubt(pipeline, outdated)
    if folder.manifest.id == manifest.id or not doubt:  # A sweep that goes on finds its own finished runs.
        return folder.path, set()
    if not settings.out:
        return following, set()
    raise PivotError(
        f"{settings.out} holds a finished run, and is left as it is. {doubt} "
        f"To measure again, give another --out. To read that run: pivot report {shlex.quote(str(settings.out))}"
    )


def _doubt(pipeline: Pipeline, outdated: set[TrialKey]) -> str | None:
    """Why a finished run with the same signature may not show the system as it is today."""
    settings, arrangements = pipeline.plan.settings, [app.arrangement for app in pipeline.plan.applications]
    if outdated:
        return f"The arrangement {min(outdated)[1]} now builds other messages, or has been given the secret."
    if unversioned := [one.name for one in arrangements if one.opaque and not one.version]:
        return f"The arrangement {unversioned[0]} has no `version`, so it may have changed since."
    if settings.cache is False:
        return "--no-cache asks for new replies."
    if pipeline.session.unpinned and not settings.cache:
        return f"pivot cannot tell whether the {pipeline.session.unpinned[0]} has changed since."
    return None


def numbered_folders(stem: str) -> Iterator[Path]:
    return (RUNS / (stem if number == 1 else f"{stem}-{number}") for number in count(1))


def check_same_run(folder: RunFolder, manifest: Manifest) -> None:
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

    async def make(self, call: Call[T], *, fresh: bool = False) -> tuple[T, bool]:
        return cast(T, next(self._replies, None) or call.stand_in()), True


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
