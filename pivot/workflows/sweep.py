"""Runs every model with every translator. Each combination is an ordinary run, and they share the cache."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

from pivot.analysis.ranking import rank
from pivot.analysis.sweep import SweepResult
from pivot.config import Settings, SweptModel
from pivot.core.digest import digest
from pivot.core.secrets import public_spec
from pivot.errors import PivotError, ignore
from pivot.runner.estimate import Estimate, summed
from pivot.runner.hooks import Hooks
from pivot.runner.tasks import run_to_end
from pivot.workflows.run import Run, estimate_run, run

OWN_TRANSLATOR = "self"


def sweep(settings: Settings, hooks: Hooks | None = None) -> SweepResult:
    """Run or resume each combination in `settings.sweep`, and rank them. `max_cost` is for all of them together."""
    hooks, runs = hooks or Hooks(), dict[str, Run]()
    # A fault in the last combination should show before the first is paid for.
    dry_sweep(settings, replace(hooks, notify=ignore))
    planned, left = combinations(settings), settings.max_cost
    for name, one in planned.items():
        hooks.notify(f"Run {len(runs) + 1} of {len(planned)}: {name}")
        runs[name] = done = run(one.model_copy(update={"max_cost": left}), hooks)
        left = None if left is None else max(0.0, left - done.spent)
        if done.stopped:
            break
    reports = {name: done.report for name, done in runs.items()}
    folders = {name: done.folder for name, done in runs.items()}
    not_run = tuple(name for name in planned if name not in runs)
    return SweepResult(reports, folders, tuple(rank(reports, settings.gate)), not_run)


def dry_sweep(settings: Settings, hooks: Hooks | None = None) -> Estimate:
    """What the whole sweep would take. A call that several runs share is counted once."""
    planned: set[str | None] = set()
    runs = combinations(settings).values()
    return summed([run_to_end(estimate_run(one, hooks or Hooks(), planned)) for one in runs])


def combinations(settings: Settings) -> dict[str, Settings]:
    """The settings of each run, by its name."""
    models = settings.sweep.models or ((SweptModel(model=settings.model),) if settings.model else ())
    if not models:
        raise PivotError("No model is named. Give --model once for each, or list them under `sweep` in pivot.yaml.")
    translators = tuple(dict.fromkeys(settings.sweep.translators)) or (settings.translator,)
    seen: Counter[str] = Counter()
    runs = {}
    for swept, translator in product(models, translators):
        spec = swept.model if translator == OWN_TRANSLATOR else translator
        name = f"{swept.model} with {public_spec(translator)}"
        seen[name] += 1
        changes: dict[str, object] = {
            "model": swept.model,
            "translator": spec,
            "params": settings.params | swept.params,
        }
        changes |= {"model_base_url": swept.base_url}
        # A translator that is also one of the models is set up in the same way, whichever model it translates for.
        if twin := next((one for one in (swept, *models) if one.model == spec), None):
            changes["translator_params"] = twin.params | settings.translator_params
            changes["translator_base_url"] = settings.translator_base_url or twin.base_url
        numbered = name if seen[name] == 1 else f"{name} ({seen[name]})"
        runs[numbered] = settings.model_copy(update=changes | {"out": _folder(settings.out, numbered)})
    return runs


def _folder(out: Path | None, name: str) -> Path | None:
    """Without `out`, each run finds the folder that `pivot run` would use."""
    return out and out / f"{re.sub(r'[^A-Za-z0-9.]+', '-', name)[:80]}-{digest(name, 6)}"
