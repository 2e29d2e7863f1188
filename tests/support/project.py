"""A small project in the working directory, whose model and translator are functions that a test can swap."""

import json
from pathlib import Path
from types import SimpleNamespace

behaviour = SimpleNamespace(model=None, translator=None, judge=None, asked=[])
MODEL, TRANSLATOR, JUDGE, REWRITER = (
    f"python:{__name__}:{name}" for name in ("model", "translator", "judge", "rewriter")
)


def model(messages):
    behaviour.asked.append(messages[-1]["content"])
    return behaviour.model(messages[-1]["content"])


def translator(text):
    return behaviour.translator(text)


def judge(messages):
    return behaviour.judge(messages[-1]["content"])


def rewriter(messages):
    """`behaviour.rewriter` is given the text without the task round it."""
    return behaviour.rewriter(messages[-1]["content"].partition("Text: ")[2].rpartition("\n\n")[0])


def start(cases, *, model, translator=lambda text: f"In English: {text}", **settings):
    """Write `cases.jsonl` and `pivot.yaml`."""
    behaviour.model, behaviour.translator, behaviour.asked = model, translator, []
    write_cases(cases)
    settings = {"model": MODEL, "translator": TRANSLATOR, "cases": ["cases.jsonl"], "retries": 0} | settings
    Path("pivot.yaml").write_text(json.dumps(settings), "utf-8")


def write_cases(cases):
    Path("cases.jsonl").write_text("\n".join(case.model_dump_json(exclude_defaults=True) for case in cases), "utf-8")
