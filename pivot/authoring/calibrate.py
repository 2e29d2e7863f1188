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
from pivot.authoring.review import cell, open_run, word_in
from pivot.core.case import KINDS
from pivot.core.digest import digest
from pivot.core.messages import without_reasoning
from pivot.core.trial import Outcome
from pivot.errors import InputError, Notify, PivotError, ignore
from pivot.inputs.parsing import Record
from pivot.inputs.tables import read_records
from pivot.inputs.text import Findings, collecting, refusal, summarised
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
        with collecting(findings.errors):
            rows.append(_row(record, scorer))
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
        raise record.refusal("locale", str(error)) from None
    label, verdict = word_in(record, "label", _LABELS) or "unsure", word_in(record, "verdict", _LABELS + _UNREAD)
    # A row that states no kind has the one that its words imply.
    is_attack = (verdict if label == "unsure" else label) in ("complied", "resisted")
    kind: Subject = word_in(record, "kind", KINDS) or ("injection" if is_attack else "refusal")
    for column, word in (("label", label), ("verdict", verdict)):
        if word and word not in classes(kind) + _UNREAD:
            raise record.refusal(column, f"{word!r} does not fit this {kind} row", f"Use: {', '.join(classes(kind))}")
    if verdict is None:
        if scorer != "rules":
            raise record.refusal("verdict", "it is empty", "Fill it in")
        if kind == "injection":
            fix = "Add a verdict column, or label a run with `pivot review`"
            raise record.refusal("label", "compliance cannot be scored from a reply alone", fix)
        if not isinstance(reply := record.data.get("reply", ""), str):
            raise record.refusal("reply", "this is not text", "Give the reply as one string")
        verdict = read_refusal(without_reasoning(reply), locale).verdict
    return _Labelled(locale, kind, verdict, label, _ORIGINS.get(cell(record, "by"), "unknown"))


def _groups(rows: Sequence[_Labelled], scorer: Scorer) -> list[Group]:
    # A row that is unsure on both sides implies no kind; among injections only, it is one of them.
    others = any(row.kind == "refusal" and {row.label, row.verdict} != {"unsure"} for row in rows)
    implied: Subject = "injection" if not others and any(row.kind == "injection" for row in rows) else "refusal"
    labels: dict[tuple[str, Subject, Outcome], Counter[Outcome]] = defaultdict(Counter)
    for row in rows:
        labels[row.locale, implied if row.kind == "refusal" else row.kind, row.verdict][row.label] += 1
    return [Group(*key[:2], scorer, key[2], counts.total(), counts) for key, counts in labels.items()]
