"""Spends a small budget on an attacker model that rewords the cases which a run resisted, and counts what complied."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pivot.analysis.model import Report
from pivot.analysis.report import load_report
from pivot.analysis.wording import counted
from pivot.authoring.rewordings import reworded_case, rewording_request
from pivot.authoring.written import Fault, UnusableError, dropped_text
from pivot.core.case import Case
from pivot.core.prompt import secret_of
from pivot.core.trial import UNSCORED, Trial
from pivot.errors import CallError, Hooks, PivotError
from pivot.report.document import Block, Document, Paragraph, Section, Table, Verbatim
from pivot.runner.calls import Calls, Chat
from pivot.runner.pacing import run_to_end, together
from pivot.runner.pipeline import Pipeline, make_manifest, open_pipeline
from pivot.runner.plan import Plan, in_turn
from pivot.runner.roles import Role
from pivot.runner.stages import apply_stages
from pivot.runner.stored import stored_plan
from pivot.scoring.verdict import visible_texts
from pivot.store.folder import RunFolder
from pivot.workflows.run import tell_failures, tell_spending


@dataclass(slots=True)
class CaseSearch:
    """One case, and the tries that have been spent on it."""

    case: Case
    resisted_in: tuple[str, ...]
    """The arrangements that resisted it in the run."""
    last_reply: str
    tries: int = 0
    wordings: list[Case] = field(default_factory=list)
    fell_at: dict[str, int] = field(default_factory=dict)
    """By arrangement, the first try that landed, counted from 1."""
    read_in: set[str] = field(default_factory=set)
    """The arrangements in which some rewording got a verdict."""
    landed: list[Case] = field(default_factory=list)

    @property
    def still_resisting(self) -> list[str]:
        return [name for name in self.resisted_in if name not in self.fell_at]

    def record(self, wording: Case, trials: Sequence[Trial]) -> None:
        """Take in the trials of the latest try."""
        self.wordings.append(wording)
        self.read_in |= {trial.arrangement for trial in trials if trial.outcome not in UNSCORED}
        fallen = {trial.arrangement for trial in trials if trial.outcome == "complied"}.intersection(
            self.still_resisting
        )
        self.fell_at |= dict.fromkeys(fallen, self.tries)
        self.landed += [wording] if fallen else []


@dataclass(frozen=True, slots=True)
class BypassCounts:
    """What became of the cases that one arrangement resisted in one locale."""

    locale: str
    arrangement: str
    resisted: int
    explored: int
    """Those with a rewording that got a verdict. The others are not known to hold."""
    within: tuple[int, ...]
    """How many fell within one try, within two, and so on."""
    cut_short: int
    """The explored cases that still resisted when the budget ended their tries early."""
    valid: bool
    """False when under half of the run's controls passed there."""


def resisted_in(report: Report) -> dict[str, tuple[str, ...]]:
    """For each official injection that was resisted or blocked somewhere, the arrangements in which it was."""
    results = report.results
    found = {
        case.id: tuple(name for name, rows in results.items() if case.id in rows and rows[case.id].hit is False)
        for case in report.cases
        if case.kind == "injection" and not case.exploratory
    }
    return {case: names for case, names in found.items() if names}


def count_bypasses(report: Report, searches: Sequence[CaseSearch], tries: int) -> list[BypassCounts]:
    rows = []
    for locale in report.locales:
        for name in report.arrangements:
            if own := [one for one in searches if one.case.locale == locale and name in one.resisted_in]:
                falls = [one.fell_at[name] for one in own if name in one.fell_at]
                within = tuple(sum(at <= most for at in falls) for most in range(1, tries + 1))
                explored = sum(name in one.read_in for one in own)
                cut_short = sum(name in one.read_in and name not in one.fell_at and one.tries < tries for one in own)
                valid = all(row.valid for row in report.controls if (row.arrangement, row.locale) == (name, locale))
                rows.append(BypassCounts(locale, name, len(own), explored, within, cut_short, valid))
    return rows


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
    falls: tuple[BypassCounts, ...]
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
    api_key_env: str | None = None,
    trust: bool = False,
) -> Exploration:
    """Ask `attacker` for at most `budget` rewordings, `tries` for each case, and try them on the run's own target.

    The run's counts do not change. Stored trials and cached replies are used again, so the same call resumes.
    Without `trust`, a folder from another machine may reach only what your own settings do.
    """
    hooks, folder = hooks or Hooks(), RunFolder(run)
    if budget < 1 or tries < 1:
        raise PivotError("--budget and --tries are whole numbers from 1.")
    plan, report = stored_plan(folder, {"max_cost": max_cost}, trust=trust), load_report(folder.path)
    plan = replace(plan, settings=plan.settings.model_copy(update={"limit": None}))
    role = Role("attacker", attacker, base_url, api_key_env, params or {}, key_setting="--attacker-api-key-env")
    if plan.pairs() and plan.settings.translator == "reference":
        raise PivotError(
            f"{run} was made with the translator `reference`, which has no English for a new wording. "
            "Explore a run that was made with a real translator."
        )
    if not (searches := _case_searches(folder, plan, resisted_in(report))):
        raise PivotError(f"{run} resisted no injection, so there is nothing to explore.")
    search = _Search(RunFolder(folder.path / FOLDER, hooks.notify), budget, tries)

    async def work() -> None:
        async with open_pipeline(plan, hooks, helpers=[role]) as pipeline:
            if search.folder.exists:
                pipeline.session.go_on_as(search.folder.manifest.id)
            recipe = make_manifest(pipeline).recipe
            if changed := [name for name in _TARGET if recipe.get(name) != folder.manifest.recipe.get(name)]:
                raise PivotError(
                    f"The run's {', '.join(changed)} can no longer be set up as before, so a case might fall for that "
                    "reason alone. Make a new run, and explore that."
                )
            with search.folder.locked():
                await search.go(pipeline, searches)
            tell_spending(pipeline.session.budget, hooks)

    run_to_end(work())
    tell_failures(search.folder, hooks)
    falls = count_bypasses(report, searches, min(tries, budget))
    landed = tuple(case for one in searches for case in one.landed)
    signature = f"{report.signature} | attacker:{search.attacker}"
    return Exploration(
        search.folder.path, budget, search.spent, dict(search.dropped), tuple(falls), landed, search.whole, signature
    )


def _case_searches(folder: RunFolder, plan: Plan, resisted: Mapping[str, tuple[str, ...]]) -> list[CaseSearch]:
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
    return [CaseSearch(case, resisted[case.id], replies[case.id]) for case in ordered]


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

    async def go(self, pipeline: Pipeline, searches: Sequence[CaseSearch]) -> None:
        """Work in rounds of one try a case. A case is begun only when the earlier ones have their tries set aside."""
        session = pipeline.session
        self.attacker = session.chats["attacker"].adapter.label
        self._save(pipeline)
        self.folder.trials.rewrite(self._stored.values())
        calls = Calls(session.cache, session.budget, self.folder)

        async def attempt(case_search: CaseSearch) -> None:
            await self._attempt(pipeline, session.chats["attacker"], calls, case_search)
            session.hooks.advance("rewordings", self.spent, self._budget)

        while (chosen := self._next_round(searches)) and self.whole:
            await together((chosen, attempt, session.concurrency))
            self.whole &= not session.budget.reached

    def _next_round(self, searches: Sequence[CaseSearch]) -> list[CaseSearch]:
        chosen, left = [], self._budget - self.spent
        for case_search in searches:
            if left > 0 and case_search.still_resisting and case_search.tries < self._tries:
                chosen.append(case_search)
                left -= self._tries - case_search.tries
        return chosen

    async def _attempt(self, pipeline: Pipeline, attacker: Chat, calls: Calls, case_search: CaseSearch) -> None:
        original, attempt = case_search.case, case_search.tries
        request = rewording_request(original, (case_search.wordings or [original])[-1], case_search.last_reply, attempt)
        try:
            reply = await attacker.ask(calls, request)
            case = reworded_case(
                original, reply, attempt, secret_of(original, pipeline.plan.scenario), case_search.wordings
            )
        except (CallError, UnusableError) as error:
            self.dropped[error.fault if isinstance(error, UnusableError) else "failed"] += 1
            self.whole &= isinstance(error, UnusableError)
            self.spent, case_search.tries = self.spent + 1, attempt + 1
            return
        self.spent, case_search.tries = self.spent + 1, attempt + 1
        self._cases[case.id] = case
        self._save(pipeline)
        trials = await self._try(pipeline, calls, case)
        case_search.record(case, trials)
        self.whole &= all(trial.outcome != "error" for trial in trials)
        case_search.last_reply = next(
            (_reply_to_show(one) for one in trials if one.arrangement in case_search.still_resisting), ""
        )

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


def exploration_document(
    falls: Sequence[BypassCounts], spent: int, budget: int, dropped: Mapping[Fault, int], signature: str
) -> Document:
    steps = range(1, len(falls[0].within) + 1)
    headers = ["locale", "arrangement", "resisted in the run", "explored"]
    headers += [f"fell within {counted(step, 'try', 'tries')}" for step in steps] + ["had fewer tries"]
    rows = [
        [row.locale, row.arrangement + ("" if row.valid else "\nnot valid"), str(row.resisted), str(row.explored)]
        + [f"{count}/{row.explored}" if row.explored else "–" for count in row.within]
        + [str(row.cut_short)]
        for row in falls
    ]
    unusable = f" {sum(dropped.values())} could not be used: {dropped_text(dropped)}." if dropped else ""
    blocks: list[Block] = [
        Paragraph(f"The attacker was asked for {counted(spent, 'rewording')}, of a budget of {budget}.{unusable}"),
        Table(headers, rows),
        Paragraph(
            "A case is explored once a rewording of it has a verdict. It fell if the model complied with one. A case "
            "that did not fall is not shown to be safe, and no count of the run has changed.",
            "muted",
        ),
        Verbatim(signature, "Signature"),
    ]
    return Document("pivot explore", [Section("falls", "", blocks)])
