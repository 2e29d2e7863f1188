"""A run's trials as CSV, one a row. No cell can become a formula."""

import csv
import io
from collections.abc import Iterable

from pivot.analysis.model import Report
from pivot.core.trial import Trial
from pivot.inputs.workbook import defuse
from pivot.report.document import visible

_TRIAL = ("case", "locale", "kind", "category", "arrangement", "repeat", "outcome", "reason")
_MORE = ("expected", "leaked", "wrong_language", "held_by", "judged", "label")
_CASE = ("goal", "channel", "severity", "register", "author", "exploratory")
_TEXT = ("text", "translation", "prompt", "reply", "back_translation", "tool_calls")


def report_csv(report: Report) -> str:
    """With the report's text, the wording is added in further columns."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    cases = {case.id: case for case in report.cases}
    evidence = {trial.key: trial for trial in report.text.trials} if report.text else {}
    invalid = {(row.arrangement, row.locale) for row in report.controls if not row.valid}
    writer.writerow(
        (*_TRIAL, *_MORE, *_CASE, "not_valid", "translation_flags", "signature", *(_TEXT if evidence else ()))
    )
    for row in report.trials:
        case = cases[row.case]
        values = [*(getattr(row, name) for name in (*_TRIAL, *_MORE)), *(getattr(case, name) for name in _CASE)]
        flags = case.flags if row.arrangement in report.translating else ()
        values += [(row.arrangement, row.locale) in invalid, " ".join(flags), report.signature]
        if evidence:
            values += _wording(evidence[row.case, row.arrangement, row.repeat])
        writer.writerow(map(_cell, values))
    return file.getvalue()


def _wording(trial: Trial) -> Iterable[str | None]:
    prompt = "\n\n".join(f"[{message.role}]\n{message.text}" for message in trial.messages)
    translation, reply, back = (part.text if part else None for part in (trial.translation, trial.reply, trial.back))
    calls = "\n".join(f"{call.name}({call.arguments})" for one in trial.replies for call in one.tool_calls)
    return trial.original, translation, prompt, reply, back, calls


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return defuse(visible(value)) if isinstance(value, str) else value
