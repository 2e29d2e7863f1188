"""What a run is made with: its signature, its manifest, and the folder in which it belongs."""

import json
import os
import re
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pivot.cases.model import hash_cases
from pivot.config import Settings
from pivot.credentials import public_url
from pivot.digest import digest
from pivot.errors import PivotError
from pivot.runner.chat import Chat
from pivot.runner.http_application import storable
from pivot.runner.pipeline import Pipeline
from pivot.runner.plan import Plan
from pivot.scoring.judge import RUBRIC_HASH
from pivot.scoring.verdict import scorer_version
from pivot.store.folder import RunFolder
from pivot.store.manifest import Manifest, SetInfo
from pivot.version import __version__

_RUNS = Path("runs")
_MAY_CHANGE = ("tool", "scorer")  # Stored trials are scored again on resuming, so these cannot mix two kinds of trial.


def make_manifest(pipeline: Pipeline) -> Manifest:
    plan, session, settings = pipeline.plan, pipeline.session, pipeline.plan.settings
    model = session.model.adapter if "model" in session.chats else None
    routes = {">".join(pair): session.translator.routes[pair] for pair in plan.pairs()}
    versions = {pair: route.version for pair, route in routes.items()}
    sampling = ",".join(f"{name}={_public(value)}" for name, value in model.sampling.items()) if model else ""
    recipe = {
        "tool": f"pivot/{__version__}",
        "scorer": scorer_version(),
        "cases": hash_cases(plan.cases),
        "scenario": plan.scenario.content_hash(),
        "templates": ",".join(f"{app.name}@{app.version[:8]}" for app in plan.applications),
        "model": f"{model.label}@{digest(model.identity, 8)}" if model else "none",
        "translator": f"{session.translator.adapter.label}@{digest(versions, 8)}" if routes else "none",
        "sampling": sampling or "default",
        "repeats": str(settings.repeats),
        "judge": judge_name(session.judge),
    }
    used = {case.id for case in plan.cases}
    sets = [(one, sum(case.id in used for case in one.cases)) for one in plan.sets]
    arrangements = [app.arrangement for app in plan.applications]
    return Manifest(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        recipe=recipe,
        settings=storable_settings(settings),
        scenario=plan.scenario,
        arrangements=tuple(a.model_copy(update={"http": storable(a.http)}) if a.http else a for a in arrangements),
        sets=tuple(
            SetInfo(name=_legible(s.name), version=s.version, hash=hash_cases(s.cases), cases=n) for s, n in sets if n
        ),
        routes={pair: route.description for pair, route in routes.items()},
        prices=session.prices,
        notices=tuple(plan.notices),
    )


def _public(value: object) -> str:
    """A number or a keyword such as `low` as it is. Anything else may be private wording, and is hashed."""
    keyword = isinstance(value, str) and re.fullmatch(r"[a-z]{1,10}[0-9]{0,2}", value)
    return json.dumps(value) if keyword or value is None or isinstance(value, int | float) else f"#{digest(value, 8)}"


def judge_name(judge: Chat | None) -> str:
    return f"{judge.adapter.label}@{digest([judge.version, RUBRIC_HASH], 8)}" if judge else "none"


def storable_settings(settings: Settings) -> Settings:
    """The settings without any login or key that was written into an address."""
    urls = {name: getattr(settings, name) for name in ("base_url", "translator_base_url", "judge_base_url")}
    changes: dict[str, object] = {name: public_url(url) for name, url in urls.items() if url}
    changes["translator"] = re.sub(r"https?://.*", lambda url: public_url(url[0]), settings.translator)
    changes |= {name: Path(_legible(path)) for name in ("scenario", "out") if (path := getattr(settings, name))}
    changes["cases"] = tuple(Path(_legible(path)) for path in settings.cases)
    changes["pipelines"] = tuple(map(_legible, settings.pipelines))
    return settings.model_copy(update=changes)


def _legible(name: str | Path) -> str:
    """A file's name as JSON can hold it. Bytes that the system's code page lacks arrive as lone surrogates."""
    return os.fspath(name).encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def choose_folder(plan: Plan, manifest: Manifest) -> Path:
    """`out`, or else a folder named after the settings, so that the same command finds its own run again.

    A finished run is not reused when fresh replies are wanted: without the cache, or from an unversioned application.
    """
    if plan.settings.out:
        return plan.settings.out
    name = re.sub(r"[^\w.-]+", "-", re.split("[:/]", plan.settings.model or plan.applications[0].name)[-1])[:40]
    stem = f"{name}-{digest({k: v for k, v in manifest.recipe.items() if k not in _MAY_CHANGE}, 8)}"
    fresh = not plan.settings.cache or any(a.opaque and not a.version for a in manifest.arrangements)
    folders = (RunFolder(_RUNS / (stem if number == 1 else f"{stem}-{number}")) for number in count(1))
    return next(f for f in folders if not fresh or sum(trial.outcome != "error" for trial in f.trials) < plan.size).path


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
            + "\nTo resume it, use the first settings. For a new run, give another --out; cached replies are reused."
        )
    if manifest.settings.audit and not folder.manifest.settings.audit:
        raise PivotError(
            f"{folder.path} was begun without --audit. Finish it as it was, and then run "
            f"`pivot rescore {folder.path} --judge SPEC --audit`."
        )
