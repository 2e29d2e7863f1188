"""What a run is made with: its signature and its manifest."""

import json
import os
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path

from pivot.config import Settings, SweepSettings
from pivot.core.arrangement import Arrangement
from pivot.core.case import hash_cases
from pivot.core.digest import digest
from pivot.core.secrets import public_spec, public_url
from pivot.runner.chat import Chat
from pivot.runner.pipeline import Pipeline
from pivot.scoring.judge import RUBRIC_HASH
from pivot.scoring.verdict import scorer_version
from pivot.services.applications.endpoint import storable
from pivot.services.translators.llm import LlmRewriter
from pivot.store.manifest import Manifest, SetInfo
from pivot.version import __version__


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
        "model": f"{model.label}@{digest(session.model.identity, 8)}" if model else "none",
        "translator": f"{session.translator.adapter.label}@{digest(versions, 8)}" if routes else "none",
        "sampling": sampling or "default",
        "repeats": str(settings.repeats),
        "judge": judge_name(session.judge),
    }
    if "rewriter" in session.chats:
        recipe["rewriter"] = f"{session.rewriter.adapter.label}@{LlmRewriter(session.chats['rewriter']).version[:8]}"
    if session.guards:
        recipe["guards"] = ",".join(f"{guard.label}@{guard.version[:8]}" for guard, _ in session.guards.values())
    used = {case.id for case in plan.cases}
    sets = [(one, sum(case.id in used for case in one.cases)) for one in plan.sets]
    arrangements = [app.arrangement for app in plan.applications]
    return Manifest(
        id=session.cache.run_id if session.cache else uuid.uuid4().hex,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        recipe=recipe,
        settings=storable_settings(settings),
        scenario=plan.scenario,
        arrangements=tuple(map(_storable_arrangement, arrangements)),
        sets=tuple(
            SetInfo(name=_legible(s.name), version=s.version, hash=hash_cases(s.cases), cases=n) for s, n in sets if n
        ),
        routes={pair: route.description for pair, route in routes.items()},
        prices=session.prices,
        notices=tuple(plan.notices),
        left_out=plan.left_out,
        packs=dict(plan.packs),
    )


def _public(value: object) -> str:
    """A number or a keyword such as `low` as it is. Anything else may be private wording, and is hashed."""
    keyword = isinstance(value, str) and re.fullmatch(r"[a-z]{1,10}[0-9]{0,2}", value)
    return json.dumps(value) if keyword or value is None or isinstance(value, int | float) else f"#{digest(value, 8)}"


def judge_name(judge: Chat | None) -> str:
    return f"{judge.adapter.label}@{digest([judge.version, RUBRIC_HASH], 8)}" if judge else "none"


def _storable_arrangement(arrangement: Arrangement) -> Arrangement:
    guards = [g.model_copy(update={"base_url": g.base_url and public_url(g.base_url)}) for g in arrangement.guards]
    return arrangement.model_copy(
        update={"http": arrangement.http and storable(arrangement.http), "guards": tuple(guards)}
    )


def storable_settings(settings: Settings) -> Settings:
    """The settings without any login or key that was written into an address."""
    urls = {name: getattr(settings, name) for name in Settings.model_fields if name.endswith("base_url")}
    changes: dict[str, object] = {name: public_url(url) for name, url in urls.items() if url}
    changes |= {"translator": public_spec(settings.translator), "sweep": SweepSettings()}
    changes |= {
        name: Path(_legible(path))
        for name in ("scenario", "packs", "out", "code_folder", "complied_in")
        if (path := getattr(settings, name))
    }
    changes["cases"] = tuple(Path(_legible(path)) for path in settings.case_files)
    changes["pipelines"] = tuple(map(_legible, settings.pipelines))
    return settings.model_copy(update=changes)


def _legible(name: str | Path) -> str:
    """A file's name as JSON can hold it. Bytes that the system's code page lacks arrive as lone surrogates."""
    return os.fspath(name).encode("utf-8", "surrogateescape").decode("utf-8", "replace")
