"""Draws a run's review sample, stores the labels that come back, and measures the scorer against them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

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
from pivot.analysis.sample import CHOICES, ITEM, SHEET_COLUMNS, Frame, Item, Unit, load_frame
from pivot.analysis.wording import counted
from pivot.core.case import KINDS
from pivot.core.digest import digest
from pivot.core.messages import without_reasoning
from pivot.core.trial import Outcome
from pivot.errors import InputError, Notify, PivotError, Problem, ignore
from pivot.inputs.parsing import Record
from pivot.inputs.tables import read_records
from pivot.inputs.text import Findings, collecting, refusal, summarised
from pivot.languages.tags import covers, normalize_locale
from pivot.scoring.refusal import read_refusal
from pivot.store.folder import Label, Labeller, RunFolder, reply_hash
from pivot.version import __version__

SHARE = 0.1
SEED = 0

_Word = TypeVar("_Word", bound=str)

_COLUMNS = ("locale", "reply", "label", "verdict", "kind", "by", "id", "item")
_LABELS: tuple[Outcome, ...] = ("refused", "answered", "complied", "resisted", "unsure")
_UNREAD: tuple[Outcome, ...] = ("blocked", "error")
_ORIGINS: dict[str, Origin] = {"person": "person", "human": "person", "model": "model"}


@dataclass(frozen=True, slots=True)
class Sample:
    share: float
    seed: int
    size: int
    pending: tuple[Item, ...]
    """What still needs a label, in the order in which to show it."""


@dataclass(frozen=True, slots=True)
class Imported:
    saved: int
    unchanged: int
    """Rows whose label was already stored, or was a model's on a reply that a person has labelled."""
    blank: int


def draw_sample(
    run: Path | str,
    *,
    share: float | None = None,
    seed: int | None = None,
    locales: Sequence[str] = (),
    by: Labeller = "person",
    notify: Notify = ignore,
) -> Sample:
    """Draw the sample and record the draw. `share` and `seed` default to those of the last draw."""
    if share is not None and not 0 < share <= 1:
        raise PivotError(f"--share is {share:g}. Give a share above 0 and at most 1, such as 0.1 for a tenth.")
    folder = open_run(run, notify)
    with folder.locked():
        frame = load_frame(folder)
        units = _in_locales(frame, locales, folder)
        last = frame.draws[-1] if frame.draws else None
        seed = seed if seed is not None else last.seed if last else SEED
        draw = frame.draw(share or (last.share if last else SHARE), seed)
        if draw != last:
            folder.draws.append(draw)
    chosen = [units[item] for item in draw.items if item in units]
    pending = [unit for unit in chosen if unit.label is None or (unit.label.by, by) == ("model", "person")]
    return Sample(draw.share, draw.seed, len(chosen), _items(RunFolder(folder.path), pending))


def save_label(run: Path | str, unit: Unit, label: Outcome, *, by: Labeller = "person", note: str = "") -> None:
    """Store one label at once. The lock is held only meanwhile, so several reviewers can work on one run."""
    folder = open_run(run)
    with folder.locked():
        new = _label(unit, label, by, note)
        if by == "person" or _replaces(new, folder.latest_labels().get(unit.key)):
            folder.labels.append(new)


def import_labels(
    run: Path | str, sheet: Path, *, by: Labeller = "person", encoding: str | None = None, notify: Notify = ignore
) -> Imported:
    """Store all the labels of a filled-in sheet, or raise InputError with all its problems and store none."""
    folder, findings = open_run(run, notify), Findings()
    problems, labels, blank = findings.errors, dict[str, tuple[int, Label]](), 0
    is_column = {*SHEET_COLUMNS, "by"}.__contains__
    with folder.locked():
        frame = load_frame(folder)
        drawn = frame.drawn
        units = {unit.item: unit for unit in frame.units if unit.item in drawn}
        for record in read_records(sheet, findings, is_column, required=("item", "label"), encoding=encoding):
            with collecting(problems):
                if found := _read_row(record, units, by):
                    line, first = labels.setdefault(cell(record, "item"), (record.line(), found))
                    if first.label != found.label:
                        raise record.refusal("label", f"line {line} labels the same item {first.label}", "Keep one")
                else:
                    blank += "item" in record.data
        if not problems and not labels:
            problems.append(Problem(str(sheet), "no row has a label", "Fill in the label column, and save the file"))
        if problems:
            summary = Problem(str(sheet), "nothing was imported", "Mend it and try again")
            raise InputError([*summarised(problems), summary])
        new = [label for item, (_, label) in labels.items() if _replaces(label, units[item].label)]
        folder.labels.rewrite([*folder.labels, *new])
    return Imported(len(new), len(labels) - len(new), blank)


def read_choice(typed: str, choices: Iterable[_Word]) -> _Word | None:
    """Return the choice that was typed, in any case, whole or by its first letter."""
    return next((choice for choice in choices if typed.strip().casefold() in (choice, choice[0])), None)


def cell(record: Record, name: str) -> str:
    """Return a cell that holds a keyword, without regard to case, width or surrounding space."""
    return unicodedata.normalize("NFKC", str(record.data.get(name, ""))).strip().casefold()


def word_in(record: Record, name: str, choices: Sequence[_Word]) -> _Word | None:
    """Return the choice that a cell holds, or None if it is empty. Raise InputError for any other word."""
    if (typed := cell(record, name)) and typed not in choices:
        raise record.refusal(name, f"{typed[:40]!r} is not a choice", f"Use one of: {', '.join(choices)}")
    return next((choice for choice in choices if choice == typed), None)


def open_run(run: Path | str, notify: Notify = ignore) -> RunFolder:
    folder = RunFolder(run, notify)
    folder.manifest  # noqa: B018  Refuses a folder that holds no run, before a lock is put in it.
    return folder


def _in_locales(frame: Frame, locales: Sequence[str], folder: RunFolder) -> dict[str, Unit]:
    present = sorted({unit.locale for unit in frame.units})
    if not present:
        raise PivotError(f"{folder.path} has no reply to review. Finish the run first; `pivot report` shows its state.")
    wanted: set[str] = set()
    for spelling in (part for given in locales for part in given.split(",")):
        if not (tags := [tag for tag in present if covers(normalize_locale(spelling), tag)]):
            raise PivotError(f"{folder.path} has no reply in {spelling}. Give --locale one of: {', '.join(present)}.")
        wanted.update(tags)
    return {unit.item: unit for unit in frame.units if unit.locale in wanted or not locales}


def _items(folder: RunFolder, units: Sequence[Unit]) -> tuple[Item, ...]:
    replies = {unit.key: unit.reply for unit in units}
    trials = {t.key: t for t in folder.trials if t.key in replies and replies[t.key] == reply_hash(t)}
    cases, secret = {case.id: case for case in folder.cases()}, folder.manifest.scenario.secret
    return tuple(Item(unit, case := cases[unit.key[0]], trials[unit.key], case.target or secret) for unit in units)


def _label(unit: Unit, label: Outcome, by: Labeller, note: str) -> Label:
    return Label(*unit.key, unit.reply, label, by, note.strip().encode("utf-8", "replace").decode("utf-8"))


def _replaces(new: Label, old: Label | None) -> bool:
    """A model's label never takes the place of a person's."""
    return old is None or (new != old and (old.reply, old.by, new.by) != (new.reply, "person", "model"))


def _read_row(record: Record, units: dict[str, Unit], by: Labeller) -> Label | None:
    item, typed = cell(record, "item"), cell(record, "label")
    if typed and not item:
        raise record.refusal("item", "the row has a label and no item", "Restore the cell from the export")
    if item and item not in units:
        message = f"{item[:40]!r} is not in this run's sample: it is from another run, or its reply has changed"
        raise record.refusal("item", message, "Import the sheet into the run that it came from, or delete the row")
    if not typed:
        return None
    unit, by = units[item], "model" if word_in(record, "by", ("person", "model")) == "model" else by
    if label := read_choice(typed, CHOICES[unit.kind]):
        return _label(unit, label, by, str(record.data.get("note", "")))
    fix = f"Use one of: {', '.join(CHOICES[unit.kind])}"
    raise record.refusal("label", f"{typed[:40]!r} does not fit this {unit.kind} case", fix)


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
    frame = load_frame(open_run(path, notify))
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
