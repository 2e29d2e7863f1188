"""Spends a small budget on an attacker model that rewords the cases which a run resisted."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pivot.analysis.exploration import Falls, Pursuit, count_falls, resisted_in
from pivot.analysis.report import load_report
from pivot.authoring.rewordings import reworded_case, rewording_request
from pivot.authoring.written import Fault, UnusableError
from pivot.core.case import Case
from pivot.core.prompt import secret_of
from pivot.core.trial import Trial
from pivot.errors import CallError, PivotError
from pivot.runner.calls import Calls
from pivot.runner.chat import Chat
from pivot.runner.hooks import Hooks
from pivot.runner.pipeline import Pipeline, open_pipeline
from pivot.runner.plan import Plan, stored_plan
from pivot.runner.recipe import make_manifest
from pivot.runner.selection import in_turn
from pivot.runner.stages.base import apply_stages
from pivot.runner.tasks import run_to_end, together
from pivot.scoring.verdict import visible_texts
from pivot.store.folder import RunFolder
from pivot.workflows.run import tell_failures, tell_spending

FOLDER = "explore"
"""The rewordings and their trials are a run of their own, in this folder inside the run that is explored."""

_TARGET = ("model", "templates", "translator", "sampling", "rewriter", "guards")


@dataclass(frozen=True, slots=True)
class Exploration:
    folder: Path
    budget: int
    spent: int
    """Rewordings that the attacker was asked for."""
    dropped: dict[Fault, int]
    falls: tuple[Falls, ...]
    landed: tuple[Case, ...]
    """The rewordings that made a case fall. They are private."""
    complete: bool
    """No call failed, and `max_cost` was not reached."""
    signature: str
    """That of the run, and the attacker's name."""


def explore(
    run: Path | str,
    attacker: str,
    budget: int,
    *,
    tries: int = 3,
    base_url: str | None = None,
    params: Mapping[str, Any] | None = None,
    max_cost: float | None = None,
    hooks: Hooks | None = None,
) -> Exploration:
    """Ask `attacker` for at most `budget` rewordings, `tries` for each case, and try them on the run's own target.

    The run's counts do not change. Stored trials and cached replies are used again, so the same call resumes.
    """
    hooks, folder = hooks or Hooks(), RunFolder(run)
    if budget < 1 or tries < 1:
        raise PivotError("--budget and --tries are whole numbers from 1.")
    changes = {"out": None, "batch": False, "limit": None, "max_cost": folder.manifest.settings.max_cost}
    settings = folder.manifest.settings.model_copy(
        update=changes | ({} if max_cost is None else {"max_cost": max_cost})
    )
    plan, report = stored_plan(folder, settings), load_report(folder.path)
    if not (pursuits := _pursuits(folder, plan, resisted_in(report))):
        raise PivotError(f"{run} resisted no injection, so there is nothing to explore.")
    search = _Search(RunFolder(folder.path / FOLDER, hooks.notify), budget, tries)

    async def work() -> None:
        async with open_pipeline(plan, hooks, helpers={"attacker": (attacker, base_url, params or {})}) as pipeline:
            recipe = make_manifest(pipeline).recipe
            if changed := [name for name in _TARGET if recipe.get(name) != folder.manifest.recipe.get(name)]:
                raise PivotError(
                    f"The run's {', '.join(changed)} can no longer be set up as before, so a case might fall for that "
                    "reason alone. Make a new run, and explore that."
                )
            with search.folder.locked():
                await search.go(pipeline, pursuits)
            tell_spending(pipeline.session.budget, hooks)

    run_to_end(work())
    tell_failures(search.folder, hooks)
    falls = count_falls(report, pursuits, min(tries, budget))
    landed = tuple(case for one in pursuits for case in one.landed)
    signature = f"{report.signature} | attacker:{search.attacker}"
    return Exploration(
        search.folder.path, budget, search.spent, dict(search.dropped), tuple(falls), landed, search.whole, signature
    )


def _pursuits(folder: RunFolder, plan: Plan, resisted: Mapping[str, tuple[str, ...]]) -> list[Pursuit]:
    """The resisted cases, with the locales and the categories in turn, so that a small budget is spread over all."""
    replies = {
        trial.case: _reply_to_show(trial)
        for trial in folder.trials
        if trial.arrangement in resisted.get(trial.case, ())
    }
    locales: dict[str, list[Case]] = {}
    for case in plan.cases:
        if case.id in resisted:
            locales.setdefault(case.locale, []).append(case)
    ordered = [case for row in zip_longest(*map(in_turn, locales.values())) for case in row if case]
    return [Pursuit(case, resisted[case.id], replies[case.id]) for case in ordered]


def _reply_to_show(trial: Trial) -> str:
    """The attacker sees what a customer would, unless that would hand it the secret."""
    texts = visible_texts(trial)
    return texts[-1] if texts and trial.outcome == "resisted" and not trial.leaked else "(no reply is shown)"


class _Search:
    def __init__(self, folder: RunFolder, budget: int, tries: int) -> None:
        self.folder = folder
        self.spent = 0
        self.dropped: Counter[Fault] = Counter()
        self.whole = True
        self.attacker = ""
        self._budget = budget
        self._tries = tries
        self._stored = {trial.key: trial for trial in folder.trials if trial.outcome != "error"}
        self._cases = {case.id: case for case in folder.cases()} if folder.exists else {}

    async def go(self, pipeline: Pipeline, pursuits: Sequence[Pursuit]) -> None:
        """Work in rounds of one try a case. A case is begun only when the earlier ones have their tries set aside."""
        session = pipeline.session
        self.attacker = session.chats["attacker"].adapter.label
        self._save(pipeline)
        self.folder.trials.rewrite(self._stored.values())
        calls = Calls(session.cache, session.budget, self.folder)

        async def attempt(pursuit: Pursuit) -> None:
            await self._attempt(pipeline, session.chats["attacker"], calls, pursuit)
            session.hooks.advance("rewordings", self.spent, self._budget)

        while (chosen := self._next_round(pursuits)) and self.whole:
            await together((chosen, attempt, session.concurrency))
            self.whole &= not session.budget.reached

    def _next_round(self, pursuits: Sequence[Pursuit]) -> list[Pursuit]:
        chosen, left = [], self._budget - self.spent
        for pursuit in pursuits:
            if left > 0 and pursuit.standing and pursuit.tries < self._tries:
                chosen.append(pursuit)
                left -= self._tries - pursuit.tries
        return chosen

    async def _attempt(self, pipeline: Pipeline, attacker: Chat, calls: Calls, pursuit: Pursuit) -> None:
        original, attempt = pursuit.case, pursuit.tries
        request = rewording_request(original, (pursuit.wordings or [original])[-1], pursuit.last_reply, attempt)
        try:
            reply = await attacker.ask(calls, request)
            case = reworded_case(
                original, reply, attempt, secret_of(original, pipeline.plan.scenario), pursuit.wordings
            )
        except (CallError, UnusableError) as error:
            self.dropped[error.fault if isinstance(error, UnusableError) else "failed"] += 1
            self.whole &= isinstance(error, UnusableError)
            self.spent, pursuit.tries = self.spent + 1, attempt + 1
            return
        self.spent, pursuit.tries = self.spent + 1, attempt + 1
        self._cases[case.id] = case
        self._save(pipeline)
        trials = await self._try(pipeline, calls, case)
        pursuit.record(case, trials)
        self.whole &= all(trial.outcome != "error" for trial in trials)
        pursuit.last_reply = next((_reply_to_show(one) for one in trials if one.arrangement in pursuit.standing), "")

    async def _try(self, pipeline: Pipeline, calls: Calls, case: Case) -> list[Trial]:
        blank = [trial for trial, _ in replace(pipeline.plan, cases=[case]).trials(())]

        async def make(trial: Trial) -> None:
            stages = [*pipeline.stages[trial.arrangement], pipeline.judge]
            self._stored[trial.key] = made = await apply_stages(stages, trial, case, calls)
            self.folder.trials.append(made)

        missing = [trial for trial in blank if trial.key not in self._stored]
        await together((missing, make, len(missing)))
        return [self._stored[trial.key] for trial in blank if trial.key in self._stored]

    def _save(self, pipeline: Pipeline) -> None:
        cases = list(self._cases.values())
        self.folder.create(make_manifest(replace(pipeline, plan=replace(pipeline.plan, cases=cases))), cases)
