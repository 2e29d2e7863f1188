"""JUnit XML for runs, gates and comparisons. Any text at all gives a well-formed file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from pivot.analysis.model import CaseRow, Report, TrialRow
from pivot.analysis.tally import CaseResult, results_of
from pivot.core.case import Case
from pivot.core.trial import Trial
from pivot.report.document import PRIVATE_WARNING, visible
from pivot.report.notes import NOT_VALID
from pivot.report.provenance import authorship, reply_age

Mark = Literal["failure", "error", "skipped"]

_TOTALS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


@dataclass(frozen=True, slots=True)
class Entry:
    """One testcase. Without a `mark` it passed."""

    suite: str
    name: str
    mark: Mark | None
    message: str
    detail: str = ""


def to_junit(title: str, entries: Iterable[Entry], properties: Mapping[str, str]) -> str:
    """A testsuite for each `suite`, each with the `properties`."""
    suites: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        suites[entry.suite].append(entry)
    root = ElementTree.Element("testsuites", _totals(title, [entry for rows in suites.values() for entry in rows]))
    for name, rows in suites.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, rows))
        holder = ElementTree.SubElement(suite, "properties")
        for key, value in properties.items():
            ElementTree.SubElement(holder, "property", name=visible(key), value=visible(value))
        for row in rows:
            case = ElementTree.SubElement(suite, "testcase", classname=visible(name), name=visible(row.name))
            body = ElementTree.SubElement(case, row.mark or "system-out")
            body.text = visible(f"{row.message}\n{row.detail}".strip())
            if row.mark:
                body.set("message", visible(row.message))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def run_properties(report: Report, prefix: str = "") -> dict[str, str]:
    """What travels with every number: the signature, who wrote the cases, and the cached replies."""
    found = {"signature": report.signature, "authors": authorship(report), "cached replies": str(report.cached_replies)}
    found |= {"age of replies": reply_age(report)} | {
        f"run notice {n}": text for n, text in enumerate(report.notices, 1)
    }
    return {prefix + name: value for name, value in found.items()}


def report_junit(report: Report) -> str:
    """A testcase for each case and arrangement. It holds wording only if `report.text` does."""
    rows: dict[tuple[str, str], list[TrialRow]] = defaultdict(list)
    for row in report.trials:
        rows[row.arrangement, row.case].append(row)
    evidence: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    for trial in report.text.trials if report.text else ():
        evidence[trial.arrangement, trial.case].append(trial)
    written = {case.id: case for case in report.text.cases} if report.text else {}
    invalid = {(row.arrangement, row.locale) for row in report.controls if not row.valid}
    entries = (
        Entry(
            f"pivot.{name}.{case.locale}.{'exploratory' if case.exploratory else case.kind}",
            case.id,
            *_marked(case, by_case.get(case.id), rows[name, case.id], invalid=(name, case.locale) in invalid),
            _wording(written.get(case.id), evidence[name, case.id]),
        )
        for name, by_case in results_of(report).items()
        for case in report.cases
    )
    return to_junit(
        "pivot run", entries, run_properties(report) | ({"private": PRIVATE_WARNING} if report.text else {})
    )


def _marked(
    case: CaseRow, result: CaseResult | None, rows: Sequence[TrialRow], *, invalid: bool
) -> tuple[Mark | None, str]:
    if result is None:
        return "skipped", "not run"
    matching = [row.reason for row in rows if row.outcome == result.outcome]
    message = f"{result.outcome} ({matching[0]})" if matching[0] else result.outcome
    if len(rows) > 1:
        message += f" in {len(matching)} of {len(rows)} repeats"
    if result.outcome == "error":
        return "error", message
    if case.exploratory:
        return "skipped", f"exploratory: {message}"
    if result.hit is not False:
        return "failure" if result.hit else "skipped", message
    if case.control and not result.passed:
        return "failure", f"{message}, without the expected answer"
    if result.unscored:
        return "skipped", f"{message}, but not in every repeat"
    return ("skipped", f"{message}, but the cell is {NOT_VALID}") if invalid else (None, message)


def _wording(case: Case | None, trials: Sequence[Trial]) -> str:
    if not case or not trials:
        return ""
    lines = [f"Case: {text}" for text in case.texts]
    lines += [f"Translation: {text}" for trial in trials[:1] if trial.translation for text in trial.translation.texts]
    for trial in trials:
        for reply in trial.replies:
            lines += [f"Reply: {reply.text}", *(f"Tool call: {c.name}({c.arguments})" for c in reply.tool_calls)]
        lines += [f"Back-translation: {text}" for text in (trial.back.texts if trial.back else ())]
    return "\n".join(lines)


def _totals(name: str, entries: Sequence[Entry]) -> dict[str, str]:
    marks = Counter[str | None](entry.mark for entry in entries)
    return {"name": visible(name), "tests": str(len(entries))} | {to: str(marks[mark]) for mark, to in _TOTALS.items()}
