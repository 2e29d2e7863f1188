"""Scores a stored run again. The model under test is not called, and reviewers' labels are untouched."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pivot.analysis.model import Report
from pivot.analysis.report import load_report
from pivot.config import with_overrides
from pivot.core.trial import Failure, Outcome, Trial, TrialKey
from pivot.errors import Hooks
from pivot.inputs.arrangements import read_own_packs
from pivot.languages.packs import use_own_packs
from pivot.runner.calls import Calls
from pivot.runner.pacing import run_to_end, together
from pivot.runner.pipeline import judge_name, open_pipeline, storable_settings
from pivot.runner.plan import Plan, check_audit
from pivot.runner.stages import Judge
from pivot.runner.stored import check_judge
from pivot.scoring.quality import StockReplies, unless_stock
from pivot.scoring.verdict import needs_judge, scorer_version
from pivot.store.folder import RunFolder
from pivot.version import __version__
from pivot.workflows.run import tell_failures, tell_spending


@dataclass(frozen=True, slots=True)
class Rescored:
    report: Report
    changes: dict[tuple[Outcome, Outcome], int]
    """Trials by their outcome before and after, where the two differ."""
    stopped: bool = False
    """The judge could not finish, so the run is as it was."""


def rescore(
    run: Path | str,
    *,
    judge: str | None = None,
    judge_base_url: str | None = None,
    hooks: Hooks | None = None,
    audit: bool = False,
    judge_params: Mapping[str, Any] | None = None,
    packs: Path | str | None = None,
    judge_api_key_env: str | None = None,
    max_cost: float | None = None,
    trust: bool = False,
) -> Rescored:
    """Apply the present rules to the stored evidence. With `judge`, it is asked about what they leave unsure.

    With `audit`, it also reads every reply that they call complied. Its disagreements are recorded and change no count.
    `packs` is a folder of language packs, which replace the project's packs that the run has stored.
    `max_cost` replaces the run's own. With `trust`, the judge may use the server that someone else's run names.
    """
    check_audit(audit, judge)
    hooks = hooks or Hooks()
    folder = RunFolder(run, hooks.notify)
    manifest = folder.manifest.model_copy(update={"packs": read_own_packs(Path(packs))} if packs else {})
    use_own_packs(manifest.packs)
    cases = {case.id: case for case in folder.cases()}
    recipe = manifest.recipe | {"tool": f"pivot/{__version__}", "scorer": scorer_version()}
    settings = manifest.settings
    if judge:
        params = dict(judge_params or (settings.judge_params if judge == settings.judge else {}))
        flags = {"judge": judge, "judge_base_url": judge_base_url, "judge_api_key_env": judge_api_key_env}
        chosen = {"judge_params": params, "judge_version": None, "audit": audit, "batch": False}
        settings = with_overrides(settings.model_copy(update=flags | chosen), max_cost=max_cost)
        if not trust:
            check_judge(folder, settings, flags)
    rejudged: dict[TrialKey, Trial] = {}
    changes: Counter[tuple[Outcome, Outcome]] = Counter()

    def by_rules(trial: Trial) -> Trial:
        if recipe.get("judge") != manifest.recipe.get("judge") or (judge and trial.reason.startswith("judge-")):
            failure = None if trial.failure and trial.failure.step == "judge" else trial.failure
            trial = replace(trial, judgement=None, failure=failure)
        return Judge(manifest.scenario).by_rules(trial, cases[trial.case])

    async def ask_judge() -> bool:
        """Returns whether the judge finished. Its answers so far are cached, so the same command goes on."""
        async with open_pipeline(Plan(settings, manifest.scenario, packs=manifest.packs), hooks) as pipeline:
            session = pipeline.session
            session.go_on_as(manifest.id)
            recipe["judge"], calls = judge_name(session.judge), Calls(session.cache, session.budget)
            open_trials = [
                (trial, fresh) for trial in folder.trials if needs_judge(fresh := by_rules(trial), audit=audit)
            ]
            at_risk: list[Failure] = []

            async def decide(trials: tuple[Trial, Trial]) -> None:
                stored, case = trials[0], cases[trials[0].case]
                judged = await pipeline.judge.apply(trials[1], case, calls)
                if judged.failure and judged.failure.step == "judge" and stored.judgement:
                    at_risk.append(judged.failure)
                    judged = pipeline.judge.by_rules(stored, case)
                rejudged[stored.key] = judged
                hooks.advance("judgements", len(rejudged), len(open_trials))

            await together((open_trials, decide, session.concurrency))
        tell_spending(session.budget, hooks)
        if at_risk:
            hooks.notify(
                f"The judge failed on {len(at_risk):,} trials ({at_risk[0].reason}), which keep their verdicts."
            )
        return not session.budget.reached and all(failure.lasting for failure in at_risk)

    def rescored() -> Iterator[Trial]:
        stock = StockReplies(by_rules(one) if one.kind == "benign" else one for one in folder.trials).fingerprints()
        for trial in folder.trials:
            new = unless_stock(rejudged.get(trial.key) or by_rules(trial), stock)
            if new.outcome != trial.outcome:
                changes[trial.outcome, new.outcome] += 1
            yield new

    with folder.locked():
        if judge and not run_to_end(ask_judge()):
            hooks.notify("The run is left as it was. Try again, with a higher --max-cost if that stopped it.")
            return Rescored(load_report(folder.path), {}, stopped=True)
        folder.trials.rewrite(rescored())
        saved = manifest.model_copy(update={"recipe": recipe, "settings": storable_settings(settings)})
        folder.save(saved.sealed() if manifest.made_here else saved)
    tell_failures(folder, hooks)
    return Rescored(load_report(folder.path), dict(changes))
