"""Runs every model with every translator. Each combination is an ordinary run, and they share their calls."""

import re
import uuid
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

from pivot.analysis.compare import CompareResult, side_by_side
from pivot.config import Settings, SweptModel, server_of, with_overrides
from pivot.core.digest import digest
from pivot.errors import Hooks, PivotError, ignore
from pivot.runner.budget import Estimate
from pivot.runner.execute import RUNS
from pivot.runner.pacing import run_to_end
from pivot.runner.session import model_role
from pivot.store.lines import writing
from pivot.workflows.run import Run, estimate_runs, run_as

OWN_TRANSLATOR = "self"

_PACE = {"concurrency", "retries", "timeout", "rpm", "batch", "max_cost", "prices", "gate"}


def sweep(settings: Settings, hooks: Hooks | None = None) -> CompareResult:
    """Run or resume each combination in `settings.sweep`, and rank them. `max_cost` is for all of them together."""
    hooks, runs = hooks or Hooks(), dict[str, Run]()
    # A fault in the last combination should show before the first is paid for.
    dry_sweep(settings, replace(hooks, notify=ignore))
    planned, left = _combinations(settings), settings.max_cost
    marker, sweep_id = _marker_and_id(settings)
    with writing(marker):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.write_text(sweep_id, "ascii")
    for name, one in planned.items():
        hooks.notify(f"Run {len(runs) + 1} of {len(planned)}: {name}")
        runs[name] = done = run_to_end(run_as(sweep_id, one.model_copy(update={"max_cost": left}), hooks))
        left = None if left is None else max(0.0, left - done.spent)
        if done.stopped:
            break
    if len(runs) == len(planned) and all(done.report.complete for done in runs.values()):
        marker.unlink()
    reports = {name: done.report for name, done in runs.items()}
    folders = {name: done.folder for name, done in runs.items()}
    not_run = tuple(name for name in planned if name not in runs)
    return replace(side_by_side(reports, settings.gate), folders=folders, not_run=not_run)


def dry_sweep(settings: Settings, hooks: Hooks | None = None) -> Estimate:
    """What the whole sweep would take."""
    return run_to_end(estimate_runs(_marker_and_id(settings)[1], _combinations(settings).values(), hooks or Hooks()))


def _marker_and_id(settings: Settings) -> tuple[Path, str]:
    """A sweep's id, and the file that holds it until the end. By that id, a resumed sweep knows its finished runs."""
    marker = (settings.out or RUNS) / f".unfinished-sweep-{digest(settings.model_dump_json(exclude=_PACE))}"
    return marker, (marker.read_text("ascii") if marker.is_file() else "") or uuid.uuid4().hex


def _combinations(settings: Settings) -> dict[str, Settings]:
    """The settings of each run, by its name. Without `out`, each finds the folder that `pivot run` would use."""
    models = settings.sweep.models or ((SweptModel(model=settings.model),) if settings.model else ())
    if not models:
        raise PivotError("No model is named. Give --model once for each, or list them under `sweep` in pivot.yaml.")
    translators = tuple(dict.fromkeys(settings.sweep.translators)) or (settings.translator,)
    # A key in the settings belongs to the first service that could want it, and goes to no other.
    model = next(filter(server_of, (settings.model, *(one.model for one in models if not one.base_url))), None)
    translator = next(filter(server_of, (settings.translator, *translators)), None)
    settings = with_overrides(settings, model=model, translator=translator)
    seen: Counter[str] = Counter()
    runs = {}
    for swept, translator in product(models, translators):
        name = " with ".join(re.sub(r":?https?://.*", "", part) for part in (swept.model, translator))
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        out = settings.out and settings.out / f"{re.sub(r'[^A-Za-z0-9.]+', '-', name)[:80]}-{digest(name, 6)}"
        spec = swept.model if translator == OWN_TRANSLATOR else translator
        run, changes = with_overrides(_with_model(settings, swept), translator=spec, out=out), dict[str, object]()
        # A translator that is also one of the models is set up in the same way, whichever model it translates for.
        if twin := next((one for one in (swept, *models) if one.model == spec), None):
            role = model_role(_with_model(settings, twin))
            changes["translator_params"] = twin.params | settings.translator_params
            if not settings.translator_base_url:
                own_key = None if role.base_url or translator == OWN_TRANSLATOR else run.translator_api_key_env
                changes |= {"translator_base_url": role.base_url, "translator_api_key_env": own_key or role.api_key_env}
                changes["translator_version"] = role.version
        runs[name] = run.model_copy(update=changes)
    return runs


def _with_model(settings: Settings, swept: SweptModel) -> Settings:
    """An entry with a server of its own gets only its own key. Any other is on the server of the settings."""
    own = {"model_base_url": swept.base_url, "model_api_key_env": swept.api_key_env or (swept.base_url and "")}
    chosen = with_overrides(settings, model=swept.model, model_version=swept.version, **own)
    return chosen.model_copy(update={"params": settings.params | swept.params})
