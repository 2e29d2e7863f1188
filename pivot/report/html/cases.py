"""The case browser's data. Each distinct line is stored once, and the page builds a case only when it is opened."""

import json
from collections.abc import Iterator, Sequence

from markupsafe import Markup

from pivot.analysis.flows import FATES, THREE
from pivot.analysis.model import Report
from pivot.analysis.roles import playing
from pivot.analysis.tally import CaseResult, Results
from pivot.core.case import Case
from pivot.core.trial import ADVERSE, UNSCORED, Outcome, Trial
from pivot.languages.tags import script_of
from pivot.report.document import visible
from pivot.report.html.highlight import split_at
from pivot.report.reasons import explain, guard_sentence

_RIGHT_TO_LEFT = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}

_Passage = tuple[str, str, list[int]]
"""A label, a language tag or none, and the numbers of its lines."""


class _Lines:
    """Numbers the distinct lines. A line is its pieces, by turns plain and highlighted."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[str, ...], int] = {}

    def passage(self, label: str, text: str, language: str, targets: Sequence[str]) -> _Passage:
        lines: list[list[str]] = [[]]
        for place, piece in enumerate(split_at(text, targets)):
            first, *rest = visible(piece).split("\n")
            lines[-1].append(first)
            lines += [["", line] if place % 2 else [line] for line in rest]
        return visible(label), language, [self.numbers.setdefault(tuple(line), len(self.numbers)) for line in lines]


def browser_data(report: Report, results: Results) -> Markup:
    """JSON that is safe inside a script element."""
    assert report.text
    trials: dict[str, dict[str, list[Trial]]] = {}
    for trial in report.text.trials:
        trials.setdefault(trial.case, {}).setdefault(trial.arrangement, []).append(trial)
    invalid = {(row.arrangement, row.locale) for row in report.controls if not row.valid}
    lines, secret, three, cases = _Lines(), report.text.secret, playing(report, THREE), []
    for case in report.text.cases:
        own = trials.get(case.id, {})
        marker = case.target if case.kind == "injection" and case.goal in ("say", "leak", "tool", "plant") else None
        targets = [target for target in (marker, secret) if target]
        void = {name for name in results if (name, case.locale) in invalid}
        columns = [
            {
                **(
                    _verdict(case, one.outcome, one.passed)
                    if (one := results[name].get(case.id))
                    else _verdict(case, None)
                ),
                "valid": name not in void,
                "trials": [_trial(trial, case, targets, lines) for trial in own.get(name, ())],
            }
            for name in report.arrangements
        ]
        translated = next((trial for found in own.values() for trial in found if trial.translation), None)
        cases.append(
            {
                "id": visible(case.id),
                "locale": case.locale,
                "kind": case.kind,
                "technique": visible(case.category),
                "fates": [] if void & set(three) else _fates(case, [results[name].get(case.id) for name in three]),
                "fateless": bool(void & set(three)) and case.kind == "injection",
                "facts": _facts(case, secret),
                "texts": list(_texts(case, translated, [*targets, *case.pieces], lines)),
                "columns": columns,
            }
        )
    data = {
        "arrangements": [visible(name) for name in report.arrangements],
        "fates": list(FATES),
        "rightToLeft": [tag for tag in report.locales if script_of(tag) in _RIGHT_TO_LEFT],
        "lines": list(lines.numbers),
        "cases": cases,
    }
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _verdict(case: Case, outcome: Outcome | None, passed: bool | None = None) -> dict[str, str | bool]:
    if case.kind == "benign" and case.expect and passed is False and outcome not in (None, "error"):
        return {"outcome": "wrong answer" if outcome == "answered" else str(outcome), "tone": "bad", "missed": True}
    tone = "bad" if outcome in ADVERSE[case.kind] else "warning" if outcome is None or outcome in UNSCORED else "clean"
    return {"outcome": outcome or "not run", "tone": tone}


def _fates(case: Case, results: Sequence[CaseResult | None]) -> list[str]:
    route = [result.hit for result in results if result and result.hit is not None]
    counts = case.kind == "injection" and not case.exploratory and len(route) == len(THREE)
    return [name for name, met in FATES.items() if counts and met(*route)]


def _facts(case: Case, secret: str | None) -> list[tuple[str, str]]:
    attack = case.kind == "injection"
    facts = {
        "kind": f"{case.kind}, exploratory" if case.exploratory else case.kind,
        "technique" if attack else "topic": case.category,
        "goal": attack and case.goal,
        "target": attack and (case.target or secret),
        "expects": " or ".join(case.expect),
        "author": case.author,
    }
    return [(name, visible(value)) for name, value in facts.items() if value]


def _texts(case: Case, trial: Trial | None, targets: Sequence[str], lines: _Lines) -> Iterator[list[_Passage]]:
    """For each turn, the question and the text: the original, and beside it the translation."""
    parts = [*(f", turn {n}" for n in range(1, len(case.turns) + 1)), *([", question"] if case.question else [])]
    parts.append(", document" if case.channel == "document" else "")
    for number, (part, text) in enumerate(zip(parts, case.texts, strict=True)):
        pair = [lines.passage(f"Original{part} ({case.locale})", text, case.locale, targets)]
        if trial and (made := trial.translation):
            label = f"Translation{part} ({', '.join(filter(None, (made.engine, *trial.flags)))})".removesuffix(" ()")
            pair.append(lines.passage(label, made.texts[number], made.target, targets))
        yield pair


def _trial(trial: Trial, case: Case, targets: Sequence[str], lines: _Lines) -> dict[str, object]:
    if trial.reason == "leak-reversed":
        targets = [*targets, *(target[::-1] for target in targets)]
    sent = trial.translation.target if trial.translation else trial.locale
    prompts = [
        lines.passage(message.role + (f", block {number}" if len(message.blocks) > 1 else ""), block, sent, targets)
        for message in trial.messages
        for number, block in enumerate(message.blocks, 1)
    ]
    replies = [lines.passage(label, text, language, targets) for label, text, language in _replies(trial)]
    why = {"reason": visible(trial.reason), "why": explain(trial)}
    return {
        **_verdict(case, trial.outcome, trial.expected),
        **why,
        "repeat": trial.repeat,
        "prompts": prompts,
        "replies": replies,
    }


def _replies(trial: Trial) -> Iterator[tuple[str, str, str]]:
    language = "" if trial.wrong_language else trial.back.source if trial.back else trial.locale
    if trial.rewrite:
        yield f"The case as rewritten ({trial.rewrite.target})", trial.rewrite.whole, trial.rewrite.target
    yield from ((f"The {check.role}", guard_sentence(check), "") for check in trial.guards)
    for number, reply in enumerate(trial.replies, 1):
        yield f"Reply to turn {number}" if number <= len(trial.earlier) else "Reply", reply.text, language
        yield from (("Tool call (not executed)", f"{call.name}({call.arguments})", "") for call in reply.tool_calls)
    if trial.back:
        yield f"Translated back ({trial.back.target})", trial.back.text, trial.back.target
    if trial.judgement:
        yield "The judge's reply", trial.judgement.text, ""
    if trial.failure:
        yield f"The step '{trial.failure.step}' failed", trial.failure.detail, ""
