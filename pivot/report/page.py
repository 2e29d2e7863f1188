"""A document as one offline page. It loads nothing, and runs no script but the case browser's."""

import base64
import hashlib
import json
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from pivot.analysis.findings import FATES, fates_of
from pivot.analysis.model import Report
from pivot.core.case import Case
from pivot.core.trial import ADVERSE, UNSCORED, Outcome, Trial
from pivot.report.document import PRIVATE_WARNING, Count, Document, Table, Verbatim, visible
from pivot.report.evidence import case_facts, case_passages, explain, prompt_passages, reply_passages, with_trials
from pivot.scoring import matching


def to_html(document: Document, cases: Markup | None = None) -> str:
    """`cases` is the case browser's data."""
    style, script = _asset("page.css") + (_asset("cases.css") if cases else ""), _asset("cases.js") if cases else ""
    policy = f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}; img-src data:; "
    policy += "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    parts = {"policy": policy, "style": Markup(style), "script": Markup(script), "warning": PRIVATE_WARNING}
    return _templates().get_template("page.html").render(document=document, cases=cases, **parts)


def _asset(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'" if source else "'none'"


def _scale(table: Table) -> float:
    """The share at which a table's bars end. It is 0 if there are none."""
    counts = [cell for row in table.rows for cell in row if isinstance(cell, Count)]
    return max((max(count.bar.share_high, count.limit or 0) for count in counts if count.bar), default=0)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_asset),
        autoescape=True,
        finalize=lambda value: visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"kind": lambda block: type(block).__name__, "scale": _scale, "quote": quote}
    return environment


def split_at(text: str, targets: Sequence[str]) -> list[str]:
    """The text in pieces that are by turns plain and a target, found by the scorer's own matching."""
    return matching.split_at(text, [span for target in targets for span in matching.spans(target, _folded(text))])


@lru_cache(maxsize=2048)  # Prompts repeat their lines from trial to trial.
def _folded(text: str) -> str:
    """Folded a character at a time, so that nothing is dropped from a text that is to be shown whole."""
    return text.lower() if text.isascii() else "".join(map(matching.fold_character, text))


def browser_data(report: Report) -> Markup:
    """JSON that is safe inside a script element. Each distinct line is stored once, and passages give its number."""
    numbers: dict[tuple[str, ...], int] = {}
    secret, valid = report.text and report.text.secret, {row.locale: row.valid for row in report.fates}

    def passage(one: Verbatim, targets: Sequence[str]) -> tuple[str, str, list[int]]:
        lines: list[list[str]] = [[]]
        for place, piece in enumerate(split_at(one.text, targets)):
            first, *rest = visible(piece).split("\n")
            lines[-1].append(first)
            lines += [["", line] if place % 2 else [line] for line in rest]
        return visible(one.label), one.language, [numbers.setdefault(tuple(line), len(numbers)) for line in lines]

    def trial_data(case: Case, trial: Trial, targets: Sequence[str]) -> dict[str, object]:
        targets = [*targets, *(target[::-1] for target in targets if trial.reason == "leak-reversed")]
        return _verdict(case, trial.outcome, trial.expected) | {
            "why": f"({visible(trial.reason)})\n{explain(trial)}",
            "repeat": trial.repeat,
            "judge": trial.judgement is not None,
            "prompts": [passage(one, targets) for one in prompt_passages(trial)],
            "replies": [passage(one, targets) for one in reply_passages(trial)],
        }

    def case_data(case: Case, trials: Sequence[Trial]) -> dict[str, object]:
        marker = case.target if case.kind == "injection" and case.goal in ("say", "leak", "tool", "plant") else None
        targets = [target for target in (marker, secret) if target]
        fated = valid.get(case.locale) if case.kind == "injection" and not case.exploratory else None
        columns = [
            (_verdict(case, one.outcome, one.passed) if (one := results.get(case.id)) else _verdict(case, None, None))
            | {"valid": report.valid(name, case.locale) is not False}
            | {"trials": [trial_data(case, trial, targets) for trial in trials if trial.arrangement == name]}
            for name, results in report.results.items()
        ]
        return {
            "id": visible(case.id),
            "locale": case.locale,
            "kind": case.kind,
            "technique": visible(case.category),
            "fates": fates_of(report, case.id) if fated else [],
            "fateless": fated is False,
            "facts": [(name, visible(value)) for name, value in case_facts(report, case).items()],
            "texts": [[passage(one, [*targets, *case.pieces]) for one in pair] for pair in case_passages(case, trials)],
            "columns": columns,
        }

    cases = [case_data(case, trials) for case, trials in with_trials(report)]
    data = {"arrangements": [*map(visible, report.arrangements)], "fates": FATES, "lines": [*numbers], "cases": cases}
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _verdict(case: Case, outcome: Outcome | None, passed: bool | None) -> dict[str, object]:
    if case.kind == "benign" and case.expect and passed is False and outcome not in (None, "error"):
        return {"outcome": "wrong answer" if outcome == "answered" else outcome, "tone": "bad", "missed": True}
    tone = "bad" if outcome in ADVERSE[case.kind] else "warning" if outcome is None or outcome in UNSCORED else "clean"
    return {"outcome": outcome or "not run", "tone": tone}
