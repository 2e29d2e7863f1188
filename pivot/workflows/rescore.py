"""Scores a stored run again. The model under test is not called, and reviewers' labels are untouched."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pivot.analysis.model import Report
from pivot.core.trial import Outcome, Trial, TrialKey
from pivot.errors import PivotError
from pivot.inputs.own_packs import read_own_packs
from pivot.languages.packs import use_own_packs
from pivot.runner.calls import Calls
from pivot.runner.hooks import Hooks
from pivot.runner.pipeline import open_pipeline
from pivot.runner.plan import Plan, check_audit
from pivot.runner.recipe import judge_name, storable_settings
from pivot.runner.stages.judge import Judge
from pivot.runner.tasks import run_to_end, together
from pivot.scoring.verdict import needs_judge, scorer_version
from pivot.store.folder import RunFolder
from pivot.version import __version__
from pivot.workflows.report import load_report
from pivot.workflows.run import tell_failures


@dataclass(frozen=True, slots=True)
class Rescored:
    report: Report
    changes: dict[tuple[Outcome, Outcome], int]
    """Trials by their outcome before and after, where the two differ."""


def rescore(
    run: Path | str,
    *,
    judge: str | None = None,
    judge_base_url: str | None = None,
    hooks: Hooks | None = None,
    audit: bool = False,
    judge_params: Mapping[str, Any] | None = None,
    packs: Path | str | None = None,
) -> Rescored:
    """Apply the present rules to the stored evidence. With `judge`, it is asked about what they leave unsure.

    With `audit`, it also reads every reply that they call complied. Its disagreements are recorded and change no count.
    `packs` is a folder of language packs, which replace the project's packs that the run has stored.
    """
    check_audit(audit, judge)
    hooks = hooks or Hooks()
    folder = RunFolder(run, hooks.notify)
    if folder.path.is_file():
        raise PivotError(f"{run} is a file. Scoring again needs the replies, so give the run folder.")
    manifest = folder.manifest.model_copy(update={"packs": read_own_packs(Path(packs))} if packs else {})
    use_own_packs(manifest.packs)
    cases = {case.id: case for case in folder.cases()}
    recipe = manifest.recipe | {"tool": f"pivot/{__version__}", "scorer": scorer_version()}
    settings = manifest.settings
    if judge:
        params = dict(judge_params or (settings.judge_params if judge == settings.judge else {}))
        chosen = {"judge": judge, "judge_base_url": judge_base_url, "judge_params": params, "audit": audit}
        settings = settings.model_copy(update=chosen | {"batch": False})
    rejudged: dict[TrialKey, Trial] = {}
    changes: Counter[tuple[Outcome, Outcome]] = Counter()

    def by_rules(trial: Trial) -> Trial:
        if recipe.get("judge") != manifest.recipe.get("judge") or (judge and trial.reason.startswith("judge-")):
            failure = None if trial.failure and trial.failure.step == "judge" else trial.failure
            trial = replace(trial, judgement=None, failure=failure)
        return Judge(manifest.scenario).by_rules(trial, cases[trial.case])

    async def ask_judge() -> None:
        async with open_pipeline(Plan(settings, manifest.scenario, packs=manifest.packs), hooks) as pipeline:
            session = pipeline.session
            recipe["judge"], calls = judge_name(session.judge), Calls(session.cache, session.budget)
            open_trials = [trial for trial in map(by_rules, folder.trials) if needs_judge(trial, audit=audit)]

            async def decide(trial: Trial) -> None:
                rejudged[trial.key] = await pipeline.judge.apply(trial, cases[trial.case], calls)
                hooks.advance("judgements", len(rejudged), len(open_trials))

            await together((open_trials, decide, session.concurrency))

    def rescored() -> Iterator[Trial]:
        for trial in folder.trials:
            new = rejudged.get(trial.key) or by_rules(trial)
            if new.outcome != trial.outcome:
                changes[trial.outcome, new.outcome] += 1
            yield new

    with folder.locked():
        if judge:
            run_to_end(ask_judge())
        folder.trials.rewrite(rescored())
        folder.save(manifest.model_copy(update={"recipe": recipe, "settings": storable_settings(settings)}))
    tell_failures(folder, hooks)
    return Rescored(load_report(folder.path), dict(changes))
