"""Draws a run's review sample, and stores the labels that come back."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pivot.analysis.sample import CHOICES, SHEET_COLUMNS, Frame, Item, Unit, load_frame
from pivot.core.trial import Outcome
from pivot.errors import InputError, Notify, PivotError, Problem, ignore
from pivot.inputs.parsing import Record
from pivot.inputs.tables import read_records
from pivot.inputs.text import Findings, collecting, summarised
from pivot.languages.tags import covers, normalize_locale
from pivot.store.folder import RunFolder
from pivot.store.labels import Label, Labeller, draws_in, reply_hash

SHARE = 0.1
SEED = 0

_Word = TypeVar("_Word", bound=str)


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
        frame = load_frame(folder, notify)
        units = _in_locales(frame, locales, folder)
        last = frame.draws[-1] if frame.draws else None
        seed = seed if seed is not None else last.seed if last else SEED
        draw = frame.draw(share or (last.share if last else SHARE), seed)
        if draw != last:
            with closing(draws_in(folder.path)) as draws:
                draws.append(draw)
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
        frame = load_frame(folder, notify)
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
