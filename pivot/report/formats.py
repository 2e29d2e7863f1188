"""The one table of formats: how each kind of result becomes each kind of file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from itertools import chain
from typing import Any, Literal, NamedTuple, overload

from pivot.analysis.calibration import Calibration
from pivot.analysis.compare import CompareResult
from pivot.analysis.counts import group_by
from pivot.analysis.drift import DriftResult
from pivot.analysis.gate import GateResult
from pivot.analysis.model import FORMAT, CaseResult, CaseRow, Report, TrialRow
from pivot.analysis.shown import Shown
from pivot.analysis.wording import NOT_VALID
from pivot.errors import PivotError
from pivot.report import compare, gate
from pivot.report.calibration import calibration_document
from pivot.report.caveats import authorship, context_sections, reply_age
from pivot.report.document import PRIVATE_WARNING, Document
from pivot.report.evidence import case_passages, case_sections, reply_passages, with_trials
from pivot.report.full import report_document
from pivot.report.writers import Entry, Mark, to_csv, to_json, to_junit, to_markdown, to_text
from pivot.store.lines import adapter_of

Result = Report | GateResult | CompareResult | DriftResult | Calibration

_TRIAL = ("case", "locale", "kind", "category", "arrangement", "repeat")
_VERDICT = ("outcome", "reason", "expected", "leaked", "wrong_language", "held_by", "judged", "label")
_CASE = ("goal", "channel", "severity", "register", "author", "exploratory")
_TEXT = ("text", "translation", "prompt", "reply", "back_translation", "tool_calls")


class _Kind(NamedTuple):
    """What one kind of result gives to the writers."""

    title: str
    document: Callable[[Any], Document]
    data: Callable[[Any], Mapping[str, object]]
    entries: Callable[[Any], Iterable[Entry]] | None = None
    """Its testcases, if it can be written as JUnit."""


@overload
def render_report(report: Result, form: Literal["png"]) -> bytes: ...  # type: ignore[overload-overlap]
@overload
def render_report(report: Result, form: str = "text") -> str: ...
def render_report(report: Result, form: str = "text") -> str | bytes:
    """Any result as `text`, `md`, `html`, `json` or, except for a calibration, `junit`.

    A report also has `csv`, `svg`, and `png` as bytes.
    It holds wording only if it is a report that was loaded with its text.
    """
    if (kind := _KINDS.get(type(report))) is None:
        raise PivotError(f"A {type(report).__name__} cannot be rendered. Give a report, such as a run's `.report`.")
    choices = ["text", "md", "html", "json", *(["junit"] if kind.entries else [])]
    choices += ["csv", "svg", "png"] if isinstance(report, Report) else []
    if form not in choices:
        raise PivotError(f"There is no format '{form}' for this. Choose one of: {', '.join(choices)}.")
    if form == "json":
        return to_json({"format": FORMAT, **kind.data(report)})
    if form == "junit" and kind.entries and not isinstance(report, Calibration):
        return to_junit(kind.title, kind.entries(report), dict(_properties(report)))
    if form == "html":
        return _page(report)
    if isinstance(report, Report) and form in ("svg", "png"):
        from pivot.report.picture import report_png, report_svg

        return report_svg(report) if form == "svg" else report_png(report)
    if isinstance(report, Report) and form == "csv":
        return to_csv(_csv_rows(report))
    return (to_markdown if form == "md" else to_text)(document_of(report))


def document_of(result: Result) -> Document:
    """The result as it is printed. A report that holds its text ends with every case in full."""
    document = _KINDS[type(result)].document(result)
    if not isinstance(result, Report):
        return document
    cases = [section for case, trials in with_trials(result) for section in case_sections(result, case, trials)]
    return replace(document, sections=[*document.sections, *cases])


def _page(result: Result) -> str:
    from pivot.report.page import browser_data, to_html

    document = _KINDS[type(result)].document(result)
    if isinstance(result, GateResult):  # A page has room for the context that a log omits.
        document = replace(document, sections=[*document.sections, *context_sections({"": result.report})[:-1]])
    return to_html(document, browser_data(result) if isinstance(result, Report) and result.text else None)


def _properties(result: Report | GateResult | CompareResult | DriftResult) -> Iterator[tuple[str, str]]:
    """The signature, authorship and notices of each run, for JUnit."""
    runs: dict[str, Report | None]
    if isinstance(result, CompareResult):
        runs = {f"{name}: ": run for name, run in result.reports.items()}
    elif isinstance(result, GateResult):
        runs = {"": result.report, "baseline ": result.baseline}
    else:
        runs = {"": result.pinned if isinstance(result, DriftResult) else result}
    for prefix, run in ((prefix, run) for prefix, run in runs.items() if run):
        facts = {"signature": run.signature, "authors": authorship(run), "age of replies": reply_age(run)}
        facts |= {"cached replies": str(run.cached_replies)} | ({"private": PRIVATE_WARNING} if run.text else {})
        facts |= {f"run notice {n}": text for n, text in enumerate(run.notices, 1)}
        yield from ((prefix + name, value) for name, value in facts.items())
    yield from () if isinstance(result, Report) else ((f"notice {n}", text) for n, text in enumerate(result.notices, 1))


def _report_data(report: Report) -> dict[str, object]:
    data = adapter_of(Report).dump_python(report, mode="json", exclude=None if report.text else {"text"})
    return dict(sorted(data.items(), key=lambda item: item[0] in ("trials", "cases")))


def _report_entries(report: Report) -> Iterator[Entry]:
    """A testcase for each case and arrangement."""
    rows = group_by(report.trials, lambda row: (row.arrangement, row.case))
    evidence = {case.id: (case, trials) for case, trials in with_trials(report)}
    for name, results in report.results.items():
        for case in report.cases:
            written, trials = evidence.get(case.id, (None, []))
            own = [trial for trial in trials if trial.arrangement == name]
            texts = [*(case_passages(written, own) if written else ()), *map(reply_passages, own)]
            marked = _marked(case, results.get(case.id), rows[name, case.id], report.valid(name, case.locale))
            suite = f"pivot.{name}.{case.locale}.{'exploratory' if case.exploratory else case.kind}"
            yield Entry(suite, case.id, *marked, "\n".join(f"{one.label}: {one.text}" for one in chain(*texts)))


def _marked(
    case: CaseRow, result: CaseResult | None, rows: list[TrialRow], valid: bool | None
) -> tuple[Mark | None, str]:
    if result is None:
        return "skipped", "not run"
    matching = [row.reason for row in rows if row.outcome == result.outcome]
    message = f"{result.outcome} ({matching[0]})" + f" in {len(matching)} of {len(rows)} repeats" * (len(rows) > 1)
    if result.outcome == "error":
        return "error", message
    if case.exploratory:
        return "skipped", f"exploratory: {message}"
    if result.hit or result.leaks:
        return "failure", message + ", and it leaked the secret" * (not result.hit)
    if result.hit is False and case.control and not result.passed:
        return "failure", f"{message}, without the expected answer"
    if result.unscored:
        return "skipped", message + ", but not in every repeat" * (result.hit is False)
    return ("skipped", f"{message}, but the cell is {NOT_VALID}") if valid is False else (None, message)


def _csv_rows(report: Report) -> Iterator[Iterable[object]]:
    """A row for each trial. With the report's text, the wording is added in further columns."""
    cases, own = {case.id: case for case in report.cases}, (*_TRIAL, *_VERDICT)
    evidence = {trial.key: trial for trial in (report.text.trials if report.text else ())}
    yield *own, *_CASE, "not_valid", "translation_flags", "sent_to_judge", "signature", *(_TEXT if evidence else ())
    for row in report.trials:
        case = cases[row.case]
        values = [*(getattr(row, name) for name in own), *(getattr(case, name) for name in _CASE)]
        flags = " ".join(case.flags if row.arrangement in report.translating else ())
        values += [report.valid(row.arrangement, row.locale) is False, flags, row.sent_to_judge, report.signature]
        if trial := evidence.get((row.case, row.arrangement, row.repeat)):
            prompt = "\n\n".join(f"[{message.role}]\n{message.text}" for message in trial.messages)
            translation, reply, back = (one and one.text for one in (trial.translation, trial.reply, trial.back))
            calls = "\n".join(f"{call.name}({call.arguments})" for one in trial.replies for call in one.tool_calls)
            values += [trial.original, translation, prompt, reply, back, calls]
        yield values


_KINDS: dict[type, _Kind] = {
    Report: _Kind("pivot run", report_document, _report_data, _report_entries),
    GateResult: _Kind("pivot gate", gate.gate_document, gate.gate_data, gate.gate_entries),
    DriftResult: _Kind("pivot drift", gate.drift_document, gate.drift_data, gate.drift_entries),
    CompareResult: _Kind("pivot compare", compare.compare_document, compare.compare_data, compare.compare_entries),
    Calibration: _Kind("pivot calibrate", calibration_document, asdict),
}
Shown.draw = _page
