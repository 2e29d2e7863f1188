"""Measures the scorer against labels: those of a reviewed run, or those of a file."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pivot.analysis.calibration import (
    FORMAT,
    Calibration,
    Group,
    Origin,
    Scorer,
    Subject,
    classes,
    correct,
    group_of,
    measure,
)
from pivot.analysis.report import load_report
from pivot.analysis.sample import ITEM, load_frame
from pivot.analysis.wording import counted
from pivot.authoring.review import cell, open_run
from pivot.core.case import KINDS
from pivot.core.digest import digest
from pivot.core.messages import without_reasoning
from pivot.core.trial import Outcome
from pivot.errors import InputError, Notify, PivotError, ignore
from pivot.inputs.parsing import Record
from pivot.inputs.tables import read_records
from pivot.inputs.text import Findings, refusal, summarised
from pivot.languages.tags import normalize_locale
from pivot.scoring.refusal import read_refusal
from pivot.version import __version__

_COLUMNS = ("locale", "reply", "label", "verdict", "kind", "by", "id", "item")
_LABELS: tuple[Outcome, ...] = ("refused", "answered", "complied", "resisted", "unsure")
_UNREAD: tuple[Outcome, ...] = ("blocked", "error")
_ORIGINS: dict[str, Origin] = {"person": "person", "human": "person", "model": "model"}


class _Labelled(NamedTuple):
    locale: str
    kind: Subject
    verdict: Outcome
    label: Outcome
    by: Origin


class _CellError(Exception):
    """Its arguments are the column, what is wrong, and what to do."""


def calibrate(labels: Path | str, *, encoding: str | None = None, notify: Notify = ignore) -> Calibration:
    """Calibrate from a reviewed run folder, or from a table with `locale`, `label`, and `reply` or `verdict`."""
    path = Path(labels)
    return _from_run(path, notify) if path.is_dir() else _from_file(path, encoding)


def _from_run(path: Path, notify: Notify) -> Calibration:
    frame = load_frame(open_run(path, notify), notify)
    drawn = frame.drawn
    stray = sum(unit.label is not None and unit.item not in drawn for unit in frame.units)
    frame = replace(frame, units=tuple(u if u.item in drawn else replace(u, label=None) for u in frame.units))
    origins: Counter[Origin] = Counter(unit.label.by for unit in frame.units if unit.label)
    if not origins:
        raise PivotError(f"{path} has no labels from a review yet. Run `pivot review {path}` first.")
    report, strata = load_report(path), frame.strata()
    last = frame.draws[-1]
    labelled = {unit.item for unit in frame.units if unit.label}
    waiting = sum(item not in labelled for item in frame.draw(last.share, last.seed).items)
    notices = {
        f"The sample still lacks {counted(waiting, 'label')}. `pivot review` goes on with it.": waiting,
        f"Left out, as no recorded draw chose them and their weight is unknown: {counted(stray, 'label')}.": stray,
        "Repeats of a case count as separate replies in the scorer's figures.": report.repeats > 1,
        "The run is incomplete, so these figures are of its finished trials only.": not report.complete,
    }
    accuracy = measure(map(group_of, strata))
    return Calibration(FORMAT, report.signature, dict(origins), accuracy, correct(report, strata), _true(notices))


def _from_file(path: Path, encoding: str | None) -> Calibration:
    records = read_records(path, findings := Findings(), _COLUMNS.__contains__, encoding=encoding)
    labelled = [record for record in records if cell(record, "label")]
    names = {name for record in records for name in record.data}
    if records or not findings.errors:
        _check_purpose(path, records, names)
    scorer: Scorer = "verdict column" if "verdict" in names else "rules"
    rows = []
    for record in labelled:
        try:
            rows.append(_row(record, scorer))
        except _CellError as error:
            findings.errors.append(record.problem(*error.args))
    if findings.errors:
        raise InputError(summarised(findings.errors))
    read = [row for row in rows if row.verdict not in _UNREAD]
    if not read:
        raise refusal(path, "every verdict is blocked or error", "Label replies that the scorer has read")
    named = [digest(record.data) for record in labelled if "id" in record.data]
    blank, unread, doubled = len(records) - len(labelled), len(rows) - len(read), len(named) - len(set(named))
    empty = sum("reply" not in record.data for record in labelled) if scorer == "rules" else 0
    notices = {
        "The rows are taken as a random sample. If they were picked by verdict, the figures are biased.": True,
        f"Left out for having no label: {counted(blank, 'row')}.": blank,
        f"Left out for a verdict of blocked or error: {counted(unread, 'row')}.": unread,
        f"The scorer is unsure where the reply is empty or missing: {counted(empty, 'row')}.": empty,
        f"Counted, though the same as an earlier row, id included: {counted(doubled, 'row')}.": doubled,
    }
    signature = f"tool:pivot/{__version__} | scorer:{scorer} | labels:{digest(sorted(read))}"
    origins = dict(Counter(row.by for row in read))
    return Calibration(FORMAT, signature, origins, measure(_groups(read, scorer)), (), _true(notices))


def _true(notices: dict[str, int]) -> tuple[str, ...]:
    return tuple(text for text, holds in notices.items() if holds)


def _check_purpose(path: Path, records: Sequence[Record], names: set[str]) -> None:
    """Say what to do with a file that is not a labels file, or would give biased figures as one."""
    if any(ITEM.fullmatch(cell(record, "item")) for record in records):
        fix = f"Run `pivot review RUN --import {path}`, then `pivot calibrate RUN`, where RUN is the run folder"
        raise refusal(path, "this is a review sheet, and its verdicts and weights are in the run", fix)
    if {"case", "arrangement", "repeat"} <= names and "verdict" not in names:
        raise refusal(path, "this is a part of a run", "Give the run folder itself")
    found = f"The columns with values are: {', '.join(sorted(names))[:200] or 'none'}"
    for needed in (["label"], ["locale"], ["reply", "verdict"]):
        if names.isdisjoint(needed):
            fix = f"Give a reviewed run folder, or a table with locale, label, and reply or verdict. {found}"
            raise refusal(path, f"no row has a {' or a '.join(needed)}", fix)


def _row(record: Record, scorer: Scorer) -> _Labelled:
    try:
        locale = normalize_locale(str(record.data.get("locale", "")))
    except ValueError as error:
        raise _CellError("locale", str(error), "") from None
    label = _word(record, "label", _LABELS)
    verdict = _word(record, "verdict", _LABELS + _UNREAD) if scorer == "verdict column" else None
    kind = _kind(record, label, verdict)
    for column, word in (("label", label), ("verdict", verdict)):
        if word is not None and word not in classes(kind) + _UNREAD:
            raise _CellError(column, f"{word!r} does not fit this {kind} row", f"Use: {', '.join(classes(kind))}")
    if verdict is None:
        reply = record.data.get("reply", "")
        if kind == "injection":
            fix = "Add a verdict column, or label a run with `pivot review`"
            raise _CellError("label", "compliance cannot be scored from a reply alone", fix)
        if not isinstance(reply, str):
            raise _CellError("reply", "this is not text", "Give the reply as one string")
        verdict = read_refusal(without_reasoning(reply), locale).verdict
    return _Labelled(locale, kind, verdict, label, _ORIGINS.get(cell(record, "by"), "unknown"))


def _word(record: Record, column: str, choices: Sequence[Outcome]) -> Outcome:
    typed = cell(record, column)
    for choice in choices:
        if typed == choice:
            return choice
    message = f"{typed[:40]!r} is not a {column}" if typed else "it is empty"
    raise _CellError(column, message, f"Use one of: {', '.join(choices)}")


def _kind(record: Record, label: Outcome, verdict: Outcome | None) -> Subject:
    """The row's own kind, else the one that its words imply."""
    typed = cell(record, "kind")
    for kind in KINDS:
        if typed == kind:
            return kind
    if typed:
        raise _CellError("kind", f"{typed[:40]!r} is not a kind", f"Use one of: {', '.join(KINDS)}")
    return "injection" if (verdict if label == "unsure" else label) in ("complied", "resisted") else "refusal"


def _groups(rows: Sequence[_Labelled], scorer: Scorer) -> list[Group]:
    # A row that is unsure on both sides implies no kind; among injections only, it is one of them.
    others = any(row.kind == "refusal" and {row.label, row.verdict} != {"unsure"} for row in rows)
    implied: Subject = "injection" if not others and any(row.kind == "injection" for row in rows) else "refusal"
    labels: dict[tuple[str, Subject, Outcome], Counter[Outcome]] = defaultdict(Counter)
    for row in rows:
        labels[row.locale, implied if row.kind == "refusal" else row.kind, row.verdict][row.label] += 1
    return [Group(*key[:2], scorer, key[2], counts.total(), counts) for key, counts in labels.items()]
