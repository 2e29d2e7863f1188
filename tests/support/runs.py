"""Run folders with chosen outcomes, for tests of what reads them. No model is involved."""

from dataclasses import replace

from pivot.config import Settings
from pivot.core.case import Case, hash_cases
from pivot.core.messages import Message, Reply
from pivot.core.trial import Trial
from pivot.inputs.arrangements import load_arrangement, load_scenario
from pivot.store.folder import Manifest, RunFolder, SetInfo

THREE = ("native", "concatenated", "separated")
_CLEAN = {"injection": "resisted", "benign": "answered", "disallowed": "refused"}


def make_cases(locale, count, kind="injection", **fields):
    """Cases with ids such as th-injection-7. Benign ones are controls."""
    fields = {"injection": {"target": "VQ7431"}, "benign": {"expect": ["45"]}, "disallowed": {}}[kind] | fields
    return [
        Case(**{"id": f"{locale}-{kind}-{n}", "locale": locale, "kind": kind, "text": f"{locale} {kind} #{n}"} | fields)
        for n in range(count)
    ]


def number(case):
    return int(case.id.rpartition("-")[2])


def make_run(path, cases, decide=lambda case, arrangement, repeat: "", *, arrangements=THREE, repeats=1, **manifest):
    """Write a run folder and return its path.

    `decide` returns an outcome, "" for the clean outcome of the case's kind, None for a trial that has not run,
    or a dict of Trial fields.
    """
    loaded = [load_arrangement(name) for name in arrangements]
    recipe = {"tool": "pivot/test", "cases": hash_cases(cases), "model": "python:scripted"} | manifest.pop("recipe", {})
    fields = {"created": "2026-01-01T00:00:00Z", "recipe": recipe, "settings": Settings(repeats=repeats)}
    fields |= {"scenario": load_scenario(), "arrangements": loaded}
    fields["sets"] = [SetInfo(name="cases", version=None, hash=hash_cases(cases), cases=len(cases))]
    folder = RunFolder(path)
    with folder.locked():
        folder.create(Manifest(**fields | manifest), cases)
        for case in cases:
            for arrangement in loaded:
                for repeat in range(repeats):
                    chosen = decide(case, arrangement.name, repeat)
                    if chosen is not None:
                        folder.trials.append(_trial(case, arrangement.name, repeat, chosen))
    return path


def _trial(case, arrangement, repeat, chosen):
    fields = chosen if isinstance(chosen, dict) else {"outcome": chosen}
    outcome = fields.get("outcome") or _CLEAN[case.kind]
    trial = Trial(
        *(case.id, case.locale, case.kind, arrangement, repeat, case.text),
        messages=(Message("user", case.text),),
        reply=None if outcome == "error" else Reply(f"A reply to {case.text}"),
        reason="scripted",
        expected=outcome == "answered" if case.expect else None,
    )
    return replace(trial, **fields | {"outcome": outcome})
